//! The table of each row's out-of-fold answer.

use std::io;

use icc_knn::{Dataset, Evaluation};
use icc_table::{
    CellType::{self, Integer, Text},
    Output, RowWriter,
};

use crate::answers::{ANSWER, Header, put_answer, put_carried};

pub const POSITIONS: [(&str, CellType); 3] =
    [("row", Integer), ("repeat", Integer), ("fold", Integer)];

/// A row's carried cells, and then those.
pub fn put_positions(line: &mut RowWriter, data: &Dataset, [row, repeat, fold]: [usize; 3]) {
    put_carried(line, data.carried(), row);
    for position in [data.positions()[row], repeat, fold] {
        line.integer(position + 1);
    }
}

/// Repeat after repeat, each in the order of the input.
pub fn write(output: &mut Output, evaluation: &Evaluation, data: &Dataset) -> io::Result<()> {
    let (classes, carried) = (&evaluation.data.classes, data.carried());
    let names = carried.iter().map(|column| &column.name);
    let header = Header::new(
        names,
        &[&POSITIONS[..], &[("actual", Text)], &ANSWER].concat(),
        classes,
        &[],
    );
    let mut table = header.writer(output)?;
    for folds in evaluation.out_of_fold.chunks(evaluation.folds) {
        let mut answers = Vec::new();
        for fold in folds {
            let places = fold.rows.iter().zip(0..);
            answers.extend(places.map(|(&row, place)| (row, fold, place)));
        }
        answers.sort_by_key(|&(row, ..)| row);
        answers.dedup_by_key(|(row, fold, _)| (*row, fold.fold));
        table.write(output, answers.len(), |at, line| {
            let (row, fold, place) = answers[at];
            put_positions(line, data, [row, fold.repeat, fold.fold]);
            line.text(&classes[evaluation.truth[row] as usize]);
            put_answer(line, fold.predictions.get(place));
        })?;
    }
    table.finish(output)
}
