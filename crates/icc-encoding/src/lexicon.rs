//! The words of a column of text, their pairs, and the whole texts that repeat.

use std::{hash::Hash, sync::OnceLock};

use foldhash::HashMap;
use icc_table::{Text, for_each_word};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{CategoryCode, category::OTHER};

/// No word, pair or text of fewer rows is kept, so that a model gives none away.
const FEWEST_ROWS: usize = 5;
/// The texts that one thread takes at a time.
const PIECE_TEXTS: usize = 2048;
/// Stands for a word that is not known.
const UNKNOWN: u32 = u32::MAX;

/// What makes categories of a column's texts, and terms of their words.
///
/// Texts with the same [words](for_each_word) in the same order are one category.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lexicon {
    /// Words, and pairs of neighbours with a space between, the commonest first.
    pub words: Vec<String>,
    /// The share of the training rows that have each of the first of those. Only they are terms.
    pub shares: Vec<f32>,
    /// The mean number of words in a text.
    pub usual_length: f32,
    /// The place of the category that stands for all other texts, if training had any.
    pub other: Option<usize>,
    /// Made when the first table arrives.
    #[serde(skip)]
    #[doc(hidden)]
    pub index: OnceLock<Index>,
}

/// The places of the words, of the pairs, and of the categories by their words.
#[derive(Clone, Debug)]
pub struct Index {
    words: HashMap<String, u32>,
    pairs: HashMap<[u32; 2], u32>,
    weights: Vec<f32>,
    categories: OnceLock<HashMap<Vec<u32>, usize>>,
}

impl PartialEq for Lexicon {
    fn eq(&self, other: &Self) -> bool {
        (&self.words, &self.shares, self.usual_length, self.other)
            == (&other.words, &other.shares, other.usual_length, other.other)
    }
}

impl Lexicon {
    /// A text of more words is no category.
    pub const LONGEST_CATEGORY: usize = 64;

    /// The code of a column of `texts`, in which at most so many words and pairs are `terms`.
    pub(super) fn fit(texts: &Text, weights: Option<&[f32]>, terms: usize) -> CategoryCode {
        let mut rows = vec![0; texts.levels().len()];
        for &code in texts.codes().iter().filter(|&&it| it != Text::MISSING) {
            rows[code as usize] += 1;
        }
        let words = common::<str>(&rows, |level, visit| {
            for_each_word(&texts.levels()[level], visit)
        });
        let known = Self::new(
            words.iter().map(|it| it.0.clone()).collect(),
            Vec::new(),
            1.0,
            None,
        );
        let spellings = each(texts.levels(), |text| known.places_of_words(text));
        let (code, spelt) = categories(texts, &spellings, &rows, weights);

        let pairs = common::<[u32; 2]>(&rows, |level, visit| {
            let pairs = spellings[level].windows(2).map(|it| [it[0], it[1]]);
            pairs
                .filter(|it| (it[0].max(it[1]) as usize) < terms)
                .for_each(|it| visit(&it));
        });
        let joined = |(pair, rows): ([u32; 2], usize)| {
            (
                pair.map(|it| words[it as usize].0.as_str()).join(" "),
                rows,
                false,
            )
        };
        let mut is_spelt = vec![false; words.len()];
        spelt
            .into_iter()
            .for_each(|word| is_spelt[word as usize] = true);
        let singles = words
            .iter()
            .zip(is_spelt)
            .map(|((word, rows), is_spelt)| (word.clone(), *rows, is_spelt));
        let mut all = Vec::from_iter(singles.chain(pairs.into_iter().map(joined)));
        // A stable sort leaves a pair behind its words.
        all.sort_by_key(|it| std::cmp::Reverse(it.1));

        let shares = all
            .iter()
            .take(terms)
            .map(|it| it.1 as f32 / texts.len() as f32)
            .collect();
        let kept = all
            .into_iter()
            .enumerate()
            .filter(|(at, it)| *at < terms || it.2);
        let length: usize = spellings
            .iter()
            .zip(&rows)
            .map(|(own, rows)| own.len() * rows)
            .sum();
        let usual_length = (length as f32 / rows.iter().sum::<usize>() as f32).max(1.0);
        let other = (0..code.count()).find(|&place| code.name(place) == OTHER);
        let lexicon = Self::new(
            kept.map(|(_, it)| it.0).collect(),
            shares,
            usual_length,
            other,
        );
        CategoryCode {
            lexicon: Some(Box::new(lexicon)),
            ..code
        }
    }

