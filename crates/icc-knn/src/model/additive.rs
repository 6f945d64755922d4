//! A predictor as a sum over its columns, in which one cell at a time can be changed.

use std::ops::Range;

use fknn::{Additive, Blend, Classifier, Curve};
use icc_kernels::{
    Block, Points, is_blank,
    simd::{FARTHEST, LEAST_DISTANCE},
};

use super::{Doubt, Predictor};
use crate::encoding::Code;

impl Predictor {
    /// No surrogate stands in for its blanks.
    pub fn additive(&self) -> Box<dyn Additive + '_> {
        self.additive_like(&[])
    }

    /// The same, but a blank has the estimate, if any, that it has in this `row` of dense cells.
    pub fn additive_like(&self, row: &[f32]) -> Box<dyn Additive + '_> {
        let (classifier, codes) = (self.classifier(), self.encoding.codes());
        let Some(embedding) = &self.embedding else {
            return Box::new(Distances {
                classifier,
                columns: codes.iter().zip(self.encoding.ranges()).collect(),
                coordinates: classifier.prototypes().transposed(),
            });
        };
        let mut columns = vec![Column::default(); embedding.dense_columns()];
        (embedding.curves().iter()).for_each(|curve| columns[curve.column].curve = Some(curve));
        for doubt in &self.doubts {
            columns[doubt.column].doubt = Some(doubt);
            columns[doubt.column].estimate =
                (!row.is_empty()).then(|| doubt.estimate(row)).flatten();
        }
        let lines = embedding.sparse_lines();
        for column in 0..codes.len().min(columns.len()) {
            let is_used = |place: usize| match columns.get(place) {
                Some(own) => own.curve.is_some(),
                None => lines.row(place - columns.len()).iter().any(|&it| it != 0.0),
            };
            let derived = self.encoding.derived_cells(column);
            columns[column].has_used_derived = derived.clone().any(is_used);
            columns[column].derived = derived;
        }
        Box::new(Terms {
            blend: &self.blend,
            columns,
            sparse_lines: embedding.sparse_lines(),
        })
    }
}

/// Curves and lines add up, and so do doubts, which take one more coordinate.
struct Terms<'a> {
    blend: &'a Blend,
    /// The dense ones.
    columns: Vec<Column<'a>>,
    sparse_lines: &'a Points,
}

#[derive(Clone, Default)]
struct Column<'a> {
    curve: Option<&'a Curve>,
    doubt: Option<&'a Doubt>,
    /// The cell that stands in for a blank, and its doubt.
    estimate: Option<[f32; 2]>,
    derived: Range<usize>,
    has_used_derived: bool,
}

impl Additive for Terms<'_> {
    fn width(&self) -> usize {
        self.sparse_lines.columns() + usize::from(!self.blend.is_lone())
    }

    fn is_used(&self, column: usize) -> bool {
        self.columns
            .get(column)
            .is_none_or(|it| it.curve.is_some() || it.has_used_derived)
    }

    fn derived(&self, column: usize) -> Range<usize> {
        self.columns
            .get(column)
            .map_or(0..0, |it| it.derived.clone())
    }

    fn add(&self, column: usize, cell: f32, factor: f32, sum: &mut [f32]) {
        match self.columns.get(column) {
            Some(column) => {
                let estimate = column.estimate.filter(|_| is_blank(cell));
                let own = || [cell, column.doubt.map_or(0.0, |it| it.of(cell))];
                let [cell, doubt] = estimate.unwrap_or_else(own);
                column.curve.iter().for_each(|it| it.add(cell, factor, sum));
                sum[sum.len() - 1] += factor * doubt;
            }
            None if cell.is_finite() && cell != 0.0 => {
                let line = self.sparse_lines.row(column - self.columns.len());
                (sum.iter_mut().zip(line)).for_each(|(sum, part)| *sum += factor * cell * part);
            }
            None => {}
        }
    }

    fn memberships(&self, sums: Block<'_>) -> Points {
        // A doubt leaves an amount as it is, and only widens its interval.
        if self.blend.link().is_some() {
            return self.blend.memberships(sums);
        }
        let doubts = Vec::from_iter(sums.iter().map(|sum| sum[sum.len() - 1]));
        self.blend.answer(sums, &doubts, f32::MAX).memberships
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
