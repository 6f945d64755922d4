//! The page on the evaluation of a model of an amount.

use icc_kernels::{Interpolation, Sample, quantiles};
use icc_knn::{AmountEvaluation, Estimate};

use super::{by_group, period_table, test};
use crate::{
    chart::{Axis, Chart, Size, Ticks, extent},
    html::Html,
    opening::paragraph,
    page::{Page, facts, pair, read_facts, section},
    sampling::rows_shown,
    tables::{cells, headings, table},
    words::{
        amounts::{
            MODEL_HEADINGS, PERIOD_HEADINGS, SIZE_HEADINGS, coverage, model_rows, period_rows,
            rows_tested, size_rows, total, verdict,
        },
        count,
        evaluation::figure,
        grouped, number, percent, shortened, whole_percent,
    },
};

const MOST_DOTS: usize = 1500;
const ERROR_BINS: usize = 40;
/// The chart of errors leaves out this share of them at either end.
const TAIL: f64 = 0.005;

/// A page on the evaluation of a model of an amount: baselines, predicted against actual, the errors, and
/// the coverage by size of prediction. It plots a sample of the true amounts.
pub fn amount_evaluation(evaluation: &AmountEvaluation) -> String {
    let (data, scores, rows) = (&evaluation.data, evaluation.scores, rows_tested(evaluation));
    let caption = "A baseline is a simpler way to answer, tested alike. MAE is the mean size of an error. RMSE counts \
                   large errors for more. R² is the share of the amounts' variance that is explained.";
    let mut body = section(
        "Against baselines",
        caption,
        table(
            "",
            headings(MODEL_HEADINGS),
            model_rows(evaluation)
                .map(|[name, figures @ ..]| html!("{}{}", headings([name]), cells(figures))),
        ),
    );
    body += period_table(PERIOD_HEADINGS, period_rows(evaluation));
    body += evaluation.by.as_ref().map(by_group);
    body += pair([against_actual(evaluation), errors(evaluation)]);
    let caption =
        "The rows were put in order of their predictions, and cut into bins of equal size.";
    let by_size = table(
        "",
        headings(SIZE_HEADINGS),
        size_rows(evaluation).map(cells),
    );
    body += pair([
        coverage_by_size(evaluation),
        section("By size of prediction", caption, by_size),
    ]);
    let model = format!(
        "{}, with {}",
        evaluation.subject,
        count(evaluation.prototypes.round() as usize, "prototype")
    );
    body += facts(read_facts(data).chain([
        ("Test", test(data, evaluation.folds, evaluation.repeats)),
        ("Model", model),
    ]));
    let is_useful = evaluation.baselines.first().is_some_and(|it| it.is_beaten);
    let page = Page {
        kind: "Evaluation report",
        source: data.source.clone(),
        headline: format!(
            "The model predicts “{}” to within {} on average, over {}{}.",
            shortened(&data.label),
            number(scores.mae),
            count(rows, "row"),
            if is_useful {
                ""
            } else {
                ", not clearly better than always answering the mean"
            }
        ),
        detail: paragraph([verdict(evaluation), total(&scores), coverage(evaluation)]),
        figures: vec![
            ("RMSE: root mean square error", number(scores.rmse)),
            ("R²: share of the variance explained", figure(scores.r2)),
            (
                "coverage: amounts inside their interval",
                percent(scores.coverage),
            ),
            ("rows tested", grouped(rows)),
        ],
        cautions: data.warnings.worded(),
        body,
    };
    page.finish()
}

