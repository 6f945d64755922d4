//! A predictor as a sum over its columns, in which one cell at a time can be changed.

use std::ops::Range;

use fknn::{Additive, Classifier, Curve};
use icc_kernels::{
    Block, Points,
    simd::{FARTHEST, LEAST_DISTANCE},
};

use super::Predictor;
use crate::encoding::Code;

impl Predictor {
    pub fn additive(&self) -> Box<dyn Additive + '_> {
        let (classifier, codes) = (&self.classifier, self.encoding.codes());
        let Some(embedding) = &self.embedding else {
            return Box::new(Distances {
                classifier,
                columns: codes.iter().zip(self.encoding.ranges()).collect(),
                coordinates: classifier.prototypes().transposed(),
            });
        };
        let mut curves = vec![None; embedding.dense_columns()];
        (embedding.curves().iter()).for_each(|curve| curves[curve.column] = Some(curve));
        Box::new(Places {
            classifier,
            curves,
            sparse_lines: embedding.sparse_lines(),
        })
    }
}

/// Curves and lines add up to a place.
struct Places<'a> {
    classifier: &'a Classifier,
    /// Per dense column.
    curves: Vec<Option<&'a Curve>>,
    sparse_lines: &'a Points,
}

impl Additive for Places<'_> {
    fn width(&self) -> usize {
        self.classifier.prototypes().columns()
    }

    fn is_used(&self, column: usize) -> bool {
        self.curves.get(column).is_none_or(Option::is_some)
    }

    fn add(&self, column: usize, cell: f32, factor: f32, sum: &mut [f32]) {
        match self.curves.get(column) {
            Some(curve) => curve.iter().for_each(|it| it.add(cell, factor, sum)),
            None if cell.is_finite() && cell != 0.0 => {
                let line = self.sparse_lines.row(column - self.curves.len());
                (sum.iter_mut().zip(line)).for_each(|(sum, part)| *sum += factor * cell * part);
            }
            None => {}
        }
    }

    fn memberships(&self, sums: Block<'_>) -> Points {
        self.classifier.memberships(sums)
    }
}

/// Among encoded points the squared distances add up, which spares a pass over all coordinates.
struct Distances<'a> {
    classifier: &'a Classifier,
    columns: Vec<(&'a Code, Range<usize>)>,
    /// Coordinates × prototypes.
    coordinates: Points,
}

impl Additive for Distances<'_> {
    fn width(&self) -> usize {
        self.coordinates.columns()
    }

    fn is_used(&self, _: usize) -> bool {
        true
    }

    fn add(&self, column: usize, cell: f32, factor: f32, sum: &mut [f32]) {
        let (code, range) = &self.columns[column];
        let mut point = vec![0.0; range.len()];
        code.put_point(cell, &mut point);
        for (own, at) in point.into_iter().zip(range.clone()) {
            let pairs = sum.iter_mut().zip(self.coordinates.row(at));
            pairs.for_each(|(sum, other)| *sum += factor * (own - other) * (own - other));
        }
    }

    fn memberships(&self, sums: Block<'_>) -> Points {
        // Taking a term away can leave a little less than nothing.
        let capped = |&sum: &f32| match sum <= FARTHEST {
            true => sum.max(LEAST_DISTANCE),
            false => FARTHEST,
        };
        let mut memberships = Vec::new();
        for sums in sums.iter() {
            let distances = Vec::from_iter(sums.iter().map(capped));
            (self.classifier).vote_by_distances(&distances, &mut memberships);
        }
        Points::new(memberships, self.classifier.class_count())
    }
}
