//! The rows on which the count is judged.

use icc_encoding::{Code, Encoding, Form};
use icc_kernels::{Block, Points, Sample};
use icc_table::Table;

use super::separation::ValleyTest;
use crate::{Result, donors::Donors, rows::EncodedRows, selection::draw_sample};

/// A sample of encoded rows.
pub(crate) struct TestRows {
    pub encoding: Encoding,
    /// With their blanks filled, as a fit reads them.
    completed: Points,
    /// With NaN for a blank, if the table has any.
    observed: Option<Points>,
    weights: Option<Vec<f32>>,
}

impl TestRows {
    /// The `sample` of `rows` that this `seed` drew.
    pub fn new(rows: &EncodedRows, sample: &Sample, seed: u64) -> Result<Self> {
        let draw = |observed| draw_sample(observed, sample.rows.len(), seed);
        let observed = rows.observed().map(draw).transpose()?;
        Ok(Self {
            encoding: rows.encoding.clone(),
            completed: sample.points.clone(),
            observed: observed.map(|sample| sample.points),
            weights: sample.weights.clone(),
        })
    }

    /// All rows of a table.
    pub fn encode(encoding: &Encoding, table: &Table, weights: Option<Vec<f32>>) -> Result<Self> {
        let points = encoding.encode_as(Form::Partial, table)?.points;
        Self::complete(encoding.clone(), points, weights)
    }

    /// The same rows with these columns out of the distance.
    pub fn muted(&self, columns: &[usize]) -> Result<Self> {
        let mut points = self.observed.as_ref().unwrap_or(&self.completed).clone();
        let mut encoding = self.encoding.clone();
        encoding.mute_points(columns, &mut points);
        encoding.mute(columns);
        Self::complete(encoding, points, self.weights.clone())
    }

    fn complete(encoding: Encoding, mut points: Points, weights: Option<Vec<f32>>) -> Result<Self> {
        let has_blanks = points.values().iter().any(|value| value.is_nan());
        let observed = has_blanks.then(|| points.clone());
        if has_blanks {
            Donors::draw(&points.block(), &encoding, &[])?.complete(0, &mut points, &[]);
        }
        Ok(Self {
            encoding,
            completed: points,
            observed,
            weights,
        })
    }

    pub fn completed(&self) -> Block<'_> {
        self.completed.block().weighted(self.weights.as_deref())
    }

    pub fn observed(&self) -> Block<'_> {
        let points = self.observed.as_ref().unwrap_or(&self.completed);
        points.block().weighted(self.weights.as_deref())
    }

    /// The code of each coordinate's column.
    pub(super) fn codes(&self) -> Vec<&Code> {
        let codes = self.encoding.codes().iter();
        codes.flat_map(|code| vec![code; code.width()]).collect()
    }

    pub(super) fn valley_test(&self) -> ValleyTest<'_> {
        let observed = self.observed.as_ref().map(Points::block);
        ValleyTest::new(self.completed(), observed, &self.codes())
    }
}
