//! The settings of training, and the step from a dataset to a model.

mod errors;
mod neighbours;
mod summary;

use std::ops::RangeInclusive;

use fcm_core::Method;
use icc::Index;
use icc_kernels::Monitor;
use icc_validation::Sketch;

pub use self::{
    errors::HeldOutErrors,
    summary::{ClassTraining, GridCell, HeldOutScore, TrainingSummary},
};
use crate::{
    ClassWeight, Dataset, Direction, Error, Model, Pca, Preset, Result, Scaling,
    learn::{Goal, Run, Settings, Threshold, background, describe, learn},
    model::Parts,
};

/// Settings for training. Each has a default that suits most tables, and takes a value or `None`.
///
/// ```
/// use icc_knn::{Dataset, Preset, Trainer};
///
/// let heights = Vec::from_iter((0..30).chain(50..80).map(f64::from));
/// let labels = heights.iter().map(|&it| if it < 40.0 { "low" } else { "high" });
/// let data = Dataset::from_rows(&heights, 1, labels)?;
/// let trained = Trainer::new().preset(Preset::Paper).clusters(2..=4).train(&data)?;
/// assert!(trained.summary.prototypes <= 8);
/// # Ok::<(), icc_knn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Trainer {
    pub(crate) settings: Settings,
    pub(crate) monitor: Monitor,
}

/// A model, and how it came about.
#[derive(Clone, Debug)]
pub struct Trained {
    /// What predicts.
    pub model: Model,
    /// What was read, tried and chosen.
    pub summary: TrainingSummary,
}

impl Trainer {
    /// The default preset, with seed 0.
    pub fn new() -> Self {
        Self::default()
    }

    /// Learnt curves and prototypes, a scorecard, or the published algorithm. The other settings override its choices.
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
        self.settings.class_weight = class_weight.into();
        self
    }

    /// Gives the model a [threshold](crate::Model::with_threshold), in place of any earlier one or
    /// any [`recall`](Self::recall).
    pub fn threshold(mut self, class: impl Into<String>, threshold: f64) -> Self {
        let (class, goal) = (class.into(), Goal::Membership(threshold));
        self.settings.threshold = Some(Threshold { class, goal });
        self
    }

    /// Gives the model the highest threshold that finds this share of a class's held-out rows.
    pub fn recall(mut self, class: impl Into<String>, recall: f64) -> Self {
        let (class, goal) = (class.into(), Goal::Recall(recall));
        self.settings.threshold = Some(Threshold { class, goal });
        self
    }

    /// Has the answer never fall as one of these columns rises, whichever row it is. The answer is the amount, or the
    /// membership in the [positive](Self::positive) class. Columns go by name or by position from 1.
    pub fn increasing(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        self.directed(columns, Direction::Increasing)
    }

    /// Likewise has it never rise.
    pub fn decreasing(self, columns: impl IntoIterator<Item: Into<String>>) -> Self {
        self.directed(columns, Direction::Decreasing)
    }

    fn directed(
        mut self,
        columns: impl IntoIterator<Item: Into<String>>,
        direction: Direction,
    ) -> Self {
        (self.settings.directions).extend(columns.into_iter().map(|it| (it.into(), direction)));
        self
    }

    /// The class that directions and a scorecard's points are for. The default is the second of two.
    pub fn positive(mut self, class: impl Into<Option<String>>) -> Self {
        self.settings.positive = class.into();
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
        let (given, repeated) = (data.features(), data.repeated());
        let data = repeated.as_ref().map_or(data, |it| &it.data);
        let (settings, rows) = (&self.settings, Vec::from_iter(0..data.rows()));
        let class_weight = settings.class_weight.as_ref();
        let weights = data.training_weights(&rows, class_weight)?;
        let examples = data.examples(weights.as_deref());
        let run = Run {
            full_table: data.full_table(),
            wants_importance: true,
            is_saved: true,
            monitor: &self.monitor,
        };
        let learnt = learn(&examples, settings, &run)?;

        let importance = learnt
            .predictor
            .importance(learnt.increases.as_deref().unwrap_or_default());
        let (own_weights, one_class) = (
            data.training_weights(&rows, None)?,
            vec![0; data.amounts().map_or(0, <[f64]>::len)],
        );
        let (mut own, mut class_rows) = (
            data.examples(own_weights.as_deref()),
            data.summary().class_rows.clone(),
        );
        if data.amounts().is_some() {
            (own.target.labels, own.target.strata, class_rows) =
                (&one_class, 1, vec![data.summary().rows]);
        }
        let ((description, shares), (background, sketch)) = rayon::join(
            || describe(&learnt, &own, &class_rows, importance),
            || (background(&learnt, &own), Sketch::of(given)),
        );
        let (score, errors) = (
            HeldOutScore::of(&learnt, &examples),
            HeldOutErrors::of(&learnt, &examples),
        );
        let model = Model::new(Parts {
            schema: data.schema.clone(),
            inputs: data.inputs.clone(),
            classes: data.classes().to_vec(),
            predictor: learnt.predictor.clone(),
            decision: learnt.decision,
            description: Some(description),
            background,
            sketch: Some(sketch),
            encoded: None,
            shares,
            preset: settings.preset,
            class_weights: class_weight.map(|it| it.factors(data, &rows)).transpose()?,
            rows: data.summary().rows,
            held_out_accuracy: score.map(|score| score.accuracy),
            held_out_rmse: errors.map(|it| it.scores.rmse),
            directions: settings.directed(&examples)?,
            positive: settings.positive_class(data.classes())?,
            margins: learnt.margins.clone(),
        });
        let model = model.ok_or(Error::Unusable)?;
        let summary = TrainingSummary::new(data, settings, &model, learnt, (score, errors))?;
        Ok(Trained { model, summary })
    }
}
