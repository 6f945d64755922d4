//! How well the scores single out each class, and what a threshold on them would select.

use icc_knn::{ClassScore, Evaluation};

use crate::{
    chart::{Axis, Chart, Size, Ticks, extent, symbol},
    html::Html,
    page::{folded, only_shown, pair, section},
    tables::{cells, headings, legend, table},
    words::{
        all_shortened,
        evaluation::{self, THRESHOLD_HEADINGS, figure, rarest_first, threshold_rows},
        percent,
    },
};

/// Precision and lift are drawn from this share of a class's size on; before it they are noise.
const FIRST_DRAWN: f64 = 0.02;
/// A straight stretch of the ROC curve bends on the other charts, so it is drawn in steps this long.
const BEND_STEP: f64 = 0.01;

/// The classes that are drawn, each in its own colour.
pub struct Drawn<'a> {
    pub classes: Vec<&'a ClassScore>,
    names: Vec<String>,
    /// What a caption should say of the classes that are not drawn.
    note: String,
}

impl<'a> Drawn<'a> {
    pub fn new(evaluation: &'a Evaluation) -> Self {
        let mut order = rarest_first(evaluation);
        let all = order.len();
        // Of two classes, each one's scores mirror the other's.
        order.truncate(if all == 2 { 1 } else { symbol::COLOURS });
        let names = all_shortened(&evaluation.data.classes);
        let classes = order.iter().map(|&at| &evaluation.scores.per_class[at]);
        Self {
            classes: classes.collect(),
            names: order.iter().map(|&at| names[at].clone()).collect(),
            note: only_shown(symbol::COLOURS, "rarer", all, "class"),
        }
    }

    /// A section of one chart, with a legend in which `remark` follows each name.
    pub fn section(
        &self,
        [title, caption]: [&str; 2],
        chart: Chart,
        remark: impl Fn(&ClassScore) -> String,
    ) -> Html {
        let entries = self.classes.iter().zip(&self.names).enumerate();
        let legend =
            legend(entries.map(|(at, (it, name))| (at, format!("{name}: {}", remark(it)))));
        let caption = format!("{caption}{}", self.note);
        section(title, &caption, html!("{}{}", chart.finish(), legend))
    }

    /// Draws each class's line, with its symbol at the top tenth of the rows.
    fn plot(&self, chart: &mut Chart, place: fn(&ClassScore, Selection) -> [f64; 2]) {
        for (series, class) in self.classes.iter().enumerate() {
            let points = selections(class).map(|selection| place(class, selection));
            let points: Vec<_> = points.filter(|&at| chart.holds(at)).collect();
            chart.trace("line", series, points);
            if let Some(top) = class.top_tenth {
                let (share, recall) = (top.share, top.recall);
                let at = place(class, Selection { share, recall });
                let tip = format!("{} selected, recall {}", percent(share), percent(recall));
                if chart.holds(at) {
                    chart.mark("large", series, at, 4.5, &tip);
                }
            }
        }
    }
}

/// The rows that score highest for a class: their share of all rows, and of the class's rows.
#[derive(Clone, Copy)]
struct Selection {
    share: f64,
    recall: f64,
}

impl Selection {
    /// Too few rows have none worth drawing.
    fn lift(self, class: &ClassScore) -> f64 {
        match self.share >= FIRST_DRAWN * class.share {
            true => self.recall / self.share,
            false => f64::NAN,
        }
    }
}

/// Ever larger selections along the ROC curve. Within a tie, they take rows at random.
fn selections(class: &ClassScore) -> impl Iterator<Item = Selection> {
    let between = class.roc.windows(2).flat_map(|ends| {
        let (from, to) = (ends[0], ends[1]);
        let steps = ((to[0] - from[0] + to[1] - from[1]) / BEND_STEP).ceil() as usize;
        let part = move |step| step as f64 / steps as f64;
        (1..=steps).map(move |step| [0, 1].map(|at| from[at] + part(step) * (to[at] - from[at])))
    });
    let points = std::iter::once([0.0; 2]).chain(between);
    points.map(|[false_alarms, recall]| Selection {
        share: class.share * recall + (1.0 - class.share) * false_alarms,
        recall,
    })
}

