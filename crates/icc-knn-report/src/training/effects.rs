//! How the scores follow each important column, over the spread of its values in training.

use icc_kernels::order_by;
use icc_knn::{ColumnView, EffectPoint, Inspection, Model, Value, encoding::Code};

use crate::{
    chart::{Axis, Chart, Size, Ticks, extent, panel::panels, symbol},
    html::Html,
    page::{only_shown, section},
    tables::legend,
    words::{
        all_shortened, count,
        model::{by_importance, column_names, effect_label, is_discrete, sought_class},
        percent, whole_percent,
    },
};

const OPEN_COLUMNS: usize = 6;
const MOST_COLUMNS: usize = 24;
const MOST_CATEGORIES: usize = 8;
/// A curve through no more values than this has a dot at each, as the line only joins them.
const FEW_VALUES: usize = 12;
/// The height of the marks for the training rows, as a part of that of the curves.
const RUG: f64 = 0.2;
/// The least or the greatest value is left off if it would stretch the axis by more than this part,
const MOST_STRETCH: f64 = 0.4;
/// unless it holds more than this share of the rows.
const COMMON: f32 = 0.04;
/// The pixels that a narrow chart has for the ticks of its numbers.
const TICK_ROOM: f64 = 180.0;

/// The effects and classes that are drawn, and the scale that all charts share.
pub(super) struct Frame {
    /// The places of the columns, the most important first.
    pub columns: Vec<usize>,
    pub effects: Vec<Vec<EffectPoint>>,
    pub classes: Vec<usize>,
    pub names: Vec<String>,
    top: f64,
}

pub fn effects(model: &Model, view: &Inspection) -> Html {
    let frame = Frame::new(model, view, MOST_COLUMNS);
    let (shown, effects) = (&frame.columns, &frame.effects);
    let used = view.columns.iter().filter(|column| column.used).count();
    let titles = column_names(&view.columns);
    let panel = |(&at, effect): (&usize, &Vec<EffectPoint>)| {
        let column = &view.columns[at];
        let mut note = format!("importance {}", percent(column.importance.into()));
        if let Code::Category(code) = &column.code
            && code.count() > MOST_CATEGORIES
        {
            note += &format!(
                "; the {MOST_CATEGORIES} commonest of {} categories",
                code.count()
            );
        }
        let mut chart = frame.chart(column, effect);
        if is_discrete(column) {
            let shares = effect[0].share.map(|_| " (share of rows)");
            chart.y.title = format!("value{}", shares.unwrap_or_default());
        }
        html!(
            "<div><h3>{}<small>{}</small></h3>{}</div>",
            titles[at],
            note,
            chart.finish()
        )
    };
    let all = Vec::from_iter(shown.iter().zip(effects).map(panel));
    let panels = panels("effects", all, OPEN_COLUMNS, |it| count(it, "more column"));

    let mut caption =
        "An estimate of the mean score if every row had this value in the column, \
                       and was otherwise unchanged. This is how the model behaves, and no sign of cause.".to_owned();
    if effects.iter().flatten().any(|point| point.share.is_some()) {
        caption += " The grey marks beneath a curve are closer or taller where there were more \
                    training rows.";
    }
    caption += " A line only joins the values that were tried, which have dots if they are few.";
    caption += &only_shown(MOST_COLUMNS, "most important", used, "column");
    caption += &only_shown(symbol::COLOURS, "largest", view.classes.len(), "class");
    let entry = |&at: &usize| (at, format!("score for {}", frame.names[at]));
    let content = html!("{}{}", legend(frame.classes.iter().map(entry)), panels);
    section("What each column does", &caption, content)
}

impl Frame {
    pub fn new(model: &Model, view: &Inspection, most_columns: usize) -> Self {
        let mut columns = by_importance(&view.columns, usize::MAX);
        columns.retain(|&at| view.columns[at].used);
        columns.truncate(most_columns);
        let share = |at: usize| f64::from(view.per_class[at].share);
        let mut classes = order_by(view.classes.len(), |at| -share(at));
        classes.truncate(symbol::COLOURS);
        classes.sort_unstable();
        let classes = sought_class(view).map_or(classes, |class| vec![class]);

        // A sparse model's view has its own order of the columns.
        let feature = |&at: &usize| {
            model
                .features()
                .iter()
                .position(|it| *it == view.columns[at].name)
        };
        let effects = model.effects(&Vec::from_iter(columns.iter().filter_map(feature)));
        let scores = |point: &EffectPoint| {
            Vec::from_iter(classes.iter().map(|&at| point.memberships[at].into()))
        };
        let [_, highest] = extent(effects.iter().flatten().flat_map(scores));
        Self {
            columns,
            effects,
            classes,
            names: all_shortened(&view.classes),
            top: (highest * 10.0).ceil().clamp(1.0, 10.0) / 10.0,
        }
    }

