//! Tests that run the real `icc-knn` binary.

mod support;
mod usage;
