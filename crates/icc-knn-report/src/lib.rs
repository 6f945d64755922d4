//! Reports on what [`icc_knn`] trains, evaluates and clusters.
//!
//! Each is one HTML page with inline SVG. It has no script, opens offline, follows the reader's
//! light or dark theme, and stays under 2 MB whatever the size of the data.
//!
//! ```
//! use icc_knn::{Dataset, Trainer};
//!
//! let heights = Vec::from_iter((0..30).chain(50..80).map(f64::from));
//! let labels = heights.iter().map(|&it| if it < 40.0 { "low" } else { "high" });
//! let data = Dataset::from_rows(&heights, 1, labels)?;
//! let trained = Trainer::new().train(&data)?;
//! let page = icc_knn_report::training(&trained.model, Some(&trained.summary), Some(&data))?;
//! assert!(page.contains("Which columns matter"));
//! # Ok::<(), icc_knn::Error>(())
//! ```
//!
//! The maps of [`training`] and [`clustering`] plot a sample of the rows themselves.

#[macro_use]
mod html;

mod chart;
mod clustering;
mod evaluation;
mod fragment;
mod map;
mod opening;
mod page;
mod prototype_table;
mod sampling;
mod tables;
mod training;

use icc_knn_words as words;

pub use clustering::clustering;
pub use evaluation::{amount_evaluation, evaluation};
pub use fragment::{clustering_fragment, model_fragment};
pub use training::{
    contributions_svg, effects_svg, explanation_svg, importance_svg, map_svg, training,
};
