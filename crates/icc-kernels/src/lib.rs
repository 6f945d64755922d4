//! The arithmetic under icc-knn: point matrices, SIMD distances and memberships, and parallel
//! sums in a fixed order.
//!
//! Kernels take checked input: finite values, centred and scaled to about unit size.

/// Runs `$body` with `$count` as a constant if it is one of those listed, so that loops over it
/// unroll and their sums stay in registers.
macro_rules! for_count {
    ($count:expr, $name:ident in [$($listed:literal)*] => $body:expr, _ => $other:expr) => {
        match $count {
            $($listed => {
                const $name: usize = $listed;
                $body
            })*
            _ => $other,
        }
    };
}

mod cells;
mod classes;
mod directions;
mod distance;
mod ellipsoid;
mod long_rows;
mod moments;
mod monitor;
mod pairs;
mod pass;
mod points;
mod potential;
mod prefetch;
mod product;
mod quantile;
mod quantised;
mod random;
mod sample;
mod setting;
pub mod simd;
mod source;
mod sparse;
mod spread;
mod tile;
mod transpose;
mod word;

pub use cells::{ABSENT, CellBlock, Cells};
pub use classes::{by_class, log_loss};
pub use directions::Directions;
pub use distance::{Centres, partial_squared_distance, squared_distance};
pub use ellipsoid::{Ellipsoid, Ellipsoids, LastMemberships, Scatter};
pub use long_rows::LONG_ROW;
pub use monitor::{Interrupted, Monitor, Progress};
pub use pairs::{PairHistogram, Pairs};
pub use pass::{JeffreysColumn, Pass, Precision, Rule, Sums, Weighting, add_all, is_wide, winner};
pub use points::{Block, Points};
pub use potential::Potential;
pub use quantile::{Interpolation, order_by, quantiles, sorted_quantile, weighted_mean};
pub use random::{Random, random_stream, standard_normal};
pub use sample::{Sample, Thinning};
pub use setting::{BadSetting, Setting};
pub use source::{Source, map_in_order};
pub use sparse::{SparseBlock, SparsePoints};
pub use spread::Spread;
pub use tile::{Stripe, TILE_ROWS, Tile, Tiles};
pub use word::{Word, is_blank};
