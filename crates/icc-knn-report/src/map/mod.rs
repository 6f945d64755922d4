//! Rows and prototypes or centres on a plane.

mod plane;

use std::collections::BTreeMap;

use icc_kernels::Points;
use icc_knn::ColumnView;

use self::plane::Plane;
pub use self::plane::View;
use crate::{
    chart::{
        Chart, Size, WIDEST_LABEL, extent,
        labels::{all_fitted, text_width},
        symbol,
    },
    html::Html,
    sampling::{largest_in_turn, members},
    words::{all_shortened, count, grouped},
};

/// More centres than this hide the rows, so the lesser ones show only when their series is singled out.
const PLAIN_CENTRES: usize = 320;
const MOST_CENTRES: usize = 2_000;
/// Symbols repeat after this many series, and a legend stops being of use.
const MOST_IN_LEGEND: usize = 42;
/// The steps of membership that rows are shaded by.
const SHADES: f32 = 8.0;

/// Encoded points, each in a class or cluster, or in none if it is noise.
pub struct Cloud {
    pub points: Points,
    pub series: Vec<Option<usize>>,
    /// From 0 to 1: a row's depth of colour, or a centre's share of the rows.
    pub strengths: Vec<f32>,
}

pub struct Map {
    pub chart: Chart,
    /// Whether the axes are the table's only two columns.
    pub is_whole: bool,
    /// What the axes mean, and what is not shown.
    caption: String,
    /// What goes over anything drawn on the chart.
    symbols: Html,
    /// Each series' name, shown only while it is singled out.
    own_labels: Html,
    names: Vec<String>,
    has_noise: bool,
}

impl Map {
    /// `names` are those of the series, and `tip` describes a centre.
    pub fn new(
        columns: &[ColumnView],
        names: &[String],
        [rows, centres]: [&Cloud; 2],
        view: View<'_>,
        tip: &dyn Fn(usize) -> String,
    ) -> Self {
        let plane = Plane::new(columns, rows, centres, view);
        let mut chart = Chart::new(Size::MAP, plane.x, plane.y);
        let mut caption = plane.caption;
        let beyond = plane
            .rows
            .iter()
            .chain(&plane.centres)
            .filter(|&&at| !chart.holds(at));
        match beyond.count() {
            0 => {}
            beyond => caption += &format!(" Beyond the edges: {}.", count(beyond, "far point")),
        }
        let mut largest = largest_in_turn(&centres.series, &centres.strengths);
        largest.retain(|&centre| chart.holds(plane.centres[centre]));

        let has_legend = names.len() <= MOST_IN_LEGEND;
        let plain = largest
            .len()
            .min(names.len().clamp(PLAIN_CENTRES, MOST_CENTRES));
        if plain < largest.len() {
            caption += &format!(
                " Only the {} largest outlined symbols are drawn at once.",
                grouped(plain)
            );
            largest.truncate(if has_legend { MOST_CENTRES } else { plain });
        }

        let mut symbols = row_symbols(&chart, rows, &plane.rows);
        let radius = (22.0 / (plain as f64).powf(0.25)).clamp(4.0, 8.0);
        let [_, greatest] = extent(centres.strengths.iter().map(|&share| share.into()));
        for (rank, &centre) in largest.iter().enumerate().rev() {
            let series = centres.series[centre].unwrap_or_default();
            let share = f64::from(centres.strengths[centre]) / greatest.max(1e-9);
            let radius = radius * (0.5 + 0.5 * share.sqrt());
            let kind = if rank < plain {
                "large"
            } else {
                "large lesser"
            };
            let class = format!("{kind} {}", classes(Some(series)));
            symbols += chart.point(&class, series, plane.centres[centre], radius, &tip(centre));
        }
        let (labels, mut own_labels) = (all_fitted(names, WIDEST_LABEL), Html::default());
        for (series, at) in anchors(centres, &plane.centres, &largest) {
            if names.len() > symbol::COLOURS {
                chart.label(at, &labels[series]);
            }
            if has_legend {
                own_labels += chart.lone_label(&format!("own g{series}"), at, &labels[series]);
            }
        }
        Self {
            chart,
            is_whole: plane.is_whole,
            caption,
            symbols,
            own_labels,
            names: all_shortened(names),
            has_noise: rows.series.contains(&None),
        }
    }

