//! The types of labels and categories, their order, and when two spellings mean one value.

use std::{cmp::Ordering, hash::Hash, sync::OnceLock};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::cells::{composed, is_code, parse_clock, parse_date, parse_number, trim, truth};

/// What the names of some classes stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ValueType {
    /// Themselves.
    Text,
    /// Whole numbers, such as `-1` and `+1`.
    Integer,
    /// Any numbers.
    Number,
    /// `false` and `true`, in any letter case.
    Truth,
}

impl ValueType {
    /// The narrowest type that holds all `names` and keeps them apart. `007` is text.
    pub fn of(names: &[impl AsRef<str>]) -> Self {
        let are_codes = names.iter().any(|name| is_code(name.as_ref()));
        let mut types = [Self::Truth, Self::Integer, Self::Number].into_iter();
        types
            .find(|it| !are_codes && it.holds(names))
            .unwrap_or(Self::Text)
    }

    /// Whether `names` are distinct values of this type.
    pub fn holds(self, names: &[impl AsRef<str>]) -> bool {
        let is_one = |name: &str| match self {
            Self::Text => true,
            Self::Integer => name.parse::<i128>().is_ok(),
            Self::Number => name.parse::<f64>().is_ok_and(f64::is_finite),
            Self::Truth => truth(name).is_some(),
        };
        let mut seen = HashSet::default();
        let mut names = names.iter().map(AsRef::as_ref);
        self == Self::Text || names.all(|name| is_one(name) && seen.insert(Value::of(name)))
    }

    /// Orders text by its characters, and all else by value.
    pub fn compare(self, one: &str, other: &str) -> Ordering {
        let number = |name: &str| name.parse().unwrap_or(f64::NAN);
        match self {
            Self::Text => one.cmp(other),
            Self::Integer => one.parse::<i128>().ok().cmp(&other.parse().ok()),
            Self::Number => number(one).total_cmp(&number(other)),
            Self::Truth => truth(one).cmp(&truth(other)),
        }
    }
}

/// A name as a number. Truth values are 0 and 1, dates and times are days, and long integers keep
/// every digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Value {
    Whole(i128),
    Bits(u64),
}

impl Value {
    fn of(name: &str) -> Option<Self> {
        if let Some(whole) = name.parse().ok().or(truth(name).map(i128::from)) {
            return Some(Self::Whole(whole));
        }
        let number = parse_number(name, None)
            .or_else(|| parse_date(name, None, None).map(|it| it.days(true)))
            .or_else(|| parse_clock(name))?;
        Some(match number.fract() == 0.0 && number.abs() < 1e30 {
            true => Self::Whole(number as i128),
            false => Self::Bits(number.to_bits()),
        })
    }
}

/// Finds a name among those of training, however a later file spells it.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    exact: HashMap<String, usize>,
    // The others are made when a name first needs them.
    by_case: Alike<String>,
    by_value: Alike<Value>,
    by_spelling: Alike<String>,
}

/// The first and the last place of the names that share each key.
type Alike<K> = OnceLock<HashMap<K, [usize; 2]>>;

impl Vocabulary {
    /// Numbers the names from 0.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a String>) -> Self {
        Self {
            exact: names.into_iter().cloned().zip(0..).collect(),
            ..Self::default()
        }
    }

    /// The same name, else the first that differs in letter case, else the only one of that value.
    pub fn category(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied().or_else(|| {
            let by_case = self.alike(&self.by_case, |it| Some(it.to_lowercase()), name);
            (by_case.map(|[first, _]| first))
                .or_else(|| sole(self.alike(&self.by_value, Value::of, name)))
        })
    }

    /// The same name, else the only one of that value, else the only one that differs in nothing
    /// but letter case, a final point, or spaces, hyphens and underscores between words.
    pub fn class(&self, name: &str) -> Option<usize> {
        if let Some(&place) = self.exact.get(name) {
            return Some(place);
        }
        sole(match Value::of(name) {
            Some(_) => self.alike(&self.by_value, Value::of, name),
            None => self.alike(&self.by_spelling, |it| Some(bare_spelling(it)), name),
        })
    }

    /// The first and the last of the names that have the same `key` as `name`.
    fn alike<K: Eq + Hash>(
        &self,
        known: &Alike<K>,
        key: fn(&str) -> Option<K>,
        name: &str,
    ) -> Option<[usize; 2]> {
        let gather = || {
            let mut places = HashMap::default();
            for (key, &place) in (self.exact.iter()).filter_map(|(it, at)| Some((key(it)?, at))) {
                let [first, last] = places.entry(key).or_insert([place; 2]);
                (*first, *last) = (place.min(*first), place.max(*last));
            }
            places
        };
        key(name).and_then(|key| known.get_or_init(gather).get(&key).copied())
    }
}

fn sole(ends: Option<[usize; 2]>) -> Option<usize> {
    ends.and_then(|[first, last]| (first == last).then_some(first))
}

/// `A-` keeps its sign, and `1-2` stays apart from `12`.
fn bare_spelling(name: &str) -> String {
    let name = composed(trim(name).trim_end_matches('.')).to_lowercase();
    let letters: Vec<char> = name.chars().collect();
    let is_kept = |&at: &usize| {
        let around = [letters.get(at.wrapping_sub(1)), letters.get(at + 1)];
        match letters[at] {
            ' ' | '_' => around.iter().all(|it| it.is_some_and(|it| it.is_numeric())),
            '-' => !around
                .iter()
                .all(|it| it.is_some_and(|it| it.is_alphabetic())),
            _ => true,
        }
    };
    (0..letters.len())
        .filter(is_kept)
        .map(|at| letters[at])
        .collect()
}
