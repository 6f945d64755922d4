//! Why a row got its answer, in the user's names.

use icc_kernels::{Cells, Word};
use icc_table::{Field, Kind, Table, Values};
use rayon::prelude::*;
use serde::Serialize;

use super::{Decision, Explainer, Model, Preset, decision::largest_but};
use crate::{
    Result,
    encoding::{Derived, Encoded},
};

/// An explanation names this many voters.
const VOTERS_NAMED: usize = 8;
/// Of the others, it leaves out a class with less of the vote than this.
const NEGLIGIBLE_VOTE: f32 = 1e-6;

/// The arithmetic behind one answer. A row with no values has an empty one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Explanation<'a> {
    /// The predicted class.
    pub prediction: Option<&'a str>,
    /// The class whose membership is explained. It is the predicted one, unless the [`Explainer`] has its own.
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub class: Option<&'a str>,
    /// The name of the column that is predicted, if it had one.
    #[serde(skip)]
    pub label: Option<&'a str>,
    /// In place of a class, the predicted amount.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
    /// The other class of largest membership.
    pub runner_up: Option<&'a str>,
    /// The eight strongest voters by falling share, and then the others added up by class. A
    /// class's shares add up to its membership, and those of an amount to one. A scorecard has none.
    pub prototypes: Vec<Vote<'a>>,
    /// The mean membership in the explained class, or the mean amount, before anything is known of the row.
    pub base: Option<f64>,
    /// Every feature, by falling contribution. With `base` they add up to the row's membership or amount. A
    /// [sparse](Model::is_sparse) model leaves out the zeros of its sparse columns, which contribute nothing.
    pub columns: Vec<Contribution<'a>>,
}

/// The part in an answer of one prototype, or of the rest of a class's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Vote<'a> {
    /// The prototype's [id](super::Prototype::id); `None` for the rest of a class's.
    pub id: Option<usize>,
    /// Its class. An amount has none.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub class: &'a str,
    /// Its [typical amount](super::Prototype::amount).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<f64>,
    /// Its part of the answer, from 0 to 1.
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
    /// Its Shapley value: what it adds to the membership in the explained class, or to the amount.
    pub contribution: f64,
    /// What the cell adds to the total of a [scorecard](Model::scorecard), or to the explained class's among several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub points: Option<f64>,
    /// What of that is owed to each word of a text, or to each part of a date, the largest in size first.
    /// The rest is owed to the text as a whole, or to the date's trend.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub terms: Vec<Term<'a>>,
}

/// One word's part in an answer, or that of a part of a date.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Term<'a> {
    /// It serialises as the key `word` or `part`.
    #[serde(flatten)]
    pub of: Derived<'a>,
    /// Its Shapley value.
    pub contribution: f64,
}

/// The content of one cell. It serialises as a number, a string or null.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Value {
    /// A number in the file's units.
    Number(f64),
    /// A category, or a word among numbers.
    Category(String),
    /// A missing cell.
    Blank,
}

impl Value {
    /// A cell of a numeric `field`.
    fn of_number(number: f64, field: &Field) -> Self {
        match number
            .word()
            .and_then(|at| field.words.get(usize::from(at)))
        {
            Some(word) => Self::Category(word.clone()),
            None if number.is_nan() => Self::Blank,
            None => Self::Number(number),
        }
    }
}

impl Model {
    /// Explains what [`predict`](Self::predict) answers for each row.
    ///
    /// # Errors
    /// As for that.
    pub fn explain(&self, table: &Table) -> Result<Vec<Explanation<'_>>> {
        self.explainer().explain(table)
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
        let encoded = self.cells_of_inputs(values, 0)?;
        let value = |row: usize, column: usize| {
            let field = &self.schema().features[column];
            Value::of_number(values[row * length + slots[column]].into(), field)
        };
        Ok(self.explainer().explain_encoded(&encoded, &value))
    }

    /// The Shapley values of every class's membership: for each row, features × classes, or one for each feature of an amount. Over the
    /// features they add up to the row's memberships less the [base](Self::shapley_base).
    ///
    /// # Errors
    /// As for [`predict`](Self::predict).
    pub fn shapley_values(&self, table: &Table) -> Result<Vec<Vec<f64>>> {
        let predictor = &self.parts.predictor;
        let cells = predictor.cells(&*self.schema().conform(table)?)?.points;
        let answers = predictor.votes(cells.block()).memberships;
        Ok(self.explainer().with_contributions(|all| {
            (0..cells.rows())
                .into_par_iter()
                .map(|row| all.per_feature(cells.block(), row, answers.row(row)))
                .collect()
        }))
    }

    /// Each class's mean membership, or the mean amount, over the made-up rows that Shapley values are measured against.
    /// They are zero in every [sparse](Self::is_sparse) column. A scorecard has one row, which gets no points.
    pub fn shapley_base(&self) -> Vec<f64> {
        self.explainer().with_contributions(|it| it.base())
    }

    fn voters(&self, sum: &[f32], memberships: &[f32]) -> Vec<Vote<'_>> {
        let (voters, owners) = (
            self.blend().neighbours(sum, memberships),
            self.classifier().classes(),
        );
        let mut rest = vec![0.0; self.classifier().class_count()];
        for voter in voters.iter().skip(VOTERS_NAMED) {
            rest[owners[voter.prototype] as usize] += voter.share;
        }
        let named = voters.iter().take(VOTERS_NAMED).map(|voter| Vote {
            id: Some(voter.prototype + 1),
            class: self.class_name(owners[voter.prototype]),
            amount: self.typical_amount(voter.prototype),
            share: voter.share,
            distance: Some(voter.distance),
        });
        let rest = (0..).zip(rest).map(|(class, share)| Vote {
            id: None,
            class: self.class_name(class),
            amount: None,
            share,
            distance: None,
        });
        (named.chain(rest.filter(|vote| vote.share >= NEGLIGIBLE_VOTE))).collect()
    }
}

