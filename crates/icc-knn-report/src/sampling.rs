//! Which rows, prototypes and centres are shown when there are too many. A series is a class or a
//! cluster, and `None` is noise.

use std::collections::BTreeMap;

use icc_kernels::Sample;

use crate::words::{count, grouped};

/// The most rows on a map, before each series is made up to its least.
pub const MOST_ROWS: usize = 4_000;
const LEAST_ROWS_OF_A_SERIES: usize = 12;

/// The places at which each series occurs.
pub fn members(series: &[Option<usize>]) -> BTreeMap<Option<usize>, Vec<usize>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (place, &series) in series.iter().enumerate() {
        members.entry(series).or_default().push(place);
    }
    members
}

/// Places in order: each series' largest, then each series' second largest, and so on.
pub fn largest_in_turn(series: &[Option<usize>], sizes: &[f32]) -> Vec<usize> {
    let mut ranked = Vec::new();
    for mut own in members(series).into_values() {
        own.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        ranked.extend(own.into_iter().enumerate());
    }
    ranked.sort_by(|a, b| a.0.cmp(&b.0).then(sizes[b.1].total_cmp(&sizes[a.1])));
    ranked.into_iter().map(|(_, place)| place).collect()
}

/// The rows to plot, ascending: evenly spaced within each series, and a few of even the rarest.
pub fn sample(series: &[Option<usize>], most: usize) -> Vec<usize> {
    let members = members(series);
    let least = LEAST_ROWS_OF_A_SERIES.min(most / 3 / members.len().max(1));
    let (mut rows, mut passed) = (Vec::new(), 0);
    // Remainders carry over, or thousands of small series would each round down to no row.
    let due = |passed: usize| passed * most / series.len();
    for own in members.values() {
        let wanted = due(passed + own.len()) - due(passed);
        let wanted = wanted.max(least).min(own.len());
        passed += own.len();
        let drawn = Sample::by_weight(own.iter().map(|_| 1.0), wanted);
        rows.extend(drawn.into_iter().map(|at| own[at]));
    }
    rows.sort_unstable();
    rows
}

/// "the 150 rows" or "3,000 of the 20,000 rows".
pub fn rows_shown(shown: usize, all: usize) -> String {
    match shown < all {
        true => format!("{} of the {}", grouped(shown), count(all, "row")),
        false => format!("the {}", count(all, "row")),
    }
}
