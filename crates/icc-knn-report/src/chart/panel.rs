//! Small charts of an index against a count, laid side by side.

use icc_knn::cluster::{Direction, Index};

use super::{Axis, Chart, Size, Ticks, extent};
use crate::{html::Html, page::folded, words::number};

/// A longer curve is drawn without a dot for each count.
const MOST_DOTS: usize = 12;
/// A longer one is thinned to about this many counts, among them the best.
const MOST_CORNERS: usize = 400;

pub struct Curve {
    /// What is counted.
    pub counted: &'static str,
    pub index: String,
    /// Each count, ascending, with its score if that is defined.
    pub scores: Vec<(usize, Option<f64>)>,
    /// The count that was kept, which a dashed line marks.
    pub chosen: usize,
    /// The count that gets a large dot.
    pub best: Option<usize>,
    pub series: usize,
    /// A score to pass, which a level line marks.
    pub bar: Option<f64>,
}

impl Curve {
    pub fn chart(&self, size: Size) -> Html {
        let point = |&(count, score): &(usize, Option<f64>)| {
            Some([count as f64, score.filter(|score| score.is_finite())?])
        };
        let counts = || self.scores.iter().map(|&(count, _)| count);
        let range = extent((self.scores.iter().filter_map(|it| it.1)).chain(self.bar));
        let y_ticks = match size.width > Size::PANEL.width {
            true => Ticks::Numbers,
            false if self.scores.iter().all(|score| point(score).is_none()) => Ticks::Named(vec![]),
            false => Ticks::Named(range.map(|end| (end, short(end))).to_vec()),
        };
        let round = |step: usize| counts().filter(move |count| count % step == 0);
        let ends = [Some(self.chosen), counts().next(), counts().next_back()];
        let wanted = ends.into_iter().flatten();
        let wanted = wanted.chain([100, 50, 10, 5].into_iter().flat_map(round));
        let wanted = wanted.chain(counts().filter(|_| self.scores.len() <= MOST_DOTS));
        let x_ticks = wanted.map(|count| (count as f64, count.to_string()));
        let x_range = extent(counts().chain([self.chosen]).map(|count| count as f64));
        let mut chart = Chart::new(
            size,
            Axis::new(self.counted, x_range, Ticks::Named(x_ticks.collect())).padded(0.06),
            Axis::new(&self.index, range, y_ticks).padded(0.1),
        );
        chart.vertical("guide", self.chosen as f64);
        if let Some(bar) = self.bar {
            chart.horizontal("guide", bar);
        }
        let stride = self.scores.len().div_ceil(MOST_CORNERS);
        let mut corners = self.scores.clone();
        corners.retain(|&(count, _)| count % stride == 0 || Some(count) == self.best);
        for stretch in corners.split(|score| point(score).is_none()) {
            if stretch.len() > 1 {
                chart.trace("line", self.series, stretch.iter().filter_map(point));
            }
        }
        for at in self.scores.iter().filter_map(point) {
            let is_best = self.best == Some(at[0] as usize);
            if is_best || self.scores.len() <= MOST_DOTS {
                let (kind, radius) = if is_best {
                    ("large", 4.5)
                } else {
                    ("dot", 2.2)
                };
                let tip = format!("{}: {}", at[0], number(at[1]));
                chart.mark(kind, self.series, at, radius, &tip);
            }
        }
        chart.finish()
    }

    pub fn panel(&self, heading: Html) -> Html {
        html!("<div><h3>{}</h3>{}</div>", heading, self.chart(Size::PANEL))
    }
}

/// Which of an index's values are the better.
pub fn better(index: Index) -> &'static str {
    match index.direction() {
        Direction::Max => "higher",
        Direction::Min => "lower",
    }
}

/// Three significant digits in few letters.
fn short(value: f64) -> String {
    let text = match value.abs() {
        0.0 | 100.0..1e5 => format!("{value:.0}"),
        size @ 0.01..100.0 => format!("{value:.*}", (2.0 - size.log10().floor()).min(3.0) as usize),
        _ => format!("{value:.1e}"),
    };
    text.replace('-', "−")
}

/// The first `open` panels in a grid of this `class`, and the rest folded away under what `more`
/// says of their number.
pub fn panels(class: &str, mut panels: Vec<Html>, open: usize, more: fn(usize) -> String) -> Html {
    let grid = |panels| html!("<div class=\"{}\">{}</div>", class, Html::from_iter(panels));
    let rest = panels.split_off(open.min(panels.len()));
    let rest = (!rest.is_empty()).then(|| folded(&more(rest.len()), grid(rest)));
    html!("{}{}", grid(panels), rest)
}