    pub fn chart(&self, column: &ColumnView, effect: &[EffectPoint]) -> Chart {
        match is_discrete(column) {
            true => self.categories(column, effect),
            false => self.numbers(column, effect),
        }
    }

    fn numbers(&self, column: &ColumnView, effect: &[EffectPoint]) -> Chart {
        let mut points = Vec::from_iter(effect.iter().filter_map(|point| match point.value {
            Value::Number(number) => Some((number, point)),
            _ => None,
        }));
        if let [_, (low, _), _, .., (high, _), _] = points[..] {
            let reach = MOST_STRETCH * (high - low);
            let is_common = |point: &EffectPoint| point.share > Some(COMMON);
            points.retain(|&(x, point)| {
                is_common(point) || (low - reach..=high + reach).contains(&x)
            });
        }
        let kind = if column.is_date {
            Ticks::Dates
        } else if points.iter().all(|it| it.0.fract() == 0.0) {
            Ticks::Whole
        } else {
            Ticks::Numbers
        };
        let mut x = Axis::new("", extent(points.iter().map(|it| it.0)), kind).padded(0.03);
        let blank = seen_blank(effect).map(|point| (x.value(1.16), point));
        if let Some((place, _)) = blank {
            let ticks = [(place, "blank".to_owned())]
                .into_iter()
                .chain(x.ticks(TICK_ROOM, true));
            (x.ticks, x.high) = (Ticks::Named(ticks.collect()), x.value(1.2));
        }
        let ticks = [0.0, self.top / 2.0, self.top].map(|at| (at, format!("{:.0}%", 100.0 * at)));
        let floor = -1.2 * RUG * self.top;
        let y = Axis::new("score", [floor, self.top], Ticks::Named(ticks.to_vec()));
        x.title = column.name.clone();
        let mut chart = Chart::new(Size::tall(130.0, 130.0), x, y);

        let shares =
            || (points.iter().chain(&blank)).filter_map(|(x, it)| Some((*x, f64::from(it.share?))));
        let [_, tallest] = extent(shares().map(|(_, share)| share));
        for (x, share) in shares().filter(|&(_, share)| share > 0.0) {
            let height = RUG * self.top * (share / tallest).max(0.06);
            chart.path("line grey", [[x, floor], [x, floor + height]]);
        }
        for &class in &self.classes {
            let at = |&(x, point): &(f64, &EffectPoint)| [x, point.memberships[class].into()];
            chart.trace("line", class, points.iter().map(at));
            // The symbol at its peak tells apart the lines that share a colour.
            let peak = points.iter().max_by(|a, b| at(a)[1].total_cmp(&at(b)[1]));
            let marked = match points.len() {
                ..=FEW_VALUES => points.iter().collect(),
                _ => Vec::from_iter(peak.filter(|_| self.classes.len() > 1)),
            };
            for marked in marked.into_iter().chain(&blank) {
                let tip = self.tip(class, column, marked.1);
                chart.mark("dot", class, at(marked), 4.0, &tip);
            }
        }
        chart
    }

    fn categories(&self, column: &ColumnView, effect: &[EffectPoint]) -> Chart {
        let filled = effect.iter().filter(|point| point.value != Value::Blank);
        let points = Vec::from_iter(filled.take(MOST_CATEGORIES).chain(seen_blank(effect)));
        let names = points.iter().map(|it| effect_label(column, it)).collect();
        let x = Axis::new("score", [0.0, self.top], Ticks::Percent);
        let mut chart = Chart::of_rows(x, &column.name, names, 130.0);
        for (line, point) in points.iter().enumerate() {
            for &class in &self.classes {
                let at = [point.memberships[class].into(), -(line as f64)];
                if self.classes.len() == 1 {
                    chart.trace("line bar", class, [[0.0, at[1]], at]);
                    chart.beside(at, &whole_percent(at[0]));
                }
                chart.mark("dot", class, at, 4.0, &self.tip(class, column, point));
            }
        }
        chart
    }

    fn tip(&self, class: usize, column: &ColumnView, point: &EffectPoint) -> String {
        let score = percent(point.memberships[class].into());
        format!(
            "{}: {} {score}",
            effect_label(column, point),
            self.names[class]
        )
    }
}

/// The point for a blank, if training had any.
fn seen_blank(effect: &[EffectPoint]) -> Option<&EffectPoint> {
    (effect.last()).filter(|point| point.share.is_some_and(|share| share > 0.0))
}
