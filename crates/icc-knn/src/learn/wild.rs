//! A few amounts that lie far beyond all others, such as a slip of the finger or a code for "unknown".
//!
//! A long tail is no such thing: it has no gap. Nor are rare large amounts that the columns account for.

use fknn::{Labelled, Truth, posterior};
use icc_kernels::{Interpolation, Monitor, quantiles};

use super::columns::Columns;
use crate::{Result, dataset::Examples, encoding::Encoding};

/// At most one in so many of the amounts that differ from the median is wild,
const RARITY: usize = 25;
/// and it lies at least this many times as far from the median as any that is not.
const GAP: f64 = 5.0;
/// The columns account for them if points alone give them this mean chance of being what they are.
const ACCOUNTED_FOR: f32 = 0.3;
/// Fewer rows than this show no pattern.
const FEWEST_IN_A_PATTERN: usize = 3;
/// A wild row keeps this much weight, as every row must have some.
const WILD_WEIGHT: f32 = 1e-9;

/// The amounts and weights with which wild rows count for nothing.
pub(super) struct Tamed {
    /// In rising order.
    pub rows: Vec<usize>,
    pub amounts: Vec<f64>,
    pub weights: Vec<f32>,
}

impl Tamed {
    /// `None` if no amount is wild.
    pub fn of(
        examples: &Examples<'_>,
        encoding: &Encoding,
        columns: &Columns,
        monitor: &Monitor,
    ) -> Result<Option<Self>> {
        let Some(amounts) = examples.target.amounts else {
            return Ok(None);
        };
        let [median] = quantiles(&mut amounts.to_vec(), None, [0.5], Interpolation::Lower);
        let reach = reach(amounts, median);
        let is_wild = Vec::from_iter(
            amounts
                .iter()
                .map(|it| u32::from((it - median).abs() > reach)),
        );
        let rows = Vec::from_iter((0..amounts.len()).filter(|&row| is_wild[row] == 1));
        if rows.len() >= FEWEST_IN_A_PATTERN {
            let (share, all) = (
                rows.len() as f32 / amounts.len() as f32,
                examples.all_rows(),
            );
            let data = Labelled {
                cells: columns.cells.block(),
                truth: Truth::Classes(&is_wild),
                rows: &all,
            };
            let fit = columns
                .regression(encoding, &[(1.0 - share).ln(), share.ln()])
                .with_directions(&[])
                .fit(data, monitor)?;
            let chances = posterior(fit.scores(columns.cells.select(&rows).block())?, &[0.0; 2]);
            if chances.block().means()[1] > ACCOUNTED_FOR.into() {
                return Ok(None);
            }
        }
        let (mut amounts, mut weights) =
            (amounts.to_vec(), examples.weights_of(&examples.all_rows()));
        rows.iter()
            .for_each(|&row| (amounts[row], weights[row]) = (median, WILD_WEIGHT));
        Ok((!rows.is_empty()).then_some(Self {
            rows,
            amounts,
            weights,
        }))
    }
}

/// The distance from the `median` past which amounts lie beyond a gap.
fn reach(amounts: &[f64], median: f64) -> f64 {
    let mut distances = Vec::from_iter(
        amounts
            .iter()
            .map(|it| (it - median).abs())
            .filter(|&it| it > 0.0),
    );
    let most = distances.len() / RARITY;
    if most == 0 {
        return f64::INFINITY;
    }
    distances.select_nth_unstable_by(most, |a, b| b.total_cmp(a));
    distances.truncate(most + 1);
    distances.sort_unstable_by(f64::total_cmp);
    let gap = distances.windows(2).find(|pair| pair[1] > GAP * pair[0]);
    gap.map_or(f64::INFINITY, |pair| pair[0])
}
