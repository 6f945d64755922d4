//! The silhouette plot: each cluster's rows, from the best placed to the worst.

use icc_knn::cluster::{Analysis, Index};

use crate::{
    chart::{Axis, Chart, Size, Ticks, extent},
    html::Html,
    page::{only_shown, section},
    words::percent,
};

/// About this many steps draw all the rows.
const STEPS: usize = 600;
const MOST_CLUSTERS: usize = 200;

pub fn plot(analysis: &Analysis) -> Option<Html> {
    let silhouette = analysis.sample.silhouette.as_ref()?;
    let mean = analysis.summary.indices.get(Index::Silhouette)?;
    let mut by_cluster = vec![Vec::new(); analysis.summary.clusters];
    for (&cluster, &value) in silhouette.labels.iter().zip(&silhouette.values) {
        by_cluster[cluster as usize].push(f64::from(value));
    }
    let misplaced = silhouette
        .values
        .iter()
        .filter(|&&value| value < 0.0)
        .count();
    let mut caption = format!(
        "Each band is a cluster's rows. Near 1 a row is much closer to its own cluster than to \
         the next; below 0, as {} are, it is closer to another. The dashed line is the mean.",
        percent(misplaced as f64 / silhouette.values.len() as f64)
    );
    caption += &only_shown(MOST_CLUSTERS, "first", by_cluster.len(), "cluster");
    by_cluster.truncate(MOST_CLUSTERS);

    let rows: usize = by_cluster.iter().map(Vec::len).sum();
    let gap = rows as f64 * (0.15 / by_cluster.len() as f64).min(0.03);
    let (mut bands, mut ticks, mut top) = (Vec::new(), Vec::new(), 0.0);
    for (cluster, values) in by_cluster
        .iter_mut()
        .enumerate()
        .filter(|(_, own)| !own.is_empty())
    {
        values.sort_by(|a, b| b.total_cmp(a));
        let (size, steps) = (values.len(), (values.len() * STEPS / rows).clamp(2, 200));
        // The ends are the best and the worst row, so that no misplaced row is thinned away.
        let edge = (0..=steps).map(|step| {
            [
                values[step * (size - 1) / steps],
                top - (step * size) as f64 / steps as f64,
            ]
        });
        let bottom = top - size as f64;
        let outline = [[0.0, top]].into_iter().chain(edge).chain([[0.0, bottom]]);
        bands.push((cluster, outline.collect::<Vec<_>>()));
        ticks.push(((top + bottom) / 2.0, (cluster + 1).to_string()));
        top = bottom - gap;
    }
    let [least, _] = extent(silhouette.values.iter().map(|&value| value.into()));
    let height = (17.0 * bands.len() as f64).clamp(230.0, 680.0);
    let mut chart = Chart::new(
        Size::tall(height, height),
        Axis::new("silhouette", [least.min(0.0), 1.0], Ticks::Numbers).padded(0.02),
        Axis::new("cluster", [top, gap], Ticks::Named(ticks)),
    );
    for (cluster, outline) in bands {
        chart.trace("area", cluster, outline);
    }
    chart.vertical("guide", mean);
    Some(section("Silhouettes", &caption, chart.finish()))
}
