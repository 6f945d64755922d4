//! A chart that stretches to the page's width while its text and symbols keep their size.

mod axis;
pub mod labels;
mod lettering;
pub mod panel;
pub mod symbol;

pub use self::axis::{Axis, Ticks, extent};
use self::labels::{Claim, LINE, fitted, text_width, wrapped};
use crate::html::Html;

/// The margins around the plot, in pixels. The left one depends on the ticks.
const TOP: f64 = 26.0;
const RIGHT: f64 = 18.0;
const BOTTOM: f64 = 40.0;
const LEAST_LEFT: f64 = 34.0;
const HALO: f64 = 5.0;
const WIDEST_TICK: f64 = 124.0;
pub const WIDEST_LABEL: f64 = 110.0;
/// The width from which `chart.css` shows the labels that only wide charts have room for.
const WIDE: f64 = 560.0;

/// The least width of a chart, and the height of its plot when narrow and when wide.
#[derive(Clone, Copy)]
pub struct Size {
    width: f64,
    heights: [f64; 2],
}

impl Size {
    /// One of many small charts.
    pub const PANEL: Self = Self {
        width: 136.0,
        heights: [70.0; 2],
    };
    pub const MAP: Self = Self::tall(270.0, 500.0);
    pub const PLAIN: Self = Self::tall(230.0, 250.0);

    pub const fn tall(narrow: f64, wide: f64) -> Self {
        Self {
            width: 272.0,
            heights: [narrow, wide],
        }
    }
}

pub struct Chart {
    pub x: Axis,
    pub y: Axis,
    size: Size,
    left: f64,
    /// Each label in its lines.
    y_ticks: Vec<(f64, Vec<String>)>,
    marks: Html,
    labels: Vec<(Claim, String)>,
}

impl Chart {
    pub fn new(size: Size, x: Axis, y: Axis) -> Self {
        let y_ticks = y.ticks(size.heights[0], false).into_iter();
        let y_ticks = Vec::from_iter(y_ticks.map(|(y, label)| (y, wrapped(&label, WIDEST_TICK))));
        let lines = y_ticks.iter().flat_map(|(_, lines)| lines);
        let widths = lines.map(|line| text_width(line) + 8.0);
        Self {
            left: widths.fold(LEAST_LEFT, f64::max).ceil(),
            x,
            y,
            size,
            y_ticks,
            marks: Html::default(),
            labels: Vec::new(),
        }
    }

    /// A chart with a row for each name, at y = 0, −1 and so on, and at least this many pixels
    /// `tall`. Long names wrap, and the rows grow to hold them.
    pub fn of_rows(x: Axis, title: &str, names: Vec<String>, tall: f64) -> Self {
        let lines = names.iter().map(|name| wrapped(name, WIDEST_TICK).len());
        let rows = names.len() as f64;
        let height = tall.max(rows * (lines.max().unwrap_or(1) as f64 * LINE + 7.0));
        let ticks = (0..).map(|row| -f64::from(row)).zip(names).collect();
        let y = Axis::new(title, [0.5 - rows, 0.5], Ticks::Named(ticks));
        Self::new(Size::tall(height, height), x, y)
    }

    /// A point in percent of the plot, from its top left corner.
    fn place(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [100.0 * self.x.share(x), 100.0 - 100.0 * self.y.share(y)]
    }

    pub fn holds(&self, [x, y]: [f64; 2]) -> bool {
        self.x.holds(x) && self.y.holds(y)
    }

    pub fn draw(&mut self, marks: Html) {
        self.marks += marks;
    }

    /// A series' shape, for a group to give its colour and size.
    pub fn symbol(&self, series: Option<usize>, at: [f64; 2]) -> Html {
        let [x, y] = self.place(at);
        html!(
            "<use href=\"#s{}\" x=\"{:.1}%\" y=\"{:.1}%\"/>",
            symbol::shape(series),
            x,
            y
        )
    }

    /// One symbol with its own radius, and a tip for the pointer.
    pub fn point(&self, class: &str, series: usize, at: [f64; 2], radius: f64, tip: &str) -> Html {
        html!(
            "<g class=\"{}\" style=\"--r:{:.1}\"><title>{}</title>{}</g>",
            class,
            radius,
            tip,
            self.symbol(Some(series), at)
        )
    }

    /// Draws that symbol in its series' colour.
    pub fn mark(&mut self, kind: &str, series: usize, at: [f64; 2], radius: f64, tip: &str) {
        let class = format!("{kind} {}", symbol::colour(Some(series)));
        self.draw(self.point(&class, series, at, radius, tip));
    }

    /// Draws a [path](Self::path) in a series' colour.
    pub fn trace(&mut self, kind: &str, series: usize, points: impl IntoIterator<Item = [f64; 2]>) {
        self.path(&format!("{kind} {}", symbol::colour(Some(series))), points);
    }

