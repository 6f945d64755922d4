//! The table of each row's out-of-fold answer.

use std::io;

use icc_knn::{Dataset, Evaluation};
use icc_table::{
    CellType::{Integer, Text},
    Output,
};

use crate::answers::{ANSWER, Header, put_answer, put_carried};

/// Repeat after repeat, each in the order of the input.
pub fn write(output: &mut Output, evaluation: &Evaluation, data: &Dataset) -> io::Result<()> {
    let (classes, carried) = (&evaluation.data.classes, data.carried());
    let names = carried.iter().map(|column| &column.name);
    let leading = [
        ("row", Integer),
        ("repeat", Integer),
        ("fold", Integer),
        ("actual", Text),
    ];
    let header = Header::new(names, &[&leading[..], &ANSWER].concat(), classes, &[]);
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
            put_carried(line, carried, row);
            for position in [data.positions()[row], fold.repeat, fold.fold] {
                line.integer(position + 1);
            }
            line.text(&classes[evaluation.truth[row] as usize]);
            put_answer(line, fold.predictions.get(place));
        })?;
    }
    table.finish(output)
}
