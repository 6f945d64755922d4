//! The settings of training, and the step from a dataset to a model.

mod summary;
mod weights;

use std::{ops::RangeInclusive, sync::Arc};

use fcm_core::Method;
use icc::Index;
use icc_kernels::Monitor;

pub use self::{
    summary::{ClassTraining, GridCell, HeldOutScore, TrainingSummary},
    weights::ClassWeight,
};
use crate::{
    Dataset, Error, Model, Pca, Preset, Result, Scaling,
    learn::{Examples, Learnt, Settings, learn},
    model::{Parts, describe},
    remote::Remote,
};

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

    /// More rows, with classes numbered as in the dataset, which is then a sample. Each class's
    /// fuzzy c-means runs over both; all else sees the sample alone.
    pub fn remote(mut self, others: Arc<dyn Remote>) -> Self {
        self.settings.remote = Some(others);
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
        let rows: Vec<usize> = (0..data.rows()).collect();
        let weights = self.weights(data, &rows)?;
        let examples = Examples {
            features: data.features(),
            labels: data.labels(),
            class_count: data.classes().len(),
            weights: weights.as_deref(),
            groups: data.groups(),
        };
        let settings = Settings {
            estimate: true,
            ..self.settings.clone()
        };
        let Learnt {
            predictor,
            curves,
            grid,
            held_out,
            cells,
            ..
        } = learn(&examples, &settings, &self.monitor)?;
        let (shares, typical) = describe(&predictor, &examples, &cells);
        let model = Model::new(Parts {
            schema: data.schema.clone(),
            inputs: data.inputs.clone(),
            classes: data.classes().to_vec(),
            predictor,
            typical,
            encoded_limit: None,
            shares,
            preset: settings.preset,
            class_weights: (self.class_weight.as_ref())
                .map(|it| it.factors(data, &rows))
                .transpose()?,
            rows: data.summary().rows,
            held_out_accuracy: held_out.as_ref().map(|held_out| held_out.accuracy),
        });
        let model = model.ok_or(Error::Unusable)?;
        let findings = summary::Findings {
            curves,
            grid,
            held_out,
            weighted: weights.is_some(),
        };
        let summary = TrainingSummary::new(data, &settings, &model, findings)?;
        Ok(Trained { model, summary })
    }
}
