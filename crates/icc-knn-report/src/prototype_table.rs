//! Prototypes and centres as a table, in the user's units.

use icc_kernels::weighted_mean;
use icc_knn::{
    ClusterInspection, ColumnView, Inspection, Scaling,
    encoding::{Cell, Code},
};

use crate::{
    chart::symbol,
    html::Html,
    page::only_shown,
    sampling::largest_in_turn,
    tables::{heading, headings, keyed_headings, shaded, table},
    words::{
        all_shortened,
        model::{by_importance, coverage},
        number, percent,
        typical::Typical,
    },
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
    const BYTES: usize = 400_000;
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

/// What a table needs before it knows which rows have room.
struct Outline<'a> {
    noun: &'a str,
    /// The headings before the columns'.
    leading: &'a [&'a str],
    /// Each row's class or cluster, by which the table is ordered, and its size.
    rows: Vec<(Option<usize>, f32)>,
    /// What the tints compare with.
    usual: Usual<'a>,
}

enum Usual<'a> {
    /// Each column's median, or its share of rows above the least.
    Rows(&'a Inspection),
    /// The mean of the centres, since the median of a skewed column would tint them all.
    Centres(&'a ClusterInspection),
}

impl Usual<'_> {
    /// The usual deviation and the usual share in the column `at`.
    fn of(&self, at: usize) -> [Option<f64>; 2] {
        match self {
            Self::Rows(model) => {
                let column = &model.columns[at];
                let median = match &column.code {
                    Code::Number(code) if !column.is_two_valued => Some(Cell::Number(code.median)),
                    _ => None,
                };
                let shares = model.per_class.iter();
                let shares =
                    shares.filter_map(|it| Some(((*it.above_min.get(at)?)?, it.share.into())));
                [
                    median.and_then(|it| deviation(&it, column, model.scaling)),
                    weighted_mean(shares),
                ]
            }
            Self::Centres(it) => {
                let own = |(centre, &size): (&Vec<Cell>, &f64)| {
                    Some((deviation(&centre[at], &it.columns[at], it.scaling)?, size))
                };
                let deviations = it.centers.iter().zip(&it.sizes).filter_map(own);
                [weighted_mean(deviations), None]
            }
        }
    }
}

impl Outline<'_> {
    /// `row` gives a row's leading cells and its values. A table that is cut short keeps the
    /// largest rows of each series.
    fn table<'a>(self, limits: Limits, row: impl Fn(usize) -> (Html, Typical<'a>)) -> Html {
        let (columns, scaling) = match self.usual {
            Usual::Rows(it) => (&it.columns, it.scaling),
            Usual::Centres(it) => (&it.columns, it.scaling),
        };
        let (series, sizes): (Vec<_>, Vec<_>) = self.rows.into_iter().unzip();
        // A phone shows only the first columns.
        let shown = by_importance(columns, limits.columns);
        let usual = Vec::from_iter(shown.iter().map(|&at| self.usual.of(at)));
        let (mut rows, mut bytes) = (Vec::new(), 0);
        for place in largest_in_turn(&series, &sizes)
            .into_iter()
            .take(limits.rows)
        {
            let (mut cells, values) = row(place);
            for (&at, &[usual, usual_share]) in shown.iter().zip(&usual) {
                let Some(value) = values.cells[at] else {
                    cells += html!("<td class=nil>blank");
                    continue;
                };
                let deviations = match values.shown_share(columns, at).zip(usual_share) {
                    Some((own, all)) => Some((own - all) / (all * (1.0 - all)).max(0.01).sqrt()),
                    None => (deviation(value, &columns[at], scaling).zip(usual))
                        .map(|(own, usual)| own - usual),
                };
                let depth = deviations.unwrap_or(0.0) / DEEPEST;
                cells += shaded(&values.text(columns, at), depth);
            }
            bytes += cells.len();
            if bytes > Limits::BYTES {
                break;
            }
            rows.push((place, cells));
        }
        rows.sort_by_key(|&(place, _)| (series[place], place));

        let note = only_shown(rows.len(), "largest", series.len(), self.noun)
            + &only_shown(shown.len(), "most important", columns.len(), "column");
        let note = (!note.is_empty()).then(|| html!("<p class=\"note\">{}</p>", note.trim()));
        let names = shown.iter().map(|&at| columns[at].name.as_str());
        let header = headings(self.leading.iter().copied().chain(names));
        let class = if shown.len() <= 2 { "narrow" } else { "points" };
        html!(
            "{}{}",
            table(class, header, rows.into_iter().map(|(_, cells)| cells)),
            note
        )
    }
}

