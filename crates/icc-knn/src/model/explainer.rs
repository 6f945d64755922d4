//! What contributions are measured against, and how the gap to that is shared out.

use std::path::Path;

use fknn::{Shapley, posterior};
use icc_kernels::{CellBlock, Cells, Points, Sample, Setting, SparsePoints, Thinning};
use icc_table::{ReadOptions, Reader, Table};

use super::{Background, Model, Preset, class_named};
use crate::Result;

/// The background of Shapley values has about this many cells,
const BACKGROUND_CELLS: usize = 1024;
/// in a number of rows within these bounds.
const BACKGROUND_ROWS: (usize, usize) = (16, 64);
/// They are drawn from at most this many of the rows that the user gives.
const GIVEN_ROWS: usize = 32_768;

/// Explains a model's answers. By default it explains each row's predicted class, against rows like those of training.
///
/// ```
/// use icc_knn::{Dataset, Trainer};
///
/// let heights = Vec::from_iter((0..30).chain(50..80).map(f64::from));
/// let labels = heights.iter().map(|&it| if it < 40.0 { "low" } else { "high" });
/// let data = Dataset::from_rows(&heights, 1, labels)?;
/// let model = Trainer::new().train(&data)?.model;
/// let (low, last) = (data.features().slice(0..30), data.features().slice(59..60));
/// let why = model.explainer().for_class("low")?.against(&low)?.explain(&last)?.remove(0);
/// assert!(why.base > Some(0.9) && why.columns[0].contribution < -0.8);
/// # Ok::<(), icc_knn::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Explainer<'a> {
    pub(super) model: &'a Model,
    pub(super) class: Option<usize>,
    pub(super) rows: usize,
    given: Option<Background>,
}

impl Model {
    /// An explainer with the defaults of [`explain`](Self::explain).
    pub fn explainer(&self) -> Explainer<'_> {
        let additive = self.parts.predictor.additive();
        let used = (0..self.features().len()).filter(|&column| additive.is_used(column));
        let rows =
            (BACKGROUND_CELLS / used.count().max(1)).clamp(BACKGROUND_ROWS.0, BACKGROUND_ROWS.1);
        Explainer {
            model: self,
            class: None,
            rows,
            given: None,
        }
    }
}

