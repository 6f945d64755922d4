//! Why a row got its answer, in the user's names.

use fknn::{ABSENT, winner};
use icc_kernels::Points;
use icc_table::Table;
use rayon::prelude::*;
use serde::Serialize;

use super::Model;
use crate::{
    Result,
    encoding::{Encoded, Form},
};

/// An explanation names at most this many columns.
const COLUMNS_NAMED: usize = 5;

/// The arithmetic behind one answer. A row with no values has an empty one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Explanation<'a> {
    /// The class of largest membership.
    pub prediction: Option<&'a str>,
    /// The class of second largest.
    pub runner_up: Option<&'a str>,
    /// The prototypes that voted, by falling share. A class's shares add up to its membership.
    pub prototypes: Vec<Vote<'a>>,
    /// Up to five columns that favour the prediction over the runner-up, strongest first.
    pub columns: Vec<Evidence<'a>>,
}

/// One prototype's part in an answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Vote<'a> {
    /// The prototype's [id](super::Prototype::id).
    pub id: usize,
    /// Its class.
    pub class: &'a str,
    /// Its part of the vote, from 0 to 1.
    pub share: f32,
    /// Its distance from the row, in the learnt space.
    pub distance: f32,
}

/// One column's part in an answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Evidence<'a> {
    /// The column.
    pub column: &'a str,
    /// How far the logarithm of the prediction's odds falls without it.
    pub evidence: f32,
    /// That as a part, from 0 to 1, of all the evidence in favour.
    pub share: f32,
}

impl Model {
    /// Explains what [`predict`](Self::predict) answers for each row.
    ///
    /// # Errors
    /// As for that.
    pub fn explain(&self, table: &Table) -> Result<Vec<Explanation<'_>>> {
        Ok(self.explain_encoded(&self.cells(table)?))
    }

    /// Explains what [`predict_rows`](Self::predict_rows) answers for each row.
    ///
    /// # Errors
    /// As for that.
    pub fn explain_rows<T: Copy + Into<f64> + Sync>(
        &self,
        values: &[T],
    ) -> Result<Vec<Explanation<'_>>> {
        let encoded = self.encoding().encode_slots(
            Form::Cells,
            values,
            self.inputs().len(),
            &self.slots,
            0,
        )?;
        Ok(self.explain_encoded(&encoded))
    }

    fn explain_encoded(&self, encoded: &Encoded) -> Vec<Explanation<'_>> {
        let explain = |row: usize| match encoded.is_blank(row) {
            true => Explanation::default(),
            false => self.explain_row(encoded.points.row(row)),
        };
        (0..encoded.points.rows())
            .into_par_iter()
            .map(explain)
            .collect()
    }

    /// The row's memberships, and per column how far the winner's log-odds fall without it.
    pub(super) fn evidence(&self, cells: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let mut rows = Points::new(cells.repeat(cells.len() + 1), cells.len());
        (0..cells.len()).for_each(|column| rows.row_mut(column + 1)[column] = ABSENT);
        let memberships = self.parts.predictor.votes(rows.block()).memberships;
        let best = winner(memberships.row(0));
        let log_odds = |row: &[f32]| {
            let others = row.iter().enumerate().filter(|(class, _)| *class != best);
            ((row[best] + 1e-9) / (others.map(|(_, it)| it).sum::<f32>() + 1e-9)).ln()
        };
        let falls = memberships
            .iter()
            .skip(1)
            .map(|row| log_odds(memberships.row(0)) - log_odds(row));
        (memberships.row(0).to_vec(), falls.collect())
    }

    fn explain_row(&self, cells: &[f32]) -> Explanation<'_> {
        let class = |class: usize| self.classes[class].as_str();
        let place = self
            .parts
            .predictor
            .places(icc_kernels::Block::new(cells, cells.len()));
        let voters = self.classifier().neighbours(place.values());
        let prototypes = voters.iter().map(|voter| Vote {
            id: voter.prototype + 1,
            class: class(self.classifier().classes()[voter.prototype] as usize),
            share: voter.share,
            distance: voter.distance,
        });

        let (mut memberships, per_column) = self.evidence(cells);
        let best = winner(&memberships);
        memberships[best] = -1.0;
        let mut favouring: Vec<_> = self.features().iter().zip(per_column).collect();
        favouring.retain(|(_, evidence)| *evidence > 0.0 && evidence.is_finite());
        favouring.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f32 = favouring.iter().map(|(_, evidence)| evidence).sum();
        let columns = favouring
            .iter()
            .take(COLUMNS_NAMED)
            .map(|&(column, evidence)| Evidence {
                column,
                evidence,
                share: evidence / total,
            });
        Explanation {
            prediction: Some(class(best)),
            runner_up: Some(winner(&memberships))
                .filter(|&it| it != best)
                .map(class),
            prototypes: prototypes.collect(),
            columns: columns.collect(),
        }
    }
}
