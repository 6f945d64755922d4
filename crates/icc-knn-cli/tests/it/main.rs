//! Tests that run the real `icc-knn` binary.

mod cluster;
mod cluster_hard;
mod points;
mod score;
mod support;
mod usage;
