//! The arithmetic under icc-knn: point matrices, SIMD distances and memberships, and parallel
//! sums in a fixed order.
//!
//! Kernels take checked input: finite values, centred and scaled to about unit size.

mod monitor;
mod points;
mod random;
mod source;

pub use monitor::{Interrupted, Monitor, Progress};
pub use points::{Block, Points};
pub use random::{Random, random_stream, standard_normal};
pub use source::{Source, map_in_order};