    fn new(words: Vec<String>, shares: Vec<f32>, usual_length: f32, other: Option<usize>) -> Self {
        Self {
            words,
            shares,
            usual_length,
            other,
            index: OnceLock::new(),
        }
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let words: HashMap<_, _> = self.words.iter().cloned().zip(0..).collect();
            let pair = |(both, place): (&String, u32)| {
                let (first, second) = both.split_once(' ')?;
                Some(([*words.get(first)?, *words.get(second)?], place))
            };
            let rarity = |share: &f32| 1.0 - share.ln();
            let usual: f32 = self.shares.iter().map(|it| it * rarity(it)).sum();
            Index {
                pairs: self.words.iter().zip(0..).filter_map(pair).collect(),
                words,
                weights: self
                    .shares
                    .iter()
                    .map(|it| (rarity(it) / usual).sqrt())
                    .collect(),
                categories: OnceLock::new(),
            }
        })
    }

    /// The cell of each term in a text of the usual length. Their squares then add up to about one.
    pub fn weights(&self) -> &[f32] {
        &self.index().weights
    }

    /// The places of the two words of each pair, and its own.
    pub fn pairs(&self) -> impl Iterator<Item = ([u32; 2], u32)> {
        self.index()
            .pairs
            .iter()
            .map(|(&pair, &place)| (pair, place))
    }

    fn places_of_words(&self, text: &str) -> Vec<u32> {
        let (known, mut places) = (&self.index().words, Vec::new());
        for_each_word(text, |word| {
            places.push(*known.get(word).unwrap_or(&UNKNOWN))
        });
        places
    }

    /// The places of a text's words in their order, if it could be a category.
    pub fn spelling(&self, text: &str) -> Option<Vec<u32>> {
        Some(self.places_of_words(text)).filter(|it| could_be_category(it))
    }

    /// The category in `code` of each of some `texts`.
    pub(super) fn places(&self, code: &CategoryCode, texts: &[String]) -> Vec<Option<usize>> {
        let categories = self.index().categories.get_or_init(|| {
            let named = (0..code.count()).filter(|&place| Some(place) != self.other);
            named
                .filter_map(|place| Some((self.spelling(code.name(place))?, place)))
                .collect()
        });
        each(texts, |text| {
            let spelling = (!categories.is_empty()).then(|| self.places_of_words(text));
            spelling
                .and_then(|it| categories.get(&it).copied())
                .or(self.other)
        })
    }

    /// For each of some `texts`, the places and cells of its terms, each of which counts once. A last
    /// cell holds the logarithm of its length over the usual one.
    pub(super) fn cells(&self, texts: &[String]) -> Vec<Vec<(u32, f32)>> {
        let Index { pairs, weights, .. } = self.index();
        each(texts, |text| {
            let words = self.places_of_words(text);
            let pairs = words.windows(2).filter_map(|it| pairs.get(it));
            let mut terms = Vec::from_iter(
                words
                    .iter()
                    .chain(pairs)
                    .copied()
                    .filter(|&it| (it as usize) < weights.len()),
            );
            terms.sort_unstable();
            terms.dedup();
            let length = words.len().max(1) as f32 / self.usual_length;
            let factor = length.sqrt().sqrt().recip();
            let cells = terms
                .into_iter()
                .map(|term| (term, factor * weights[term as usize]));
            cells.chain([(weights.len() as u32, length.ln())]).collect()
        })
    }

    pub(super) fn is_valid(&self, categories: usize) -> bool {
        self.shares.len() <= self.words.len()
            && self
                .shares
                .iter()
                .all(|share| (1e-12..=1.0).contains(share))
            && (1.0..1e9).contains(&self.usual_length)
            && self.other.is_none_or(|place| place < categories)
    }
}

fn could_be_category(spelling: &[u32]) -> bool {
    spelling.len() <= Lexicon::LONGEST_CATEGORY && !spelling.contains(&UNKNOWN)
}

/// The code of the `texts` that enough rows share, and the words of those. Each level has a spelling,
/// and so many `rows`.
fn categories(
    texts: &Text,
    spellings: &[Vec<u32>],
    rows: &[usize],
    weights: Option<&[f32]>,
) -> (CategoryCode, Vec<u32>) {
    // For each spelling, its rows and the first level that has it.
    let mut alike = HashMap::<&[u32], (usize, usize)>::default();
    for (level, spelling) in spellings
        .iter()
        .enumerate()
        .filter(|it| could_be_category(it.1))
    {
        alike.entry(spelling).or_insert((0, level)).0 += rows[level];
    }
    alike.retain(|_, it| it.0 >= FEWEST_ROWS);
    let name = |spelling: &Vec<u32>| {
        Some(
            alike
                .get(&spelling[..])
                .map_or(OTHER, |it| &texts.levels()[it.1]),
        )
    };
    let names = Text::from_iter(spellings.iter().map(name).chain([None]));
    let names = names.select(&Vec::from_iter(
        texts
            .codes()
            .iter()
            .map(|&code| rows.len().min(code as usize)),
    ));
    let (code, _) = CategoryCode::fit(&names, &Vec::from_iter(0..texts.len()), weights);
    (code, alike.into_keys().flatten().copied().collect())
}

/// A few texts stay on the calling thread.
fn each<T: Send>(texts: &[String], of_text: impl Fn(&String) -> T + Send + Sync) -> Vec<T> {
    match texts.len() < PIECE_TEXTS {
        true => texts.iter().map(of_text).collect(),
        false => texts.par_iter().map(of_text).collect(),
    }
}

/// The items that enough rows have, each with their number, the commonest first. Each level has so
/// many `rows`, and `items` visits its own.
fn common<T>(
    rows: &[usize],
    items: impl Fn(usize, &mut dyn FnMut(&T)) + Sync,
) -> Vec<(T::Owned, usize)>
where
    T: ?Sized + Hash + Eq + ToOwned<Owned: Hash + Ord + Send>,
{
    // Beside each count stands the last level that added to it.
    let count = |mut counts: HashMap<T::Owned, (usize, usize)>, level: usize| {
        items(level, &mut |item| match counts.get_mut(item) {
            Some((_, last)) if *last == level => {}
            Some(own) => *own = (own.0 + rows[level], level),
            None => _ = counts.insert(item.to_owned(), (rows[level], level)),
        });
        counts
    };
    let per_thread = PIECE_TEXTS.max(rows.len() / rayon::current_num_threads());
    let levels = (0..rows.len()).into_par_iter().with_min_len(per_thread);
    let counts = levels
        .fold(HashMap::default, count)
        .reduce_with(|mut all, more| {
            more.into_iter()
                .for_each(|(item, (rows, _))| all.entry(item).or_default().0 += rows);
            all
        });
    let counts = counts
        .into_iter()
        .flatten()
        .map(|(item, (rows, _))| (item, rows));
    let mut common = Vec::from_iter(counts.filter(|it| it.1 >= FEWEST_ROWS));
    common.sort_unstable_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    common
}
