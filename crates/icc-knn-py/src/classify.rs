//! Training and evaluating models of classes and of amounts.

use std::sync::Arc;

use icc_knn::{
    AmountEvaluation, ClassWeight, Dataset, Error, Evaluation, Evaluator, Index, Result, Saved,
    Scaling, Split, Table, TimeColumn, Trained, Trainer, TrainingSummary,
};
use icc_table::{Kind, Values};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::{
    convert::{json, optional_values, value_error},
    features::{Coded, Features, Labels},
    model::Model,
    partitions::OnDask,
    settings::Settings,
    threads::Threads,
    wording::TERMS,
};

/// The `Labelled` of `_inputs.py`.
#[derive(FromPyObject)]
pub struct Labelled<'py> {
    features: Features<'py>,
    labels: Labels<'py>,
    are_classes: bool,
    weights: Option<PyReadonlyArray1<'py, f64>>,
    groups: Option<Coded<'py>>,
    by: Option<(String, Coded<'py>)>,
    texts: Vec<usize>,
    times: Option<Features<'py>>,
    splits: Option<Vec<(Vec<usize>, Vec<usize>)>>,
}

impl Labelled<'_> {
    /// The rest of the conversion, which needs no interpreter lock. It goes by the columns and classes
    /// of any `model`.
    fn dataset<'a>(
        &'a self,
        model: Option<&'a Model>,
    ) -> PyResult<impl FnOnce() -> Result<Dataset> + Send> {
        let Self {
            features,
            labels,
            are_classes,
            weights,
            groups,
            by,
            texts,
            times,
            splits,
        } = self;
        let times = times.as_ref().map(Features::rows).transpose()?;
        let classifier = model.map(Model::classifier).transpose()?;
        let kind = if let Labels::Classes(coded) = labels {
            Some(coded.value_type())
        } else {
            None
        };
        let (rows, labels) = (features.rows()?, labels.values()?);
        let weights = optional_values(weights)?;
        let groups = groups.as_ref().map(Coded::text).transpose()?;
        let by = by
            .as_ref()
            .map(|(name, cells)| cells.text().map(|it| (name, it)))
            .transpose()?;
        Ok(move || {
            let table = match model {
                Some(model) => model.table_of(rows)?,
                None => rows.interpreted(texts)?,
            };
            let amounts = labels.as_numbers().unwrap_or_default();
            let dataset = match (classifier, &labels) {
                (Some(model), Values::Text(labels)) => {
                    Dataset::for_model(model, &table, labels, weights)
                }
                (Some(model), _) => Dataset::amounts_for_model(model, &table, amounts, weights),
                (None, Values::Text(labels)) if *are_classes => {
                    Dataset::with_classes(table, labels, kind, weights)
                }
                (None, Values::Text(labels)) => Dataset::with_labels(table, labels, kind, weights),
                (None, _) => Dataset::with_amounts(table, amounts, weights),
            };
            let dataset =
                (groups.iter()).try_fold(dataset?.in_terms(TERMS), Dataset::with_groups)?;
            let dataset = by.iter().try_fold(dataset, |all, (name, cells)| {
                all.with_subgroups(name, cells)
            })?;
            match (times, splits) {
                (Some(times), _) => with_times(dataset, times.table()?),
                (_, Some(splits)) => dataset.with_splits(
                    splits
                        .iter()
                        .cloned()
                        .map(|(train, test)| Split { train, test }),
                ),
                _ => Ok(dataset),
            }
        })
    }
}

/// `times` has one column.
fn with_times(dataset: Dataset, times: Table) -> Result<Dataset> {
    let name = times.columns()[0].name.clone();
    let times = times
        .interpret(&[])
        .map_err(|_| Error::NoTimes(name.clone()))?;
    let is_date = times
        .roles()
        .is_some_and(|it| it.schema.features[0].kind == Kind::Date);
    match times.columns()[0].values.as_numbers() {
        Some(times) => dataset.with_times(TimeColumn { name, is_date }, times),
        None => Err(Error::NoTimes(name)),
    }
}

fn trainer(settings: &Settings<'_>) -> PyResult<Trainer> {
    let class_weight = match settings.get("class_factors")? {
        Some(factors) => Some(ClassWeight::Given(factors)),
        None => settings.named("class_weight")?,
    };
    let trainer = match (settings.get("threshold")?, settings.get("recall")?) {
        (Some::<(String, f64)>((class, threshold)), None) => {
            Trainer::new().threshold(class, threshold)
        }
        (None, Some::<(String, f64)>((class, recall))) => Trainer::new().recall(class, recall),
        (None, None) => Trainer::new(),
        _ => return Err(value_error("give threshold or recall, not both")),
    };
    Ok(trainer
        .preset(settings.named("preset")?.unwrap_or_default())
        .increasing(settings.or_default::<Vec<String>>("increasing")?)
        .decreasing(settings.or_default::<Vec<String>>("decreasing")?)
        .positive(settings.get::<String>("positive")?)
        .method(settings.named("method")?.unwrap_or_default())
        .index(settings.named("index")?.unwrap_or(Index::Icc))
        .clusters(settings.counts("n_clusters")?)
        .cluster_m(settings.get("cluster_m")?)
        .restarts(settings.get("n_init")?)
        .scaling(settings.named("scale")?)
        .pca(settings.named("pca")?)
        .k_grid(settings.get("k_grid")?)
        .m_grid(settings.get("m_grid")?)
        .max_prototypes(settings.get("max_prototypes")?)
        .class_weight(class_weight)
        .seed(settings.or_default("random_state")?))
}

