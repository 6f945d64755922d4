//! Fuzzy c-means and its relatives, k-means, density peaks and hierarchical clustering.
//!
//! [`Settings`] choose a [`Method`] and fit it to a [`Source`] of rows. The resulting
//! [`Clustering`] assigns any rows and can be stored with serde. The same settings give the same
//! bytes at any number of threads.
//!
//! ```
//! use fcm_core::{Method, Points, Settings};
//!
//! let rows = Points::new(vec![0.0, 1.0, 10.0, 11.0], 1);
//! let clustering = Settings::new(Method::Fcm).m(1.25).fit(&rows.block(), 2)?;
//! assert_eq!(clustering.centres().values(), [0.5, 10.5]);
//!
//! let new_rows = Points::new(vec![9.0], 1);
//! assert!(clustering.memberships(new_rows.block()).row(0)[1] > 0.99);
//! # Ok::<(), fcm_core::Error>(())
//! ```
//!
//! Rows are `f32`. Centre and scale columns first where their units differ, or where their offset
//! dwarfs their spread.

mod accelerate;
mod alternate;
mod assigner;
mod attributes;
mod clustering;
mod coreset;
mod covariance;
mod error;
mod fit;
mod fuzzifier;
mod hierarchy;
mod method;
mod methods;
mod partial;
mod partition;
pub mod parts;
mod problem;
mod remote;
mod row_tree;
mod run;
mod search;
mod seeding;
mod settings;
mod validate;

pub use alternate::{Step, step};
pub use clustering::Clustering;
pub use error::{Error, Result};
pub use fuzzifier::automatic_m;
pub use hierarchy::Merge;
pub use icc_kernels::{Block, Monitor, Points, Source};
pub use method::{Linkage, Method, WeightSearch};
pub use settings::Settings;
pub use validate::distinct_points;
