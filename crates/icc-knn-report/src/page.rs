//! The frame that all reports share: the finding, key figures, cautions and sections.

use std::path::Path;

use icc_knn::DataSummary;

use crate::{
    chart::symbol,
    html::Html,
    words::{count, cut, data_facts, grouped, shortened},
};

pub const TABLE_STYLE: &str = include_str!("style/tables.css");
pub const CHART_STYLE: &str = include_str!("style/chart.css");
const PAGE_STYLE: &str = include_str!("style/page.css");

const MOST_CAUTIONS: usize = 12;
const LONGEST_SENTENCE: usize = 600;

#[derive(Default)]
pub struct Page {
    pub kind: &'static str,
    pub source: String,
    /// The finding in one sentence.
    pub headline: String,
    /// What a reader should know next.
    pub detail: String,
    /// Each key figure's name and value.
    pub figures: Vec<(&'static str, String)>,
    pub cautions: Vec<String>,
    pub body: Html,
}

impl Page {
    pub fn finish(self) -> String {
        // The folders of a path are nobody else's business.
        let source = Path::new(&self.source).file_name().unwrap_or_default();
        let source = shortened(&source.to_string_lossy());
        let title = match source.as_str() {
            "" | "the table" => self.kind.to_owned(),
            _ => format!("{} · {source}", self.kind),
        };
        let figures = self.figures.iter();
        let figures = figures.map(|(name, value)| html!("<div><dt>{}<dd>{}</div>", name, value));
        let page = html!(
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" \
             content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <link rel=\"icon\" href=\"data:,\"><title>{0}</title>\n<style>{1}</style>\n\
             <body class=\"icc-knn\"><svg class=\"symbols\" aria-hidden=\"true\">{2}</svg>\n\
             <header><p class=\"kind\">{0}</p><h1>{3}</h1><p class=\"detail\">{4}</p>\
             <dl class=\"figures\">{5}</dl>{6}</header>\n<main>{7}</main>\n\
             <footer>Made by icc-knn {8}</footer></body></html>\n",
            title,
            Html::trusted([PAGE_STYLE, TABLE_STYLE, CHART_STYLE].concat()),
            symbol::definitions(),
            self.headline,
            self.detail,
            figures.collect::<Html>(),
            cautions(&self.cautions),
            self.body,
            env!("CARGO_PKG_VERSION"),
        );
        page.into_string()
    }
}

fn cautions(cautions: &[String]) -> Option<Html> {
    let item = |text: &String| html!("<li>{}</li>", sentence(&cut(text, LONGEST_SENTENCE)));
    let mut items: Html = cautions.iter().take(MOST_CAUTIONS).map(item).collect();
    if cautions.len() > MOST_CAUTIONS {
        let more = count(cautions.len() - MOST_CAUTIONS, "more caution");
        items += html!("<li>And {}.</li>", more);
    }
    (!items.is_empty()).then(|| {
        html!(
            "<ul class=\"cautions\" aria-label=\"Cautions\">{}</ul>",
            items
        )
    })
}

/// A message as a sentence. A first word that may be a name keeps its case.
fn sentence(message: &str) -> String {
    let first = message.split(' ').next().unwrap_or_default();
    match first {
        "the" | "there" | "no" | "with" | "fewer" | "silhouette" | "clusters" | "column" => {
            format!("{}{}.", message[..1].to_uppercase(), &message[1..])
        }
        _ => format!("{message}."),
    }
}

/// A title, what to make of it, and the chart or table.
pub fn section(title: &str, caption: &str, content: Html) -> Html {
    let markup = html!(
        "<h2>{}</h2><p class=\"caption\">{}</p>{}",
        title,
        caption,
        content
    );
    html!("<section>{}</section>\n", markup)
}

/// What a caption adds if only the `most` that are `which` are shown of `all`; otherwise nothing.
pub fn only_shown(most: usize, which: &str, all: usize, noun: &str) -> String {
    match most < all {
        true => format!(
            " Shown: the {} {which} of {}.",
            grouped(most),
            count(all, noun)
        ),
        false => String::new(),
    }
}

/// Sections side by side, where there is room.
pub fn pair(sections: impl IntoIterator<Item = Html>) -> Html {
    html!(
        "<div class=\"pair\">{}</div>",
        sections.into_iter().collect::<Html>()
    )
}

/// Content that opens on a click.
pub fn folded(title: &str, content: Html) -> Html {
    html!("<details><summary>{}</summary>{}</details>", title, content)
}

/// The closing section. Facts with no text are left out.
pub fn facts(facts: impl IntoIterator<Item = (&'static str, String)>) -> Html {
    let facts = facts.into_iter().filter(|(_, text)| !text.is_empty());
    let facts = facts.map(|(name, text)| html!("<dt>{}<dd>{}", name, cut(&text, LONGEST_SENTENCE)));
    html!(
        "<section><h2>Data and settings</h2><dl class=\"facts\">{}</dl></section>",
        facts.collect::<Html>()
    )
}

/// What was read, without the path that it was read from.
pub fn read_facts(data: &DataSummary) -> impl Iterator<Item = (&'static str, String)> + use<> {
    let read = ("Read", data.notes.join("; "));
    [read].into_iter().chain(data_facts(data))
}

/// A picture of this size as a file of its own, on paper that follows the reader's theme.
pub fn svg_file(content: Html, size: [f64; 2], description: &str) -> String {
    const MARGIN: f64 = 16.0;
    let [width, height] = size.map(|length| length + 2.0 * MARGIN);
    let is_colour = |rule: &&str| rule.contains("{--c:");
    let colours: String = TABLE_STYLE.lines().filter(is_colour).collect();
    let svg = html!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"icc-knn chart picture\" width=\"{0}\" \
         height=\"{1}\" viewBox=\"0 0 {0} {1}\">\n<desc>{2}</desc>\n<style>{3}</style>\n{4}\n\
         <rect class=\"paper\" width=\"100%\" height=\"100%\" rx=\"8\"/>\n\
         <g transform=\"translate({5} {5})\">{6}</g></svg>\n",
        width,
        height,
        description,
        Html::trusted(colours + CHART_STYLE),
        symbol::definitions(),
        MARGIN,
        content
    );
    svg.into_string()
}
