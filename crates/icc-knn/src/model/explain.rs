//! Why a row got its answer, in the user's names.

use std::borrow::Cow;

use fknn::{Additive, Cells, Lines, Shapley, SparsePoints};
use icc_kernels::Points;
use icc_table::{Kind, Table, Values};
use rayon::prelude::*;
use serde::Serialize;

use super::{Decision, Model, decision::largest_but};
use crate::{
    Result,
    encoding::{Encoded, Form},
};

/// An explanation names this many voters.
const VOTERS_NAMED: usize = 8;
/// Of the others, it leaves out a class with less of the vote than this.
const NEGLIGIBLE_VOTE: f32 = 1e-6;
/// The background of Shapley values has about this many cells,
const BACKGROUND_CELLS: usize = 1024;
/// in a number of rows within these bounds.
const BACKGROUND_ROWS: (usize, usize) = (16, 64);

/// The arithmetic behind one answer. A row with no values has an empty one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Explanation<'a> {
    /// The predicted class.
    pub prediction: Option<&'a str>,
    /// The other class of largest membership.
    pub runner_up: Option<&'a str>,
    /// The eight strongest voters by falling share, and then the others added up by class. A
    /// class's shares add up to its membership.
    pub prototypes: Vec<Vote<'a>>,
    /// The mean membership in the predicted class, before anything is known of the row.
    pub base: Option<f64>,
    /// Every feature, by falling contribution. With `base` they add up to the row's confidence. A
    /// [sparse](Model::is_sparse) model leaves out the row's zeros, which contribute nothing.
    pub columns: Vec<Contribution<'a>>,
}

/// The part in an answer of one prototype, or of the rest of a class's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Vote<'a> {
    /// The prototype's [id](super::Prototype::id); `None` for the rest of a class's.
    pub id: Option<usize>,
    /// Its class.
    pub class: &'a str,
    /// Its part of the vote, from 0 to 1.
    pub share: f32,
    /// Its distance from the row, in the learnt space.
    pub distance: Option<f32>,
}

/// One column's part in an answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Contribution<'a> {
    /// The column.
    pub column: &'a str,
    /// The row's cell in it.
    pub value: Value,
    /// Whether its numbers are days since 1970.
    #[serde(skip)]
    pub is_date: bool,
    /// Its Shapley value: what it adds to the membership in the predicted class.
    pub contribution: f64,
}

/// The content of one cell. It serialises as a number, a string or null.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A number in the file's units.
    Number(f64),
    /// A category.
    Category(String),
    /// A missing cell.
    Blank,
}

impl Value {
    fn of_number(number: f64) -> Self {
        if number.is_nan() {
            Self::Blank
        } else {
            Self::Number(number)
        }
    }
}

/// Some rows of cells, and the means to find their Shapley values.
enum Attribution<'a> {
    Dense(Shapley<'a>, &'a Points),
    Sparse(Lines<'a>, Cow<'a, SparsePoints>),
}

impl Attribution<'_> {
    fn base(&self) -> Vec<f64> {
        match self {
            Self::Dense(shapley, _) => shapley.base(),
            Self::Sparse(lines, _) => lines.base().values().iter().map(|&it| it.into()).collect(),
        }
    }

    /// The columns that have values in a row with these `memberships`, and their values by class.
    fn of_row(&self, row: usize, memberships: &[f32]) -> (Vec<usize>, Vec<f64>) {
        match self {
            Self::Dense(shapley, cells) => (
                (0..cells.columns()).collect(),
                shapley.values(cells.row(row), memberships),
            ),
            Self::Sparse(lines, cells) => {
                let cells = cells.block().row(row);
                let columns = cells.iter().map(|&(column, _)| column as usize);
                (columns.collect(), lines.shapley_values(cells, memberships))
            }
        }
    }
}