/// The rows of a table that has one for each series.
fn one_each(sizes: impl Iterator<Item = f32>) -> Vec<(Option<usize>, f32)> {
    (0..).map(Some).zip(sizes).collect()
}

/// The typical values of each class, if the model has a record of its rows.
pub fn profiles(model: &Inspection, limits: Limits) -> Option<Html> {
    let profiles = model.per_class.iter().map(Typical::of_class);
    let profiles: Vec<_> = profiles.collect::<Option<_>>()?;
    let outline = Outline {
        noun: "class",
        leading: &["class", "of all rows"],
        rows: one_each(model.per_class.iter().map(|it| it.share)),
        usual: Usual::Rows(model),
    };
    let names = keyed_headings(&model.classes, Some);
    Some(outline.table(limits, |at| {
        let share = percent(model.per_class[at].share.into());
        (html!("{}<td>{}", names[at], share), profiles[at].clone())
    }))
}

/// `shown` has the places of some prototypes of each class.
pub fn prototypes(model: &Inspection, shown: &[Vec<usize>], limits: Limits) -> Html {
    let owned = shown.iter().enumerate();
    let rows =
        Vec::from_iter(owned.flat_map(|(class, own)| own.iter().map(move |&at| (class, at))));
    let sized = |&(class, at): &(usize, usize)| (Some(class), model.prototypes[at].share);
    let has_purity = model.prototypes[0].purity.is_some();
    let outline = Outline {
        noun: "prototype",
        leading: match model.classes.is_empty() {
            true => &["prototype", "of all rows", "amount"],
            false => &["prototype", "of its class", "purity"][..2 + usize::from(has_purity)],
        },
        rows: rows.iter().map(sized).collect(),
        usual: Usual::Rows(model),
    };
    let names = all_shortened(&model.classes);
    outline.table(limits, |row| {
        let (class, at) = rows[row];
        let (prototype, share) = (
            &model.prototypes[at],
            percent(coverage(model, class, &[at])),
        );
        if let Some(amount) = prototype.amount {
            let leading = html!(
                "<th><span>#{}</span><td>{}<td>{}",
                prototype.id,
                share,
                number(amount)
            );
            return (leading, Typical::of_prototype(prototype));
        }
        let purity = prototype
            .purity
            .map(|it| html!("<td>{}", percent(it.into())));
        let name = html!(
            "<th>{}<span>{} #{}</span>",
            symbol::key(Some(class)),
            names[class],
            prototype.id
        );
        let leading = html!("{}<td>{}{}", name, share, purity);
        (leading, Typical::of_prototype(prototype))
    })
}

pub fn centres(clusters: &ClusterInspection, limits: Limits) -> Html {
    let all = clusters.sizes.iter().sum::<f64>() + clusters.noise;
    let outline = Outline {
        noun: "cluster",
        leading: &["cluster", "rows", "share"],
        rows: one_each(clusters.sizes.iter().map(|&it| it as f32)),
        usual: Usual::Centres(clusters),
    };
    outline.table(limits, |cluster| {
        let name = (cluster + 1).to_string();
        let name = heading(Some(cluster), &name, &name);
        let size = clusters.sizes[cluster];
        let leading = html!("{}<td>{}<td>{}", name, number(size), percent(size / all));
        (leading, Typical::of_centre(&clusters.centers[cluster]))
    })
}
