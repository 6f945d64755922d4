//! The cost of every validity index.

use anyhow::Result;
use fcm_core::{Method, Settings};
use icc::{Index, Partition, hopkins};
use icc_kernels::Monitor;
use serde_json::json;

use crate::bench::{
    Bench,
    inputs::Shape,
    table::{figure, heading, row, speedup, time},
};

/// These take labels too, but are meant for memberships.
const WEIGHTED: [Index; 5] = [
    Index::Icc,
    Index::IccDet,
    Index::Efld,
    Index::EfldDet,
    Index::XieBeni,
];

pub fn run(bench: &Bench) -> Result<()> {
    let (inputs, programs, timer) = (&bench.inputs, &bench.programs, bench.timer);
    let blobs = inputs.blobs(Shape(20_000, 16, 8))?;
    let (points, clusters) = (blobs.points()?, blobs.clusters());
    let rows = points.block();
    let fit = Settings::new(Method::Fcm).fit(&rows, clusters)?;
    let memberships = fit.memberships(rows);
    let labels: Vec<u32> = fit
        .labels(rows)
        .into_iter()
        .flatten()
        .map(|it| it as u32)
        .collect();
    let truth: Vec<u32> = labels.iter().rev().copied().collect();
    let cost = |index: Index| {
        timer.seconds(|| {
            let partition = if index.needs_memberships() || WEIGHTED.contains(&index) {
                Partition::fuzzy(&rows, &memberships)?
            } else {
                Partition::crisp(&rows, &labels)?
            };
            Ok(partition.truth(&truth)?.score(index)?)
        })
    };
    heading(
        "Validity indices",
        &format!(
            "Each alone and exact, on a stored partition of {}: memberships for the fuzzy indices, \
             and labels for the rest.",
            blobs.shape
        ),
        "Index | icc-knn | Times ICC's cost | scikit-learn | Against it",
    );
    let icc = cost(Index::Icc)?;
    for index in Index::ALL {
        let ours = if index == Index::Icc {
            icc
        } else {
            cost(index)?
        };
        let peer = programs
            .peer(
                "with_sklearn.index",
                json!([blobs.path, index, labels, truth]),
            )?
            .flatten();
        let lead = match index {
            Index::Silhouette => speedup(ours, &[peer], 10.0..),
            _ => speedup(ours, &[peer], ..),
        };
        row!(
            index,
            time(ours),
            figure(ours / icc, "×", ..),
            time(peer),
            lead
        );
    }
    let ours = timer.seconds(|| Ok(hopkins(rows, 0, &Monitor::default())?))?;
    row!(
        "hopkins",
        time(ours),
        figure(ours / icc, "×", ..),
        time(None),
        time(None)
    );
    Ok(())
}
