//! How the scores follow each important column, over the spread of its values in training.

use std::cmp::Ordering;

use icc_kernels::{order_by, winner};
use icc_knn::{
    ColumnView, Direction, EffectPoint, Inspection, Model, PartEffect, Value, encoding::Code,
};

use crate::{
    chart::{Axis, Chart, Size, Ticks, extent, panel::panels, symbol},
    html::Html,
    page::{only_shown, section},
    tables::legend,
    words::{
        all_shortened, count,
        model::{
            PARTS_MEANING, by_importance, column_names, effect_answer, effect_label, is_discrete,
            part_label, part_name, sought_class,
        },
        number, percent, whole_percent,
    },
};

const OPEN_COLUMNS: usize = 6;
const MOST_COLUMNS: usize = 24;
const MOST_CATEGORIES: usize = 8;
const MOST_WORDS: usize = 12;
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

/// What one chart shows.
pub(super) struct Effect {
    /// The place of its column.
    pub column: usize,
    /// The name of the column's part, unless the chart is of the whole.
    part: Option<String>,
    points: Vec<EffectPoint>,
    /// What each point is called.
    labels: Vec<String>,
    scale: Scale,
}

enum Scale {
    /// The first so many values are shown one by one.
    Discrete(usize),
    Numbers,
    Dates,
    Cycle,
}

impl Effect {
    /// One for each part of the column, and for the whole unless its parts say all.
    fn of(
        view: &Inspection,
        at: usize,
        points: Vec<EffectPoint>,
        parts: Vec<PartEffect>,
    ) -> Vec<Self> {
        let column = &view.columns[at];
        let is_shown = parts.is_empty() || (!column.is_date && points.len() > 2);
        let whole = Self {
            column: at,
            part: None,
            labels: points.iter().map(|it| effect_label(column, it)).collect(),
            points,
            scale: match (is_discrete(column), column.is_date) {
                (true, _) => Scale::Discrete(MOST_CATEGORIES),
                (false, true) => Scale::Dates,
                (false, false) => Scale::Numbers,
            },
        };
        let of_part = |part: PartEffect| Self {
            column: at,
            part: Some(part_name(&part)),
            labels: part.effect.iter().map(|it| part_label(&part, it)).collect(),
            scale: match part.part {
                "trend" => Scale::Dates,
                "words" | "weekday" => Scale::Discrete(MOST_WORDS),
                _ => Scale::Cycle,
            },
            points: part.effect,
        };
        parts
            .into_iter()
            .map(of_part)
            .chain(is_shown.then_some(whole))
            .collect()
    }

    fn labelled(&self) -> impl Iterator<Item = Labelled<'_>> {
        self.points.iter().zip(&self.labels)
    }

    /// The point for a blank, if training had any.
    fn seen_blank(&self) -> Option<Labelled<'_>> {
        self.labelled()
            .find(|(it, _)| it.value == Value::Blank && it.share > Some(0.0))
    }
}

type Labelled<'a> = (&'a EffectPoint, &'a String);

/// The effects and classes that are drawn, and the scale that all charts share.
pub(super) struct Frame {
    /// Those of the most important columns first.
    pub effects: Vec<Effect>,
    pub classes: Vec<usize>,
    pub names: Vec<String>,
    /// The ends of the scale.
    range: [f64; 2],
    is_amount: bool,
}