pub fn share_axis(title: &str) -> Axis {
    Axis::new(title, [0.0, 1.0], Ticks::Percent).padded(0.04)
}

pub fn sections(drawn: &Drawn<'_>) -> Html {
    let mut sections = pair([thresholds(drawn), lift(drawn)]);
    sections += pair([precision_recall(drawn), roc(drawn)]);
    sections
}

fn thresholds(drawn: &Drawn<'_>) -> Html {
    let classes = drawn.classes.iter().zip(&drawn.names).enumerate();
    let tables = classes.map(|(place, (class, name))| {
        let row = |[first, rest @ ..]: [String; 5]| html!("<th>{}{}", first, cells(rest));
        let rows = threshold_rows(class).map(row);
        let table = table("narrow", headings(THRESHOLD_HEADINGS), rows);
        let title = format!("“{name}”, {} of all rows", percent(class.share));
        match place {
            0 => html!("<h3>{}</h3>{}", title, table),
            _ => folded(&title, table),
        }
    });
    let caption = format!(
        "Each row gets a score from 0 to 1 for each class. To find more of a class, select every \
         row whose score reaches a threshold. Recall is how much of the class that finds, and \
         precision how much of the selection is of the class.{}",
        drawn.note
    );
    section("Choosing a threshold", &caption, tables.collect())
}

fn lift(drawn: &Drawn<'_>) -> Html {
    let lifts = (drawn.classes.iter()).flat_map(|class| {
        let top = class.top_tenth.map(|top| top.lift);
        selections(class).map(|it| it.lift(class)).chain(top)
    });
    let [_, greatest] = extent(lifts);
    let mut chart = Chart::new(
        Size::PLAIN,
        share_axis("rows selected, highest score first"),
        Axis::new("lift", [0.0, greatest.max(2.0)], Ticks::Numbers).padded(0.04),
    );
    chart.horizontal("guide", 1.0);
    drawn.plot(&mut chart, |class, it| [it.share, it.lift(class)]);
    let caption = "Lift is how many times more of a class a selection holds than a random pick of \
                   the same size, which is the dashed line. On this chart and the next two, a \
                   symbol marks the top tenth of the rows, or the share given below.";
    drawn.section(["Lift", caption], chart, |class| {
        let top = |share, lift| format!("{} in the top {}", evaluation::lift(lift), percent(share));
        (class.top_tenth).map_or(String::new(), |it| top(it.share, it.lift))
    })
}

fn precision_recall(drawn: &Drawn<'_>) -> Html {
    let mut chart = Chart::new(
        Size::PLAIN,
        share_axis("recall: share of the class found"),
        share_axis("precision"),
    );
    if let [only] = drawn.classes[..] {
        chart.horizontal("guide", only.share);
    }
    drawn.plot(&mut chart, |class, it| {
        [it.recall, it.lift(class) * class.share]
    });
    let caption = "Finding more of a class usually lets in more of the others. Higher is better, \
                   and a random pick would stay level at the class's share of all rows. Average \
                   precision is the mean height of the line.";
    drawn.section(["Precision against recall", caption], chart, |class| {
        format!("average precision {}", figure(class.average_precision))
    })
}

fn roc(drawn: &Drawn<'_>) -> Html {
    let mut chart = Chart::new(
        Size::PLAIN,
        share_axis("false alarms: other rows selected"),
        share_axis("recall"),
    );
    chart.path("guide", [[0.0, 0.0], [1.0, 1.0]]);
    drawn.plot(&mut chart, |class, Selection { share, recall }| {
        [(share - class.share * recall) / (1.0 - class.share), recall]
    });
    let caption = "The nearer the top left corner, the better the scores part a class from the \
                   rest. AUC is the area under the line: 1 is perfect, and 0.5, the dashed line, \
                   is a random pick.";
    drawn.section(
        ["Recall against false alarms (ROC)", caption],
        chart,
        |class| format!("AUC {}", figure(class.auc)),
    )
}