impl<'a> Explainer<'a> {
    /// Explains what the model [predicts](Model::predict) for each row.
    ///
    /// # Errors
    /// As for that.
    pub fn explain(&self, table: &Table) -> Result<Vec<Explanation<'a>>> {
        let (table, fields) = (
            self.model.schema().conform(table)?,
            &self.model.schema().features,
        );
        let value = |row: usize, column: usize| match &table.columns()[column].values {
            Values::Numbers(numbers) => Value::of_number(numbers[row], &fields[column]),
            Values::Sparse(numbers) => Value::of_number(numbers.get(row), &fields[column]),
            Values::Text(text) => {
                (text.get(row)).map_or(Value::Blank, |it| Value::Category(it.into()))
            }
        };
        Ok(self.explain_encoded(&self.model.parts.predictor.cells(&table)?, &value))
    }

    fn explain_encoded(
        &self,
        encoded: &Encoded<Cells>,
        value: &(dyn Fn(usize, usize) -> Value + Sync),
    ) -> Vec<Explanation<'a>> {
        let (model, cells, fields) = (
            self.model,
            encoded.points.block(),
            &self.model.schema().features,
        );
        let (sums, doubts) = model.parts.predictor.sums(cells);
        let answers = model
            .blend()
            .answer(sums.block(), &doubts, f32::MAX)
            .memberships;
        let (name, is_scorecard) = (
            |class: usize| model.classes.get(class).map(String::as_str),
            model.preset() == Preset::Scorecard,
        );
        self.with_contributions(|contributions| {
            let base = contributions.base();
            let explain = |row: usize| {
                if encoded.is_blank(row) {
                    return Explanation::default();
                }
                let memberships = answers.row(row);
                let predicted = Decision::class_of(model.parts.decision, memberships);
                let (class, values) = (
                    self.class.unwrap_or(predicted),
                    contributions.per_cell(cells, row, memberships),
                );
                let points = is_scorecard.then(|| contributions.points(cells.dense_row(row)));
                let mut columns = Vec::<Contribution<'_>>::new();
                for ((place, _), own) in cells.row(row).zip(values.chunks(memberships.len())) {
                    let contribution = own[class];
                    match model.encoding().owner(place) {
                        (at, None) => columns.push(Contribution {
                            column: &fields[at].name,
                            value: value(row, at),
                            is_date: fields[at].kind == Kind::Date,
                            contribution,
                            points: points
                                .as_ref()
                                .map(|it| model.totals(it.row(at)))
                                .map(|it| it[class.min(it.len() - 1)]),
                            terms: Vec::new(),
                        }),
                        (at, Some(of)) => {
                            columns[at].contribution += contribution;
                            columns[at].terms.push(Term { of, contribution });
                        }
                    }
                }
                for column in &mut columns {
                    (column.terms)
                        .sort_by(|a, b| b.contribution.abs().total_cmp(&a.contribution.abs()));
                }
                columns.sort_by(|a, b| b.contribution.total_cmp(&a.contribution));
                Explanation {
                    prediction: name(predicted),
                    class: name(class),
                    label: model.schema().label.as_ref().map(|it| it.name.as_str()),
                    amount: model.amount_scale().map(|it| it.in_units(memberships[0])),
                    runner_up: largest_but(predicted, memberships).and_then(name),
                    prototypes: if is_scorecard {
                        Vec::new()
                    } else {
                        model.voters(sums.row(row), memberships)
                    },
                    base: Some(base[class]),
                    columns,
                }
            };
            (0..cells.rows()).into_par_iter().map(explain).collect()
        })
    }
}
