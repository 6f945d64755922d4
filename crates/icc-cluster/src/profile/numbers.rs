//! Quartiles of each group, and the range of values in which it differs most from the other rows.

use icc_kernels::{Interpolation::Midpoint, Sample, add_all, quantiles, weighted_mean};

use super::{AboveMin, Description, Groups, Typical};

/// Ranges end at this many quantiles of the column,
const CUTS: usize = 31;
/// which are those of about this many cells.
const CUT_CELLS: usize = 4096;

/// The cells of one group that are not blank.
#[derive(Default)]
struct GroupValues {
    values: Vec<f64>,
    /// Empty if the rows have no weights.
    weights: Vec<f64>,
}

pub(super) fn describe(numbers: &[f64], groups: &Groups<'_>) -> Vec<Description> {
    let gather = |rows: &Vec<usize>| {
        let filled = || rows.iter().copied().filter(|&row| !numbers[row].is_nan());
        let mut cells = GroupValues::default();
        cells.values.reserve(rows.len());
        cells.values.extend(filled().map(|row| numbers[row]));
        if groups.weights.is_some() {
            cells.weights.extend(filled().map(|row| groups.weight(row)));
        }
        cells
    };
    let by_group: Vec<GroupValues> = groups.rows.iter().map(gather).collect();
    let mut whole = GroupValues::default();
    for cells in &by_group {
        whole.values.extend(&cells.values);
        whole.weights.extend(&cells.weights);
    }
    let cuts = whole.cuts();
    let histograms: Vec<_> = by_group.iter().map(|it| it.histogram(&cuts)).collect();
    let mut totals = vec![0.0; 2 * cuts.len() + 1];
    histograms.iter().for_each(|own| add_all(&mut totals, own));
    let min = whole.values.iter().copied().fold(f64::INFINITY, f64::min);
    let mut greater = whole.values.iter().copied().filter(|&value| value > min);
    let other = (greater.next()).filter(|&first| greater.all(|value| value == first));
    let overall_share = whole.share_above(min);
    let needs_shares = other.is_some() || (overall_share > 0.0 && overall_share <= 0.5);
    let overall = whole.quartiles();

    let describe = |(group, (cells, histogram)): (usize, (GroupValues, Vec<f64>))| {
        // Kuiper's statistic, which also sees a group that lies between the others.
        let (mut gap, mut least, mut most) = (0.0, 0.0_f64, 0.0_f64);
        for (&own, &total) in histogram.iter().zip(&totals) {
            gap += groups.excess(group, own, total);
            (least, most) = (least.min(gap), most.max(gap));
        }
        let above_min = needs_shares.then(|| AboveMin {
            min,
            other,
            share: cells.share_above(min),
            overall_share,
        });
        let both = cells.quartiles().zip(overall);
        Description {
            typical: both.map(|(own, overall)| Typical::Numbers {
                median: own[1],
                quartiles: [own[0], own[2]],
                overall_median: overall[1],
                overall_quartiles: [overall[0], overall[2]],
                above_min,
            }),
            contrast: most - least,
            filled: histogram.iter().sum(),
        }
    };
    let groups = by_group.into_iter().zip(histograms);
    groups.enumerate().map(describe).collect()
}

impl GroupValues {
    fn cuts(&self) -> Vec<f64> {
        let rows = Sample::spaced(self.values.len(), CUT_CELLS);
        let mut sorted = Vec::from_iter(rows.map(|at| self.values[at]));
        sorted.sort_unstable_by(f64::total_cmp);
        let cut = |cut| sorted.get(cut * sorted.len() / (CUTS + 1)).copied();
        let mut cuts: Vec<f64> = (1..=CUTS).filter_map(cut).collect();
        cuts.dedup();
        cuts
    }

    /// The weight below each cut and on it, then above the last. A cut may be a very common value.
    fn histogram(&self, cuts: &[f64]) -> Vec<f64> {
        let mut bins = vec![0.0; 2 * cuts.len() + 1];
        for (value, weight) in self.weighted() {
            let below = cuts.partition_point(|&cut| cut < value);
            bins[2 * below + usize::from(cuts.get(below) == Some(&value))] += weight;
        }
        bins
    }

    /// The values, each with its weight.
    fn weighted(&self) -> impl Iterator<Item = (f64, f64)> {
        let weight = |at| self.weights.get(at).copied().unwrap_or(1.0);
        (self.values.iter().enumerate()).map(move |(at, &value)| (value, weight(at)))
    }

    fn share_above(&self, least: f64) -> f64 {
        let is_above = |(value, weight)| (f64::from(value > least), weight);
        weighted_mean(self.weighted().map(is_above)).unwrap_or(f64::NAN)
    }

    fn quartiles(mut self) -> Option<[f64; 3]> {
        let weights = (!self.weights.is_empty()).then_some(&self.weights[..]);
        (!self.values.is_empty())
            .then(|| quantiles(&mut self.values, weights, [0.25, 0.5, 0.75], Midpoint))
    }
}