    /// Draws a line through the points, or with the class `area` the shape that they bound.
    pub fn path(&mut self, class: &str, points: impl IntoIterator<Item = [f64; 2]>) {
        let corner = |at| {
            let [x, y] = self.place(at);
            html!("{:.1},{:.1} ", x, y)
        };
        let corners: Html = points.into_iter().map(corner).collect();
        let path = html!("<polyline class=\"{}\" points=\"{}\"/>", class, corners);
        self.draw(stretched([100, 100], path));
    }

    pub fn vertical(&mut self, class: &str, x: f64) {
        self.path(class, [[x, self.y.low], [x, self.y.high]]);
    }

    pub fn horizontal(&mut self, class: &str, y: f64) {
        self.path(class, [[self.x.low, y], [self.x.high, y]]);
    }

    /// Writes a few letters beside a point, on the side that has room.
    pub fn beside(&mut self, at: [f64; 2], text: &str) {
        let place = self.place(at);
        let side = match place[0] < 60.0 {
            true => html!(" dx=\"9\" text-anchor=\"start\""),
            false => html!(" dx=\"-9\" text-anchor=\"end\""),
        };
        self.draw(text_at(place, 4.0, Some(side), text));
    }

    /// Writes just above a point, on the screens where earlier labels leave room.
    pub fn label(&mut self, at: [f64; 2], text: &str) {
        self.labels.push(self.claim(at, text));
    }

    /// The same whatever it covers, in a group of this class, for a label that is shown alone.
    pub fn lone_label(&self, class: &str, at: [f64; 2], text: &str) -> Html {
        let (Claim { at: [x, y], .. }, text) = self.claim(at, text);
        let label = label_text([100.0 * x, 100.0 - 100.0 * y], &text);
        html!("<g class=\"labels {}\">{}</g>", class, label)
    }

    fn claim(&self, [x, y]: [f64; 2], text: &str) -> (Claim, String) {
        let text = fitted(text, WIDEST_LABEL);
        // Labels are bold, and have a halo.
        let (width, height) = (1.15 * text_width(&text) + HALO, LINE + HALO);
        let [room, tall] = self.plot(false);
        let margin = (width / 2.0 / room).min(0.5);
        let at = [
            self.x.share(x).clamp(margin, 1.0 - margin),
            self.y.share(y).clamp(0.0, 1.0 - (height + 4.0) / tall),
        ];
        (Claim { at, width, height }, text)
    }

    /// The plot's least size in pixels.
    fn plot(&self, is_wide: bool) -> [f64; 2] {
        let width = if is_wide { WIDE } else { self.size.width };
        [
            width - self.left - RIGHT,
            self.size.heights[usize::from(is_wide)],
        ]
    }

    fn content(&self) -> Html {
        let labels = self.lettering(&self.labels, label_text);
        html!(
            "{}{}<g class=\"labels\">{}</g>",
            self.axes(),
            self.marks,
            labels
        )
    }

    pub fn finish(self) -> Html {
        let [narrow, wide] = self.size.heights;
        html!(
            "<div class=\"chart\"><svg role=\"img\" aria-label=\"{} against {}\" \
             style=\"margin:{}px {}px {}px {}px;width:calc(100% - {}px);--narrow:{}px;--wide:{}px\">\
             {}</svg></div>",
            fitted(&self.y.title, WIDE),
            fitted(&self.x.title, WIDE),
            TOP,
            RIGHT,
            BOTTOM,
            self.left,
            self.left + RIGHT,
            narrow,
            wide,
            self.content()
        )
    }

    /// The chart as part of a larger picture, in a box of this size that is at least wide.
    pub fn boxed(self, [width, height]: [f64; 2]) -> Html {
        html!(
            "<svg x=\"{}\" y=\"{}\" width=\"{}\" height=\"{}\">{}</svg>",
            self.left,
            TOP,
            width - self.left - RIGHT,
            height - TOP - BOTTOM,
            self.content()
        )
    }

    /// The height of a box that holds the plot at its wide size.
    pub fn full_height(&self) -> f64 {
        TOP + self.size.heights[1] + BOTTOM
    }
}

fn label_text(place: [f64; 2], text: &str) -> Html {
    text_at(place, -8.0, None, text)
}

/// Text so many pixels `down` from a place in percent, with any further attributes.
fn text_at([x, y]: [f64; 2], down: f64, more: Option<Html>, text: &str) -> Html {
    let place = html!("x=\"{:.1}%\" y=\"{:.1}%\" dy=\"{}\"", x, y, down);
    html!("<text {}{}>{}</text>", place, more, text)
}

/// Shapes on a grid of this many units, which is stretched over the plot.
pub fn stretched([columns, rows]: [usize; 2], shapes: Html) -> Html {
    html!(
        "<svg viewBox=\"0 0 {} {}\" preserveAspectRatio=\"none\">{}</svg>",
        columns,
        rows,
        shapes
    )
}

/// Part of a picture, moved right and down by so many pixels.
pub fn moved([x, y]: [f64; 2], content: Html) -> Html {
    html!(
        "<g transform=\"translate({:.0} {:.0})\">{}</g>",
        x,
        y,
        content
    )
}
