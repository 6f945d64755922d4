//! A clustering's map: its centres, and its rows shaded by membership.

use icc_knn::{ClusterInspection, cluster::Analysis};

use super::cluster_names;
use crate::{
    chart::extent,
    html::Html,
    map::{Cloud, Map, View},
    page::section,
    sampling::{MOST_ROWS, rows_shown, sample},
    words::number,
};

pub fn map(analysis: &Analysis, view: &ClusterInspection) -> Html {
    let (rows, clusters) = (&analysis.sample, view.clusters);
    let shown = sample(&rows.assignments.labels, MOST_ROWS);
    let membership = |&row: &usize| {
        Some(f64::from(
            rows.assignments.memberships.row(row)[rows.assignments.labels[row]?],
        ))
    };
    // With many clusters all memberships are low, so the shades span only those that occur.
    let [least, most] = extent(shown.iter().filter_map(membership));
    let span = (most - least).max(0.3);
    let strength =
        |row: &usize| membership(row).map_or(0.7, |own| 1.0 - (most - own) / span) as f32;
    let cloud = Cloud {
        points: rows.points.select(&shown),
        series: shown
            .iter()
            .map(|&row| rows.assignments.labels[row])
            .collect(),
        strengths: shown.iter().map(strength).collect(),
    };
    let all = view.sizes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let centres = Cloud {
        points: view.clustering.centres().clone(),
        series: (0..clusters).map(Some).collect(),
        strengths: view.sizes.iter().map(|size| (size / all) as f32).collect(),
    };
    let names = cluster_names(clusters);
    let tip = |at: usize| format!("cluster {}: {} rows", at + 1, number(view.sizes[at]));

    let map = Map::new(
        &view.columns,
        &names,
        [&cloud, &centres],
        View::Variance,
        &tip,
    );
    let shading = view.m.map(|_| {
        format!(", shaded by their largest membership from {least:.2} (pale) to {most:.2}")
    });
    let caption = format!(
        "Outlined symbols are centres. Small ones are {}{}.",
        rows_shown(shown.len(), analysis.summary.input.rows),
        shading.unwrap_or_default()
    );
    section("Map of the clusters", &caption, map.finish())
}
