//! What a user may decide about training. Whatever is left open, the preset decides.

use std::ops::RangeInclusive;

use fcm_core::Method;
use fknn::{LossIncrease, Truth};
use icc::{Index, Kind};
use icc_kernels::{Cells, Monitor, Setting, random_stream};

use super::Threshold;
use crate::{
    ClassWeight, Direction, Pca, Preset, Result, Scaling,
    dataset::{Examples, FullTable, Target},
    error::ONLY_FOR_CLASSES,
    folds::{Split, Splitter, Tuning},
    model::{FoldModel, Predictor, loss_increases},
};

/// The most pairs of k and m, and the most counts per class, that may be tried.
const LARGEST_GRID: usize = 1000;

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub preset: Preset,
    /// The clusterer that finds each class's prototypes.
    pub method: Method,
    /// The index that picks their number.
    pub index: Index,
    /// The numbers of prototypes to try for each class.
    pub clusters: Option<RangeInclusive<usize>>,
    /// The clusterer's fuzzifier.
    pub cluster_m: Option<f64>,
    pub restarts: Option<usize>,
    pub scaling: Option<Scaling>,
    pub pca: Option<Pca>,
    pub k_grid: Option<Vec<usize>>,
    pub m_grid: Option<Vec<f64>>,
    pub max_prototypes: Option<usize>,
    pub class_weight: Option<ClassWeight>,
    pub threshold: Option<Threshold>,
    /// Each with the name or position of its column.
    pub directions: Vec<(String, Direction)>,
    pub positive: Option<String>,
    pub seed: u64,
}

/// The circumstances of one run, which no user chooses.
pub(crate) struct Run<'a> {
    /// The table of which the examples are a sample, if its other rows can be reached.
    pub full_table: Option<FullTable<'a>>,
    /// Whether the importance of the columns will be wanted. It costs a thread that is otherwise idle.
    pub wants_importance: bool,
    /// Whether the model will be kept, and not only judged.
    pub is_saved: bool,
    pub monitor: &'a Monitor,
}

impl Run<'_> {
    /// What shuffling each column of `cells` does to the `models` or, if there are none, to a
    /// predictor of `all` rows. `None` unless that is wanted.
    pub(super) fn loss_increases(
        &self,
        models: &[FoldModel],
        all: &Predictor,
        cells: &Cells,
        (truth, weights): (Truth<'_>, Option<&[f32]>),
    ) -> Option<Vec<LossIncrease>> {
        self.wants_importance.then(|| match models {
            [] => loss_increases(&[FoldModel::own(all, cells.rows())], cells, truth, weights),
            _ => loss_increases(models, cells, truth, weights),
        })
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            preset: Preset::Default,
            method: Method::Fcm,
            index: Index::Icc,
            clusters: None,
            cluster_m: None,
            restarts: None,
            scaling: None,
            pca: None,
            k_grid: None,
            m_grid: None,
            max_prototypes: None,
            class_weight: None,
            threshold: None,
            directions: Vec::new(),
            positive: None,
            seed: 0,
        }
    }
}

impl Settings {
    /// The recall for which a threshold is to be found.
    pub fn recall(&self) -> Option<f64> {
        self.threshold.as_ref()?.recall()
    }

    /// Those of the scorecard that a model with these is compared with.
    pub fn scorecard(&self) -> Self {
        Self {
            preset: Preset::Scorecard,
            pca: None,
            clusters: None,
            ..self.clone()
        }
    }

    /// A user who sets the prototypes or their vote gets one vote, to which those settings apply.
    pub(super) fn most_votes(&self) -> Option<usize> {
        let counts = self.clusters.is_some() || self.max_prototypes.is_some();
        (counts || self.k_grid.is_some() || self.m_grid.is_some()).then_some(1)
    }

    pub(super) fn scaling(&self) -> Scaling {
        match self.preset {
            // Its clusterer works in the learnt space.
            Preset::Default | Preset::Scorecard => self.scaling.unwrap_or(Scaling::Robust),
            Preset::Paper => icc_cluster::scaling_for(self.method, self.scaling, Scaling::Centred),
        }
    }

