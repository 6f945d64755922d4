//! Crisp and fuzzy k-nearest-neighbour classification over prototypes (Keller, Gray and Givens
//! 1985), and refinement of those prototypes by gradient descent.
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

mod classes;
mod classifier;
mod explain;
mod familiarity;
mod grid;
mod neighbours;
mod refine;
mod single;
mod vote;

pub use classes::by_class;
pub use classifier::{Classifier, Error, Parameters};
pub use explain::{Explanation, Neighbour};
pub use familiarity::Reach;
pub use grid::GridScore;
pub use refine::Refinement;
pub use vote::{Votes, winner};
