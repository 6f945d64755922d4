//! How good the default preset's answers are.

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::{PEER_CLASSIFIERS, for_classifiers};
use crate::bench::{
    Bench,
    inputs::{Shape, name},
    table::{cells, figure, heading, mean, percent, row},
};

/// Calibration and flags are judged on tables of more rows than this.
const ENOUGH_ROWS: usize = 1000;

#[derive(Deserialize)]
struct Trust {
    calibration_error: f64,
    unfamiliar: f64,
    withheld_caught: Option<f64>,
    lowest_recall: Option<f64>,
}

pub fn run(bench: &Bench) -> Result<()> {
    accuracy(bench)?;
    trust(bench)
}

fn accuracy(bench: &Bench) -> Result<()> {
    heading(
        "Accuracy",
        "Five stratified folds, or the first of them above 3,000 rows. We have no option set. The \
         peers get standardised columns: distance-weighted k-NN with k tuned, an RBF SVC with \
         C = 10, a forest of 100 trees, and histogram gradient boosting.",
        &format!(
            "Table | icc-knn | {} | Lead over k-NN",
            PEER_CLASSIFIERS.join(" | ")
        ),
    );
    let (mut all, cell) = (Vec::new(), |share| percent(share, ..));
    for path in bench.inputs.tables()? {
        let (ours, peers) = for_classifiers(bench, "accuracy", &path)?;
        let lead = percent(peers[0].map(|knn| ours - knn), -2.0..);
        let shares = [vec![Some(ours)], peers].concat();
        row!(name(&path), cells(shares.clone(), cell), lead);
        all.push(shares);
    }
    let means = (0..=PEER_CLASSIFIERS.len()).map(|at| mean(all.iter().map(|shares| shares[at])));
    row!("mean", cells(means, cell), "");
    Ok(())
}

fn trust(bench: &Bench) -> Result<()> {
    let (inputs, programs) = (&bench.inputs, &bench.programs);
    heading(
        "Knowing when not to trust an answer",
        "On the same test rows, for tables above 1,000 rows. Calibration error is the expected one \
         in ten bins. The withheld class is the one of median size, left out of a second training. \
         Recall is the lowest among classes of 50 rows or more.",
        "Table | Calibration error | Flagged unfamiliar | Withheld class flagged | Lowest recall",
    );
    let mut all = Vec::new();
    for path in inputs.tables()? {
        let Shape(rows, ..) = programs.package("tables.shape", json!([path]))?;
        if rows > ENOUGH_ROWS {
            let trust: Trust = programs.package("with_icc_knn.trust", json!([path]))?;
            row!(
                name(&path),
                format!("{:.3}", trust.calibration_error),
                percent(trust.unfamiliar, 0.5..=3.0),
                percent(trust.withheld_caught, ..),
                percent(trust.lowest_recall, ..),
            );
            all.push(trust);
        }
    }
    row!(
        "mean",
        figure(
            mean(all.iter().map(|it| Some(it.calibration_error))),
            "",
            ..=0.03
        ),
        percent(mean(all.iter().map(|it| Some(it.unfamiliar))), ..),
        percent(mean(all.iter().map(|it| it.withheld_caught)), ..),
        "",
    );
    Ok(())
}