    /// The values of k and of m to try, each rising: the user's, or else these.
    pub(super) fn grid(&self, ks: &[usize], ms: &[f64]) -> (Vec<usize>, Vec<f64>) {
        let mut ks = self.k_grid.clone().unwrap_or(ks.to_vec());
        let mut ms = self.m_grid.clone().unwrap_or(ms.to_vec());
        ks.sort_unstable();
        ms.sort_by(f64::total_cmp);
        (ks, ms)
    }

    /// The splits on which a fit to `examples` is tuned, and what dealt them. Each split of a sample
    /// costs passes over its full table.
    pub(super) fn hold_out<'a>(
        &self,
        examples: &Examples<'a>,
        is_sample: bool,
    ) -> (Splitter<'a>, Vec<Split>) {
        const STREAM: u64 = u64::from_be_bytes(*b"held out");
        let sought = self.threshold.as_ref().filter(|it| it.recall().is_some());
        let threshold_class =
            sought.and_then(|it| Some(it.planned(examples.target.classes).ok()?.class as u32));
        let splitter = Splitter::new(examples.features, examples.strata(), examples.groups)
            .by(examples.scheme);
        let tuning = Tuning {
            threshold_class,
            is_sample,
        };
        let splits = splitter.tuning_splits(tuning, &mut random_stream(self.seed, STREAM));
        (splitter, splits)
    }

    pub(super) fn check(&self, target: Target<'_>) -> Result<()> {
        let (classes, class_count) = (target.classes, target.strata);
        if target.amounts.is_some() {
            Setting::Preset.require(self.preset != Preset::Paper, self.preset, ONLY_FOR_CLASSES)?;
            Setting::Recall.require(self.recall().is_none(), "set", ONLY_FOR_CLASSES)?;
        }
        self.positive_class(classes)?;
        let can_constrain = self.preset != Preset::Paper || self.directions.is_empty();
        Setting::Preset.require(
            can_constrain,
            self.preset,
            "default or scorecard, as some columns have directions",
        )?;
        let has_vote = self.preset != Preset::Scorecard;
        Setting::Pca.require(
            has_vote || self.pca.is_none(),
            "set",
            "left out, as a scorecard has points for each column",
        )?;
        (self.threshold.iter()).try_for_each(|it| it.planned(classes).map(drop))?;
        let selects = self.index.kind() != Kind::External && !self.index.is_diagnostic();
        Setting::Index.require(
            selects,
            self.index,
            "one that can choose a number of clusters, such as icc",
        )?;
        if let Some(counts) = &self.clusters {
            let (low, high) = (*counts.start(), *counts.end());
            Setting::PrototypesPerClass.require(
                (1..=high).contains(&low) && high - low < LARGEST_GRID,
                format!("{low}..{high}"),
                format!("a rising range of at most {LARGEST_GRID} counts, from 1 or more"),
            )?;
        }
        if let Some(most) = self.max_prototypes {
            let expected = format!(
                "at least the number of {}, {class_count}",
                if classes.is_empty() {
                    "bands of amounts"
                } else {
                    "classes"
                }
            );
            Setting::MaxPrototypes.require(most >= class_count, most, expected)?;
        }
        self.pca.map(Pca::check).transpose()?;
        let pairs =
            self.k_grid.as_ref().map_or(1, Vec::len) * self.m_grid.as_ref().map_or(1, Vec::len);
        let expected = format!("from 1 to {LARGEST_GRID}");
        Setting::GridSize.require((1..=LARGEST_GRID).contains(&pairs), pairs, expected)?;
        for &k in self.k_grid.iter().flatten() {
            Setting::GridNeighbours.require(k > 0, k, "at least 1")?;
        }
        for &m in self.m_grid.iter().flatten() {
            Setting::GridFuzzifier.require_fuzzifier(m)?;
        }
        if let Some(m) = self.cluster_m {
            Setting::ClusterFuzzifier.require_fuzzifier(m)?;
        }
        Ok(())
    }
}
