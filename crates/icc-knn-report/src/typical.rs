//! Prototypes and centres as a table, in the user's units.

use icc_knn::{
    ClusterInspection, ColumnView, Inspection, Scaling,
    encoding::{Cell, Code},
};

use crate::{
    chart::symbol,
    html::Html,
    tables::{by_importance, heading, headings, shaded, table},
    words::{cell, count, cut, grouped, number, percent},
};

/// A cell this many standard deviations from the middle has the deepest tint.
const DEEPEST: f64 = 2.5;

/// How much of a table is shown.
#[derive(Clone, Copy)]
pub struct Limits {
    pub rows: usize,
    pub columns: usize,
}

impl Limits {
    pub const PAGE: Self = Self {
        rows: 2_000,
        columns: 16,
    };
    /// Long names reach this before the table reaches its rows.
    const BYTES: usize = 500_000;
}

/// A value's distance from its column's middle, in about standard deviations.
pub fn deviation(value: &Cell, column: &ColumnView, scaling: Scaling) -> Option<f64> {
    let (&Cell::Number(value), Code::Number(code)) = (value, &column.code) else {
        return None;
    };
    Some(match scaling {
        Scaling::Robust | Scaling::Standard => code.encode(value).into(),
        // Without scaling the model knows no deviation, which is near a fifth of the range.
        _ if code.max > code.min => 5.0 * (value - code.median) / (code.max - code.min),
        _ => 0.0,
    })
}

/// The places of the `most` important columns, in the file's order if that is all of them.
pub fn shown_columns(columns: &[ColumnView], most: usize) -> Vec<usize> {
    let mut shown = by_importance(columns);
    if shown.len() <= most {
        shown.sort_unstable();
    }
    shown.truncate(most);
    shown
}

struct Typical<'a> {
    noun: &'a str,
    /// The headings before the columns'.
    leading: &'a [&'a str],
    columns: &'a [ColumnView],
    scaling: Scaling,
    /// The rows' places in the table, the most wanted first.
    wanted: Vec<usize>,
}

impl Typical<'_> {
    /// `row` gives the leading cells and the values at a place in the table.
    fn table<'a>(self, limits: Limits, row: impl Fn(usize) -> (Html, &'a [Cell])) -> Html {
        let shown = shown_columns(self.columns, limits.columns);
        let (mut rows, mut bytes) = (Vec::new(), 0);
        for &place in self.wanted.iter().take(limits.rows) {
            let (mut cells, values) = row(place);
            for (value, column) in shown.iter().map(|&at| (&values[at], &self.columns[at])) {
                let depth = deviation(value, column, self.scaling).unwrap_or(0.0) / DEEPEST;
                cells += shaded(&cut(&cell(value, column.is_date), 32), depth);
            }
            bytes += cells.len();
            if bytes > Limits::BYTES {
                break;
            }
            rows.push((place, cells));
        }
        rows.sort_by_key(|&(place, _)| place);

        let mut parts = Vec::new();
        if rows.len() < self.wanted.len() {
            parts.push(format!(
                "{} of {}",
                grouped(rows.len()),
                count(self.wanted.len(), self.noun)
            ));
        }
        if shown.len() < self.columns.len() {
            let all = count(self.columns.len(), "column");
            parts.push(format!("the {} most important of {all}", shown.len()));
        }
        let note = (!parts.is_empty())
            .then(|| html!("<p class=\"note\">Shown: {}.</p>", parts.join("; ")));
        let names = shown.iter().map(|&at| self.columns[at].name.as_str());
        let header = headings(self.leading.iter().copied().chain(names));
        html!(
            "{}{}",
            table("", header, rows.into_iter().map(|(_, cells)| cells)),
            note
        )
    }
}

/// Class by class, the largest first. A table that is cut short keeps each class's largest.
pub fn prototypes(model: &Inspection, classes: &[u32], limits: Limits) -> Html {
    let share = |at: usize| model.prototypes[at].share;
    let mut order = Vec::from_iter(0..classes.len());
    order.sort_by(|&a, &b| {
        classes[a]
            .cmp(&classes[b])
            .then(share(b).total_cmp(&share(a)))
    });
    let of_a_class = order.chunk_by(|&a, &b| classes[a] == classes[b]);
    let ranks: Vec<usize> = of_a_class.flat_map(|own| 0..own.len()).collect();
    let mut wanted = Vec::from_iter(0..order.len());
    wanted.sort_by_key(|&place| ranks[place]);
    let typical = Typical {
        noun: "prototype",
        leading: &["class", "id", "share"],
        columns: &model.columns,
        scaling: model.scaling,
        wanted,
    };
    typical.table(limits, |place| {
        let prototype = &model.prototypes[order[place]];
        let key = symbol::key(Some(classes[order[place]] as usize));
        let share = percent(prototype.share.into());
        let leading = html!(
            "{}<td>{}<td>{}",
            heading(key, &prototype.class),
            prototype.id,
            share
        );
        (leading, prototype.values.as_slice())
    })
}

pub fn centres(clusters: &ClusterInspection, limits: Limits) -> Html {
    let mut wanted = Vec::from_iter(0..clusters.clusters);
    wanted.sort_by(|&a, &b| clusters.sizes[b].total_cmp(&clusters.sizes[a]));
    let all = clusters.sizes.iter().sum::<f64>() + clusters.noise;
    let typical = Typical {
        noun: "cluster",
        leading: &["cluster", "rows", "share"],
        columns: &clusters.columns,
        scaling: clusters.scaling,
        wanted,
    };
    typical.table(limits, |cluster| {
        let name = heading(symbol::key(Some(cluster)), &(cluster + 1).to_string());
        let size = clusters.sizes[cluster];
        let leading = html!("{}<td>{}<td>{}", name, number(size), percent(size / all));
        (leading, clusters.centers[cluster].as_slice())
    })
}
