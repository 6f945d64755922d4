//! Rows whose target is an amount, and the bands that stand in for classes.

use icc_kernels::{Interpolation, Setting, order_by, quantiles, weighted_mean};
use icc_table::{Table, Values};

use super::{AmountSummary, Dataset};
use crate::{Result, Warning};

/// The amounts are cut into at most this many bands,
const MOST_BANDS: usize = 6;
/// each of at least this many rows.
const BAND_ROWS: usize = 20;

impl Dataset {
    /// Takes the columns of `features`, with one amount and perhaps one weight per row. NaN is a missing
    /// amount. The columns are read as for [`new`](Self::new).
    ///
    /// ```
    /// use icc_knn::{Dataset, Table, Trainer};
    ///
    /// let sizes = Vec::from_iter((20..120).map(f64::from));
    /// let rents = Vec::from_iter(sizes.iter().map(|size| 150.0 + 12.0 * size));
    /// let data = Dataset::with_amounts(Table::from_rows(&sizes, 1)?, &rents, None)?;
    /// let answers = Trainer::new().train(&data)?.model.predict_rows(&[50.5])?;
    /// assert!(answers.get(0).amount.is_some_and(|it| (it.prediction - 756.0).abs() < 5.0));
    /// # Ok::<(), icc_knn::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the lengths differ, two columns share a name, a weight is negative or not finite, an amount is
    /// infinite, or all amounts are the same.
    pub fn with_amounts(features: Table, amounts: &[f64], weights: Option<&[f64]>) -> Result<Self> {
        Self::of_table(features, &Values::Numbers(amounts.to_vec()), None, weights)
    }

    /// Each row's amount, if the target is one.
    pub fn amounts(&self) -> Option<&[f64]> {
        self.amounts.as_deref()
    }

    /// Refuses rows whose target is of the other kind.
    pub(crate) fn require_amounts(&self, wanted: bool) -> Result<()> {
        let name = |is_amount: bool| if is_amount { "an amount" } else { "a class" };
        let found = self.amounts.is_some();
        Ok(Setting::Argument("what is predicted").require(
            found == wanted,
            name(found),
            name(wanted),
        )?)
    }

    /// A warning that names these `rows`, if there are any.
    pub(crate) fn warning_of_wild(&self, rows: &[usize]) -> Option<Warning> {
        let amounts = self.amounts().filter(|_| !rows.is_empty())?;
        let mut rows = Vec::from_iter(
            rows.iter()
                .map(|&row| (self.positions[row] + 1, amounts[row])),
        );
        rows.dedup();
        Some(Warning::WildAmounts {
            target: self.summary.label.clone(),
            rows,
        })
    }

    /// Makes these the target, one for each row held, of which there is at least one.
    pub(super) fn set_amounts(&mut self, amounts: Vec<f64>) {
        let [min, median, max] = quantiles(
            &mut amounts.clone(),
            self.weights(),
            [0.0, 0.5, 1.0],
            Interpolation::Midpoint,
        );
        let mean = weighted_mean(
            amounts
                .iter()
                .enumerate()
                .map(|(row, &it)| (it, self.weight(row))),
        );
        self.summary.amounts = Some(AmountSummary {
            min,
            median,
            mean: mean.unwrap_or(median),
            max,
        });
        (self.summary.classes, self.summary.class_rows) = Default::default();
        (self.labels, self.amounts) = (bands(&amounts), Some(amounts));
    }
}

/// Each row's band, from the lowest. Bands are about equally full, but equal amounts share one.
fn bands(amounts: &[f64]) -> Vec<u32> {
    let (order, mut bands) = (
        order_by(amounts.len(), |row| amounts[row]),
        vec![0; amounts.len()],
    );
    let (mut band, mut filled, mut left) = (0, 0, amounts.len());
    for rows in order.chunk_by(|&a, &b| amounts[a] == amounts[b]) {
        let share = (filled + left) / (MOST_BANDS - band);
        if filled >= BAND_ROWS
            && left >= BAND_ROWS
            && filled + rows.len() / 2 >= share
            && band + 1 < MOST_BANDS
        {
            (band, filled) = (band + 1, 0);
        }
        rows.iter().for_each(|&row| bands[row] = band as u32);
        (filled, left) = (filled + rows.len(), left - rows.len());
    }
    bands
}

#[test]
fn a_common_amount_has_a_band_of_its_own_and_the_others_share_the_rest() {
    let amounts = Vec::from_iter((0..1000).map(|row| f64::from(row - 799).max(0.0)));
    let sizes = |bands: Vec<u32>| Vec::from_iter(bands.chunk_by(u32::eq).map(<[u32]>::len));
    assert_eq!(sizes(bands(&amounts)), [800, 40, 40, 40, 40, 40]);
    assert_eq!(sizes(bands(&amounts[950..])), [20, 30]);
}
