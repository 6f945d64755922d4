//! The space in which prototypes are found and refined: encoded columns, perhaps projected.

use fknn::{Classifier, by_class};
use icc_kernels::{Block, Points, Random};
use rayon::prelude::*;

use super::{Examples, Pca, Preset, Settings, mean, pca::principal_axes};
use crate::{Result, encoding::Encoding, remote::Encoder};

/// Wider tables are projected, since the learnt map has a weight for each pair of columns.
const WIDEST_UNPROJECTED: usize = 192;
const FEWEST_COMPONENTS: usize = 64;
const MOST_COMPONENTS: usize = 144;

/// Labelled, weighted points.
pub(super) struct Rows {
    pub points: Points,
    pub labels: Vec<u32>,
    pub weights: Option<Vec<f32>>,
    pub class_count: usize,
}

impl Rows {
    pub fn block(&self) -> Block<'_> {
        self.points.block().weighted(self.weights.as_deref())
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            points: self.points.select(rows),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            weights: (self.weights.as_ref())
                .map(|weights| rows.iter().map(|&row| weights[row]).collect()),
            class_count: self.class_count,
        }
    }

    /// The row numbers of each class.
    pub fn members(&self) -> Vec<Vec<usize>> {
        by_class(&self.labels, self.class_count)
    }
}

/// All examples, through an encoding and projection fitted on some of them.
pub(super) struct Space {
    pub encoding: Encoding,
    pub encoded: Rows,
    projection: Option<Projection>,
}

struct Projection {
    axes: Points,
    rows: Rows,
    /// Per class, the part of its mean that the axes lose.
    remainders: Points,
}

impl Space {
    pub fn fit(
        examples: &Examples<'_>,
        known: &[usize],
        settings: &Settings,
        random: &mut Random,
    ) -> Result<Self> {
        let encoding = Encoding::fit(
            examples.features,
            known,
            examples.weights,
            settings.scaling(),
        )?;
        let labelled = |points| Rows {
            points,
            labels: examples.labels.to_vec(),
            weights: examples.weights.map(with_mean_one),
            class_count: examples.class_count,
        };
        let encoded = labelled(encoding.encode(examples.features)?.points);
        let too_wide = settings.preset == Preset::Default && encoding.width() > WIDEST_UNPROJECTED;
        let mut projection = None;
        if settings.pca.is_some() || too_wide {
            let mut known = encoded.select(known);
            let means = known
                .members()
                .into_iter()
                .flat_map(|rows| mean(known.select(&rows).block()));
            let mut remainders = Points::new(means.collect(), encoding.width());
            let size = settings.pca.unwrap_or_else(|| {
                stress_classes(&mut known, &remainders);
                let components = 2 * known.labels.len().isqrt();
                Pca::Components(components.clamp(FEWEST_COMPONENTS, MOST_COMPONENTS))
            });
            let axes = principal_axes(known.block(), size, random)?;
            let kept = remainders
                .block()
                .mapped(axes.block())
                .block()
                .mapped(axes.transposed().block());
            remainders
                .values_mut()
                .iter_mut()
                .zip(kept.values())
                .for_each(|(mean, kept)| *mean -= kept);
            let pieces: Vec<_> = encoded.block().chunks(1024).collect();
            let pieces = pieces
                .par_iter()
                .flat_map_iter(|piece| piece.mapped(axes.block()).into_values());
            let rows = labelled(Points::new(pieces.collect(), axes.rows()));
            projection = Some(Projection {
                axes,
                rows,
                remainders,
            });
        }
        Ok(Self {
            encoding,
            encoded,
            projection,
        })
    }

    /// All examples, where learning sees them.
    pub fn rows(&self) -> &Rows {
        self.projection
            .as_ref()
            .map_or(&self.encoded, |projection| &projection.rows)
    }

    /// What brings other rows there.
    pub fn encoder(&self) -> Encoder {
        Encoder {
            encoding: self.encoding.clone(),
            axes: (self.projection.as_ref()).map(|projection| projection.axes.clone()),
        }
    }

    /// Restates a classifier of [`rows`](Self::rows) as one of encoded rows, whose prototypes can
    /// be shown in the user's units.
    pub fn lift(&self, classifier: Classifier) -> Result<Classifier> {
        let Some(Projection {
            axes, remainders, ..
        }) = &self.projection
        else {
            return Ok(classifier);
        };
        let mut prototypes = classifier
            .prototypes()
            .block()
            .mapped(axes.transposed().block());
        for (prototype, &class) in classifier.classes().iter().enumerate() {
            let values = prototypes
                .row_mut(prototype)
                .iter_mut()
                .zip(remainders.row(class as usize));
            values.for_each(|(value, remainder)| *value += remainder);
        }
        Ok(classifier.through(axes, prototypes)?)
    }
}

/// Moves the classes apart, so that the principal axes keep what separates them however little
/// of the variance that is.
fn stress_classes(rows: &mut Rows, class_means: &Points) {
    for (row, &class) in rows.labels.iter().enumerate() {
        let values = rows
            .points
            .row_mut(row)
            .iter_mut()
            .zip(class_means.row(class as usize));
        values.for_each(|(value, mean)| *value += mean);
    }
}

/// Only ratios of weights matter, and at this size their sums count rows.
fn with_mean_one(weights: &[f32]) -> Vec<f32> {
    let mean = weights.iter().copied().map(f64::from).sum::<f64>() / weights.len() as f64;
    weights
        .iter()
        .map(|&weight| ((f64::from(weight) / mean) as f32).max(1e-12))
        .collect()
}