impl Explainer<'_> {
    /// Explains every row's membership in this class, whichever is predicted.
    ///
    /// # Errors
    /// If the model has no such class.
    pub fn for_class(self, class: &str) -> Result<Self> {
        Ok(Self {
            class: Some(class_named(Setting::Class, class, self.model.classes())?),
            ..self
        })
    }

    /// Measures against the rows of a table, such as approved applicants. The base is then their mean answer.
    ///
    /// # Errors
    /// If a feature is absent, no row has a value, or the model is of sparse rows.
    pub fn against(self, table: &Table) -> Result<Self> {
        let (model, predictor) = (self.model, &self.model.parts.predictor);
        let argument = Setting::Argument("the background");
        argument.require(
            !model.is_sparse(),
            "given",
            "left out, as sparse rows are measured against zeros",
        )?;
        let table = table.select(&Sample::scattered(table.rows(), GIVEN_ROWS));
        let encoded = predictor.cells(&*model.schema().conform(&table)?)?;
        let rows = Vec::from_iter((0..table.rows()).filter(|&row| !encoded.is_blank(row)));
        argument.require(!rows.is_empty(), "empty", "at least one row with values")?;
        let all = Background {
            cells: encoded.points.select(&rows),
            weights: vec![1.0 / rows.len() as f32; rows.len()],
        };
        // A scorecard needs no orders of the columns, and so can afford more rows.
        let most = if model.preset() == Preset::Scorecard {
            Background::MOST_ROWS
        } else {
            BACKGROUND_ROWS.1
        };
        let given = if rows.len() <= most {
            all
        } else {
            all.thinned(predictor, most, None)
        };
        Ok(Self {
            given: Some(given),
            ..self
        })
    }

    /// The same for the rows of a file.
    ///
    /// # Errors
    /// As for [`against`](Self::against), or if the file cannot be read.
    pub fn against_file(self, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let (reader, schema) = Reader::open_for(self.model.schema(), &[path], options)?;
        let (thinning, mut first) = (
            Thinning::to(GIVEN_ROWS as f64 / reader.estimated_rows().max(1) as f64),
            0,
        );
        let mut all: Option<Table> = None;
        for batch in reader.batches(&schema.features) {
            let batch = batch?;
            let kept = batch.select(&Vec::from_iter(
                (0..batch.rows()).filter(|row| thinning.contains(first + row)),
            ));
            first += batch.rows();
            match &mut all {
                Some(all) => all.append(&kept),
                None => all = Some(kept),
            }
        }
        let empty = || {
            Setting::Argument("the background")
                .refuse(reader.name(), "a file with at least one row of values")
        };
        self.against(&all.ok_or_else(empty)?)
    }

    /// Has some `work` done with what finds contributions.
    pub(super) fn with_contributions<T>(&self, work: impl FnOnce(&Contributions<'_>) -> T) -> T {
        let (model, predictor) = (self.model, &self.model.parts.predictor);
        if model.preset() == Preset::Scorecard {
            // An average row has no points.
            let sums = self.given.as_ref().map(|it| predictor.sums(it.block()).0);
            let sums = sums.unwrap_or_else(|| {
                Points::zeros(1, model.embedding().map_or(1, |it| it.dimensions()))
            });
            let (scores, answers) = (
                model.blend().evidence(sums.block()),
                model.blend().memberships(sums.block()),
            );
            return work(&Contributions {
                model,
                sharing: Sharing::ByPoints {
                    rows: self.given.as_ref(),
                    scores,
                    answers,
                },
            });
        }
        let (additive, background) = (
            predictor.additive(),
            self.given.clone().unwrap_or_else(|| self.made_up()),
        );
        let shapley = Shapley::new(
            &*additive,
            background.block(),
            predictor.votes(background.block()).memberships,
        );
        work(&Contributions {
            model,
            sharing: Sharing::Shapley(shapley),
        })
    }

    fn made_up(&self) -> Background {
        let (model, rows) = (self.model, self.rows);
        let Background { cells, weights } = match model.parts.predictor.dense_columns() {
            0 => Background {
                cells: Cells::new(
                    Vec::new(),
                    0,
                    SparsePoints::collect(&vec![0; rows], 0, [].into_iter()),
                ),
                weights: vec![1.0 / rows as f32; rows],
            },
            _ => model.background(rows),
        };
        Background {
            cells: if model.is_sparse() {
                cells.without_sparse()
            } else {
                cells
            },
            weights,
        }
    }
}

/// Shares out the gap between a row's answer and the mean answer of some background rows.
pub(super) struct Contributions<'a> {
    model: &'a Model,
    sharing: Sharing<'a>,
}

enum Sharing<'a> {
    Shapley(Shapley<'a>),
    /// In proportion to the points, as Aumann and Shapley's value does, so that nothing is sampled. The background
    /// `rows`, or else one average row, have these scores and answers.
    ByPoints {
        rows: Option<&'a Background>,
        scores: Points,
        answers: Points,
    },
}

