//! Rows that stay on other machines. Parameters go to them, and sums or parameters come back.
//!
//! [`Clusterer::fit_remote`](crate::cluster::Clusterer::fit_remote) takes a [`Remote`] beside a
//! sample in memory, and [`Dataset::sample_of`](crate::Dataset::sample_of) takes [`Partitions`].
//! The Python package implements both on Dask.

pub use fknn::Parameters;
pub use icc_cluster::remote::{Encoder, Remote, RemotePoints};
pub use icc_encoding::ColumnTotals;
pub use icc_kernels::{Interrupted, Pass, Rule, Sums, Weighting};

pub use crate::partitions::{Job, Partitions, Recorder, Records, SampleEncoding};
