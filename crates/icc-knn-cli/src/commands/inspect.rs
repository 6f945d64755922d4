//! `icc-knn inspect`.

use std::path::PathBuf;

use anyhow::Result;
use icc_knn::{
    BlendView, ClusterInspection, ColumnView, CurveView, EffectPoint, FORMAT_VERSION, Inspection,
    Saved, Scorecard, Value,
    encoding::{CategoryCode, Code},
};
use icc_knn_words::{
    all_shortened,
    clustering::with_m,
    model::{
        INFLUENCE_MEANING, PARTS_MEANING, by_importance, class_weights, coverage, covered,
        directions, effect_answer, effect_label, importance, importance_meaning, is_discrete,
        leading_prototypes, part_label, part_name, prototypes_by_class, sought_class, threshold,
    },
    quantity, scorecard, shortened,
    typical::{Typical, category_of, prototype_meaning},
};
use serde::Serialize;

use crate::{
    print::{Grid, Summary, classifier, count, list, number, percent},
    session::Session,
    stdin,
};

const COLUMNS_SHOWN: usize = 10;
const POINTS_SHOWN: usize = 40;
/// Effects are shown for this many columns, at about this many of their values.
const EFFECTS_SHOWN: usize = 4;
const VALUES_SHOWN: usize = 5;
/// A column's categories are listed until they pass this many letters.
const CATEGORY_LETTERS: usize = 36;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  icc-knn inspect iris.model
  icc-knn inspect iris.model --all | less -S
  icc-knn inspect iris.model --json > iris.json")]
pub struct Args {
    /// A file from train or from cluster --save
    model: PathBuf,

