//! Tests that run the real `icc-knn` binary.

mod acting;
mod classifying;
mod cluster;
mod cluster_hard;
mod describing;
mod evaluating;
mod explaining;
mod files;
mod library;
mod outputs;
mod pipes;
mod points;
mod ranking;
mod released;
mod reports;
mod score;
mod streams;
mod support;
mod training;
mod unreadable;
mod usage;
mod values;
