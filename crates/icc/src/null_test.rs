//! Monte-Carlo tests: would data without structure score as well?

use icc_kernels::{Block, Interrupted, Source, random_stream};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::{Contingency, Index, InvalidPartition, LEFT_OUT, ratio, uniform::BoundingBox};

/// A score beside those of data without structure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NullTest {
    /// The index compared.
    pub index: Index,
    /// Its value on the data.
    pub observed: f64,
    /// Its value on each null set.
    pub null_scores: Vec<Option<f64>>,
    /// `(1 + null scores at least as good) / (1 + null sets)`. Undefined scores count as good.
    pub p_value: f64,
}

impl NullTest {
    /// Runs `procedure` on uniform sets with the size and bounding box of `points`. It must be the
    /// whole procedure that gave `observed`, including any choice of the cluster count.
    pub fn against_uniform<E: From<Interrupted>>(
        index: Index,
        observed: f64,
        points: &dyn Source,
        repetitions: usize,
        seed: u64,
        mut procedure: impl FnMut(Block<'_>) -> Result<Option<f64>, E>,
    ) -> Result<Self, E> {
        let bounds = BoundingBox::of(points)?;
        let mut weights = Vec::new();
        points.scan(&mut |block| {
            let given = block.weights().unwrap_or_default();
            weights.extend(given.iter().filter(|&&weight| weight > 0.0));
            Ok(())
        })?;
        let weights = (!weights.is_empty()).then_some(weights.as_slice());
        let null_scores = (0..repetitions as u64).map(|repetition| {
            let uniform = bounds.uniform_points(bounds.rows, &mut random_stream(seed, repetition));
            procedure(uniform.block().weighted(weights))
        });
        Ok(Self::new(
            index,
            observed,
            null_scores.collect::<Result<_, _>>()?,
        ))
    }

    /// Tests an external index by shuffling the known classes. `None` if it is undefined.
    pub fn against_shuffled(
        index: Index,
        classes: &[u32],
        clusters: &[u32],
        weights: Option<&[f32]>,
        repetitions: usize,
        seed: u64,
    ) -> Result<Option<Self>, InvalidPartition> {
        let Some(observed) = Contingency::of(classes, clusters, weights)?.score(index) else {
            return Ok(None);
        };
        let counts = |row: &usize| {
            classes[*row] != LEFT_OUT && weights.is_none_or(|weights| weights[*row] > 0.0)
        };
        let rows: Vec<usize> = (0..classes.len()).filter(counts).collect();
        let (mut donors, mut shuffled) = (rows.clone(), classes.to_vec());
        let mut random = random_stream(seed, 0);
        let null_scores = (0..repetitions).map(|_| {
            donors.shuffle(&mut random);
            rows.iter()
                .zip(&donors)
                .for_each(|(&row, &donor)| shuffled[row] = classes[donor]);
            Ok(Contingency::of(&shuffled, clusters, weights)?.score(index))
        });
        Ok(Some(Self::new(
            index,
            observed,
            null_scores.collect::<Result<_, _>>()?,
        )))
    }

    /// The mean of the null scores that are defined.
    pub fn null_mean(&self) -> Option<f64> {
        let defined = self.null_scores.iter().flatten();
        ratio(defined.clone().sum(), defined.count() as f64)
    }

    /// The test that the same points, of `columns` columns, would get if multiplied by `unit`.
    pub fn rescaled(mut self, unit: f64, columns: usize) -> Self {
        let factor = unit.powi(self.index.length_power(columns));
        self.observed *= factor;
        self.null_scores
            .iter_mut()
            .flatten()
            .for_each(|score| *score *= factor);
        self
    }

    fn new(index: Index, observed: f64, null_scores: Vec<Option<f64>>) -> Self {
        let beaten = |score: f64| index.direction().loss(observed) < index.direction().loss(score);
        let as_good = null_scores
            .iter()
            .filter(|score| !score.is_some_and(beaten))
            .count();
        let p_value = (1 + as_good) as f64 / (1 + null_scores.len()) as f64;
        Self {
            index,
            observed,
            null_scores,
            p_value,
        }
    }
}
