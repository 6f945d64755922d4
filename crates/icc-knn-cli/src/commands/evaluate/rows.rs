//! The CSV of each row's out-of-fold answer.

use std::io::{self, Write};

use icc_knn::{Dataset, Evaluation};
use icc_table::write_csv;

use crate::answers::{Layout, put_answer, put_carried};

/// Repeat after repeat, each in the order of the input.
pub fn write(output: &mut dyn Write, evaluation: &Evaluation, data: &Dataset) -> io::Result<()> {
    let (classes, carried) = (&evaluation.data.classes, data.carried());
    let names = carried.iter().map(|column| &column.name);
    Layout::new(names, &["row", "repeat", "fold", "actual"], classes, &[])
        .header
        .write(output)?;
    for folds in evaluation.out_of_fold.chunks(evaluation.folds) {
        let mut answers = Vec::new();
        for fold in folds {
            let places = fold.rows.iter().zip(0..);
            answers.extend(places.map(|(&row, place)| (row, fold, place)));
        }
        answers.sort_unstable_by_key(|&(row, ..)| row);
        write_csv(output, answers.len(), |at, line| {
            let (row, fold, place) = answers[at];
            put_carried(line, carried, row);
            for position in [data.positions()[row], fold.repeat, fold.fold] {
                line.integer(position + 1);
            }
            line.text(&classes[evaluation.truth[row] as usize]);
            put_answer(line, fold.predictions.get(place));
        })?;
    }
    Ok(())
}
