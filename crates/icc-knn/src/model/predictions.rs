//! The answers for some rows, and the flags that say when not to trust one.

use std::{convert::Infallible, fmt, ops::Range, sync::Arc};

use fknn::{Votes, winner};
use icc_kernels::{Points, Setting};
use icc_validation::Amount;
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::{AmountScale, Decision, USUAL_LEVEL};
use crate::{
    Error, Result,
    encoding::{CellCounts, Encoded},
};

/// A row is ambiguous when its two largest memberships are closer than this.
const CLOSE_CALL: f32 = 0.2;

/// Rows that one thread takes from values to answers.
pub(super) const PIECE_ROWS: usize = 256;

/// Reasons to doubt an answer. They print and serialise as their names joined by `;`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// The two largest memberships are less than 0.2 apart.
    pub ambiguous: bool,
    /// The row is far from every prototype, or one of its values is far outside the training range.
    pub unfamiliar: bool,
    /// A cell held a new category, or was missing in a column that hardly ever was in training.
    pub incomplete: bool,
}

impl Flags {
    /// The names of the flags that are set, joined by `;`.
    pub fn as_str(self) -> &'static str {
        match (self.ambiguous, self.unfamiliar, self.incomplete) {
            (false, false, false) => "",
            (true, false, false) => "ambiguous",
            (false, true, false) => "unfamiliar",
            (false, false, true) => "incomplete",
            (true, true, false) => "ambiguous;unfamiliar",
            (true, false, true) => "ambiguous;incomplete",
            (false, true, true) => "unfamiliar;incomplete",
            (true, true, true) => "ambiguous;unfamiliar;incomplete",
        }
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}

impl Serialize for Flags {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

/// The answer for one row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Prediction<'a> {
    /// The class of largest membership unless a [threshold](crate::Model::with_threshold) decides,
    /// or `None` for a row with no values at all. A clustering answers with a cluster's number from
    /// 1, or with `noise`. An amount has none, and no memberships.
    pub class: Option<&'a str>,
    /// The place of that class or cluster, even for noise and for a row with no values.
    pub index: usize,
    /// The membership in `class`.
    pub confidence: f32,
    /// Reasons for doubt.
    pub flags: Flags,
    /// The membership in each class. A row with no values has those of a typical row.
    pub memberships: &'a [f32],
    /// The answer of a model of an amount, unless the row has no values at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<Amount>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Outcome {
    class: u32,
    spread: f32,
    is_blank: bool,
    is_noise: bool,
    flags: Flags,
}

/// The answers for some rows, in their order.
#[derive(Clone, Debug, PartialEq)]
pub struct Predictions {
    classes: Arc<[String]>,
    memberships: Points,
    outcomes: Vec<Outcome>,
    cells: Vec<CellCounts>,
    /// Of amounts, with the ratios at the ends of their intervals.
    scale: Option<(AmountScale, [f64; 2])>,
}