    /// The chart, its caption and its legend, in which pointing at a name singles out its series.
    pub fn finish(mut self) -> Html {
        self.chart.draw(self.symbols);
        self.chart.draw(self.own_labels);
        let note = html!("<p class=\"note\">{}</p>", self.caption.trim());
        if self.names.len() > MOST_IN_LEGEND {
            return html!("{}{}", self.chart.finish(), note);
        }
        let (mut entries, mut rules) = (Html::default(), Html::default());
        for (series, name) in self.names.iter().enumerate() {
            let key = symbol::key(Some(series));
            entries += html!(
                "<li tabindex=\"0\" class=\"k{}\">{}{}</li>",
                series,
                key,
                name
            );
            rules += html!(
                ".map:has(.k{0}:is(:hover,:focus)) .g{0}{{opacity:1!important;display:inline}}",
                series
            );
        }
        if self.has_noise {
            entries += html!("<li>{}noise</li>", symbol::key(None));
        }
        html!(
            "<div class=\"map\"><style>{}</style>{}<ul class=\"legend\">{}\
             <li class=\"note\">Point at a name to see it alone.</ul></div>{}",
            rules,
            self.chart.finish(),
            entries,
            note
        )
    }

    /// The same as an SVG file's content, with the legend at the right. Returns its size too.
    pub fn picture(mut self) -> (Html, [f64; 2]) {
        const CHART_WIDTH: f64 = 640.0;
        const LEGEND_LINE: f64 = 20.0;
        self.chart.draw(self.symbols);
        let height = self.chart.full_height();
        let mut entries = vec![("large", None, 6.0, "prototype"), ("dot", None, 2.5, "row")];
        if (self.names.len() + 5) as f64 * LEGEND_LINE < height {
            entries.extend(
                (self.names.iter().zip(0..)).map(|(name, at)| ("dot", Some(at), 5.0, &**name)),
            );
        }
        let mut legend = Html::default();
        for (line, &(kind, series, radius, name)) in entries.iter().enumerate() {
            let down = (line + 2 + series.iter().len()) as f64 * LEGEND_LINE;
            legend += symbol::entry([CHART_WIDTH + 8.0, down], kind, series, radius, name);
        }
        let widths = entries.iter().map(|(.., name)| text_width(name) + 24.0);
        let width = CHART_WIDTH + widths.fold(0.0, f64::max).ceil();
        (
            html!("{}{}", self.chart.boxed([CHART_WIDTH, height]), legend),
            [width, height],
        )
    }
}

/// The CSS classes of a series' symbols: its colour, and what the legend singles it out by.
fn classes(series: Option<usize>) -> String {
    let own = series
        .map(|series| format!(" g{series}"))
        .unwrap_or_default();
    format!("series {}{own}", symbol::colour(series))
}

fn row_symbols(chart: &Chart, rows: &Cloud, places: &[[f64; 2]]) -> Html {
    let mut groups = BTreeMap::<_, Html>::new();
    for (row, &at) in places
        .iter()
        .enumerate()
        .filter(|&(_, &at)| chart.holds(at))
    {
        let (series, shade) = (
            rows.series[row],
            (rows.strengths[row] * SHADES).round() as u8,
        );
        *groups.entry((series, shade)).or_default() += chart.symbol(series, at);
    }
    let group = |((series, shade), symbols): ((Option<usize>, u8), Html)| {
        let opacity = 0.14 + 0.76 * f64::from(f32::from(shade) / SHADES);
        html!(
            "<g class=\"{}\" fill-opacity=\"{:.2}\">{}</g>",
            classes(series),
            opacity,
            symbols
        )
    };
    html!(
        "<g class=\"rows\" style=\"--r:{:.1}\">{}</g>",
        (12.0 / (places.len() as f64).powf(0.22)).clamp(2.0, 3.6),
        groups.into_iter().map(group).collect::<Html>()
    )
}

/// Where to name each series, the largest first: at the one of its centres nearest their middle.
fn anchors(centres: &Cloud, places: &[[f64; 2]], drawn: &[usize]) -> Vec<(usize, [f64; 2])> {
    let series: Vec<_> = drawn.iter().map(|&centre| centres.series[centre]).collect();
    let anchor = |(series, members): (Option<usize>, Vec<usize>)| {
        let own = || members.iter().map(|&member| drawn[member]);
        let weight = |centre: usize| f64::from(centres.strengths[centre]) + 1e-9;
        let total: f64 = own().map(weight).sum();
        let mean = |axis: usize| own().map(|at| weight(at) * places[at][axis]).sum::<f64>() / total;
        let middle = [mean(0), mean(1)];
        let distance = |&at: &usize| (places[at][0] - middle[0]).hypot(places[at][1] - middle[1]);
        let nearest = own().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        Some((total, series?, places[nearest]))
    };
    let mut anchors: Vec<_> = members(&series).into_iter().filter_map(anchor).collect();
    anchors.sort_by(|a, b| b.0.total_cmp(&a.0));
    anchors
        .into_iter()
        .map(|(_, series, at)| (series, at))
        .collect()
}