pub fn effects(model: &Model, view: &Inspection) -> Html {
    let frame = Frame::new(model, view, Frame::leading(view, MOST_COLUMNS));
    let used = view.columns.iter().filter(|column| column.used).count();
    let titles = column_names(&view.columns);
    let panel = |effect: &Effect| {
        let column = &view.columns[effect.column];
        let mut note = format!(
            "influence {}",
            percent(column.influence.unwrap_or(0.0).into())
        );
        note += match column.direction {
            Some(Direction::Increasing) => ", increasing for every row",
            Some(Direction::Decreasing) => ", decreasing for every row",
            None => "",
        };
        if let Some(part) = &effect.part {
            note = format!("{part}; the column has {note}");
        } else if let Code::Category(code) = &column.code
            && code.count() > MOST_CATEGORIES
        {
            note += &format!(
                "; the {MOST_CATEGORIES} commonest of {} categories",
                code.count()
            );
        }
        let mut chart = frame.chart(column, effect);
        if let Scale::Discrete(_) = effect.scale {
            let shares = effect.points[0].share.map(|_| " (share of rows)");
            chart.y.title = format!("value{}", shares.unwrap_or_default());
        }
        html!(
            "<div><h3>{}<small>{}</small></h3>{}</div>",
            titles[effect.column],
            note,
            chart.finish()
        )
    };
    let all = Vec::from_iter(frame.effects.iter().map(panel));
    let panels = panels("effects", all, OPEN_COLUMNS, |it| count(it, "more chart"));

    let mut caption = format!(
        "An estimate of the mean {} if every row had this value in the column, and was otherwise \
         unchanged. This is how the model behaves, and no sign of cause.",
        frame.answer()
    );
    if frame.effects.iter().any(|it| it.part.is_some()) {
        caption += PARTS_MEANING;
    }
    if frame
        .effects
        .iter()
        .flat_map(|it| &it.points)
        .any(|point| point.share.is_some())
    {
        caption += " The grey marks beneath a curve are closer or taller where there were more \
                    training rows.";
    }
    caption += " A line only joins the values that were tried, which have dots if they are few.";
    caption += &only_shown(MOST_COLUMNS, "most important", used, "column");
    caption += &only_shown(symbol::COLOURS, "largest", view.classes.len(), "class");
    let entry = |&at: &usize| (at, format!("score for {}", frame.names[at]));
    let legend = (!frame.is_amount).then(|| legend(frame.classes.iter().map(entry)));
    let content = html!("{}{}", legend, panels);
    section("What each column does", &caption, content)
}

impl Frame {
    /// The places of the `most` important columns in use.
    pub fn leading(view: &Inspection, most: usize) -> Vec<usize> {
        let order = by_importance(&view.columns, usize::MAX).into_iter();
        order
            .filter(|&at| view.columns[at].used)
            .take(most)
            .collect()
    }

    pub fn new(model: &Model, view: &Inspection, columns: Vec<usize>) -> Self {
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
        let features = Vec::from_iter(columns.iter().filter_map(feature));
        let wholes = columns.iter().zip(&features).zip(model.effects(&features));
        let effects = Vec::from_iter(wholes.flat_map(|((&at, &feature), whole)| {
            Effect::of(view, at, whole, model.part_effects(feature))
        }));
        let scores =
            |point: &EffectPoint| Vec::from_iter(classes.iter().map(|&at| point.answer(at)));
        let is_amount = view.classes.is_empty();
        let [lowest, highest] = extent(effects.iter().flat_map(|it| &it.points).flat_map(scores));
        Self {
            effects,
            classes,
            names: all_shortened(&view.classes),
            range: match is_amount {
                true => {
                    let axis = Axis::new("", [lowest, highest], Ticks::Numbers).padded(0.04);
                    [axis.low, axis.high]
                }
                false => [0.0, (highest * 10.0).ceil().clamp(1.0, 10.0) / 10.0],
            },
            is_amount,
        }
    }

