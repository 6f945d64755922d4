//! Indices that look at the memberships alone.

use crate::{ratio, tally::ClusterSums};

fn clusters(tally: &ClusterSums) -> f64 {
    tally.hard.mass.len() as f64
}

fn weight(tally: &ClusterSums) -> f64 {
    tally.hard.mass.iter().sum()
}

/// `F = Σ u² / n`, held to its range against rounding.
pub(crate) fn partition_coefficient(tally: &ClusterSums) -> Option<f64> {
    Some(ratio(tally.squared_shares, weight(tally))?.clamp(1.0 / clusters(tally), 1.0))
}

/// `NFI = (cF − 1) / (c − 1)`.
pub(crate) fn non_fuzziness(tally: &ClusterSums) -> Option<f64> {
    let excess = clusters(tally) * partition_coefficient(tally)? - 1.0;
    ratio(excess.max(0.0), clusters(tally) - 1.0)
}

/// `MPE = −Σ u log u / (n log c)`.
pub(crate) fn partition_entropy(tally: &ClusterSums) -> Option<f64> {
    Some(ratio(tally.entropy_bits, weight(tally) * clusters(tally).log2())?.clamp(0.0, 1.0))
}

/// `−log₁₀` of the mean ratio of second-largest to largest membership, for clusters that have one.
pub(crate) fn hard_tendencies(tally: &ClusterSums) -> impl Iterator<Item = f64> {
    let clusters = tally.runner_up_ratios.iter().zip(&tally.hard.mass);
    clusters
        .filter(|(ratios, _)| **ratios > 0.0)
        .map(|(ratios, size)| -(ratios / size).log10())
}

pub(crate) fn mean_hard_tendency(tally: &ClusterSums) -> Option<f64> {
    Some(hard_tendencies(tally).reduce(|sum, next| sum + next)? / clusters(tally))
}

/// The share of each cluster's rows that belong to it only weakly; 1 for an empty cluster.
pub(crate) fn relative_fuzziness(tally: &ClusterSums) -> impl Iterator<Item = f64> {
    let clusters = tally.undecided.iter().zip(&tally.hard.mass);
    clusters.map(|(&undecided, &size)| ratio(undecided, size).unwrap_or(1.0))
}
