//! The arithmetic under icc-knn: point matrices, SIMD distances and memberships, and parallel
//! sums in a fixed order.
//!
//! Kernels take checked input: finite values, centred and scaled to about unit size.

mod coverage;
mod distance;
mod ellipsoid;
mod moments;
mod monitor;
mod pairs;
mod pass;
mod points;
mod product;
mod random;
mod sample;
pub mod simd;
mod source;
mod spread;
mod tile;

pub use coverage::{Coverage, Tiles};
pub use distance::{Centres, squared_distance};
pub use ellipsoid::{Ellipsoid, Ellipsoids, LastMemberships, Scatter};
pub use monitor::{Interrupted, Monitor, Progress};
pub use pairs::{PairHistogram, Pairs};
pub use pass::{JeffreysColumn, Pass, Rule, Sums, Weighting};
pub use points::{Block, Points};
pub use random::{Random, random_stream, standard_normal};
pub use sample::Sample;
pub use source::{Source, map_in_order};
pub use spread::Spread;
pub use tile::{Stripe, TILE_ROWS, Tile};