impl Contributions<'_> {
    /// The background's mean memberships, or its mean amount.
    pub fn base(&self) -> Vec<f64> {
        let means = match &self.sharing {
            Sharing::Shapley(shapley) => shapley.base(),
            Sharing::ByPoints { rows, answers, .. } => answers
                .block()
                .weighted(rows.map(|it| &it.weights[..]))
                .means(),
        };
        means
            .into_iter()
            .map(|mean| {
                self.model
                    .amount_scale()
                    .map_or(mean, |it| it.in_units(mean))
            })
            .collect()
    }

    /// The cells × outputs contributions of one `row` of `cells`, which has this `answer`.
    pub fn per_cell(&self, cells: CellBlock<'_>, row: usize, answer: &[f32]) -> Vec<f64> {
        let (model, dense, all) = (
            self.model,
            cells.dense_row(row),
            Vec::from_iter(cells.row(row)),
        );
        let mut values = match &self.sharing {
            Sharing::Shapley(shapley)
                if model.doubts().iter().all(|it| it.estimate(dense).is_none()) =>
            {
                shapley.values(&all, answer)
            }
            Sharing::Shapley(shapley) => shapley
                .of(&*model.parts.predictor.additive_like(dense))
                .values(&all, answer),
            Sharing::ByPoints {
                rows,
                scores,
                answers,
            } => {
                let (own, mut values) = (self.points(dense), vec![0.0; dense.len() * answer.len()]);
                for (other, start) in scores.iter().zip(answers.iter()).enumerate() {
                    let (mut gaps, weight) =
                        (own.clone(), rows.map_or(1.0, |it| it.weights[other].into()));
                    if let Some(rows) = rows {
                        let theirs = self.points(rows.block().dense_row(other));
                        gaps.values_mut()
                            .iter_mut()
                            .zip(theirs.values())
                            .for_each(|(gap, it)| *gap -= it);
                    }
                    let shares = along_the_line(&gaps, start, answer, model);
                    values
                        .iter_mut()
                        .zip(shares)
                        .for_each(|(value, share)| *value += weight * share);
                }
                values
            }
        };
        if let Some(scale) = model.amount_scale() {
            values.iter_mut().for_each(|it| *it *= scale.unit);
        }
        values
    }

    /// The same for features × outputs.
    pub fn per_feature(&self, cells: CellBlock<'_>, row: usize, answer: &[f32]) -> Vec<f64> {
        let (values, outputs) = (self.per_cell(cells, row, answer), answer.len());
        let mut all = vec![0.0; self.model.features().len() * outputs];
        for ((place, _), own) in cells.row(row).zip(values.chunks(outputs)) {
            let totals = all[self.model.encoding().owner(place).0 * outputs..].iter_mut();
            totals.zip(own).for_each(|(total, own)| *total += own);
        }
        all
    }

    /// Features × outputs, for the `dense` cells of one row of a scorecard.
    pub fn points(&self, dense: &[f32]) -> Points {
        let range = self.model.blend().points();
        let mut points = Points::zeros(dense.len(), range.len());
        for curve in self.model.embedding().iter().flat_map(|it| it.curves()) {
            let own = points.row_mut(curve.column);
            curve.terms(dense[curve.column], |term, weight| {
                (own.iter_mut().zip(&curve.table().row(term)[range.clone()]))
                    .for_each(|(sum, it)| *sum += weight * it);
            });
        }
        points
    }
}

/// What each column's `gaps` in points do on the straight way from a `start`, with its scores and its answer, to an `end`.
fn along_the_line(
    gaps: &Points,
    (scores, start): (&[f32], &[f32]),
    end: &[f32],
    model: &Model,
) -> Vec<f64> {
    const STEPS: usize = 32;
    let outputs = start.len();
    let totals = Vec::from_iter((0..outputs).map(|at| gaps.iter().map(|it| it[at]).sum::<f32>()));
    // The mean slope of each output by each score.
    let mut slopes = vec![0.0; outputs * outputs];
    let way = (0..STEPS).flat_map(|step| {
        scores
            .iter()
            .zip(&totals)
            .map(move |(own, gap)| own + gap * (step as f32 + 0.5) / STEPS as f32)
    });
    let mut way = Points::new(way.collect(), outputs);
    match model.blend().link() {
        Some(link) => {
            link.apply(way.values_mut());
            slopes[0] = way
                .values()
                .iter()
                .map(|&it| f64::from(link.variance(it)))
                .sum();
        }
        None => {
            for step in posterior(way, model.blend().log_priors()).iter() {
                for (at, slope) in slopes.iter_mut().enumerate() {
                    *slope += f64::from(step[at / outputs])
                        * (f64::from(at / outputs == at % outputs) - f64::from(step[at % outputs]));
                }
            }
        }
    }
    let share = |gaps: &[f32], output: usize| -> f64 {
        slopes[output * outputs..]
            .iter()
            .zip(gaps)
            .map(|(slope, &gap)| slope * f64::from(gap))
            .sum::<f64>()
            / STEPS as f64
    };
    let mut shares = Vec::from_iter(
        gaps.iter()
            .flat_map(|own| (0..outputs).map(|output| share(own, output))),
    );
    // What the steps or a bound leave over is spread by size, which keeps the signs and the order.
    for output in 0..outputs {
        let own = || shares.iter().skip(output).step_by(outputs);
        let (found, sizes) = (
            own().sum::<f64>(),
            own().map(|it| it.abs()).sum::<f64>().max(f64::MIN_POSITIVE),
        );
        let left = f64::from(end[output]) - f64::from(start[output]) - found;
        shares
            .iter_mut()
            .skip(output)
            .step_by(outputs)
            .for_each(|it| *it += left * it.abs() / sizes);
    }
    shares
}
