//! What `evaluate` found of a model of an amount: a summary for people, and each row's answer.

use std::io;

use icc_knn::{AmountEvaluation, Dataset};
use icc_knn_words::{
    amounts::{
        MODEL_HEADINGS, PERIOD_HEADINGS, SIZE_HEADINGS, coverage, model_rows, period_rows,
        rows_tested, size_rows, total, verdict,
    },
    evaluation::method,
};
use icc_table::{CellType::Number, Output};

use super::rows::{POSITIONS, put_positions};
use crate::{
    answers::{AMOUNT, Header, put_amount},
    print::{Grid, Summary, count},
};

pub fn describe(evaluation: &AmountEvaluation) -> Summary {
    let how = method(
        &evaluation.data,
        [evaluation.folds, evaluation.repeats],
        rows_tested(evaluation),
    );
    let prototypes = count(evaluation.prototypes.round() as usize, "prototype");
    let mut summary = Summary::default();
    summary
        .line(
            "Judged",
            format!("{} ({prototypes}), {how}", evaluation.subject),
        )
        .table(Grid::of(MODEL_HEADINGS, model_rows(evaluation)))
        .line("Verdict", verdict(evaluation))
        .line("Total", total(&evaluation.scores))
        .line("Intervals", coverage(evaluation))
        .table(Grid::of(SIZE_HEADINGS, size_rows(evaluation)));
    if !evaluation.periods.is_empty() {
        summary.table(Grid::of(PERIOD_HEADINGS, period_rows(evaluation)).uncut());
    }
    super::subgroups::describe(&mut summary, evaluation.by.as_ref());
    summary
}

/// Repeat after repeat, each in the order of the input.
pub fn write_rows(
    output: &mut Output,
    evaluation: &AmountEvaluation,
    data: &Dataset,
) -> io::Result<()> {
    let names = data.carried().iter().map(|column| &column.name);
    let header = Header::new(
        names,
        &[&POSITIONS[..], &[("actual", Number)], &AMOUNT].concat(),
        &[],
        &[],
    );
    let mut table = header.writer(output)?;
    for folds in evaluation.out_of_fold.chunks(evaluation.folds) {
        let answers = folds.iter().flat_map(|fold| {
            fold.estimates
                .iter()
                .zip(&fold.flags)
                .map(move |it| (it, fold))
        });
        let mut answers = Vec::from_iter(answers);
        answers.sort_by_key(|((it, _), _)| it.row);
        answers.dedup_by_key(|((it, _), fold)| (it.row, fold.fold));
        table.write(output, answers.len(), |at, line| {
            let ((estimate, &flags), fold) = answers[at];
            put_positions(line, data, [estimate.row, fold.repeat, fold.fold]);
            line.number(estimate.actual);
            put_amount(line, Some(estimate.amount), flags);
        })?;
    }
    table.finish(output)
}
