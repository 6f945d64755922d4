//! The centres as lines across the columns.

use icc_knn::{ClusterInspection, ColumnView, Scaling, encoding::Code};

use super::cluster_names;
use crate::{
    chart::{Axis, Chart, Ticks, extent},
    html::Html,
    page::{only_shown, section},
    prototype_table::deviation,
    tables::legend,
    words::{
        list,
        model::{by_importance, column_names},
        typical::Typical,
    },
};

/// More lines than this are a tangle, and the tinted table of centres serves instead.
const MOST_CLUSTERS: usize = 12;
const MOST_COLUMNS: usize = 12;
/// A cluster below this part of the mean size is often a few far rows. It may stretch the axis
const TINY: f64 = 0.15;
/// only to this many times what the others need.
const MOST_STRETCH: f64 = 1.4;

/// `noise` names the columns that took no part in distances.
pub fn profiles(view: &ClusterInspection, noise: &[String]) -> Option<Html> {
    let is_number = |column: &ColumnView| {
        matches!(column.code, Code::Number(_)) && !noise.contains(&column.name)
    };
    let mut shown = by_importance(&view.columns, usize::MAX);
    shown.retain(|&at| is_number(&view.columns[at]));
    let numbers = shown.len();
    shown.truncate(MOST_COLUMNS);
    if view.clusters > MOST_CLUSTERS || shown.len() < 2 {
        return None;
    }
    let profile = |cluster: usize| {
        shown.iter().enumerate().map(move |(line, &at)| {
            let deviation = deviation(&view.centers[cluster][at], &view.columns[at], view.scaling);
            [deviation.unwrap_or(0.0), -(line as f64)]
        })
    };
    let least_size = TINY * view.sizes.iter().sum::<f64>() / view.clusters as f64;
    let [needed, whole] = [least_size, 0.0].map(|least| {
        let clusters = (0..view.clusters).filter(|&cluster| view.sizes[cluster] >= least);
        extent(
            clusters
                .flat_map(profile)
                .map(|[x, _]| x)
                .chain([-1.0, 1.0]),
        )
    });
    let range = [
        whole[0].max(MOST_STRETCH * needed[0]),
        whole[1].min(MOST_STRETCH * needed[1]),
    ];
    let profile = |cluster| profile(cluster).map(|[x, y]| [x.clamp(range[0], range[1]), y]);
    let title = match view.scaling {
        Scaling::Robust | Scaling::Standard => "standard deviations from the mean",
        _ => "fifths of the range from the median",
    };
    let names = column_names(&view.columns);
    let is_logarithmic =
        |&&at: &&usize| matches!(&view.columns[at].code, Code::Number(code) if code.logarithmic);
    let logarithmic = Vec::from_iter(shown.iter().filter(is_logarithmic).map(|&at| &names[at]));
    let names = shown.iter().map(|&at| names[at].clone()).collect();
    let x = Axis::new(title, range, Ticks::Numbers).padded(0.06);
    let mut chart = Chart::of_rows(x, "column", names, 200.0);
    chart.vertical("guide", 0.0);
    for cluster in 0..view.clusters {
        chart.trace("line thin", cluster, profile(cluster));
        let centre = Typical::of_centre(&view.centers[cluster]);
        for (place, &at) in profile(cluster).zip(&shown) {
            let value = centre.text(&view.columns, at);
            let tip = format!("cluster {}: {value}", cluster + 1);
            chart.mark("dot", cluster, place, 4.5, &tip);
        }
    }
    let legend = legend(cluster_names(view.clusters).into_iter().enumerate());
    let mut caption =
        "Each line is a cluster's centre. Columns of numbers in which the lines spread out are those that set \
         the clusters apart."
            .to_owned();
    caption += &only_shown(MOST_COLUMNS, "most telling", numbers, "such column");
    if !logarithmic.is_empty() {
        let columns = list(logarithmic);
        caption += &format!(" Logarithms are drawn for {columns}.");
    }
    if range != whole {
        caption +=
            " A tiny cluster's far values are drawn at the edge; the table of centres has them.";
    }
    Some(section(
        "Centre profiles",
        &caption,
        html!("{}{}", chart.finish(), legend),
    ))
}
