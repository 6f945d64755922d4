//! The settings of training, and the step from a dataset to a model.

mod summary;
mod threshold;
mod weights;

use std::ops::RangeInclusive;

use fcm_core::Method;
use icc::Index;
use icc_kernels::{Monitor, Sample, random_stream};
use icc_validation::Sketch;

pub use self::{
    summary::{ClassTraining, GridCell, HeldOutScore, TrainingSummary},
    weights::ClassWeight,
};
use crate::{
    Dataset, Error, Model, Pca, Preset, Result, Scaling,
    learn::{Learnt, Settings, learn},
    model::{Background, Description, Parts, Predictor},
};

/// Curves are found to be negligible on this many rows.
const PRUNING_ROWS: usize = 1024;

/// Settings for training. Each has a default that suits most tables, and takes a value or `None`.
///
/// ```
/// use icc_knn::{DataOptions, Dataset, Preset, Trainer};
///
/// let iris = Dataset::open("../../fixtures/iris.csv", &DataOptions::default())?;
/// let trained = Trainer::new().preset(Preset::Paper).clusters(2..=4).train(&iris)?;
/// assert!(trained.summary.prototypes <= 12);
/// # Ok::<(), icc_knn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Trainer {
    pub(crate) settings: Settings,
    pub(crate) class_weight: Option<ClassWeight>,
    target: Option<(String, threshold::Target)>,
    pub(crate) monitor: Monitor,
}

/// A model, and how it came about.
#[derive(Clone, Debug)]
pub struct Trained {
    /// The classifier.
    pub model: Model,
    /// What was read, tried and chosen.
    pub summary: TrainingSummary,
}

impl Trainer {
    /// The default preset, with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Learnt curves and prototypes, or the published algorithm. The other settings override its choices.
    pub fn preset(mut self, preset: Preset) -> Self {
        self.settings.preset = preset;
        self
    }

    /// The clusterer that finds each class's prototypes. The default is fuzzy c-means.
    pub fn method(mut self, method: Method) -> Self {
        self.settings.method = method;
        self
    }

    /// The validity index that picks each class's number of prototypes. The default is ICC.
    pub fn index(mut self, index: Index) -> Self {
        self.settings.index = index;
        self
    }

    /// The numbers of prototypes to try for each class.
    pub fn clusters(mut self, clusters: impl Into<Option<RangeInclusive<usize>>>) -> Self {
        self.settings.clusters = clusters.into();
        self
    }

    /// The clusterer's fuzzifier, above 1.
    pub fn cluster_m(mut self, m: impl Into<Option<f64>>) -> Self {
        self.settings.cluster_m = m.into();
        self
    }

    /// The clusterer's starts for each number of prototypes.
    pub fn restarts(mut self, restarts: impl Into<Option<usize>>) -> Self {
        self.settings.restarts = restarts.into();
        self
    }

    /// How numeric columns are scaled.
    pub fn scaling(mut self, scaling: impl Into<Option<Scaling>>) -> Self {
        self.settings.scaling = scaling.into();
        self
    }

    /// Measures distances among the leading principal components only.
    pub fn pca(mut self, pca: impl Into<Option<Pca>>) -> Self {
        self.settings.pca = pca.into();
        self
    }

    /// The numbers of voting neighbours to try.
    pub fn k_grid(mut self, grid: impl Into<Option<Vec<usize>>>) -> Self {
        self.settings.k_grid = grid.into();
        self
    }

    /// The vote's fuzzifiers to try, each above 1.
    pub fn m_grid(mut self, grid: impl Into<Option<Vec<f64>>>) -> Self {
        self.settings.m_grid = grid.into();
        self
    }

    /// The most prototypes in all, at least one per class.
    pub fn max_prototypes(mut self, most: impl Into<Option<usize>>) -> Self {
        self.settings.max_prototypes = most.into();
        self
    }

    /// Multiplies each row's weight by a factor for its class.
    pub fn class_weight(mut self, class_weight: impl Into<Option<ClassWeight>>) -> Self {
        self.class_weight = class_weight.into();
        self
    }

    /// The same seed and data give the same model, at any number of threads.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// Hears of progress, and may cancel.
    pub fn monitor(mut self, monitor: Monitor) -> Self {
        self.monitor = monitor;
        self
    }

    /// Trains on every row of `data`, on all threads of the current rayon pool.
    ///
    /// # Errors
    /// If a setting is out of range or does not suit the data, or the monitor cancels.
    pub fn train(&self, data: &Dataset) -> Result<Trained> {
        let threshold_class = self.recall_class(data.classes())?;
        let rows: Vec<usize> = (0..data.rows()).collect();
        let weights = self.weights(data, &rows)?;
        let examples = data.examples(weights.as_deref());
        let settings = Settings {
            estimate: true,
            importance: true,
            threshold_class,
            whole: data.whole(),
            ..self.settings.clone()
        };
        let Learnt {
            mut predictor,
            curves,
            grid,
            held_out,
            cells,
            trials,
            all_rows,
            rises,
        } = learn(&examples, &settings, &self.monitor)?;
        if let (Preset::Default, Some(cells)) = (settings.preset, cells.as_dense()) {
            let sample = cells.select(&Sample::choose(
                &rows,
                PRUNING_ROWS,
                &mut random_stream(0, 0),
            ));
            predictor.embedding = (predictor.embedding.take())
                .map(|it| it.without_negligible(&predictor.classifier, sample.block()));
        }
        let facts = |row: usize| (data.labels()[row], data.weight(row));
        let decision = self.decision(data.classes(), |class| {
            held_out.as_ref()?.ranking(class, &facts)
        })?;

        let importance = predictor.importance(rises.unwrap_or_else(|| {
            let judges = match trials.is_empty() {
                true => &[(predictor.clone(), rows.clone())],
                false => &trials[..],
            };
            Predictor::loss_rises(judges, &cells, data.labels(), examples.weights)
        }));
        let own_weights = Self::new().weights(data, &rows)?;
        let unfavoured = data.examples(own_weights.as_deref());
        let importance = (importance, !trials.is_empty());
        let ((description, shares), (background, sketch)) = rayon::join(
            || {
                Description::of(
                    &predictor,
                    &unfavoured,
                    &data.summary().class_rows,
                    &cells,
                    importance,
                )
            },
            || {
                let background = |cells| Background::of(&predictor, &unfavoured, cells);
                (
                    cells.as_dense().and_then(background),
                    Sketch::of(data.features()),
                )
            },
        );
        let findings = summary::Findings::new(data, &examples, held_out, decision, (curves, grid));
        let model = Model::new(Parts {
            schema: data.schema.clone(),
            inputs: data.inputs.clone(),
            classes: data.classes().to_vec(),
            predictor,
            decision,
            description: Some(description),
            background,
            sketch: Some(sketch),
            encoded: None,
            shares,
            preset: settings.preset,
            class_weights: (self.class_weight.as_ref())
                .map(|it| it.factors(data, &rows))
                .transpose()?,
            rows: data.summary().rows,
            held_out_accuracy: findings.score.map(|score| score.accuracy),
        });
        let model = model.ok_or(Error::Unusable)?;
        let mut summary = TrainingSummary::new(data, &settings, &model, findings)?;
        summary.all_rows = all_rows;
        (summary.threshold.iter_mut()).for_each(|it| it.recall = self.sought_recall());
        Ok(Trained { model, summary })
    }
}
