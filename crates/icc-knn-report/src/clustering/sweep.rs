//! The validity indices, against the count of clusters.

use icc_knn::cluster::{Candidate, Certainty, Criterion, Index, Kind, Summary};

use crate::{
    chart::{
        Size,
        panel::{Curve, better, panels},
    },
    html::Html,
    page::{folded, section},
    tables::{headings, table},
    words::number,
};

/// The indices that most readers know, which are shown before the rest.
const FAMILIAR: [Index; 8] = [
    Index::Ari,
    Index::Icc,
    Index::Silhouette,
    Index::CalinskiHarabasz,
    Index::DaviesBouldin,
    Index::XieBeni,
    Index::Dunn,
    Index::PartitionCoefficient,
];
const OPEN_PANELS: usize = 6;

/// The index's score at each count, except those that collapsed.
fn scores(found: &Summary, index: Index) -> Vec<(usize, Option<f64>)> {
    let score = |count: &Candidate| count.indices.get(index).filter(|_| !count.collapsed);
    found
        .sweep
        .iter()
        .map(|count| (count.clusters, score(count)))
        .collect()
}

/// The count that an index would choose.
pub fn favourite(found: &Summary, index: Index) -> Option<usize> {
    let scores = scores(found, index);
    let best = index
        .direction()
        .best(scores.iter().map(|&(_, score)| score))?;
    (!index.is_diagnostic()).then_some(scores[best].0)
}

pub fn indices(found: &Summary) -> Html {
    let is_defined = |&index: &Index| {
        found
            .sweep
            .iter()
            .any(|count| count.indices.get(index).is_some())
    };
    let mut indices: Vec<_> = Index::ALL.into_iter().filter(is_defined).collect();
    indices.retain(|index| found.m.is_some() || !index.needs_memberships());
    indices.sort_by_key(|index| {
        FAMILIAR
            .iter()
            .position(|known| known == index)
            .unwrap_or(usize::MAX)
    });
    let value = |index: Index| found.indices.get(index).map_or("–".to_owned(), number);
    let rows = indices.iter().map(|&index| {
        html!(
            "<th>{}<td>{}<td>{}",
            index.title(),
            value(index),
            better(index)
        )
    });
    let values = table("pairs", headings(["index", "value", "better"]), rows);
    if found.sweep.len() < 2 {
        return section(
            "Validity indices",
            "One count was tried, so there is none to compare.",
            values,
        );
    }

    let drawn = |index: Index, draw: &dyn Fn(Curve<'_>) -> Html| {
        let is_chooser = found.index == index.into();
        draw(Curve {
            counted: "clusters",
            index: &match is_chooser {
                true => format!("{} ({} is better)", index.title(), better(index)),
                false => format!("{} is better", better(index)),
            },
            scores: &scores(found, index),
            chosen: found.clusters,
            best: favourite(found, index),
            series: if index.kind() == Kind::External { 2 } else { 0 },
            bar: None,
        })
    };
    let panel = |&index: &Index| {
        drawn(index, &|curve| {
            let best = curve
                .best
                .map(|best| html!("<small>best at {}</small>", best));
            curve.panel(html!("{} {}", index.title(), best))
        })
    };
    let others = indices
        .iter()
        .filter(|&&index| found.index != index.into())
        .map(panel)
        .collect();
    let size = Size::tall(160.0, 200.0);
    let (chart, chooser) = match found.index {
        Criterion::Index(index) => (
            drawn(index, &|curve| curve.chart(size)),
            format!(
                "{} chose the count, which the dashed lines mark.",
                index.title()
            ),
        ),
        Criterion::Auto => (
            valleys(found, size),
            "The first chart shows how surely the rows thin out between the least separated pair \
             of clusters: 3 or more is clear, and the finest clear count matters, not the highest \
             score. These valleys and the silhouette chose the count, which the upright lines mark."
                .to_owned(),
        ),
    };
    let content = html!(
        "{}{}{}",
        chart,
        panels(others, OPEN_PANELS, "more indices"),
        folded(
            &format!("Every index at {} clusters", found.clusters),
            values
        )
    );
    let advice = match found.certainty {
        Certainty::NoEvidence => "An index has one even if the rows are one cloud, as here.",
        _ => "Indices often disagree, and a count that several favour is the safer one.",
    };
    let caption = format!("{chooser} An outlined symbol is an index's own best. {advice}");
    section("How many clusters", &caption, content)
}

fn valleys(found: &Summary, size: Size) -> Html {
    let scores = found.sweep.iter().map(|it| (it.clusters, it.valley));
    let curve = Curve {
        counted: "clusters",
        index: "faintest valley (z-score)",
        scores: &Vec::from_iter(scores),
        chosen: found.clusters,
        best: None,
        series: 0,
        bar: Some(3.0),
    };
    curve.chart(size)
}
