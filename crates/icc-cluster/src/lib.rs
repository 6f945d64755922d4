//! Clustering a table, a slice or a file, and rating partitions made elsewhere.
//!
//! A [`Clusterer`] scales the columns of some [`Data`], fits each count of clusters in a range and
//! keeps the one that the rows support best, or the best by a validity [`Index`].
//!
//! ```
//! use icc_cluster::{Clusterer, Data, Method};
//!
//! let data = Data::from_rows(&[0.0, 1.0, 2.0, 50.0, 51.0, 52.0, 100.0, 101.0, 102.0], 1)?;
//! let analysis = Clusterer::new(Method::Fcm).clusters(2..=5).analyse(&data)?;
//! assert_eq!(analysis.summary.clusters, 3);
//! assert_eq!(analysis.model.assign_rows(&[49.0])?.labels, [Some(1)]);
//! # Ok::<(), icc_cluster::ClusterError>(())
//! ```
//!
//! Values count clusters from 0. Messages and the command line count them from 1.

mod analysis;
mod clusterer;
mod count;
mod data;
mod donors;
mod error;
mod finding;
mod fit;
mod format;
mod given;
mod labelled;
mod model;
mod profile;
mod rating;
#[doc(hidden)]
pub mod remote;
mod rows;
mod segments;
mod selection;
mod store;
mod summary;
mod sweep;
#[cfg(test)]
mod tests;

use error::Result;

pub use analysis::{Analysis, SampledRows};
pub use clusterer::{Clusterer, scaling_for};
pub use count::{Certainty, Criterion};
pub use data::{Agreement, Data, InputSummary};
pub use error::ClusterError;
pub use fcm_core::{Clustering, Error as ClusteringError, Linkage, Merge, Method, WeightSearch};
pub use finding::Finding;
pub use given::Given;
pub use icc::{Direction, Index, InvalidPartition, Kind, NullTest, Scores, Silhouette};
pub use labelled::LabelledClusters;
pub use model::{Assignments, ClusterModel};
pub use profile::{AboveMin, CategoryShare, ColumnProfile, Profile, Typical};
pub use rating::{Rater, Rating};
pub use summary::{Candidate, Summary};
pub use sweep::Sweep;

/// Pairwise indices and Hopkins take a sample of this many rows, unless they are to be exact.
pub const SAMPLE_ROWS: usize = 5_000;
