//! The commonest categories of each group.

use icc_table::Text;

use super::{CategoryShare, Description, Groups, Typical};

const LISTED: usize = 5;
/// With more, any small group would stand apart in a column of many categories.
const CONTRASTED: usize = 3;

pub(super) fn describe(text: &Text, groups: &Groups<'_>) -> Vec<Description> {
    let (codes, names) = (text.codes(), text.levels());
    let (mut tally, mut totals) = (vec![0.0; names.len()], vec![0.0; names.len()]);
    // Only the categories that a group holds are visited, as both may number thousands.
    let count = |rows: &Vec<usize>| {
        let mut held = Vec::new();
        for &row in rows.iter().filter(|&&row| codes[row] != Text::MISSING) {
            let code = codes[row] as usize;
            held.extend((tally[code] == 0.0).then_some((code, 0.0)));
            tally[code] += groups.weight(row);
        }
        for (code, weight) in &mut held {
            *weight = std::mem::take(&mut tally[*code]);
            totals[*code] += *weight;
        }
        held
    };
    let by_group: Vec<Vec<(usize, f64)>> = groups.rows.iter().map(count).collect();
    let overall_filled: f64 = totals.iter().sum();

    let describe = |(group, mut held): (usize, Vec<(usize, f64)>)| {
        let filled: f64 = held.iter().map(|&(_, weight)| weight).sum();
        held.sort_by(|a, b| b.1.total_cmp(&a.1).then(names[a.0].cmp(&names[b.0])));
        held.truncate(LISTED);
        let excess = |&(code, own): &(usize, f64)| groups.excess(group, own, totals[code]).max(0.0);
        let mut excesses: Vec<f64> = held.iter().map(excess).collect();
        excesses.sort_by(|a, b| b.total_cmp(a));
        let share = |&(code, weight): &(usize, f64)| CategoryShare {
            category: names[code].clone(),
            share: weight / filled,
            overall_share: totals[code] / overall_filled,
        };
        let categories: Vec<_> = held.iter().map(share).collect();
        Description {
            typical: (filled > 0.0).then_some(Typical::Categories { categories }),
            contrast: excesses.iter().take(CONTRASTED).sum(),
            filled,
        }
    };
    by_group.into_iter().enumerate().map(describe).collect()
}