impl Model {
    /// Explains what [`predict`](Self::predict) answers for each row.
    ///
    /// # Errors
    /// As for that.
    pub fn explain(&self, table: &Table) -> Result<Vec<Explanation<'_>>> {
        let table = self.schema().conform(table)?;
        let value = |row: usize, column: usize| match &table.columns()[column].values {
            Values::Numbers(numbers) => Value::of_number(numbers[row]),
            Values::Sparse(numbers) => Value::of_number(numbers.get(row)),
            Values::Text(text) => {
                (text.get(row)).map_or(Value::Blank, |it| Value::Category(it.into()))
            }
        };
        Ok(self.explain_encoded(&self.parts.predictor.cells(&table)?, &value))
    }

    /// Explains what [`predict_rows`](Self::predict_rows) answers for each row.
    ///
    /// # Errors
    /// As for that.
    pub fn explain_rows<T: Copy + Into<f64> + Sync>(
        &self,
        values: &[T],
    ) -> Result<Vec<Explanation<'_>>> {
        if let Some(values) = self.schema().without_markers(values) {
            return self.explain_rows(&values);
        }
        let (length, slots) = (self.inputs().len(), &self.slots);
        let encoded = (self.encoding()).encode_slots(Form::Cells, values, length, slots, 0)?;
        let value = |row: usize, column: usize| {
            Value::of_number(values[row * length + slots[column]].into())
        };
        Ok(self.explain_encoded(&encoded.into(), &value))
    }

    /// The Shapley values of every class's membership: for each row, features × classes. Over the
    /// features they add up to the row's memberships less the [base](Self::shapley_base).
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    pub fn shapley_values(&self, table: &Table) -> Result<Vec<Vec<f64>>> {
        let predictor = &self.parts.predictor;
        let cells = predictor.cells(&*self.schema().conform(table)?)?.points;
        let (model, answers) = (
            predictor.additive(),
            predictor.votes(cells.block()).memberships,
        );
        let (attribution, classes) = (self.attribution(&*model, &cells), self.classes.len());
        let values = |row: usize| {
            let (columns, values) = attribution.of_row(row, answers.row(row));
            let mut all = vec![0.0; self.features().len() * classes];
            for (column, own) in columns.into_iter().zip(values.chunks(classes)) {
                all[column * classes..][..classes].copy_from_slice(own);
            }
            all
        };
        Ok((0..cells.rows()).into_par_iter().map(values).collect())
    }

    /// Each class's mean membership over the made-up rows that Shapley values are measured against.
    /// For a [sparse](Self::is_sparse) model, that is one row of zeros.
    pub fn shapley_base(&self) -> Vec<f64> {
        let no_rows = Cells::Dense(Points::zeros(0, self.features().len()));
        (self.attribution(&*self.parts.predictor.additive(), &no_rows)).base()
    }

    fn attribution<'a>(&'a self, model: &'a dyn Additive, cells: &'a Cells) -> Attribution<'a> {
        match (self.parts.predictor.lines(), cells) {
            (None, Cells::Dense(cells)) => Attribution::Dense(self.shapley(model), cells),
            (Some(lines), Cells::Sparse(cells)) => Attribution::Sparse(lines, Cow::Borrowed(cells)),
            (Some(lines), Cells::Dense(cells)) => {
                Attribution::Sparse(lines, Cow::Owned(SparsePoints::of_dense(cells.block())))
            }
            (None, Cells::Sparse(_)) => unreachable!("only lines take sparse cells"),
        }
    }

    fn shapley<'a>(&self, model: &'a dyn Additive) -> Shapley<'a> {
        let used = (0..self.features().len()).filter(|&column| model.is_used(column));
        let rows = BACKGROUND_CELLS / used.count().max(1);
        let background = self.background(rows.clamp(BACKGROUND_ROWS.0, BACKGROUND_ROWS.1));
        let memberships = self
            .parts
            .predictor
            .votes(background.cells.block())
            .memberships;
        Shapley::new(model, background.block(), memberships)
    }

    fn explain_encoded(
        &self,
        encoded: &Encoded<Cells>,
        value: &(dyn Fn(usize, usize) -> Value + Sync),
    ) -> Vec<Explanation<'_>> {
        let (cells, model) = (encoded.points.block(), self.parts.predictor.additive());
        let attribution = self.attribution(&*model, &encoded.points);
        let places = self.parts.predictor.places(cells);
        let (base, answers) = (
            attribution.base(),
            self.classifier().memberships(places.block()),
        );
        let explain =
            |row: usize| {
                if encoded.is_blank(row) {
                    return Explanation::default();
                }
                let memberships = answers.row(row);
                let class = Decision::class_of(self.parts.decision, memberships);
                let (columns, values) = attribution.of_row(row, memberships);
                let (fields, values) = (&self.schema().features, values.chunks(memberships.len()));
                let mut columns = Vec::from_iter(columns.into_iter().zip(values).map(
                    |(at, own)| Contribution {
                        column: &fields[at].name,
                        value: value(row, at),
                        is_date: fields[at].kind == Kind::Date,
                        contribution: own[class],
                    },
                ));
                columns.sort_by(|a, b| b.contribution.total_cmp(&a.contribution));
                Explanation {
                    prediction: Some(&self.classes[class]),
                    runner_up: largest_but(class, memberships).map(|it| self.classes[it].as_str()),
                    prototypes: self.voters(places.row(row)),
                    base: Some(base[class]),
                    columns,
                }
            };
        (0..cells.rows()).into_par_iter().map(explain).collect()
    }

    fn voters(&self, place: &[f32]) -> Vec<Vote<'_>> {
        let (voters, owners) = (
            self.classifier().neighbours(place),
            self.classifier().classes(),
        );
        let mut rest = vec![0.0; self.classes.len()];
        for voter in voters.iter().skip(VOTERS_NAMED) {
            rest[owners[voter.prototype] as usize] += voter.share;
        }
        let named = voters.iter().take(VOTERS_NAMED).map(|voter| Vote {
            id: Some(voter.prototype + 1),
            class: &self.classes[owners[voter.prototype] as usize],
            share: voter.share,
            distance: Some(voter.distance),
        });
        let rest = self.classes.iter().zip(rest).map(|(class, share)| Vote {
            id: None,
            class,
            share,
            distance: None,
        });
        (named.chain(rest.filter(|vote| vote.share >= NEGLIGIBLE_VOTE))).collect()
    }
}
