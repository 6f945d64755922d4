//! What sets a cluster apart, and how sure it is, in words that the terminal and the page share.

use icc_knn::cluster::{
    CategoryShare, Certainty, ColumnProfile, Index, NullTest, Profile, Summary, Typical,
};

use super::{among, count, number, percent, quantity, typical::above};

/// A cluster is commonly called stable from this overlap on.
pub const STABLE: f64 = 0.75;
/// What follows the name of a column that describes the clusters, but did not shape them.
pub const TOOK_NO_PART: &str = "took no part";
/// A column sets a cluster apart, and its blanks are mentioned, from this difference in shares on.
const TELLING: f64 = 0.1;

/// How sure the count is, without a capital or a last full stop.
pub fn certainty(found: &Summary) -> String {
    let is_stable = found.clusters > 1 && found.stability.is_some_and(|it| it >= STABLE);
    let is_doubted = match found.certainty {
        Certainty::NoEvidence => true,
        Certainty::Unclear => found.separate_groups <= found.clusters,
        _ => false,
    };
    let why = match is_stable && is_doubted {
        true => {
            ". A stable split is no evidence of clusters, since even one cloud is cut in the same \
             place each time"
        }
        false => "",
    };
    found.verdict() + why
}

/// Each count that was tried, with its score under an index unless it collapsed.
pub fn scores(found: &Summary, index: Index) -> Vec<(usize, Option<f64>)> {
    let counts = found.sweep.iter();
    Vec::from_iter(counts.map(|it| (it.clusters, it.indices.get(index).filter(|_| !it.collapsed))))
}

/// The count that an index would choose.
pub fn favourite(found: &Summary, index: Index) -> Option<usize> {
    let scores = scores(found, index);
    let best = index.direction().best(scores.iter().map(|it| it.1))?;
    (!index.is_diagnostic()).then_some(scores[best].0)
}

/// What follows a method's name if it has a fuzzifier.
pub fn with_m(m: Option<f64>) -> String {
    m.map_or(String::new(), |m| format!(", m = {}", number(m)))
}

/// How the fit ended, each part after a `joint`.
pub fn ending(found: &Summary, joint: &str) -> String {
    let iterations = count(found.iterations, "iteration");
    let outcome = match (found.iterations, found.converged) {
        (0, _) => String::new(),
        (_, true) => format!("{joint}converged in {iterations}"),
        (_, false) => format!("{joint}stopped after {iterations}"),
    };
    format!("{outcome}{joint}objective {}", number(found.objective))
}

/// The outcome of a test against so many of a `null_set`.
pub fn null_line(test: &NullTest, null_set: &str) -> String {
    let (p, observed) = (number(test.p_value), number(test.observed));
    let mean = test.null_mean().map_or("-".to_owned(), number);
    let (index, sets) = (test.index, count(test.null_scores.len(), null_set));
    format!("p = {p}: {index} is {observed}, against a mean of {mean} on {sets}")
}

/// Says which indices were taken on a sample of so many rows.
pub fn sampled_indices(rows: usize) -> String {
    let rows = count(rows, "row");
    format!("silhouette, Dunn and Hubert Γ are of a sample of {rows}")
}

/// Whether a column counted in the distances between rows.
pub fn took_part(found: &Summary, column: &ColumnProfile) -> bool {
    column.position < found.input.features.len()
        && !found.input.noise_features.contains(&column.column)
}

/// A profile's columns in two parts. First are the `most` that set it apart, and after them up to
/// half as many that differ although they took no part. Then come all the others.
pub fn telling_columns<'a>(
    found: &Summary,
    profile: &'a Profile,
    most: usize,
) -> [Vec<&'a ColumnProfile>; 2] {
    let (mut clustered, mut described, mut rest) = (Vec::new(), Vec::new(), Vec::new());
    for column in &profile.columns {
        let is_telling = column.contrast >= TELLING;
        match took_part(found, column) {
            true if clustered.len() < if is_telling { most } else { 1 } => clustered.push(column),
            false if is_telling && described.len() < most / 2 => described.push(column),
            _ => rest.push(column),
        }
    }
    [[clustered, described].concat(), rest]
}

/// A column within its cluster and then within the whole table, each as what is usual and a lesser
/// detail: a median and its quartiles, a share of the rows, or the category that sets the cluster
/// apart and the commonest other.
pub fn profile_words(found: &Summary, column: &ColumnProfile) -> [(String, String); 2] {
    let value = |value: f64| quantity(value, column.is_date);
    let mut words = match &column.typical {
        None => Default::default(),
        &Some(Typical::Numbers {
            median,
            above_min: Some(it),
            ..
        }) if it.other.is_some() || median <= it.min => [it.share, it.overall_share].map(|share| {
            let usual = above(&percent(share), it.min, it.other, column.is_date);
            (usual, String::new())
        }),
        &Some(Typical::Numbers {
            median,
            quartiles,
            overall_median,
            overall_quartiles,
            ..
        }) => [(median, quartiles), (overall_median, overall_quartiles)].map(
            |(median, [low, high])| (value(median), format!("{} to {}", value(low), value(high))),
        ),
        Some(Typical::Categories { categories }) => {
            let excess = |it: &CategoryShare| it.share - it.overall_share;
            let mut telling = Vec::from_iter(categories);
            let keenest =
                |&a: &usize, &b: &usize| excess(telling[b]).total_cmp(&excess(telling[a]));
            if let Some(first) = (0..telling.len()).min_by(keenest) {
                telling[..=first].rotate_right(1);
            }
            let texts = |it: &&CategoryShare| {
                let name = among(&it.category, listed_categories(found, column.position));
                [it.share, it.overall_share].map(|share| format!("{name} {}", percent(share)))
            };
            let [[own, overall], [own_next, overall_next]] =
                [0, 1].map(|rank| telling.get(rank).map(texts).unwrap_or_default());
            [(own, own_next), (overall, overall_next)]
        }
    };
    let blanks = [column.blank_share, column.overall_blank_share];
    if column.typical.is_none() || (blanks[0] - blanks[1]).abs() >= TELLING {
        for ((usual, _), share) in words.iter_mut().zip(blanks) {
            let comma = if usual.is_empty() { "" } else { ", " };
            *usual += &format!("{comma}{} blank", percent(share));
        }
    }
    words
}

/// The categories that any cluster's profile has for the column at `position`.
fn listed_categories(found: &Summary, position: usize) -> impl Iterator<Item = &String> {
    let columns = found.profiles.iter().flat_map(|it| &it.columns);
    let columns = columns.filter(move |it| it.position == position);
    let listed = columns.flat_map(|it| match &it.typical {
        Some(Typical::Categories { categories }) => &categories[..],
        _ => &[],
    });
    listed.map(|it| &it.category)
}
