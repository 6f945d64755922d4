//! Fuzzy k-nearest-neighbour classification over prototypes (Keller, Gray and Givens 1985), the
//! curves that place a row among them, and the gradient descent that learns both.
//!
//! ```
//! use fknn::Classifier;
//! use icc_kernels::Points;
//!
//! let prototypes = Points::new(vec![0.0, 1.0, 3.0], 1);
//! let classifier = Classifier::new(prototypes, vec![0, 0, 1], 2)?.with_vote(3, 2.0)?;
//! let query = Points::new(vec![2.5], 1);
//! assert!((classifier.memberships(query.block()).row(0)[1] - 0.8687).abs() < 1e-4);
//! assert_eq!(classifier.crisp_classes(query.block()), [0]);
//! # Ok::<(), fknn::Error>(())
//! ```

mod cells;
mod classes;
mod classifier;
mod curve;
mod cut;
mod descent;
mod embedding;
mod grid;
mod influence;
mod lines;
mod lookup;
mod shapley;
mod single;
mod sparse;
mod vote;

pub use cells::{CellBlock, Cells};
pub use classes::by_class;
pub use classifier::{Classifier, Error};
pub use curve::{ABSENT, Curve, LANES};
pub use descent::{Descent, Hyperparameters, Labelled, Parameters};
pub use embedding::Embedding;
pub use grid::{GridScore, log_loss};
pub use influence::{Additive, Varied};
pub use lines::Lines;
pub use shapley::Shapley;
pub use single::Neighbour;
pub use sparse::{SparseBlock, SparsePoints};
pub use vote::{Votes, winner};
