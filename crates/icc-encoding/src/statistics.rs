//! Weighted summaries of one column, in which weight 0 deletes a row and weight 2 repeats it.

use std::borrow::Cow;

use icc_kernels::{Interpolation, Sample, quantiles};

/// Quantiles of longer columns are taken on a sample of this size.
pub(super) const QUANTILE_SAMPLE: usize = 8192;

/// Values beyond this are clipped, so that the difference of two is finite.
pub(super) const LARGEST: f64 = 1e300;

/// The values of a column that are present and have positive weight. There is at least one.
pub(super) struct ColumnValues<'a> {
    values: Cow<'a, [f64]>,
    weights: Option<Vec<f64>>,
}

/// The size and shape of a [`ColumnValues`].
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Moments {
    pub weight: f64,
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    pub deviation: f64,
    #[serde(skip)]
    pub excess_kurtosis: f64,
}

impl<'a> ColumnValues<'a> {
    /// Gathers `rows` of `column`; `weights` is indexed like `column`.
    pub fn gather(
        column: &[f64],
        rows: impl ExactSizeIterator<Item = usize> + Clone,
        weights: Option<&[f32]>,
    ) -> Option<Self> {
        let counts = |&row: &usize| {
            !column[row].is_nan() && weights.is_none_or(|weights| weights[row] > 0.0)
        };
        let kept = || rows.clone().filter(counts);
        let mut values = Vec::with_capacity(rows.len());
        values.extend(kept().map(|row| column[row].clamp(-LARGEST, LARGEST)));
        let weights = weights.map(|weights| kept().map(|row| weights[row].into()).collect());
        (!values.is_empty()).then_some(Self {
            values: values.into(),
            weights,
        })
    }

    /// Every row, without a copy if none is missing, clipped or weighted.
    pub fn whole(column: &'a [f64], weights: Option<&[f32]>) -> Option<Self> {
        let is_plain = |all: bool, value: &f64| all & (value.abs() <= LARGEST);
        if weights.is_none() && column.iter().fold(!column.is_empty(), is_plain) {
            return Some(Self {
                values: column.into(),
                weights: None,
            });
        }
        Self::gather(column, 0..column.len(), weights)
    }

    /// The same rows with `transform` applied to each value.
    pub fn map(&self, transform: impl Fn(f64) -> f64) -> Self {
        Self {
            values: self.values.iter().map(|&value| transform(value)).collect(),
            weights: self.weights.clone(),
        }
    }

    /// At most [`QUANTILE_SAMPLE`] of the rows.
    pub fn thinned(&self) -> Self {
        let rows = Sample::scattered(self.values.len(), QUANTILE_SAMPLE);
        let pick = |all: &[f64]| Vec::from_iter(rows.iter().map(|&row| all[row]));
        Self {
            values: pick(&self.values).into(),
            weights: self.weights.as_deref().map(pick),
        }
    }

    /// The smallest value with at least `share` of the weight at or below it.
    pub fn quantile(&self, share: f64) -> f64 {
        let (values, weights) = (&mut self.values.to_vec(), self.weights.as_deref());
        quantiles(values, weights, [share], Interpolation::Lower)[0]
    }

    pub fn moments(&self) -> Moments {
        let [moments] = moments(self.values.as_chunks::<1>().0, self.weights.as_deref());
        moments
    }
}

/// The moments of `N` columns side by side. A column's do not depend on `N`.
#[inline(always)]
pub(super) fn moments<T: Copy + Into<f64>, const N: usize>(
    rows: &[[T; N]],
    weights: Option<&[f64]>,
) -> [Moments; N] {
    let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
    let total = weights.map_or(rows.len() as f64, |weights| weights.iter().sum());
    let (mut min, mut max) = ([LARGEST; N], [-LARGEST; N]);
    for values in rows {
        for at in 0..N {
            let value = values[at].into();
            min[at] = if value < min[at] { value } else { min[at] };
            max[at] = if value > max[at] { value } else { max[at] };
        }
    }
    // Powers are taken on a unit range, where they neither overflow nor vanish.
    let range: [f64; N] = std::array::from_fn(|at| (max[at] - min[at]).max(f64::MIN_POSITIVE));
    let shrink = range.map(f64::recip);
    let [mut first, mut second, mut fourth] = [[0.0; N]; 3];
    for (row, values) in rows.iter().enumerate() {
        let weight = weight(row);
        for at in 0..N {
            first[at] += weight * ((values[at].into() - min[at]) * shrink[at]);
        }
    }
    let middle = first.map(|sum| sum / total);
    for (row, values) in rows.iter().enumerate() {
        let weight = weight(row);
        for at in 0..N {
            let square = ((values[at].into() - min[at]) * shrink[at] - middle[at]).powi(2);
            second[at] += weight * square;
            fourth[at] += weight * (square * square);
        }
    }
    std::array::from_fn(|at| {
        let (second, fourth) = (second[at] / total, fourth[at] / total);
        Moments {
            weight: total,
            min: min[at],
            max: max[at],
            mean: min[at] + middle[at] * range[at],
            deviation: second.sqrt() * range[at],
            excess_kurtosis: if second > 0.0 {
                fourth / second / second - 3.0
            } else {
                0.0
            },
        }
    })
}
