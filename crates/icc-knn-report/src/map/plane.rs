//! From encoded points to two coordinates.

use icc_kernels::{Points, random_stream};
use icc_knn::{
    ColumnView, Pca,
    encoding::{
        Code,
        pca::{mean, principal_axes},
    },
};

use super::Cloud;
use crate::{
    chart::{Axis, Ticks, extent},
    sampling::members,
    words::{among, percent, typical::category_of},
};

/// How much the rows count beside their classes' means: enough to settle an axis that those leave
/// open, as two classes do.
const ROW_WEIGHT: f32 = 0.02;

/// Which plane is wanted through more than two dimensions.
#[derive(Clone, Copy)]
pub enum View<'a> {
    /// That of the most variance, which owes nothing to the clusters.
    Variance,
    /// The one that spreads the classes most, given the places of the rows and then the centres.
    Classes(&'a Points),
}

pub struct Plane {
    pub x: Axis,
    pub y: Axis,
    pub rows: Vec<[f64; 2]>,
    pub centres: Vec<[f64; 2]>,
    /// Whether the axes are the table's only two columns.
    pub is_whole: bool,
    /// What the axes mean, if they are not columns.
    pub caption: String,
}

/// One coordinate of the rows and then the centres.
struct Coordinate {
    title: String,
    ticks: Ticks,
    values: Vec<f64>,
}

impl Plane {
    pub fn new(columns: &[ColumnView], rows: &Cloud, centres: &Cloud, view: View<'_>) -> Self {
        let all = [rows.points.values(), centres.points.values()].concat();
        let all = Points::new(all, centres.points.columns());
        let own = own_coordinates(columns, &all);
        let is_whole = own.as_ref().is_some_and(|own| own.len() == 2);
        let (mut coordinates, mut caption) = match own {
            Some(own) => (own, String::new()),
            None => {
                let basis = if rows.series.is_empty() {
                    centres
                } else {
                    rows
                };
                projected(columns, &all, basis, view)
            }
        };
        if coordinates.len() == 1 {
            coordinates.push(lanes(rows, centres));
            caption += " There is one dimension, so each group has a lane of its own.";
        }
        let (y, x) = (coordinates.remove(1), coordinates.remove(0));
        let mut points: Vec<_> = x
            .values
            .iter()
            .zip(&y.values)
            .map(|(&x, &y)| [x, y])
            .collect();
        let centres = points.split_off(rows.series.len());
        Self {
            x: x.axis(points.len()),
            y: y.axis(points.len()),
            rows: points,
            centres,
            is_whole,
            caption,
        }
    }
}

impl Coordinate {
    /// Holds all but the far outliers, which would squeeze the rest into a corner.
    fn axis(self, rows: usize) -> Axis {
        let mut sorted = self.values[..rows].to_vec();
        sorted.sort_by(f64::total_cmp);
        let [low, high] = extent(sorted[rows / 100..rows - rows / 100].iter().copied());
        let reach = match high - low {
            span if rows > 0 && span > 0.0 => span,
            _ => f64::INFINITY,
        };
        let is_near = |value: &f64| (low - reach..=high + reach).contains(value);
        let range = extent(self.values.into_iter().filter(is_near));
        Axis::new(self.title, range, self.ticks).padded(0.04)
    }
}

/// One or two numeric columns are shown as they are.
fn own_coordinates(columns: &[ColumnView], all: &Points) -> Option<Vec<Coordinate>> {
    let coordinate = |(at, column): (usize, &ColumnView)| match &column.code {
        Code::Number(code) if columns.len() <= 2 => Some(Coordinate {
            title: column.name.clone(),
            ticks: if column.is_date {
                Ticks::Dates
            } else {
                Ticks::Numbers
            },
            values: all.iter().map(|point| code.decode(point[at])).collect(),
        }),
        _ => None,
    };
    columns.iter().enumerate().map(coordinate).collect()
}

/// A second coordinate for points that have one: their series, with rows spread evenly about it.
fn lanes(rows: &Cloud, centres: &Cloud) -> Coordinate {
    let lane = |series: &Option<usize>| -series.map_or(-1.0, |series| series as f64);
    let spread = |row: usize| 0.6 * ((row as f64 * 0.618_034).fract() - 0.5);
    let spread_rows = rows
        .series
        .iter()
        .enumerate()
        .map(|(row, series)| lane(series) + spread(row));
    Coordinate {
        title: "one lane per group".to_owned(),
        ticks: Ticks::Named(Vec::new()),
        values: spread_rows.chain(centres.series.iter().map(lane)).collect(),
    }
}