fn against_actual(evaluation: &AmountEvaluation) -> Html {
    let once = evaluation.out_of_fold.iter().take(evaluation.folds);
    let all = Vec::from_iter(once.flat_map(|it| &it.estimates));
    let shown = Vec::from_iter(
        Sample::scattered(all.len(), MOST_DOTS)
            .into_iter()
            .map(|at| all[at]),
    );
    let place = |it: &&Estimate| [it.amount.prediction, it.actual];
    let range = extent(shown.iter().flat_map(place));
    let axis = |title: &str| Axis::new(title, range, Ticks::Numbers).padded(0.03);
    let mut chart = Chart::new(Size::tall(260.0, 320.0), axis("predicted"), axis("actual"));
    for (is_covered, colour) in [(true, "c0"), (false, "c1")] {
        let own = shown.iter().filter(|it| it.is_covered() == is_covered);
        let dots =
            Html::from_iter(own.map(|it| chart.symbol(Some(usize::from(!is_covered)), place(it))));
        chart.draw(html!(
            "<g class=\"series {}\" style=\"--r:2;opacity:.55\">{}</g>",
            colour,
            dots
        ));
    }
    chart.path("guide", range.map(|end| [end; 2]));
    let caption = format!(
        "The symbols are {}. On the dashed line a prediction is exact. Orange marks an amount outside its interval.",
        rows_shown(shown.len(), all.len())
    );
    section("Predicted against actual", &caption, chart.finish())
}

fn errors(evaluation: &AmountEvaluation) -> Html {
    let (mut errors, weights): (Vec<_>, Vec<_>) = evaluation
        .estimates()
        .map(|it| (it.error(), it.weight))
        .unzip();
    let [low, median, high] = quantiles(
        &mut errors,
        Some(&weights),
        [TAIL, 0.5, 1.0 - TAIL],
        Interpolation::Lower,
    );
    let x = Axis::new(
        "predicted less actual",
        [low.min(0.0), high.max(0.0)],
        Ticks::Numbers,
    )
    .padded(0.02);
    let (mut shares, all) = ([0.0; ERROR_BINS], weights.iter().sum::<f64>());
    for (&error, weight) in errors.iter().zip(weights).filter(|it| x.holds(*it.0)) {
        shares[((x.share(error) * ERROR_BINS as f64) as usize).min(ERROR_BINS - 1)] += weight / all;
    }
    let edge = |at: usize| x.value(at as f64 / ERROR_BINS as f64);
    let tops = shares
        .iter()
        .enumerate()
        .flat_map(|(at, &share)| [[edge(at), share], [edge(at + 1), share]]);
    let outline = Vec::from_iter(
        [[x.low, 0.0]]
            .into_iter()
            .chain(tops)
            .chain([[x.high, 0.0]]),
    );
    let y = Axis::new(
        "share of rows",
        [0.0, 1.05 * extent(shares)[1]],
        Ticks::Percent,
    );
    let mut chart = Chart::new(Size::tall(260.0, 320.0), x, y);
    chart.trace("area", 0, outline);
    chart.vertical("guide", 0.0);
    let caption = format!(
        "Right of the dashed line, predictions are too high. The median error is {}. The {} that lie farthest out are not drawn.",
        number(median),
        whole_percent(2.0 * TAIL)
    );
    section("Errors", &caption, chart.finish())
}

fn coverage_by_size(evaluation: &AmountEvaluation) -> Html {
    let (bins, level) = (&evaluation.by_size, evaluation.level);
    let least = bins
        .iter()
        .map(|it| it.coverage_interval[0])
        .fold(level - 0.1, f64::min);
    let x = Axis::new(
        "mean prediction",
        extent(bins.iter().map(|it| it.mean_prediction)),
        Ticks::Numbers,
    );
    let mut chart = Chart::new(
        Size::PLAIN,
        x.padded(0.05),
        Axis::new("coverage", [least, 1.0], Ticks::Percent).padded(0.04),
    );
    chart.horizontal("guide", level);
    for bin in bins {
        chart.trace(
            "line thin",
            0,
            bin.coverage_interval.map(|end| [bin.mean_prediction, end]),
        );
        let tip = format!(
            "about {}: {} inside",
            number(bin.mean_prediction),
            percent(bin.coverage)
        );
        chart.mark("dot", 0, [bin.mean_prediction, bin.coverage], 4.0, &tip);
    }
    let caption = format!(
        "{} Each bar is the range that chance allows its bin, at 95%.",
        coverage(evaluation)
    );
    section("Coverage by size of prediction", &caption, chart.finish())
}
