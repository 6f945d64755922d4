//! Time and memory at n and at 10n rows.

use anyhow::Result;
use fcm_core::Method;

use super::{
    classify,
    clusterers::{methods, name},
};
use crate::bench::{
    Bench,
    inputs::Shape,
    programs::Usage,
    table::{count, figure, heading, row, time},
};

pub fn run(bench: &Bench) -> Result<()> {
    let (inputs, programs) = (&bench.inputs, &bench.programs);
    let (model, output) = (classify::model(bench)?, inputs.scratch()?);
    heading(
        "From n to 10n rows",
        "Through the command line, with default settings. Methods without a target are quadratic.",
        "Work | n | Time | At 10n | Growth | Memory | At 10n | Growth",
    );
    let compare =
        |work: &str, rows: usize, is_quadratic: bool, run: &dyn Fn(usize) -> Result<Usage>| {
            let (small, large) = (run(rows)?, run(10 * rows)?);
            let growth = |ratio| {
                if is_quadratic {
                    figure(ratio, "×", ..)
                } else {
                    figure(ratio, "×", ..=11.0)
                }
            };
            row!(
                work,
                count(inputs.rows(rows)),
                time(small.seconds),
                time(large.seconds),
                growth(large.seconds / small.seconds),
                figure(small.megabytes, " MB", ..),
                figure(large.megabytes, " MB", ..),
                growth(large.megabytes / small.megabytes),
            );
            anyhow::Ok(())
        };
    compare("train", 100_000, false, &|rows| {
        programs.measure_cli(
            "train {} -o {}",
            &[&inputs.long_table(rows)?, output.path()],
        )
    })?;
    compare("classify", 100_000, false, &|rows| {
        programs.measure_cli(
            classify::COMMAND,
            &[model.path(), &inputs.long_table(rows)?, output.path()],
        )
    })?;
    for (method, is_quadratic) in methods() {
        let options = match method {
            Method::Agglomerative(linkage) => format!("--linkage {linkage}"),
            Method::JwFcm => "--shift".into(),
            _ => String::new(),
        };
        let words = format!("cluster {{}} --clusters 8 --method {method} {options}");
        compare(
            name(method),
            if is_quadratic { 2000 } else { 100_000 },
            is_quadratic,
            &|rows| programs.measure_cli(&words, &[&inputs.blobs(Shape(rows, 8, 8))?.path]),
        )?;
    }
    Ok(())
}
