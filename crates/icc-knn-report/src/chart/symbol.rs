//! A colour and a shape for each class or cluster. The 7 colours and 6 shapes turn together, so
//! that the first 42 series all differ, and neighbours differ in both.

use super::moved;
use crate::html::Html;

/// Six of Okabe and Ito's colour-blind-safe colours, and the text colour, in `tables.css`.
pub const COLOURS: usize = 7;

/// A circle, a triangle, a square, a diamond, a triangle on its tip and a cross, of like area.
const SHAPES: [&str; 6] = [
    "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0z",
    "M0-1.35L1.25.85H-1.25z",
    "M-.88-.88H.88V.88H-.88z",
    "M0-1.3L1.2 0 0 1.3-1.2 0z",
    "M0 1.35L1.25-.85H-1.25z",
    "M-.42-1.2H.42V-.42H1.2V.42H.42V1.2H-.42V.42H-1.2V-.42H-.42z",
];

/// The CSS class that sets a series' colour. `None` is noise, in grey.
pub fn colour(series: Option<usize>) -> String {
    series.map_or("grey".to_owned(), |series| format!("c{}", series % COLOURS))
}

/// Each shape's place among the [`definitions`].
pub fn shape(series: Option<usize>) -> usize {
    series.map_or(SHAPES.len(), |series| series % SHAPES.len())
}

fn outline(shape: usize) -> &'static str {
    const NOISE: &str =
        "M-1.1-.7L-.7-1.1 0-.4.7-1.1 1.1-.7.4 0 1.1.7.7 1.1 0 .4-.7 1.1-1.1.7-.4 0z";
    SHAPES.get(shape).unwrap_or(&NOISE)
}

/// The shapes for charts to use, at the radius `--r`.
pub fn definitions() -> Html {
    let path = |shape| {
        html!(
            "<path id=\"s{}\" class=\"shape\" d=\"{}\"/>",
            shape,
            outline(shape)
        )
    };
    html!(
        "<defs>{}</defs>",
        (0..=SHAPES.len()).map(path).collect::<Html>()
    )
}

/// A series' symbol, to stand before its name in text.
pub fn key(series: Option<usize>) -> Html {
    html!(
        "<svg class=\"key {}\" viewBox=\"-1.4 -1.4 2.8 2.8\"><path d=\"{}\"/></svg>",
        colour(series),
        outline(shape(series))
    )
}

/// A line of a picture's legend: a symbol of this `kind` and radius, and a name beside it.
pub fn entry([x, y]: [f64; 2], kind: &str, series: Option<usize>, radius: f64, name: &str) -> Html {
    let (shape, class) = (
        shape(series.or(Some(0))),
        format!("{kind} {}", colour(series)),
    );
    let symbol = html!(
        "<use href=\"#s{}\" class=\"{}\" style=\"--r:{}\"/>",
        shape,
        class,
        radius
    );
    let content = html!("{}<text x=\"12\" y=\"4\">{}</text>", symbol, name);
    moved([x, y], content)
}
