//! A column that may move the answer only one way.
//!
//! Its numbers add nothing to a place, and give points to one class or to the amount. Those only rise or
//! only fall, and so then does that class's membership, whatever the row's other cells are.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Curve, curve::FIRST_VALUE};

/// The direction of one column's points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Monotone {
    /// The place of its cell in a row.
    pub column: usize,
    /// Whether the answer rises with the number.
    pub rises: bool,
    /// The class whose membership does so. An amount is class 0.
    pub class: usize,
    /// How many rows lie near each of its curve's knots, each above zero.
    pub masses: Vec<f32>,
}

impl Monotone {
    /// Makes a curve the nearest one that keeps the direction between its knots. These coordinates of it hold the
    /// `points` of the classes, if it has any. A blank or a word has no place among the numbers, and stays free.
    pub fn project(&self, curve: &mut Curve, points: Range<usize>) {
        let (own, sign) = (
            points.start + self.class,
            if self.rises { 1.0 } else { -1.0 },
        );
        // What the class gets beyond the mean of the others, in the direction wanted.
        let lead = |vector: &[f32]| match vector.get(points.clone()).filter(|it| !it.is_empty()) {
            Some(all) => {
                sign * (vector[own]
                    - (all.iter().sum::<f32>() - vector[own]) / (all.len() - 1).max(1) as f32)
            }
            None => 0.0,
        };
        let (slope, knots) = (
            lead(curve.line()),
            curve.knots().unwrap_or_default().to_vec(),
        );
        let mut heights = Vec::from_iter(
            curve
                .values()
                .zip(&knots)
                .map(|(it, knot)| lead(it) + slope * knot),
        );
        pool_violators(&mut heights, &self.masses);
        let slope = slope.max(0.0);
        let mut set = |row: usize, points: f32| {
            curve.table.row_mut(row).fill(0.0);
            curve
                .table
                .row_mut(row)
                .get_mut(own)
                .filter(|_| points != 0.0)
                .into_iter()
                .for_each(|it| *it = sign * points);
        };
        set(crate::curve::LINE, slope);
        for (row, (height, knot)) in (FIRST_VALUE..).zip(heights.into_iter().zip(knots)) {
            set(row, height - slope * knot);
        }
    }

    /// The same, and level past the outer knots, so that the direction holds for every number.
    pub fn finish(&self, curve: &mut Curve, points: Range<usize>) {
        let (line, knots) = (
            curve.line().to_vec(),
            curve.knots().unwrap_or_default().to_vec(),
        );
        for (at, knot) in knots.iter().enumerate() {
            (curve.value_mut(at).iter_mut().zip(&line))
                .for_each(|(value, slope)| *value += slope * knot);
            curve.line_mut().fill(0.0);
        }
        self.project(curve, points);
    }
}

/// Isotonic regression (Ayer et al. 1955): the rising values nearest to these, by weighted squares.
fn pool_violators(values: &mut [f32], weights: &[f32]) {
    // Each pool's mean, weight and length.
    let mut pools = Vec::<(f32, f32, usize)>::with_capacity(values.len());
    for (&value, &weight) in values.iter().zip(weights) {
        let mut own = (value, weight, 1);
        while let Some(last) = pools.pop_if(|last| last.0 > own.0) {
            let weight = last.1 + own.1;
            own = (
                (last.0 * last.1 + own.0 * own.1) / weight,
                weight,
                last.2 + own.2,
            );
        }
        pools.push(own);
    }
    let means = pools
        .into_iter()
        .flat_map(|(mean, _, length)| std::iter::repeat_n(mean, length));
    values
        .iter_mut()
        .zip(means)
        .for_each(|(value, mean)| *value = mean);
}

/// scikit-learn's `isotonic_regression`, with `sample_weight`.
#[test]
fn violators_are_pooled_by_weight() {
    let mut values = [1.0, 5.0, 3.0, 1.0, 6.0, 4.0];
    pool_violators(&mut values, &[1.0, 1.0, 2.0, 1.0, 1.0, 3.0]);
    assert_eq!(values, [1.0, 3.0, 3.0, 3.0, 4.5, 4.5]);
}
