//! Predictions as a table and as JSON Lines, under the same names.

use std::{
    collections::BTreeMap,
    io::{self, Write},
};

use icc_knn::{Amount, Column, Explanation, Flags, Prediction, Predictions, SimilarCase};
use icc_knn_words::{number, reasons::reasons};
use icc_table::{
    CellType::{self, Fraction, Number, Text},
    Output, RowWriter, TableWriter,
};
use rayon::prelude::*;
use serde::{Serializer, ser::SerializeMap};

pub const ANSWER: [(&str, CellType); 3] =
    [("prediction", Text), ("confidence", Fraction), (FLAG, Text)];
pub const AMOUNT: [(&str, CellType); 4] = [
    ("prediction", Number),
    ("low", Number),
    ("high", Number),
    (FLAG, Text),
];
const FLAG: &str = "flag";
const EXPLANATION: [&str; 3] = ["runner_up", "prototypes", "columns"];
/// Only JSON has it.
pub const BASE: &str = "base";
pub const SIMILAR: &str = "similar";

/// CSV names this many voters, and adds the others up by class.
const VOTERS_NAMED: usize = 3;
/// A share that would print as zero.
const NEGLIGIBLE_VOTE: f32 = 5e-5;

const UNREADABLE: &str = "unreadable";

const JSON_PIECE_ROWS: usize = 256;

/// The columns of an explanation among some `classes`. An amount has none, and so no runner-up.
pub fn explanation_columns(classes: &[String]) -> &'static [&'static str] {
    &EXPLANATION[usize::from(classes.is_empty())..]
}

/// The columns of an output: the carried ones, and then our own.
pub struct Header(Vec<(String, CellType)>);

/// Some consecutive rows of output.
pub struct AnswerBatch<'a> {
    pub carried: &'a [Column],
    /// The rows that have their carried cells and nothing else, in order.
    pub unreadable: &'a [usize],
    pub predictions: &'a Predictions,
    pub explanations: Option<&'a [Explanation<'a>]>,
    pub similar: Option<&'a [Vec<SimilarCase<'a>>]>,
}

impl Header {
    /// `leading` columns come between the carried ones and the memberships, and `trailing` ones last.
    /// A carried column whose name is one of ours becomes `input_<name>`, as often as it takes to be
    /// unique.
    pub fn new<'a>(
        carried: impl Iterator<Item = &'a String>,
        leading: &[(&str, CellType)],
        classes: &[String],
        trailing: &[&str],
    ) -> Self {
        let mut ours = Vec::from_iter(leading.iter().map(|it| (it.0.to_owned(), it.1)));
        ours.extend(
            classes
                .iter()
                .map(|it| (format!("membership_{it}"), Fraction)),
        );
        ours.extend(trailing.iter().map(|&name| (name.to_owned(), Text)));
        let carried = Vec::from_iter(carried);
        let is_ours = |name: &String| ours.iter().any(|(own, _)| own == name);
        let is_taken = |name: &String| is_ours(name) || carried.contains(&name);
        let unique = |&name: &&String| {
            let mut renamed = name.clone();
            while is_ours(name) && is_taken(&renamed) {
                renamed.insert_str(0, "input_");
            }
            (renamed, Text)
        };
        Self([carried.iter().map(unique).collect(), ours].concat())
    }

    pub fn writer(&self, output: &Output) -> io::Result<TableWriter<'_>> {
        TableWriter::new(output, &self.0)
    }

    pub fn write_json(&self, output: &mut dyn Write, rows: &AnswerBatch<'_>) -> io::Result<()> {
        let all = (0..rows.len()).into_par_iter();
        let pieces = all.fold_chunks(JSON_PIECE_ROWS, Vec::new, |mut lines, row| {
            self.put_json(&mut lines, rows, row)
                .expect("JSON in memory");
            lines.push(b'\n');
            lines
        });
        pieces
            .collect::<Vec<_>>()
            .iter()
            .try_for_each(|piece| output.write_all(piece))
    }

    fn put_json(
        &self,
        lines: &mut Vec<u8>,
        rows: &AnswerBatch<'_>,
        row: usize,
    ) -> serde_json::Result<()> {
        let mut serializer = serde_json::Serializer::new(lines);
        let mut object = serializer.serialize_map(None)?;
        for ((name, _), column) in self.0.iter().zip(rows.carried) {
            object.serialize_entry(name, &column.values.as_text().and_then(|it| it.get(row)))?;
        }
        let ours = &self.0[rows.carried.len()..];
        let Some(row) = rows.among_answered(row) else {
            for (name, _) in ours {
                object.serialize_entry(name, &(name == FLAG).then_some(UNREADABLE))?;
            }
            return object.end();
        };
        let answer = rows.predictions.get(row);
        let if_answered = |fraction: f32| answer.class.map(|_| fraction);
        let has_classes = !rows.predictions.classes().is_empty();
        if has_classes {
            object.serialize_entry(ANSWER[0].0, &answer.class)?;
            object.serialize_entry(ANSWER[1].0, &if_answered(answer.confidence))?;
        } else {
            for ((name, _), value) in AMOUNT.iter().zip(values_of(answer.amount)) {
                object.serialize_entry(name, &value)?;
            }
        }
        object.serialize_entry(FLAG, &answer.flags)?;
        for ((name, _), &membership) in ours[ANSWER.len()..].iter().zip(answer.memberships) {
            object.serialize_entry(name, &if_answered(membership))?;
        }
        if let Some(explanations) = rows.explanations {
            if has_classes {
                object.serialize_entry(EXPLANATION[0], &explanations[row].runner_up)?;
            }
            object.serialize_entry(EXPLANATION[1], &explanations[row].prototypes)?;
            object.serialize_entry(BASE, &explanations[row].base)?;
            object.serialize_entry(EXPLANATION[2], &explanations[row].columns)?;
        }
        if let Some(similar) = rows.similar {
            object.serialize_entry(SIMILAR, &similar[row])?;
        }
        object.end()
    }
}

