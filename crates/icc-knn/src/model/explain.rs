//! Why a row got its answer, in the user's names.

use icc_table::Table;
use rayon::prelude::*;
use serde::Serialize;

use super::{Model, encode_table};
use crate::{Result, encoding::Encoded};

/// An explanation names at most this many columns.
const COLUMNS_NAMED: usize = 5;

/// The arithmetic behind one answer. A row with no values has an empty one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Explanation<'a> {
    /// The class of largest membership.
    pub prediction: Option<&'a str>,
    /// The class of second largest or, after a unanimous vote, of the nearest other prototype.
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
    /// Its distance from the row, after encoding and the learnt map.
    pub distance: f32,
}

/// One column's part in an answer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Evidence<'a> {
    /// The column.
    pub column: &'a str,
    /// How much more it adds to the squared distance from the runner-up's voters than to that from
    /// the winner's.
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
        Ok(self.explain_encoded(&encode_table(self.schema(), self.encoding(), table)?))
    }

    /// Explains what [`predict_rows`](Self::predict_rows) answers for each row.
    ///
    /// # Errors
    /// As for that.
    pub fn explain_rows<T: Copy + Into<f64> + Sync>(
        &self,
        values: &[T],
    ) -> Result<Vec<Explanation<'_>>> {
        let encoded = self
            .encoding()
            .encode_slots(values, self.inputs().len(), &self.slots, 0)?;
        Ok(self.explain_encoded(&encoded))
    }

    fn explain_encoded(&self, encoded: &Encoded) -> Vec<Explanation<'_>> {
        let rows = self.classifier().explain(encoded.points.block());
        let named = |(row, found)| match encoded.is_blank(row) {
            true => Explanation::default(),
            false => self.name_parts(&found),
        };
        rows.into_par_iter()
            .enumerate()
            .with_min_len(256)
            .map(named)
            .collect()
    }

    fn name_parts(&self, found: &fknn::Explanation) -> Explanation<'_> {
        let class = |class: usize| self.classes[class].as_str();
        let voters = found.neighbours.iter().filter(|voter| voter.share > 0.0);
        let prototypes = voters.map(|voter| Vote {
            id: voter.prototype + 1,
            class: class(self.classifier().classes()[voter.prototype] as usize),
            share: voter.share,
            distance: voter.distance,
        });

        let per_column = self.encoding().per_column(&found.evidence);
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
            prediction: Some(class(found.winner)),
            runner_up: found.runner_up.map(class),
            prototypes: prototypes.collect(),
            columns: columns.collect(),
        }
    }
}
