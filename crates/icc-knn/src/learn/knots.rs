//! Where the curve of a number may bend.

use crate::encoding::NumberCode;

/// The most straight pieces of a curve.
const PIECES: usize = 40;

/// Quantiles, among which no one value counts for more than a piece. So a column that is mostly
/// zero, or −999, still has its knots among the other values.
pub(super) fn knots(cells: &mut [f32]) -> Vec<f32> {
    cells.sort_unstable_by(f32::total_cmp);
    let runs = cells.chunk_by(|a, b| (b - a).abs() < 1e-12);
    let values: Vec<_> = runs.filter(|run| run[0].is_finite()).collect();
    if values.len() <= 2 {
        // A line already takes any two values anywhere.
        return Vec::new();
    }
    if values.len() <= PIECES + 1 {
        return values.iter().map(|run| run[0]).collect();
    }
    let total = |most: usize| values.iter().map(|run| run.len().min(most)).sum::<usize>();
    let most = (0..4).fold(cells.len(), |most, _| total(most).div_ceil(PIECES));
    let (all, mut passed, mut knots) = (total(most), 0, Vec::new());
    for run in &values {
        passed += run.len().min(most);
        if passed * PIECES >= knots.len() * all {
            knots.push(run[0]);
        }
    }
    knots
}

/// The `knots` of a date lie a whole cycle apart. Its trend could otherwise learn what belongs to that
/// cycle, and later dates would not have it.
pub(super) fn spaced(mut knots: Vec<f32>, code: &NumberCode) -> Vec<f32> {
    let longest = code.parts.iter().map(|part| part.period()).reduce(f64::max);
    if let (Some(period), Some(&last)) = (longest, knots.last()) {
        let is_near = |from: f32, to: f32| code.decode(to) - code.decode(from) < period;
        knots.dedup_by(|&mut next, &mut kept| is_near(kept, next) || is_near(next, last));
        knots.push(last);
        if knots.len() <= 2 {
            knots.clear();
        }
    }
    knots
}

#[test]
fn a_value_that_fills_most_rows_takes_only_one_knot() {
    let mut cells: Vec<f32> = (0..4000).map(|row| (row - 3600).max(0) as f32).collect();
    cells[7] = f32::NAN;
    let knots = knots(&mut cells);
    assert_eq!((knots[0], knots[knots.len() - 1]), (0.0, 399.0));
    assert!((35..=41).contains(&knots.len()));
    assert!(knots.windows(2).all(|pair| pair[1] - pair[0] < 25.0));
}
