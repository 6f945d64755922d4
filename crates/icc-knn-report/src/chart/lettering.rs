//! A chart's ticks, titles and labels, each written where it has room.

use super::{
    Chart, RIGHT, Size, Ticks,
    labels::{Claim, LINE, Shown, all_fitted, grant, text_width},
    text_at,
};
use crate::html::Html;

impl Chart {
    /// The labels that have room, each as `write` gives it from its place in percent.
    pub(super) fn lettering(
        &self,
        labels: &[(Claim, String)],
        write: impl Fn([f64; 2], &str) -> Html,
    ) -> Html {
        let claims: Vec<_> = labels.iter().map(|&(claim, _)| claim).collect();
        let shown = grant(&claims, self.plot(false), self.plot(true));
        let written = labels.iter().zip(shown).map(|((claim, text), shown)| {
            let label = || write([100.0 * claim.at[0], 100.0 - 100.0 * claim.at[1]], text);
            match shown {
                Shown::Always => label(),
                Shown::IfWide if self.size.width > Size::PANEL.width => {
                    html!("<g class=\"wide\">{}</g>", label())
                }
                _ => Html::default(),
            }
        });
        written.collect()
    }

    pub(super) fn axes(&self) -> Html {
        let room = self.plot(false)[0];
        let claim = |at, text: String| {
            let width = text_width(&text);
            (
                Claim {
                    at,
                    width,
                    height: LINE,
                },
                text,
            )
        };
        let is_inside = |(Claim { at, width, .. }, _): &(Claim, String)| {
            at[0] * room + self.left >= width / 2.0 && (1.0 - at[0]) * room + RIGHT >= width / 2.0
        };
        let x_ticks = self.x.ticks(room, true).into_iter();
        let x_ticks = x_ticks.map(|(x, text)| claim([self.x.share(x), 0.0], text));
        let x_ticks: Vec<_> = x_ticks.filter(is_inside).collect();
        let y_ticks = self.y_ticks.iter();
        let y_ticks = y_ticks.map(|(y, text)| claim([0.0, self.y.share(*y)], text.join("\n")));
        let across = self.lettering(&x_ticks, |[x, _], text| {
            let is_scale = !matches!(self.x.ticks, Ticks::Named(_));
            let rule =
                is_scale.then(|| html!("<line x1=\"{0:.1}%\" x2=\"{0:.1}%\" y2=\"100%\"/>", x));
            html!("{}{}", rule, text_at([x, 100.0], 18.0, None, text))
        });
        let up = self.lettering(&y_ticks.collect::<Vec<_>>(), |[_, y], text| {
            let top = 4.0 - text.matches('\n').count() as f64 * LINE / 2.0;
            let lines = text.lines().zip(0..).map(|(line, at)| {
                let down = top + f64::from(at) * LINE;
                text_at([0.0, y], down, Some(html!(" dx=\"-6\"")), line)
            });
            let lines = Html::from_iter(lines);
            html!(
                "<line y1=\"{0:.1}%\" y2=\"{0:.1}%\" x2=\"100%\"/>{1}",
                y,
                lines
            )
        });
        let titles = all_fitted(&[&self.y.title, &self.x.title], self.size.width - RIGHT);
        html!(
            "<g class=\"ticks across\">{}</g><g class=\"ticks up\">{}</g>\
             <line class=\"base\" y1=\"100%\" y2=\"100%\" x2=\"100%\"/>\
             <text class=\"title\" x=\"{}\" y=\"-13\">{}</text>\
             <text class=\"title up\" x=\"100%\" y=\"100%\" dy=\"35\">{}</text>",
            across,
            up,
            1.0 - self.left,
            titles[0],
            titles[1]
        )
    }
}