/// The model and its summary.
#[pyfunction]
pub fn train(
    py: Python<'_>,
    data: Labelled<'_>,
    settings: Settings<'_>,
    others: Option<Py<PyAny>>,
) -> PyResult<(Model, String)> {
    let (dataset, trainer) = (data.dataset(None)?, trainer(&settings)?);
    settings.threads()?.run(py, |monitor| {
        let mut dataset = dataset()?;
        if let Some(others) = others {
            dataset = dataset.sample_of(Arc::new(OnDask(others)));
        }
        let Trained { model, summary } = trainer.monitor(monitor).train(&dataset)?;
        Ok((Model::new(Saved::Classifier(model)), json(&summary)))
    })
}

/// The model and its warnings.
#[pyfunction]
pub fn keep_all_rows(
    py: Python<'_>,
    data: Labelled<'_>,
    settings: Settings<'_>,
) -> PyResult<(Model, Vec<String>)> {
    let dataset = data.dataset(None)?;
    let (k, m) = (
        settings.or_default("n_neighbors")?,
        settings.or_default("m")?,
    );
    let scaling = settings.named("scale")?.unwrap_or(Scaling::Standard);
    settings.threads()?.run(py, |_| {
        let dataset = dataset()?;
        let model = icc_knn::Model::of_all_rows(&dataset, k, m, scaling)?;
        Ok((
            Model::new(Saved::Classifier(model)),
            dataset.summary().warnings.worded(),
        ))
    })
}

/// The page and the summary of a cross-validation.
#[pyfunction]
pub fn evaluate(
    py: Python<'_>,
    data: Labelled<'_>,
    settings: Settings<'_>,
) -> PyResult<(String, String)> {
    let (dataset, trainer) = (data.dataset(None)?, trainer(&settings)?);
    let (folds, repeats) = (settings.get("folds")?, settings.or_default("repeats")?);
    let (baselines, positive) = (
        settings.or_default("baselines")?,
        settings.get::<String>("positive")?,
    );
    settings.threads()?.run(py, |monitor| {
        let dataset = dataset()?;
        let evaluator = Evaluator::new(trainer.monitor(monitor))
            .folds(folds)
            .repeats(repeats)
            .baselines(baselines);
        reported(
            &dataset,
            || {
                evaluator
                    .evaluate(&dataset)?
                    .by(&dataset, positive.as_deref())
            },
            || evaluator.evaluate_amounts(&dataset),
        )
    })
}

/// The page and the summary of whichever evaluation suits the `dataset`.
fn reported(
    dataset: &Dataset,
    of_classes: impl FnOnce() -> Result<Evaluation>,
    of_amounts: impl FnOnce() -> Result<AmountEvaluation>,
) -> Result<(String, String)> {
    match dataset.amounts() {
        Some(_) => of_amounts()
            .map(|it| it.by(dataset))
            .map(|it| (icc_knn_report::amount_evaluation(&it), json(&it))),
        None => of_classes().map(|it| (icc_knn_report::evaluation(&it, dataset), json(&it))),
    }
}

/// The page and the summary of a model's answers to labelled rows.
#[pyfunction]
pub fn evaluate_model(
    py: Python<'_>,
    model: &Model,
    data: Labelled<'_>,
    positive: Option<String>,
    n_jobs: Option<isize>,
) -> PyResult<(String, String)> {
    let (classifier, dataset) = (model.classifier()?, data.dataset(Some(model))?);
    Threads::new(n_jobs)?.run(py, |_| {
        let dataset = dataset()?;
        reported(
            &dataset,
            || {
                classifier
                    .evaluate(&dataset)?
                    .by(&dataset, positive.as_deref())
            },
            || classifier.evaluate_amounts(&dataset),
        )
    })
}

#[pyfunction]
pub fn training_report(
    py: Python<'_>,
    model: &Model,
    summary: &str,
    data: Option<Labelled<'_>>,
    settings: Settings<'_>,
) -> PyResult<String> {
    let summary: Option<TrainingSummary> = serde_json::from_str(summary).map_err(value_error)?;
    let dataset = data
        .as_ref()
        .map(|it| it.dataset(Some(model)))
        .transpose()?;
    let model = model.classifier()?;
    settings.threads()?.run(py, |_| {
        let dataset = dataset.map(|dataset| dataset()).transpose()?;
        icc_knn_report::training(model, summary.as_ref(), dataset.as_ref())
    })
}
