//! Training time and model size beside the random forest's.

use anyhow::Result;
use serde_json::json;

use super::LARGE_TABLE;
use crate::bench::{
    Bench,
    inputs::{Shape, name},
    table::{count, figure, geometric_mean_row, heading, percent, row, time},
};

pub fn run(bench: &Bench) -> Result<()> {
    let (inputs, programs) = (&bench.inputs, &bench.programs);
    let mut tables = inputs.tables()?;
    tables.push(inputs.labelled(20_000, 100, false)?);
    heading(
        "Training",
        &format!(
            "Through Python, on four fifths of the rows, beside scikit-learn's forest of 100 trees. \
             Targets and the mean are for tables above {} rows; the last is not in the mean.",
            count(LARGE_TABLE)
        ),
        "Table | Rows × columns × classes | Prototypes | Of the rows | icc-knn | Forest | Against it",
    );
    let mut leads = Vec::new();
    for path in &tables {
        let shape: Shape = programs.package("tables.shape", json!([path]))?;
        let ours: f64 = programs.package("classifiers.training", json!([path, "icc-knn"]))?;
        let (prototypes, share): (usize, f64) =
            programs.package("with_icc_knn.prototypes", json!([path]))?;
        let forest: Option<f64> = programs.peer("classifiers.training", json!([path, "forest"]))?;
        let (lead, is_large) = (forest.map(|it| it / ours), shape.0 > LARGE_TABLE);
        leads.push(lead.filter(|_| is_large));
        let share = if is_large {
            percent(share, ..=10.0)
        } else {
            percent(share, ..)
        };
        row!(
            name(path),
            shape,
            count(prototypes),
            share,
            time(ours),
            time(forest),
            figure(lead, "×", ..)
        );
    }
    leads.pop();
    geometric_mean_row(&leads, ..);
    Ok(())
}