impl Predictions {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.outcomes.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.outcomes.is_empty()
    }

    /// The names of the classes.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The answer for one row.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn get(&self, row: usize) -> Prediction<'_> {
        let Outcome {
            class,
            is_blank,
            is_noise,
            flags,
            ..
        } = self.outcomes[row];
        if self.classes.is_empty() {
            let amount = self.amount(row).filter(|_| !is_blank);
            return Prediction {
                class: None,
                index: 0,
                confidence: 0.0,
                flags,
                memberships: &[],
                amount,
            };
        }
        let (index, memberships) = (class as usize, self.memberships.row(row));
        let (class, confidence) = match is_noise {
            true => ("noise", 1.0 - memberships.iter().sum::<f32>()),
            false => (self.classes[index].as_str(), memberships[index]),
        };
        Prediction {
            class: (!is_blank).then_some(class),
            index,
            confidence,
            flags,
            memberships,
            amount: None,
        }
    }

    #[inline]
    fn amount(&self, row: usize) -> Option<Amount> {
        let (scale, ratios) = self.scale.as_ref()?;
        Some(scale.amount(
            self.memberships.values()[row],
            self.outcomes[row].spread,
            *ratios,
        ))
    }

    /// Each row's amount, or none if the answers are classes. A row with no values has that of a typical row.
    pub fn amounts(&self) -> impl Iterator<Item = Amount> {
        (0..self.len()).map_while(|row| self.amount(row))
    }

    /// The same amounts, with intervals that hold this share of the true ones. The default is 0.9.
    ///
    /// # Errors
    /// If the level is not between 0 and 1, or the answers are classes.
    pub fn at_level(mut self, level: f64) -> Result<Self> {
        let refusal =
            || Setting::Level.refuse(level, "left out, as only an amount has an interval");
        let (scale, ratios) = self.scale.as_mut().ok_or_else(refusal)?;
        *ratios = scale.ratios(level)?;
        Ok(self)
    }

    /// The same in the units of a `scale`, if they are amounts.
    pub(crate) fn scaled(mut self, scale: Option<&AmountScale>) -> Self {
        self.scale = scale.and_then(|it| Some((it.clone(), it.ratios(USUAL_LEVEL).ok()?)));
        self
    }

    /// The answers in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Prediction<'_>> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// The rows × classes matrix of memberships. Amounts fill one column, in their [scaled](AmountScale) form.
    pub fn memberships(&self) -> &Points {
        &self.memberships
    }

    /// Gives up the rows × classes matrix of memberships.
    pub fn into_memberships(self) -> Points {
        self.memberships
    }

    /// Per feature of the model, the cells that were missing, unseen or far out.
    pub fn cells(&self) -> &[CellCounts] {
        &self.cells
    }

    /// The same with the classes that a threshold, if any, predicts.
    pub(crate) fn decided(mut self, decision: Option<Decision>) -> Self {
        if decision.is_some() {
            for (outcome, memberships) in self.outcomes.iter_mut().zip(self.memberships.iter()) {
                outcome.class = Decision::class_of(decision, memberships) as u32;
            }
        }
        self
    }

    /// Sets aside the rows whose memberships make them noise.
    pub(super) fn mark_noise(&mut self, is_noise: impl Fn(&[f32]) -> bool) {
        for (outcome, memberships) in self.outcomes.iter_mut().zip(self.memberships.iter()) {
            outcome.is_noise = is_noise(memberships);
            outcome.flags.ambiguous &= !outcome.is_noise;
        }
    }

    /// Has `vote` answer rows that are already encoded.
    pub(crate) fn of_encoded<P: Sync>(
        classes: &Arc<[String]>,
        encoded: &Encoded<P>,
        vote: Voter<'_>,
    ) -> Self {
        let Ok(predictions) = Self::filled(classes, encoded.gaps.len(), &|rows, piece| {
            piece.fill(encoded, rows.start, vote);
            Ok::<_, Infallible>(Vec::new())
        });
        Self {
            cells: encoded.columns.clone(),
            ..predictions
        }
    }

    /// Has `answer` fill a piece for each range of rows, on all threads if there are several.
    pub(super) fn in_pieces(
        classes: &Arc<[String]>,
        rows: usize,
        answer: Answerer<'_, Error>,
    ) -> Result<Self> {
        Self::filled(classes, rows, answer)
    }

    fn filled<E: Send>(
        classes: &Arc<[String]>,
        rows: usize,
        answer: Answerer<'_, E>,
    ) -> Result<Self, E> {
        let mut memberships = Points::zeros(rows, classes.len().max(1));
        let mut outcomes = vec![Outcome::default(); rows];
        let answer_piece = |(piece, (memberships, outcomes)): (usize, (_, &mut [Outcome]))| {
            let first = piece * PIECE_ROWS;
            answer(
                first..first + outcomes.len(),
                Piece {
                    memberships,
                    outcomes,
                },
            )
        };
        let cells = if rows <= PIECE_ROWS {
            answer_piece((0, (memberships.values_mut(), &mut outcomes)))?
        } else {
            let pieces = memberships
                .values_mut()
                .par_chunks_mut(PIECE_ROWS * classes.len().max(1));
            let pieces = pieces.zip(outcomes.par_chunks_mut(PIECE_ROWS)).enumerate();
            let merged = pieces.map(answer_piece).reduce_with(|earlier, later| {
                let mut totals = earlier?;
                CellCounts::add_all(&mut totals, &later?);
                Ok(totals)
            });
            merged.transpose()?.unwrap_or_default()
        };
        Ok(Self {
            classes: Arc::clone(classes),
            memberships,
            outcomes,
            cells,
            scale: None,
        })
    }
}

/// Fills the piece for a range of rows, and counts their odd cells.
type Answerer<'a, E> = &'a (dyn Fn(Range<usize>, Piece<'_>) -> Result<Vec<CellCounts>, E> + Sync);

/// Gives a range of encoded rows their memberships.
pub(crate) type Voter<'a> = &'a (dyn Fn(Range<usize>) -> Votes + Sync);

/// Some consecutive rows of [`Predictions`] in the making.
pub(super) struct Piece<'a> {
    memberships: &'a mut [f32],
    outcomes: &'a mut [Outcome],
}

impl Piece<'_> {
    /// Answers the rows of `encoded` from `first` on.
    pub fn fill<P>(self, encoded: &Encoded<P>, first: usize, vote: Voter<'_>) {
        let votes = vote(first..first + self.outcomes.len());
        self.memberships.copy_from_slice(votes.memberships.values());
        let rows = votes.memberships.iter().zip(votes.unfamiliar).zip(first..);
        for (outcome, ((memberships, is_remote), row)) in self.outcomes.iter_mut().zip(rows) {
            let best = winner(memberships);
            let close = memberships[best] - CLOSE_CALL;
            let close_classes = memberships.iter().filter(|&&other| other > close).count();
            let is_blank = encoded.is_blank(row);
            *outcome = Outcome {
                class: best as u32,
                spread: votes.spreads.get(row - first).copied().unwrap_or(0.0),
                is_blank,
                is_noise: false,
                flags: Flags {
                    ambiguous: !is_blank && close_classes > 1,
                    unfamiliar: !is_blank && (is_remote || encoded.far[row]),
                    incomplete: encoded.gaps[row] > 0,
                },
            };
        }
    }
}
