//! The validity indices, against the count of clusters.

use icc_knn::cluster::{Certainty, Criterion, Index, Kind, Summary};

use crate::{
    chart::{
        Size,
        panel::{Curve, better, panels},
    },
    html::Html,
    page::{folded, section},
    tables::{cells, headings, table},
    words::{
        clustering::{favourite, scores},
        number,
    },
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

pub fn indices(found: &Summary) -> Html {
    let is_defined = |&index: &Index| found.sweep.iter().any(|it| it.indices.get(index).is_some());
    let mut indices: Vec<_> = Index::ALL.into_iter().filter(is_defined).collect();
    indices.retain(|index| found.m.is_some() || !index.needs_memberships());
    indices.sort_by_key(|index| {
        FAMILIAR
            .iter()
            .position(|known| known == index)
            .unwrap_or(usize::MAX)
    });
    let value = |index: Index| found.indices.get(index).map_or("–".to_owned(), number);
    let figures = |index| cells([value(index), better(index).to_owned()]);
    let rows = (indices.iter()).map(|&it| html!("<th>{}{}", it.title(), figures(it)));
    let values = table("pairs", headings(["index", "value", "better"]), rows);
    if found.sweep.len() < 2 {
        return section(
            "Validity indices",
            "One count was tried, so there is none to compare.",
            values,
        );
    }

    let curve = |index: Index| Curve {
        counted: "clusters",
        index: match found.index == index.into() {
            true => format!("{} ({} is better)", index.title(), better(index)),
            false => format!("{} is better", better(index)),
        },
        scores: scores(found, index),
        chosen: found.clusters,
        best: favourite(found, index),
        series: if index.kind() == Kind::External { 2 } else { 0 },
        bar: None,
    };
    let panel = |&index: &Index| {
        let best = favourite(found, index).map(|best| html!("<small>best at {}</small>", best));
        curve(index).panel(html!("{} {}", index.title(), best))
    };
    let others = indices
        .iter()
        .filter(|&&index| found.index != index.into())
        .map(panel)
        .collect();
    let valleys = || Curve {
        index: "faintest valley (z-score)".to_owned(),
        scores: Vec::from_iter(found.sweep.iter().map(|it| (it.clusters, it.valley))),
        best: None,
        bar: Some(3.0),
        ..curve(Index::Silhouette)
    };
    let (main, chooser) = match found.index {
        Criterion::Index(index) => (
            curve(index),
            format!(
                "{} chose the count, which the dashed lines mark.",
                index.title()
            ),
        ),
        Criterion::Auto => (
            valleys(),
            "The first chart shows how surely the rows thin out between the least separated pair \
             of clusters: 3 or more is clear, and the finest clear count matters, not the highest \
             score. These valleys and the silhouette chose the count, which the upright lines mark."
                .to_owned(),
        ),
    };
    let content = html!(
        "{}{}{}",
        main.chart(Size::tall(160.0, 200.0)),
        panels("panels", others, OPEN_PANELS, |rest| format!(
            "{rest} more indices"
        )),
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
