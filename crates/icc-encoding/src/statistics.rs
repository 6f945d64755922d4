//! Weighted summaries of one column, in which weight 0 deletes a row and weight 2 repeats it.

use std::borrow::Cow;

/// Quantiles of longer columns are taken on a sample of this size.
const QUANTILE_SAMPLE: usize = 8192;

/// Values beyond this are clipped, so that the difference of two is finite.
pub(super) const LARGEST: f64 = 1e300;

/// The values of a column that are present and have positive weight. There is at least one.
pub(super) struct Sample<'a> {
    values: Cow<'a, [f64]>,
    weights: Option<Vec<f64>>,
}

/// The size and shape of a [`Sample`].
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Moments {
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    pub deviation: f64,
    #[serde(skip)]
    pub excess_kurtosis: f64,
}

impl<'a> Sample<'a> {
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

    /// At most [`QUANTILE_SAMPLE`] rows, spread by the golden ratio so that no period in the
    /// file's order can bias them.
    pub fn thinned(&self) -> Self {
        let rows = self.values.len();
        let pick = |all: &[f64]| -> Vec<f64> {
            if rows <= QUANTILE_SAMPLE {
                return all.to_vec();
            }
            let place = |draw: usize| (draw as f64 * 0.618_033_988_749_894_9).fract();
            (0..QUANTILE_SAMPLE)
                .map(|draw| all[(place(draw) * rows as f64) as usize])
                .collect()
        };
        Self {
            values: pick(&self.values).into(),
            weights: self.weights.as_deref().map(pick),
        }
    }

    /// The smallest value with at least `share` of the weight at or below it.
    pub fn quantile(&self, share: f64) -> f64 {
        let Some(weights) = &self.weights else {
            let rank = (share * self.values.len() as f64).ceil() as usize;
            let mut values = self.values.to_vec();
            return *values
                .select_nth_unstable_by(rank.max(1) - 1, f64::total_cmp)
                .1;
        };
        let mut pairs: Vec<_> = self.values.iter().zip(weights).collect();
        pairs.sort_unstable_by(|a, b| a.0.total_cmp(b.0));
        let mut wanted = share * weights.iter().sum::<f64>();
        let last = pairs[pairs.len() - 1];
        let reached = pairs.into_iter().find(|(_, weight)| {
            wanted -= **weight;
            wanted <= 0.0
        });
        *reached.unwrap_or(last).0
    }

    /// The total weight.
    pub fn weight(&self) -> f64 {
        let weights = self.weights.as_ref();
        weights.map_or(self.values.len() as f64, |weights| weights.iter().sum())
    }

    pub fn moments(&self) -> Moments {
        let (mut min, mut max) = (LARGEST, -LARGEST);
        for &value in self.values.iter() {
            min = if value < min { value } else { min };
            max = if value > max { value } else { max };
        }
        // Powers are taken on a unit range, where they neither overflow nor vanish.
        let range = (max - min).max(f64::MIN_POSITIVE);
        let shrink = range.recip();
        let [middle] = self.means(|value| [(value - min) * shrink]);
        let [second, fourth] = self.means(|value| {
            let square = ((value - min) * shrink - middle).powi(2);
            [square, square * square]
        });
        Moments {
            min,
            max,
            mean: min + middle * range,
            deviation: second.sqrt() * range,
            excess_kurtosis: if second > 0.0 {
                fourth / second / second - 3.0
            } else {
                0.0
            },
        }
    }

    fn means<const N: usize>(&self, terms: impl Fn(f64) -> [f64; N]) -> [f64; N] {
        let (mut sums, mut total) = ([0.0; N], 0.0);
        for (row, &value) in self.values.iter().enumerate() {
            let weight = self.weights.as_ref().map_or(1.0, |weights| weights[row]);
            total += weight;
            for (sum, term) in sums.iter_mut().zip(terms(value)) {
                *sum += weight * term;
            }
        }
        sums.map(|sum| sum / total)
    }
}
