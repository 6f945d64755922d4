//! Fuzzy k-nearest-neighbour classification over prototypes (Keller, Gray and Givens 1985), the
//! curves that place a row among them and give it points, the gradient descent that learns both,
//! and the regression that learns points alone.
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

mod blend;
mod classifier;
mod curve;
mod cut;
mod descent;
mod embedding;
mod grid;
mod influence;
mod join;
mod lookup;
mod monotone;
mod regression;
mod shapley;
mod single;
mod sparse;
mod truth;
mod vote;

pub use blend::{Blend, Spread, WeightedVote, coordinates};
pub use classifier::{Classifier, Error};
pub use curve::Curve;
pub use descent::{Descent, Hyperparameters, Labelled, Parameters};
pub use embedding::{Embedding, padded};
pub use grid::GridScore;
pub use icc_kernels::{ABSENT, by_class, log_loss, winner};
pub use influence::{Additive, LossIncrease, Varied};
pub use join::Summand;
pub use lookup::LANES;
pub use monotone::Monotone;
pub use regression::Regression;
pub use shapley::Shapley;
pub use single::Neighbour;
pub use truth::{Amounts, Link, Truth, posterior};
pub use vote::Votes;
