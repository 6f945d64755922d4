//! What a descent learns, in a form that can travel between machines and be averaged.

use icc_kernels::Points;
use serde::{Deserialize, Serialize};

use crate::{Classifier, Curve, Embedding, Error, classifier::require};

/// Curves, and a vote among all prototypes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameters {
    curves: Vec<Curve>,
    columns: usize,
    sparse_lines: Points,
    prototypes: Points,
    classes: Vec<u32>,
    class_count: usize,
    log_weights: Vec<f32>,
    values: Vec<f32>,
    m: f32,
}

impl Parameters {
    /// Those of an embedding and a classifier.
    pub fn new(embedding: Embedding, classifier: &Classifier) -> Self {
        let columns = embedding.dense_columns();
        let (curves, sparse_lines) = embedding.into_parts();
        Self {
            curves,
            columns,
            sparse_lines,
            prototypes: classifier.prototypes().clone(),
            classes: classifier.classes().to_vec(),
            class_count: classifier.class_count(),
            log_weights: classifier.log_weights().to_vec(),
            values: classifier.values().to_vec(),
            m: classifier.m() as f32,
        }
    }

    /// The embedding and the classifier.
    ///
    /// # Errors
    /// If the parameters make none.
    pub fn open(self) -> Result<(Embedding, Classifier), Error> {
        let classifier = Classifier::new(self.prototypes, self.classes, self.class_count)?
            .with_log_weights(self.log_weights)?
            .with_values(self.values)?
            .with_vote(usize::MAX, self.m.into())?;
        let embedding = Embedding::with_sparse(self.curves, self.columns, self.sparse_lines)?;
        Ok((embedding, classifier))
    }

    /// Becomes the weighted mean of the `results` of descents that all began here.
    ///
    /// Each of them draws a rare category as often in a step, and shrinks it as much, as a lone
    /// descent would. The mean therefore settles where that one does, with less noise.
    ///
    /// # Errors
    /// If a result has another shape.
    pub fn average(&mut self, results: Vec<(Self, f32)>) -> Result<(), Error> {
        let mut total = 0.0;
        for (mut result, weight) in results {
            total += weight;
            let share = weight / total;
            for (means, values) in self.values().zip(result.values()) {
                require(means.len() == values.len(), "descents differ in shape")?;
                let pairs = means.iter_mut().zip(values);
                pairs.for_each(|(mean, value)| *mean += share * (*value - *mean));
            }
        }
        Ok(())
    }

    fn values(&mut self) -> impl Iterator<Item = &mut [f32]> {
        let curves = self.curves.iter_mut().map(|curve| curve.table.values_mut());
        let m = std::slice::from_mut(&mut self.m);
        let points = [&mut self.sparse_lines, &mut self.prototypes].map(Points::values_mut);
        curves
            .chain(points)
            .chain([&mut self.log_weights, &mut self.values, m])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(value: f32, categories: usize) -> Parameters {
        let mut curve = Curve::category(0, categories, 16);
        curve.table.values_mut().fill(value);
        let vote = Classifier::new(Points::new(vec![value; 32], 16), vec![0, 1], 2)
            .and_then(|it| it.with_log_weights(vec![value; 2]))
            .and_then(|it| it.with_vote(2, value.into()));
        Parameters::new(Embedding::new(vec![curve], 1).unwrap(), &vote.unwrap())
    }

    #[test]
    fn every_parameter_becomes_the_weighted_mean() {
        let mut merged = filled(16.0, 3);
        let results = vec![(filled(2.0, 3), 3.0), (filled(6.0, 3), 1.0)];
        merged.average(results).unwrap();
        assert!(merged.clone().average(vec![(filled(2.0, 4), 1.0)]).is_err());
        assert_eq!(merged.open().unwrap(), filled(3.0, 3).open().unwrap());
    }
}
