//! Cluster validity indices: how good is a partition, and is there any structure at all?
//!
//! A [`Partition`] pairs points with labels or memberships and gives any [`Index`]. An index that
//! is undefined, as when its denominator is zero, is `None`, never NaN. Row weights count as
//! repetitions. Points must be finite, and centred and scaled to about unit size.
//!
//! ```
//! use icc::{Index, Partition};
//! use icc_kernels::Points;
//!
//! let points = Points::new(vec![0.0, 1.0, 10.0, 11.0], 1);
//! let rows = points.block();
//! let scores = Partition::crisp(&rows, &[0, 0, 1, 1])?.scores(&[Index::Dunn, Index::Fld])?;
//! assert_eq!(scores.get(Index::Dunn), Some(9.0));
//! assert_eq!(scores.get(Index::Fld), Some(100.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assignment;
mod davies_bouldin;
mod error;
mod external;
mod fuzzy;
mod hopkins;
mod index;
mod linear;
mod null_test;
mod pairwise;
mod partition;
mod row_distances;
mod scatter;
mod scores;
mod shares;
mod tally;
mod uniform;

pub use error::{InvalidPartition, MAX_GROUPS, UnknownIndex};
pub use external::Contingency;
pub use hopkins::hopkins;
pub use index::{Direction, Index, Kind};
pub use null_test::NullTest;
pub use pairwise::Silhouette;
pub use partition::{LEFT_OUT, Partition};
pub use row_distances::KeptDistances;
pub use scores::Scores;

/// A quotient, or `None` where it is undefined.
fn ratio(numerator: f64, denominator: f64) -> Option<f64> {
    Some(numerator / denominator).filter(|value| denominator > 0.0 && value.is_finite())
}

/// How much of a row's weight is the row itself rather than repetitions of it. Pair counts leave
/// this much out, which is exact for whole weights and stays positive for fractions.
fn own_share(weight: f64) -> f64 {
    weight.min(1.0)
}
