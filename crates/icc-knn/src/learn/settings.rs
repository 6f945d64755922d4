//! What a user may decide about training. Whatever is left open, the preset decides.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use fcm_core::Method;
use icc::{Index, Kind};
use icc_kernels::Setting;
use serde::{Deserialize, Serialize};

use super::{Pca, Whole};
use crate::{Error, Result, Scaling};

/// The most pairs of k and m, and the most counts per class, that may be tried.
const LARGEST_GRID: usize = 1000;

/// A complete set of training choices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// A curve for each column and prototypes in their space, learnt together by gradient descent,
    /// with the sharpness and m chosen on held-out rows.
    #[default]
    Default,
    /// The algorithm as Franco, Vidal and Cruz (2002) published it.
    Paper,
}

impl fmt::Display for Preset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Default => "default",
            Self::Paper => "paper",
        })
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let named = |preset: &Self| name.eq_ignore_ascii_case(&preset.to_string());
        [Self::Default, Self::Paper]
            .into_iter()
            .find(named)
            .ok_or_else(|| {
                Setting::Preset
                    .refuse(format!("{name:?}"), "default or paper")
                    .into()
            })
    }
}

#[derive(Clone, Debug)]
pub struct Settings {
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
    /// Whether to do work that serves only the held-out estimate.
    pub estimate: bool,
    /// Whether the importance of the columns will be wanted.
    pub importance: bool,
    /// The class whose threshold held-out rows will set.
    pub threshold_class: Option<u32>,
    /// The table of which the examples are a sample, if its other rows can be reached.
    pub whole: Option<Whole>,
    pub seed: u64,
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
            estimate: true,
            importance: false,
            threshold_class: None,
            whole: None,
            seed: 0,
        }
    }
}

impl Settings {
    pub(super) fn scaling(&self) -> Scaling {
        match self.preset {
            // Its clusterer works in the learnt space.
            Preset::Default => self.scaling.unwrap_or(Scaling::Robust),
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

    pub(super) fn check(&self, class_count: usize) -> Result<()> {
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
            let expected = format!("at least the number of classes, {class_count}");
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
