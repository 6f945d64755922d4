//! What `cluster` found, for people.

use icc_knn::{
    ClusterInspection,
    cluster::{Analysis, Criterion, Index, Summary as Found},
};
use icc_knn_words::{
    clustering::{certainty, ending, favourite, null_line, scores, with_m},
    typical::Typical,
};

use super::profiles;
use crate::print::{
    Grid, Summary, count,
    indices::{agreement_grid, agreement_line, sample_line, value},
    number,
};

const MOST_CENTRES: usize = 40;

pub fn describe(summary: &mut Summary, found: &Found) {
    let method = found.method.clone() + &with_m(found.m) + &ending(found, ", ");
    let mut clusters = found.clusters.to_string();
    if let [first, .., last] = found.sweep.as_slice() {
        clusters += &format!(", the best of {}..{}", first.clusters, last.clusters);
        if let Criterion::Index(index) = found.index {
            clusters += &format!(" by {index}");
        }
    }
    if let Some(runner_up) = found.runner_up {
        clusters += &format!("; runner-up {runner_up}");
    }
    summary.line("Method", method).line("Clusters", clusters);
    summary.line("Certainty", certainty(found));
    if found.noise > 0.0 {
        summary.line(
            "Noise",
            format!(
                "{} of the rows, which the indices leave out",
                number(found.noise)
            ),
        );
    }
    summary.line("Sample", sample_line(found.sampled_rows));
    if let Some(rows) = found.profiled_rows {
        summary.line("Profiles", format!("of a sample of {}", count(rows, "row")));
    }
    summary.line("Truth", agreement_line(&found.indices));
    if let Some(test) = &found.null_test {
        summary.line("Null test", null_line(test, "uniform set"));
    }
}

pub fn tables<'a>(summary: &'a mut Summary, analysis: &Analysis) -> &'a Summary {
    let found = &analysis.summary;
    summary.table(sweep(found)).table(centres(analysis));
    summary.table(profiles::grid(found));
    if let Some(truth) = &found.truth {
        summary.table(agreement_grid(truth, 1..=found.clusters));
    }
    summary
}

/// The index that chose and a few others, with a star on the best count of each, and the
/// z-score of the faintest valley.
fn sweep(found: &Found) -> Grid {
    use Index::*;
    let mut indices = vec![Icc, Silhouette, XieBeni, CalinskiHarabasz, DaviesBouldin];
    indices.extend(found.truth.as_ref().map(|_| Ari));
    indices.retain(|&index| index != found.index.index());
    indices.insert(0, found.index.index());
    let column = |&index: &Index| (scores(found, index), favourite(found, index));
    let columns = Vec::from_iter(indices.iter().map(column));
    let mut grid = Grid::new(["clusters", "valley"]);
    grid.extend(&indices);
    for (at, count) in found.sweep.iter().enumerate() {
        let cells = columns.iter().map(|(scores, best)| {
            let is_best = scores.len() > 1 && *best == Some(count.clusters);
            format!("{}{}", if is_best { "* " } else { "" }, value(scores[at].1))
        });
        let valley = count.valley.map_or("-".to_owned(), |z| format!("{z:.1}"));
        grid.row([count.clusters.to_string(), valley]).extend(cells);
    }
    grid
}

fn centres(analysis: &Analysis) -> Grid {
    let (found, columns) = (
        &analysis.summary,
        ClusterInspection::of(&analysis.model).columns,
    );
    let mut grid =
        Grid::new(["cluster", "rows", "stability", "silhouette"]).most_rows(MOST_CENTRES);
    grid.extend(columns.iter().map(|column| &column.name));
    for (cluster, centre) in found.centers.iter().enumerate() {
        let facts = [
            (cluster + 1).to_string(),
            number(found.sizes[cluster]),
            found.stabilities[cluster].map_or("-".to_owned(), |it| format!("{it:.2}")),
            value(found.silhouettes[cluster]),
        ];
        let centre = Typical::of_centre(centre);
        let cells = (0..columns.len()).map(|at| centre.text(&columns, at));
        grid.row(facts).extend(cells);
    }
    grid
}