    fn answer(&self) -> &'static str {
        if self.is_amount {
            "prediction"
        } else {
            "score"
        }
    }

    pub fn chart(&self, column: &ColumnView, effect: &Effect) -> Chart {
        let title = effect.part.as_ref().map_or(column.name.clone(), |part| {
            format!("{}: {part}", column.name)
        });
        match effect.scale {
            Scale::Discrete(most) => self.categories(&title, effect, most),
            _ => self.numbers(title, effect),
        }
    }

    fn numbers(&self, title: String, effect: &Effect) -> Chart {
        let mut points =
            Vec::from_iter(effect.labelled().filter_map(|point| match point.0.value {
                Value::Number(number) => Some((number, point)),
                _ => None,
            }));
        if let [_, (low, _), _, .., (high, _), _] = points[..] {
            let reach = MOST_STRETCH * (high - low);
            points.retain(|&(x, (point, _))| {
                point.share > Some(COMMON) || (low - reach..=high + reach).contains(&x)
            });
        }
        let kind = match effect.scale {
            Scale::Dates => Ticks::Dates,
            Scale::Cycle => Ticks::Named(
                points
                    .iter()
                    .step_by((points.len() / 4).max(1))
                    .map(|(x, it)| (*x, it.1.clone()))
                    .collect(),
            ),
            _ if points.iter().all(|it| it.0.fract() == 0.0) => Ticks::Whole,
            _ => Ticks::Numbers,
        };
        let mut x = Axis::new("", extent(points.iter().map(|it| it.0)), kind).padded(0.03);
        let blank = effect.seen_blank().map(|point| (x.value(1.16), point));
        if let Some((place, _)) = blank {
            let ticks = [(place, "blank".to_owned())]
                .into_iter()
                .chain(x.ticks(TICK_ROOM, true));
            (x.ticks, x.high) = (Ticks::Named(ticks.collect()), x.value(1.2));
        }
        let [bottom, top] = self.range;
        let ticks = match self.is_amount {
            true => Axis::new("", self.range, Ticks::Numbers).ticks(130.0, false),
            false => [0.0, top / 2.0, top]
                .map(|at| (at, format!("{:.0}%", 100.0 * at)))
                .to_vec(),
        };
        let floor = bottom - 1.2 * RUG * (top - bottom);
        let y = Axis::new(self.answer(), [floor, top], Ticks::Named(ticks));
        x.title = title;
        let mut chart = Chart::new(Size::tall(130.0, 130.0), x, y);

        let shares = || {
            (points.iter().chain(&blank)).filter_map(|(x, it)| Some((*x, f64::from(it.0.share?))))
        };
        let [_, tallest] = extent(shares().map(|(_, share)| share));
        for (x, share) in shares().filter(|&(_, share)| share > 0.0) {
            let height = RUG * (top - bottom) * (share / tallest).max(0.06);
            chart.path("line grey", [[x, floor], [x, floor + height]]);
        }
        for &class in &self.classes {
            let at = |&(x, (point, _)): &(f64, Labelled<'_>)| [x, point.answer(class)];
            chart.trace("line", class, points.iter().map(at));
            // The symbol at its peak tells apart the lines that share a colour.
            let peak = points.iter().max_by(|a, b| at(a)[1].total_cmp(&at(b)[1]));
            let marked = match points.len() {
                ..=FEW_VALUES => points.iter().collect(),
                _ => Vec::from_iter(peak.filter(|_| self.classes.len() > 1)),
            };
            for marked in marked.into_iter().chain(&blank) {
                let tip = self.tip(class, marked.1);
                chart.mark("dot", class, at(marked), 4.0, &tip);
            }
        }
        chart
    }

    fn categories(&self, title: &str, effect: &Effect, most: usize) -> Chart {
        let filled = effect.labelled().filter(|it| it.0.value != Value::Blank);
        let mut points = Vec::from_iter(filled.take(most).chain(effect.seen_blank()));
        if effect.part.is_some() && points[0].0.share.is_some() {
            // Words come class by class in turn, which is hard to read.
            let score = |it: &Labelled<'_>| {
                (
                    it.0.amount.map_or_else(|| winner(&it.0.memberships), |_| 0),
                    it.0.answer(self.classes[0]),
                )
            };
            points.sort_by(|a, b| score(b).partial_cmp(&score(a)).unwrap_or(Ordering::Equal));
        }
        let names = points.iter().map(|it| it.1.clone()).collect();
        let x = Axis::new(
            self.answer(),
            self.range,
            if self.is_amount {
                Ticks::Numbers
            } else {
                Ticks::Percent
            },
        );
        let mut chart = Chart::of_rows(x, title, names, 130.0);
        for (line, &point) in points.iter().enumerate() {
            for &class in &self.classes {
                let at = [point.0.answer(class), -(line as f64)];
                if self.is_amount {
                    chart.beside(at, &number(at[0]));
                } else if self.classes.len() == 1 {
                    chart.trace("line bar", class, [[0.0, at[1]], at]);
                    chart.beside(at, &whole_percent(at[0]));
                }
                chart.mark("dot", class, at, 4.0, &self.tip(class, point));
            }
        }
        chart
    }

    fn tip(&self, class: usize, (point, label): Labelled<'_>) -> String {
        let name = self
            .names
            .get(class)
            .map_or(String::new(), |it| format!("{it} "));
        format!("{label}: {name}{}", effect_answer(point, class))
    }
}
