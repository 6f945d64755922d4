//! Format 3, which this version writes.

use icc_format::{
    encoding::Encoding,
    record,
    record::{Open, Points, Store},
    schema::Schema,
};
use icc_kernels::SparsePoints;
use serde::{Deserialize, Serialize};

use super::{
    description::Description,
    v2::{Curve, Decision, EncodedPrototypes, Preset, Vote},
};

record!(struct Classifier for crate::model::Parts {
    schema: Schema,
    inputs: Vec<String>,
    classes: Vec<String>,
    predictor: Predictor,
    decision: Option<Decision>,
    description: Option<Description>,
    background: Option<Background>,
    sketch: Option<Sketch>,
    encoded: Option<EncodedPrototypes>,
    shares: Vec<f32>,
    preset: Preset,
    class_weights: Option<Vec<f64>>,
    rows: usize,
    held_out_accuracy: Option<f64>,
    held_out_rmse: Option<f64>,
    directions: Vec<Directed>,
    positive: Option<usize>,
    margins: Vec<Vec<f32>>,
});
record!(struct Directed for crate::model::Directed { column: usize, direction: Direction });
record!(enum Direction for crate::Direction { Increasing, Decreasing });
record!(struct Predictor for crate::model::Predictor {
    encoding: Encoding,
    embedding: Option<Embedding>,
    blend: Blend,
    novelty_limit: f32,
    known_blanks: Vec<usize>,
    doubts: Vec<Doubt>,
    scale: Option<AmountScale>,
});
record!(struct AmountScale for crate::AmountScale {
    offset: f64,
    unit: f64,
    is_never_negative: bool,
    shares: Vec<f32>,
    quantiles: Vec<f32>,
});
record!(struct Link for fknn::Link { multiplies: bool, least: f32, most: f32 });
record!(struct Spread for fknn::Spread { knots: Vec<f32>, logarithms: Vec<f32> });
record!(struct Doubt for crate::Doubt { column: usize, if_new: f32, if_blank: f32, surrogate: Option<Surrogate> });
record!(struct Surrogate for crate::Surrogate { column: usize, intercept: f32, slope: f32, doubt: f32 });
record!(struct WeightedVote for fknn::WeightedVote { classifier: Vote, weight: f32 });
record!(struct Sketch for icc_validation::Sketch { sums: Vec<f32>, repeated: f32, checksum: u64 });
record!(struct Background for crate::model::Background { cells: Cells, weights: Vec<f32> });

#[derive(Serialize, Deserialize)]
pub enum Blend {
    Lone(Vote),
    Weighted {
        votes: Vec<WeightedVote>,
        has_points: bool,
        intercepts: Vec<f32>,
        log_priors: Vec<f32>,
    },
    Amount {
        /// Each with the values of its prototypes.
        votes: Vec<(WeightedVote, Vec<f32>)>,
        intercept: f32,
        link: Link,
        spread: Spread,
    },
}

impl Open<fknn::Blend> for Blend {
    fn open(self) -> Option<fknn::Blend> {
        match self {
            Self::Lone(vote) => Open::<fknn::Classifier>::open(vote).map(fknn::Blend::from),
            Self::Weighted {
                votes,
                has_points,
                intercepts,
                log_priors,
            } => fknn::Blend::new(votes.open()?, has_points, intercepts, log_priors).ok(),
            Self::Amount {
                votes,
                intercept,
                link,
                spread,
            } => {
                let valued = |(vote, values): (WeightedVote, Vec<f32>)| {
                    let fknn::WeightedVote { classifier, weight } = vote.open()?;
                    Some(fknn::WeightedVote {
                        classifier: classifier.with_values(values).ok()?,
                        weight,
                    })
                };
                let votes = votes.into_iter().map(valued).collect::<Option<_>>()?;
                fknn::Blend::of_amount(votes, intercept, link.open()?)
                    .ok()?
                    .with_spread(spread.open()?)
                    .ok()
            }
        }
    }
}

impl Store<fknn::Blend> for Blend {
    fn store(blend: &fknn::Blend) -> Self {
        if let Some((link, spread)) = blend.link().zip(blend.spread()) {
            let valued = |it: &fknn::WeightedVote| {
                (WeightedVote::store(it), it.classifier.values().to_vec())
            };
            return Self::Amount {
                votes: blend.votes().iter().map(valued).collect(),
                intercept: blend.intercepts()[0],
                link: Link::store(&link),
                spread: Spread::store(spread),
            };
        }
        match blend.is_lone() {
            true => Self::Lone(Vote::store(blend.lead())),
            false => Self::Weighted {
                votes: blend.votes().iter().map(WeightedVote::store).collect(),
                has_points: !blend.points().is_empty(),
                intercepts: blend.intercepts().to_vec(),
                log_priors: blend.log_priors().to_vec(),
            },
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Embedding {
    curves: Vec<Curve>,
    dense_columns: usize,
    sparse_lines: Points,
}

impl Open<fknn::Embedding> for Embedding {
    fn open(self) -> Option<fknn::Embedding> {
        let (curves, lines) = (self.curves.open()?, self.sparse_lines.open()?);
        fknn::Embedding::with_sparse(curves, self.dense_columns, lines).ok()
    }
}

impl Store<fknn::Embedding> for Embedding {
    fn store(embedding: &fknn::Embedding) -> Self {
        Self {
            curves: embedding.curves().iter().map(Curve::store).collect(),
            dense_columns: embedding.dense_columns(),
            sparse_lines: Points::store(embedding.sparse_lines()),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Cells {
    dense_columns: usize,
    sparse_columns: usize,
    /// Row after row.
    dense: Vec<f32>,
    /// Per row, a column and its cell.
    sparse: Vec<Vec<(u32, f32)>>,
}

impl Open<icc_kernels::Cells> for Cells {
    fn open(self) -> Option<icc_kernels::Cells> {
        let fits = self.sparse.len().checked_mul(self.dense_columns)? == self.dense.len();
        let mut sparse = SparsePoints::new(self.sparse_columns);
        (self.sparse.into_iter()).for_each(|row| sparse.push(row.into_iter()));
        fits.then(|| icc_kernels::Cells::new(self.dense, self.dense_columns, sparse))
    }
}

impl Store<icc_kernels::Cells> for Cells {
    fn store(cells: &icc_kernels::Cells) -> Self {
        let (rows, cells) = (0..cells.rows(), cells.block());
        Self {
            dense_columns: cells.dense_columns(),
            sparse_columns: cells.sparse_columns(),
            dense: cells.dense().map_or(Vec::new(), |it| it.values().to_vec()),
            sparse: rows.map(|row| cells.sparse_row(row).to_vec()).collect(),
        }
    }
}
