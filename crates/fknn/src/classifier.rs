//! The classifier's parameters, checked on construction.

use std::sync::OnceLock;

use icc_kernels::{Interrupted, Points, Tiles};

/// Larger parameters could overflow a squared distance.
const LARGEST_PARAMETER: f32 = 1e18;

/// Parameters that do not make a classifier, or a descent that found none.
#[derive(Debug, thiserror::Error)]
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
    /// Gradient descent ended with numbers that are not finite.
    #[error("gradient descent diverged; check the table for extreme values or weights")]
    Diverged,
    /// Gradient descent was cancelled.
    #[error(transparent)]
    Interrupted(#[from] Interrupted),
}

pub(crate) fn require(holds: bool, fault: &'static str) -> Result<(), Error> {
    holds.then_some(()).ok_or(Error::Inconsistent(fault))
}

pub(crate) fn in_range(values: &[f32]) -> bool {
    values.iter().all(|value| value.abs() <= LARGEST_PARAMETER)
}

/// A fuzzy k-NN over labelled prototypes.
///
/// Each of the `k` prototypes `v` nearest to a point `z` votes for its class with strength
/// `exp(log_weight) · |z − v|^(−2/(m−1))`. Prototypes that tie for the last places share them, and
/// prototypes at distance zero share the whole vote.
///
/// Prototypes that have [values](Self::with_values) vote for those, and the answer is their mean by strength.
#[derive(Clone, Debug)]
pub struct Classifier {
    prototypes: Points,
    classes: Vec<u32>,
    class_count: usize,
    log_weights: Vec<f32>,
    values: Vec<f32>,
    k: usize,
    m: f64,
    floor: f32,
    /// The prototypes as tiles, made when the first lone row arrives.
    pub(crate) tiles: OnceLock<Tiles>,
}

impl PartialEq for Classifier {
    fn eq(&self, other: &Self) -> bool {
        let scalars = |it: &Self| (it.class_count, it.k, it.m, it.floor);
        (&self.prototypes, &self.classes) == (&other.prototypes, &other.classes)
            && (&self.log_weights, &self.values) == (&other.log_weights, &other.values)
            && scalars(self) == scalars(other)
    }
}

impl Classifier {
    /// A nearest-prototype classifier; `classes` are below `class_count`.
    pub fn new(prototypes: Points, classes: Vec<u32>, class_count: usize) -> Result<Self, Error> {
        require(
            !classes.is_empty() && classes.len() == prototypes.rows(),
            "there must be prototypes, with one class each",
        )?;
        require(
            classes.iter().all(|&class| (class as usize) < class_count),
            "a prototype has an unknown class",
        )?;
        require(
            in_range(prototypes.values()),
            "a prototype is not finite, or too large",
        )?;
        Ok(Self {
            log_weights: vec![0.0; classes.len()],
            values: Vec::new(),
            prototypes,
            classes,
            class_count,
            k: 1,
            m: 2.0,
            floor: 0.0,
            tiles: OnceLock::new(),
        })
    }

    /// Sets the number of neighbours, which is capped at the number of prototypes, and `m`.
    pub fn with_vote(self, k: usize, m: f64) -> Result<Self, Error> {
        check_vote(k, m)?;
        let k = k.min(self.classes.len());
        Ok(Self { k, m, ..self })
    }

    /// Sets the natural logarithm of each prototype's weight in the vote.
    pub fn with_log_weights(self, log_weights: Vec<f32>) -> Result<Self, Error> {
        require(
            log_weights.len() == self.classes.len() && in_range(&log_weights),
            "each prototype needs one finite weight",
        )?;
        Ok(Self {
            log_weights,
            ..self
        })
    }

    /// Gives each prototype a value, or none of them.
    pub fn with_values(self, values: Vec<f32>) -> Result<Self, Error> {
        require(
            [0, self.classes.len()].contains(&values.len()) && in_range(&values),
            "each prototype needs one finite value",
        )?;
        Ok(Self { values, ..self })
    }

    /// The same with all prototypes in one class.
    pub fn pooled(self) -> Self {
        Self {
            classes: vec![0; self.classes.len()],
            class_count: 1,
            ..self
        }
    }

    /// Gives every class this membership before the vote shares out the rest.
    pub fn with_floor(self, floor: f32) -> Result<Self, Error> {
        require(
            (0.0..1.0).contains(&(floor * self.class_count as f32)),
            "the least memberships must add up to less than one",
        )?;
        Ok(Self { floor, ..self })
    }

    /// The same vote among some of the prototypes, of which there must be at least one.
    pub fn select(&self, kept: &[usize]) -> Self {
        assert!(!kept.is_empty());
        Self {
            prototypes: self.prototypes.select(kept),
            classes: kept.iter().map(|&at| self.classes[at]).collect(),
            log_weights: kept.iter().map(|&at| self.log_weights[at]).collect(),
            values: kept
                .iter()
                .filter_map(|&at| self.values.get(at).copied())
                .collect(),
            k: self.k.min(kept.len()),
            tiles: OnceLock::new(),
            ..*self
        }
    }

    /// The prototypes.
    pub fn prototypes(&self) -> &Points {
        &self.prototypes
    }

    /// The class of each prototype.
    pub fn classes(&self) -> &[u32] {
        &self.classes
    }

    /// The number of classes.
    pub fn class_count(&self) -> usize {
        self.class_count
    }

    /// The natural logarithm of each prototype's weight in the vote.
    pub fn log_weights(&self) -> &[f32] {
        &self.log_weights
    }

    /// The value of each prototype, if they have any.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// The numbers in a row's answer: one for each class, or else the mean of the values.
    pub fn outputs(&self) -> usize {
        if self.values.is_empty() {
            self.class_count
        } else {
            1
        }
    }

    /// The number of neighbours that vote.
    pub fn k(&self) -> usize {
        self.k
    }

    /// The fuzzifier.
    pub fn m(&self) -> f64 {
        self.m
    }

    /// The least membership of any class.
    pub fn floor(&self) -> f32 {
        self.floor
    }
}

pub(crate) fn check_vote(k: usize, m: f64) -> Result<(), Error> {
    match (k, m) {
        (0, _) => Err(Error::NoNeighbours),
        _ if m > 1.0 && m.is_finite() => Ok(()),
        _ => Err(Error::Fuzzifier(m)),
    }
}
