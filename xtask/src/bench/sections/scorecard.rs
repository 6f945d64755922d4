//! The scorecard preset beside InterpretML's explainable boosting, which is also a sum of curves.

use anyhow::Result;
use serde_json::json;

use super::boosters::{Figures, tables};
use crate::bench::{
    Bench,
    inputs::name,
    table::{figure, geometric_mean, heading, quantile, row},
};

pub fn run(bench: &Bench) -> Result<()> {
    heading(
        "The scorecard",
        "Beside explainable boosting without pairs, on the folds of the mixed tables that have two classes.",
        "Table | Log-loss over its | Lead in training",
    );
    let (programs, mut losses, mut leads) = (&bench.programs, Vec::new(), Vec::new());
    for path in tables(bench, false)? {
        if !programs.package::<bool>("boosters.has_two_classes", json!([path]))? {
            continue;
        }
        let ours: Figures =
            programs.package("boosters.measure", json!([path, "scorecard", false]))?;
        let peer: Option<Figures> =
            programs.peer("boosters.measure", json!([path, "EBM", false]))?;
        let (loss, lead) = peer
            .map(|it| (ours.loss / it.loss, it.training / ours.training))
            .unzip();
        row!(name(&path), figure(loss, "×", ..), figure(lead, "×", ..));
        losses.push(loss);
        leads.push(lead);
    }
    let [loss, lead] = [&losses, &leads].map(|it| geometric_mean(it.clone()));
    row!(
        "geometric mean",
        figure(loss, "×", ..=1.0),
        figure(lead, "×", 20.0..)
    );
    for (title, share) in [("median", 0.5), ("worst", 1.0)] {
        let (loss, lead) = (
            quantile(losses.clone(), share),
            quantile(leads.clone(), 1.0 - share),
        );
        row!(title, figure(loss, "×", ..), figure(lead, "×", ..));
    }
    Ok(())
}
