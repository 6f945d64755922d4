//! The classifier's parameters, checked on construction and on loading.

use std::sync::OnceLock;

use icc_kernels::{Block, Points, Tiles};
use serde::{Deserialize, Serialize};

use crate::single::Turned;

/// Larger parameters could overflow a squared distance.
const LARGEST_PARAMETER: f32 = 1e18;

/// Parameters that do not make a classifier.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The number of neighbours is zero.
    #[error("k must be at least 1")]
    NoNeighbours,
    /// The fuzzifier is not a finite number above one.
    #[error("m must be a number above 1, not {0}")]
    Fuzzifier(f64),
    /// The parts have different sizes or impossible values.
    #[error("{0}")]
    Inconsistent(&'static str),
}

/// The unchecked parts of a [`Classifier`], named as its methods are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Parameters {
    pub prototypes: Points,
    pub classes: Vec<u32>,
    pub class_count: usize,
    pub map: Option<Points>,
    pub log_weights: Vec<f32>,
    pub k: usize,
    pub m: f64,
}

/// A fuzzy k-NN over labelled prototypes.
///
/// Each of the `k` prototypes `v` nearest to a row `x` votes for its class with strength
/// `exp(log_weight) · |map · (x − v)|^(−2/(m−1))`. Ties in distance go to the earlier prototype.
/// Prototypes at distance zero share the whole vote.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Parameters", into = "Parameters")]
pub struct Classifier {
    pub(crate) parameters: Parameters,
    /// The prototypes after the map, if there is one.
    mapped: Option<Points>,
    /// Made when the first lone row arrives.
    pub(crate) turned: OnceLock<Turned>,
    /// The prototypes before the map, made when a row first seems unfamiliar.
    pub(crate) plain: OnceLock<Tiles>,
}

impl PartialEq for Classifier {
    fn eq(&self, other: &Self) -> bool {
        self.parameters == other.parameters
    }
}

impl Classifier {
    /// A nearest-prototype classifier with plain distances; `classes` are below `class_count`.
    pub fn new(prototypes: Points, classes: Vec<u32>, class_count: usize) -> Result<Self, Error> {
        let log_weights = vec![0.0; classes.len()];
        Parameters {
            prototypes,
            classes,
            class_count,
            map: None,
            log_weights,
            k: 1,
            m: 2.0,
        }
        .try_into()
    }

    /// Sets the number of neighbours, which is capped at the number of prototypes, and `m`.
    pub fn with_vote(mut self, k: usize, m: f64) -> Result<Self, Error> {
        check_vote(k, m)?;
        self.parameters.k = k.min(self.classes().len());
        self.parameters.m = m;
        Ok(self)
    }

    /// Restates a classifier of projected rows, `axes · x`, as a classifier of the rows `x`.
    /// `prototypes` are the same prototypes before projection.
    pub fn through(self, axes: &Points, prototypes: Points) -> Result<Self, Error> {
        let map = match &self.parameters.map {
            Some(map) => map.block().mapped(axes.transposed().block()),
            None => axes.clone(),
        };
        Parameters {
            prototypes,
            map: Some(map),
            ..self.parameters
        }
        .try_into()
    }

    /// The prototypes, in the space of the rows.
    pub fn prototypes(&self) -> &Points {
        &self.parameters.prototypes
    }

    /// The class of each prototype.
    pub fn classes(&self) -> &[u32] {
        &self.parameters.classes
    }

    /// The number of classes.
    pub fn class_count(&self) -> usize {
        self.parameters.class_count
    }

    /// The linear map applied before distances, one row per output. `None` is the identity.
    pub fn map(&self) -> Option<&Points> {
        self.parameters.map.as_ref()
    }

    /// The natural logarithm of each prototype's weight in the vote.
    pub fn log_weights(&self) -> &[f32] {
        &self.parameters.log_weights
    }

    /// The number of neighbours that vote.
    pub fn k(&self) -> usize {
        self.parameters.k
    }

    /// The fuzzifier.
    pub fn m(&self) -> f64 {
        self.parameters.m
    }

    /// The prototypes in the space where distances are measured.
    pub fn mapped_prototypes(&self) -> Block<'_> {
        self.mapped.as_ref().unwrap_or(self.prototypes()).block()
    }
}

pub(crate) fn check_vote(k: usize, m: f64) -> Result<(), Error> {
    match (k, m) {
        (0, _) => Err(Error::NoNeighbours),
        _ if m > 1.0 && m.is_finite() => Ok(()),
        _ => Err(Error::Fuzzifier(m)),
    }
}

impl TryFrom<Parameters> for Classifier {
    type Error = Error;

    fn try_from(parameters: Parameters) -> Result<Self, Error> {
        let Parameters {
            prototypes,
            classes,
            class_count,
            map,
            log_weights,
            k,
            m,
        } = &parameters;
        let require = |holds: bool, fault| holds.then_some(()).ok_or(Error::Inconsistent(fault));
        let in_range = |values: &[f32]| values.iter().all(|value| value.abs() <= LARGEST_PARAMETER);
        let (count, columns) = (prototypes.rows(), prototypes.columns());
        check_vote(*k, *m)?;
        require(*k <= count, "there are fewer prototypes than neighbours")?;
        require(
            classes.len() == count && log_weights.len() == count,
            "each prototype needs one class and one weight",
        )?;
        require(
            classes.iter().all(|&class| (class as usize) < *class_count),
            "a prototype has an unknown class",
        )?;
        require(
            in_range(prototypes.values()) && in_range(log_weights),
            "a prototype is not finite, or too large",
        )?;
        require(
            map.iter().all(|map| {
                map.columns() == columns
                    && (1..=columns).contains(&map.rows())
                    && in_range(map.values())
            }),
            "the map does not fit the prototypes",
        )?;
        let mapped = map
            .as_ref()
            .map(|map| prototypes.block().mapped(map.block()));
        Ok(Self {
            parameters,
            mapped,
            turned: OnceLock::new(),
            plain: OnceLock::new(),
        })
    }
}

impl From<Classifier> for Parameters {
    fn from(classifier: Classifier) -> Self {
        classifier.parameters
    }
}
