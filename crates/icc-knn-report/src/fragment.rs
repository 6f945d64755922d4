//! Compact pieces of HTML for a notebook to show. They take on its colours and font.

use icc_knn::{ClusterInspection, ColumnView, Model, cluster::ClusterModel};

use crate::{
    clustering::method_title,
    html::Html,
    page::TABLE_STYLE,
    prototype_table::{self, Limits},
    tables::importance,
    training::headline,
    words::{
        clustering::with_m,
        count,
        model::{covered, leading_prototypes},
        typical::prototype_meaning,
    },
};

const LIMITS: Limits = Limits {
    rows: 12,
    columns: 8,
};

/// A model in brief: its size and accuracy, its largest prototypes and its main columns.
pub fn model_fragment(model: &Model) -> String {
    let view = model.outline();
    let leading = leading_prototypes(&view);
    let note = format!("{} {}", prototype_meaning(&view), covered(&view, &leading));
    let table = prototype_table::prototypes(&view, &leading, LIMITS);
    fragment(&headline(&view, None), &note, table, &view.columns)
}

/// A clustering in brief: its largest clusters' centres, and the columns that set them apart.
pub fn clustering_fragment(model: &ClusterModel) -> String {
    let view = ClusterInspection::of(model);
    let method = method_title(model.clustering().method());
    let headline = format!("{} by {method}.", count(view.clusters, "cluster"));
    let columns = count(view.columns.len(), "column");
    let settings = format!("{columns}, scaling {}{}", view.scaling, with_m(view.m));
    fragment(
        &headline,
        &settings,
        prototype_table::centres(&view, LIMITS),
        &view.columns,
    )
}

fn fragment(headline: &str, settings: &str, table: Html, columns: &[ColumnView]) -> String {
    let fragment = html!(
        "<div class=\"icc-knn brief\"><style>{}</style><p><b>{}</b></p><p class=\"note\">{}</p>{}\
         <details><summary>Column importance</summary>{}</details></div>",
        Html::trusted(TABLE_STYLE),
        headline,
        settings,
        table,
        importance(columns, LIMITS.columns)
    );
    fragment.into_string()
}