/// `basis` is the first part of `all`, and chooses the plane.
fn projected(
    columns: &[ColumnView],
    all: &Points,
    basis: &Cloud,
    view: View<'_>,
) -> (Vec<Coordinate>, String) {
    let mapped = match view {
        View::Classes(places) => places,
        View::Variance => all,
    };
    let count = basis.series.len();
    let mut spread = mapped.select(&Vec::from_iter(0..count));
    let mut weights = vec![ROW_WEIGHT / count as f32; count];
    if let View::Classes(_) = view {
        let classes = members(&basis.series).into_values();
        let means = Vec::from_iter(classes.map(|rows| mean(spread.select(&rows).block())));
        means.iter().for_each(|mean| spread.push(mean));
        weights.resize(spread.rows(), 1.0 / means.len() as f32);
    }

    let spread = spread.block().weighted(Some(&weights));
    let axes = principal_axes(spread, Pca::Components(2), &mut random_stream(0, 0))
        .expect("nothing interrupts a pass over rows in memory");
    let scores = mapped.block().mapped(axes.block()).transposed();
    let by_coordinate = basis.points.transposed();
    let total: f64 = by_coordinate
        .iter()
        .map(|values| comoment(values, values))
        .sum();

    let mut caption = match view {
        View::Variance => "The axes are the rows' first principal components.",
        View::Classes(_) => {
            "The axes spread the classes as far as two directions can, so classes that overlap \
             here may still be apart in the others."
        }
    }
    .to_owned();
    let (mut coordinates, mut first_scatter) = (Vec::new(), 0.0);
    for (at, scores) in scores.iter().enumerate() {
        let scatter = comoment(&scores[..count], &scores[..count]);
        if at > 0 && scatter <= 1e-8 * first_scatter {
            break;
        }
        first_scatter = scatter;
        let name = format!("Axis {}", at + 1);
        if let Some(meaning) = meaning(columns, &by_coordinate, &scores[..count]) {
            caption += &format!(" {name} goes with {meaning}.");
        }
        coordinates.push(Coordinate {
            title: match view {
                View::Variance if total > 0.0 => {
                    format!(
                        "{name} ({} of the variance)",
                        percent((scatter / total).min(1.0))
                    )
                }
                _ => name,
            },
            ticks: Ticks::Numbers,
            values: scores.iter().map(|&score| score.into()).collect(),
        });
    }
    (coordinates, caption)
}

/// The sum of the products of two variables' deviations from their means.
fn comoment(a: &[f32], b: &[f32]) -> f64 {
    let mean = |values: &[f32]| values.iter().map(|&v| f64::from(v)).sum::<f64>() / a.len() as f64;
    let (mean_a, mean_b) = (mean(a), mean(b));
    let product = |(&a, &b): (&f32, &f32)| (f64::from(a) - mean_a) * (f64::from(b) - mean_b);
    a.iter().zip(b).map(product).sum()
}

/// The two columns that correlate most with an axis, such as "high length and low width".
fn meaning(columns: &[ColumnView], by_coordinate: &Points, scores: &[f32]) -> Option<String> {
    let scatter = comoment(scores, scores);
    let correlation =
        |values: &[f32]| comoment(values, scores) / (comoment(values, values) * scatter).sqrt();
    let mut correlations = by_coordinate.iter().map(correlation);
    let mut strongest = Vec::new();
    for column in columns {
        let own = correlations.by_ref().take(column.code.width()).enumerate();
        let own = own.filter(|(_, correlation)| correlation.abs() > 0.3);
        let Some((at, correlation)) = own.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())) else {
            continue;
        };
        let name = among(&column.name, columns.iter().map(|it| &it.name));
        let phrase = match (&column.code, correlation > 0.0) {
            (Code::Category(code), is) => {
                let category = category_of(column, code.categories.get(at)?);
                format!("{name} {} {category}", if is { "=" } else { "≠" })
            }
            (_, true) => format!("high {name}"),
            (_, false) => format!("low {name}"),
        };
        strongest.push((correlation.abs(), phrase));
    }
    strongest.sort_by(|a, b| b.0.total_cmp(&a.0));
    let phrases: Vec<_> = strongest
        .into_iter()
        .take(2)
        .map(|(_, phrase)| phrase)
        .collect();
    (!phrases.is_empty()).then(|| phrases.join(" and "))
}