impl AnswerBatch<'_> {
    fn len(&self) -> usize {
        self.predictions.len() + self.unreadable.len()
    }

    /// The position of a row among the predictions, unless it is unreadable.
    fn among_answered(&self, row: usize) -> Option<usize> {
        let skipped = self.unreadable.binary_search(&row).err();
        skipped.map(|skipped| row - skipped)
    }

    fn put_unreadable(&self, line: &mut RowWriter) {
        let classes = self.predictions.classes();
        if classes.is_empty() {
            values_of(None).into_iter().for_each(|it| line.number(it));
        } else {
            line.text("");
            line.fraction(f32::NAN);
        }
        line.text(UNREADABLE);
        classes.iter().for_each(|_| line.fraction(f32::NAN));
        let explained = self
            .explanations
            .map_or(0, |_| explanation_columns(classes).len());
        (0..explained + self.similar.iter().len()).for_each(|_| line.text(""));
    }

    pub fn write(&self, table: &mut TableWriter, output: &mut Output) -> io::Result<()> {
        table.write(output, self.len(), |row, line| {
            put_carried(line, self.carried, row);
            let Some(row) = self.among_answered(row) else {
                return self.put_unreadable(line);
            };
            let (answer, has_classes) = (
                self.predictions.get(row),
                !self.predictions.classes().is_empty(),
            );
            match has_classes {
                true => put_answer(line, answer),
                false => put_amount(line, answer.amount, answer.flags),
            }
            if let Some(explanations) = self.explanations {
                if has_classes {
                    line.text(explanations[row].runner_up.unwrap_or_default());
                }
                put_explanation(line, &explanations[row]);
            }
            if let Some(similar) = self.similar {
                line.text(&Vec::from_iter(similar[row].iter().map(case_name)).join("; "));
            }
        })
    }
}

pub fn put_carried(line: &mut RowWriter, carried: &[Column], row: usize) {
    for column in carried {
        line.kept(column, row);
    }
}

pub fn put_answer(line: &mut RowWriter, answer: Prediction<'_>) {
    let if_answered = |fraction: f32| answer.class.map_or(f32::NAN, |_| fraction);
    line.text(answer.class.unwrap_or_default());
    line.fraction(if_answered(answer.confidence));
    line.text(answer.flags.as_str());
    for &membership in answer.memberships {
        line.fraction(if_answered(membership));
    }
}

/// NaN stands for no answer.
fn values_of(amount: Option<Amount>) -> [f64; 3] {
    amount.map_or([f64::NAN; 3], |it| [it.prediction, it.low, it.high])
}

pub fn put_amount(line: &mut RowWriter, amount: Option<Amount>, flags: Flags) {
    values_of(amount).into_iter().for_each(|it| line.number(it));
    line.text(flags.as_str());
}

/// A case by its identifier or its row, with its class if that is known.
fn case_name(case: &SimilarCase<'_>) -> String {
    let name = case.id.map_or(format!("row {}", case.row), str::to_owned);
    case.label
        .map_or(name.clone(), |label| format!("{name} ({label})"))
}

fn put_explanation(line: &mut RowWriter, explanation: &Explanation<'_>) {
    let votes = &explanation.prototypes;
    let (named, others) = votes.split_at(votes.len().min(VOTERS_NAMED));
    let named = named.iter().filter(|vote| vote.share >= NEGLIGIBLE_VOTE);
    let mut parts: Vec<_> = named
        .filter_map(|vote| {
            let stands_for = vote
                .amount
                .map_or(vote.class.to_owned(), |it| format!("({})", number(it)));
            Some(format!("#{} {stands_for} {:.4}", vote.id?, vote.share))
        })
        .collect();
    let mut by_class = BTreeMap::<&str, f32>::new();
    for vote in others {
        *by_class.entry(vote.class).or_default() += vote.share;
    }
    by_class.retain(|_, share| *share >= NEGLIGIBLE_VOTE);
    parts.extend(by_class.iter().map(|(class, share)| match *class {
        "" => format!("others {share:.4}"),
        class => format!("other {class} {share:.4}"),
    }));
    line.text(&parts.join("; "));
    line.text(&reasons(explanation));
}