    /// Show every column, effect and prototype, not only the main ones that fit a screen
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
struct Described<T> {
    kind: &'static str,
    format: u32,
    #[serde(flatten)]
    model: T,
}

pub fn run(args: Args, session: &Session) -> Result<()> {
    let saved = stdin::load_model(&args.model)?;
    if session.json {
        let kind = match saved {
            Saved::Classifier(ref model) if model.classes().is_empty() => "regressor",
            Saved::Classifier(_) => "classifier",
            Saved::Clustering(_) => "clustering",
        };
        return session.print_json(&Described {
            kind,
            format: FORMAT_VERSION,
            model: saved.inspect(),
        });
    }
    session.print(&match saved {
        Saved::Classifier(model) => describe_classifier(&model.inspect(), args.all),
        Saved::Clustering(model) => describe_clustering(&ClusterInspection::of(&model), args.all),
    })
}

fn describe_classifier(model: &Inspection, all: bool) -> Summary {
    let size = classifier(model.prototypes.len(), model.k, model.m, model.preset);
    let mut training = count(model.rows, "row");
    if let Some(accuracy) = model.held_out_accuracy {
        training += &format!(", held-out accuracy {}", percent(accuracy));
    }
    training.extend(
        model
            .held_out_rmse
            .map(|it| format!(", held-out RMSE {}", number(it))),
    );
    let has_classes = !model.classes.is_empty();
    let classes = has_classes.then(|| format!("{}: {}", model.classes.len(), list(&model.classes)));
    let images = (model.front_end).map(|name| format!("{name:?} front end").to_lowercase());
    let mut scaling = model.scaling.to_string();
    if let Some(curves) = &model.curves {
        let bends = |curve: &CurveView| curve.knots.as_ref().is_some_and(|it| !it.is_empty());
        let map = if curves.iter().any(bends) {
            "a learnt curve per column in"
        } else {
            "a linear map to"
        };
        let dimensions = count(model.prototypes[0].point.len(), "dimension");
        scaling += &format!(", then {map} {dimensions}");
    }
    if model.scorecard.is_some() {
        scaling.clear();
    }
    let mut summary = Summary::default();
    summary
        .line(
            if has_classes {
                "Classifier"
            } else {
                "Regressor"
            },
            size,
        )
        .line(
            "Blend",
            icc_knn_words::model::blend(model.blend.as_ref().map(BlendView::summary).as_ref()),
        )
        .line("Trained on", training)
        .line(
            if has_classes { "Label" } else { "Target" },
            model.label.as_deref().unwrap_or_default(),
        )
        .line("Classes", classes.unwrap_or_default())
        .line("Class weights", class_weights(model))
        .line("Threshold", threshold(model.threshold.as_ref()))
        .line("Directions", directions(model))
        .line("Images", images.unwrap_or_default())
        .line("Scaling", scaling);
    let answer = if has_classes {
        "each class's mean membership"
    } else {
        "the mean prediction"
    };
    let mut effect = format!("An estimate of {answer} if every row had that value.");
    if model.per_class[0].profile.is_some() && model.columns.iter().any(is_discrete) {
        effect += " In brackets is the value's share of the training rows.";
    }
    if model.columns.iter().any(|it| !it.part_effects.is_empty()) {
        effect += PARTS_MEANING;
    }
    summary
        .table(column_table(&model.columns, all))
        .line("Importance", importance_meaning(model))
        .line("Influence", INFLUENCE_MEANING);
    if let Some(card) = &model.scorecard {
        summary
            .table(points_table(model, card, all))
            .line("Points", scorecard::meaning(model, card));
    }
    summary
        .table(effect_table(model, all))
        .line("Effect", effect);

    let shown = if all {
        prototypes_by_class(model)
    } else {
        leading_prototypes(model)
    };
    let mut rows = Vec::new();
    for (at, (class, own)) in model.per_class.iter().zip(&shown).enumerate() {
        let facts = |id: String, share: f64, purity: Option<f32>, amount: Option<f64>| {
            let purity = purity.map(|it| percent(it.into())).unwrap_or_default();
            match amount {
                Some(amount) => vec![id, percent(share), number(amount)],
                None => vec![class.class.clone(), id, percent(share), purity],
            }
        };
        rows.extend(
            Typical::of_class(class).map(|it| (facts("all".into(), 1.0, None, class.amount), it)),
        );
        rows.extend(own.iter().map(|&place| {
            let it = &model.prototypes[place];
            (
                facts(
                    it.id.to_string(),
                    coverage(model, at, &[place]),
                    it.purity,
                    it.amount,
                ),
                Typical::of_prototype(it),
            )
        }));
    }
    let header: &[_] = if has_classes {
        &["class", "prototype", "of class", "purity"]
    } else {
        &["prototype", "of rows", "amount"]
    };
    let mut meaning = format!("{} {}", prototype_meaning(model), covered(model, &shown));
    if !covered(model, &shown).is_empty() {
        meaning += " --all shows the others.";
    }
    summary
        .table(point_table(&model.columns, header, rows.into_iter(), all))
        .line("Prototypes", meaning.trim_end());
    summary
}

/// The base, and the points of the most important columns first.
fn points_table(model: &Inspection, card: &Scorecard, all: bool) -> Grid {
    let mut grid = limited(Grid::new(["points of", "at"]), POINTS_SHOWN, all);
    match card.base.len() {
        1 => grid.extend(["points", "95% band"]),
        _ => grid.extend(all_shortened(&model.classes)),
    };
    grid.row(["base", ""])
        .extend(card.base.iter().map(|&it| scorecard::rounded(it)));
    let order = by_importance(&model.columns, usize::MAX).into_iter();
    for column in order.filter_map(|at| card.columns.iter().find(|it| it.feature == at)) {
        let listed = column
            .values
            .iter()
            .filter(|it| it.value != Value::Blank || it.points.iter().any(|&it| it != 0.0));
        for (line, own) in listed.enumerate() {
            let value =
                icc_knn_words::model::value(&own.value, model.columns[column.feature].is_date);
            grid.row([if line == 0 { &column.column } else { "" }, &value])
                .extend(scorecard::cells(own));
        }
    }
    grid
}

/// The memberships at some values of the columns in use. Of two classes, one says all.
fn effect_table(model: &Inspection, all: bool) -> Grid {
    let classes = sought_class(model).map_or(0..model.classes.len(), |class| class..class + 1);
    let names = all_shortened(&model.classes);
    let mut grid = limited(Grid::new(["effect of", "at"]), usize::MAX, all);
    grid.extend(
        names
            .get(classes.clone())
            .unwrap_or(&["prediction".to_owned()]),
    );
    let columns = by_importance(&model.columns, usize::MAX)
        .into_iter()
        .map(|place| &model.columns[place])
        .filter(|it| it.used && !it.effect.is_empty());
    for column in columns.take(if all { usize::MAX } else { EFFECTS_SHOWN }) {
        let mut show =
            |name: &str, points: Vec<&EffectPoint>, label: &dyn Fn(&EffectPoint) -> String| {
                for (line, point) in points.into_iter().enumerate() {
                    let shares = classes.clone().map(|class| effect_answer(point, class));
                    grid.row([if line == 0 { name } else { "" }, &label(point)])
                        .extend(shares);
                }
            };
        if all || column.part_effects.is_empty() {
            let points = if all {
                column.effect.iter().collect()
            } else {
                main_points(&column.effect)
            };
            show(&column.name, points, &|point| effect_label(column, point));
        }
        for part in &column.part_effects {
            let points = if all {
                part.effect.iter().collect()
            } else {
                main_points(&part.effect)
            };
            show(
                &format!("{}: {}", column.name, part_name(part)),
                points,
                &|point| part_label(part, point),
            );
        }
    }
    grid
}

/// The commonest categories or some evenly ranked numbers, and a blank if training had any.
fn main_points(effect: &[EffectPoint]) -> Vec<&EffectPoint> {
    let (filled, blank) = effect.split_at(effect.partition_point(|it| it.value != Value::Blank));
    let numbers = filled.partition_point(|it| matches!(it.value, Value::Number(_)));
    let is_thinned = numbers > VALUES_SHOWN + 2;
    let thinned = |at: usize| &filled[1 + at * (numbers - 3) / (VALUES_SHOWN - 1)];
    let mut points = match is_thinned {
        true => Vec::from_iter((0..VALUES_SHOWN).map(thinned).chain(&filled[numbers..])),
        false => Vec::from_iter(filled.iter().take(VALUES_SHOWN + 2)),
    };
    points.extend(
        blank
            .iter()
            .filter(|it| it.share.is_some_and(|share| share > 0.0)),
    );
    points
}

fn describe_clustering(model: &ClusterInspection, all: bool) -> Summary {
    let clusters = count(model.clusters, "cluster");
    let method = format!("{}, {clusters}{}", model.method, with_m(model.m));
    let mut summary = Summary::default();
    summary
        .line("Clustering", method)
        .line("Scaling", model.scaling);
    if model.noise > 0.0 {
        summary.line("Noise", format!("{} rows", number(model.noise)));
    }
    let facts = (1..).zip(&model.sizes);
    let facts = facts.map(|(cluster, &size)| vec![format!("{cluster}"), number(size)]);
    let points = facts.zip(model.centers.iter().map(|it| Typical::of_centre(it)));
    let columns = &model.columns;
    summary.table(column_table(columns, all)).table(point_table(
        columns,
        &["cluster", "rows"],
        points,
        all,
    ));
    summary
}

/// Each point's facts under `header`, and its cells by importance.
fn point_table<'a>(
    columns: &[ColumnView],
    header: &[&str],
    points: impl Iterator<Item = (Vec<String>, Typical<'a>)>,
    all: bool,
) -> Grid {
    let mut points = points.peekable();
    // A sparse model has values only for its leading columns.
    let described = points.peek().map_or(0, |(_, values)| values.cells.len());
    let order = by_importance(columns, described);
    let mut grid = limited(Grid::new(header), POINTS_SHOWN, all);
    grid.extend(order.iter().map(|&place| &columns[place].name));
    for (facts, values) in points {
        let shown = |&place: &usize| values.text(columns, place);
        grid.row(facts).extend(order.iter().map(shown));
    }
    grid
}

fn column_table(columns: &[ColumnView], all: bool) -> Grid {
    let has_influence = columns[0].influence.is_some();
    let header = [
        "column",
        "importance",
        "influence",
        "encoding",
        "in training",
    ];
    let header = header
        .into_iter()
        .filter(|&it| has_influence || it != "influence");
    let mut grid = limited(Grid::new(header), COLUMNS_SHOWN, all);
    for place in by_importance(columns, usize::MAX) {
        let column = &columns[place];
        let (encoding, range) = match &column.code {
            Code::Number(code) => {
                let [min, max] = [code.min, code.max].map(|end| quantity(end, column.is_date));
                let kind = if column.is_date { "date" } else { "number" };
                let tails = if code.logarithmic {
                    ", by its logarithm"
                } else if code.tail.is_some() {
                    ", tails pulled in"
                } else {
                    ""
                };
                let between = if column.is_two_valued { "or" } else { "to" };
                (format!("{kind}{tails}"), format!("{min} {between} {max}"))
            }
            Code::Category(CategoryCode {
                lexicon: Some(lexicon),
                ..
            }) if !lexicon.shares.is_empty() => {
                let words = Vec::from_iter(
                    lexicon
                        .words
                        .iter()
                        .take(VALUES_SHOWN)
                        .map(|it| shortened(it)),
                );
                (
                    format!("text of {}", count(lexicon.shares.len(), "word")),
                    words.join(" | ") + " …",
                )
            }
            Code::Category(code) => {
                let (mut names, mut letters) = (Vec::new(), 0);
                for name in code.categories.iter().map(|it| category_of(column, it)) {
                    letters += name.chars().count() + 2;
                    if letters > CATEGORY_LETTERS && !names.is_empty() {
                        break;
                    }
                    names.push(name);
                }
                names.extend((names.len() < code.count()).then(|| "…".to_owned()));
                (format!("{} categories", code.count()), names.join(", "))
            }
        };
        let influence = column.influence.map(|it| {
            if column.used {
                percent(it.into())
            } else {
                String::new()
            }
        });
        grid.row([column.name.clone(), importance(column)])
            .extend(influence)
            .extend([encoding, range]);
    }
    grid
}

fn limited(grid: Grid, rows: usize, all: bool) -> Grid {
    if all {
        grid.uncut()
    } else {
        grid.most_rows(rows).rest_in("--all")
    }
}
