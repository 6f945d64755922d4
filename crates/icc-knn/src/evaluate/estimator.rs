//! The ways to learn from one part of a dataset and answer another.

use std::{ops::Range, sync::Arc};

use fcm_core::Method;
use fknn::{Votes, by_class};
use icc_cluster::{LabelledClusters, scaling_for};
use icc_kernels::Points;
use icc_table::{Kind, Schema, Table};

use crate::{
    Dataset, Predictions, Preset, Result, Scaling, Trainer,
    dataset::{Examples, Target},
    encoding::Encoded,
    folds::{Scheme, Split},
    learn::{Learnt, Run, Settings, learn, published_alone, with_random_prototypes},
    model::{Decision, Predictor, Voter},
};

/// The neighbours of the k-NN baseline, which vote by inverse squared distance.
const PLAIN_NEIGHBOURS: usize = 5;
/// The published grid, from which a clusterer's fuzzifier with most training hits is taken.
const FUZZIFIERS: [f64; 4] = [1.1, 1.25, 1.5, 2.0];

/// A classifier to be judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Estimator {
    /// The trainer as it was set up.
    Trainer,
    /// A vote among as many training rows, drawn at random, as the subject has prototypes.
    RandomPrototypes,
    /// The published algorithm.
    Paper,
    /// Points alone.
    Scorecard,
    /// A k-NN over every training row.
    Knn,
    /// Clusters of the unlabelled rows, each given to a class.
    Clusterer(Method),
}

/// The training part of a split, in which some classes may have no row.
pub(super) struct TrainingSet<'a> {
    trainer: &'a Trainer,
    all_classes: Arc<[String]>,
    features: Table,
    schema: &'a Schema,
    scheme: Scheme,
    /// The classes that have a row. `labels` are places in this list.
    present: Vec<u32>,
    /// Their names.
    classes: Vec<String>,
    labels: Vec<u32>,
    amounts: Option<Vec<f64>>,
    weights: Option<Vec<f32>>,
    groups: Option<Vec<u32>>,
}

/// Answers over all of the dataset's classes.
pub(super) struct Answers {
    pub predictions: Predictions,
    /// The number of prototypes or clusters behind them, for each class that had a training row.
    pub prototypes: Vec<usize>,
    /// A fuzzy hit is a membership in the true class above one over this.
    pub voters: usize,
    pub decision: Option<Decision>,
    /// Of each column, if a date among them may make random folds mislead.
    pub importance: Option<Vec<f32>>,
}

impl<'a> TrainingSet<'a> {
    pub fn new(trainer: &'a Trainer, data: &'a Dataset, split: &Split) -> Result<Self> {
        let own = || split.train.iter().map(|&row| data.labels()[row]);
        let mut present: Vec<u32> = own().collect();
        present.sort_unstable();
        present.dedup();
        Ok(Self {
            trainer,
            all_classes: data.classes().into(),
            features: data.features().select(&split.train),
            schema: &data.schema,
            scheme: data.scheme.within(split),
            labels: own()
                .map(|class| present.partition_point(|&other| other < class) as u32)
                .collect(),
            classes: Vec::from_iter(
                present
                    .iter()
                    .filter_map(|&at| data.classes().get(at as usize).cloned()),
            ),
            amounts: (data.amounts()).map(|all| split.train.iter().map(|&row| all[row]).collect()),
            present,
            weights: data.training_weights(&split.train, trainer.settings.class_weight.as_ref())?,
            groups: (data.groups())
                .map(|groups| split.train.iter().map(|&row| groups[row]).collect()),
        })
    }

    /// Fits `estimator`, and has it answer the rows of `test`. Random prototypes come in the
    /// given `counts`.
    pub fn answers(&self, estimator: Estimator, counts: &[usize], test: &Table) -> Result<Answers> {
        let examples = self.examples();
        let (mut own, mut decision, mut importance) = (self.trainer.settings.clone(), None, None);
        if let Some(threshold) = &own.threshold {
            // A class with no training row gets no vote, whatever its threshold.
            let class = threshold.planned(&self.all_classes)?.class as u32;
            own.threshold.take_if(|_| !self.present.contains(&class));
        }
        if own
            .positive_class(&self.all_classes)?
            .is_some_and(|it| !self.present.contains(&(it as u32)))
        {
            (own.positive, own.directions) = Default::default();
        }
        let paper = Settings {
            preset: Preset::Paper,
            seed: own.seed,
            ..Settings::default()
        };
        let monitor = &self.trainer.monitor.muted();
        let knn = || Predictor::of_all_rows(&examples, PLAIN_NEIGHBOURS, 2.0, Scaling::Standard);
        let predictor = match estimator {
            // Nothing can be learnt from one class, and any k-NN answers with it.
            _ if self.present.len() == 1 => knn()?,
            Estimator::Knn => knn()?,
            Estimator::Clusterer(method) => return self.by_clusters(method, test),
            Estimator::Trainer | Estimator::Scorecard => {
                let is_subject = estimator == Estimator::Trainer;
                let learnt =
                    self.learn(&if is_subject { own } else { own.scorecard() }, is_subject)?;
                decision = learnt.decision.map(|it| Decision {
                    class: self.present[it.class] as usize,
                    ..it
                });
                importance = learnt.increases.map(|it| learnt.predictor.importance(&it));
                learnt.predictor
            }
            Estimator::Paper => published_alone(&examples, &paper, monitor)?,
            Estimator::RandomPrototypes => with_random_prototypes(&examples, counts, &own)?,
        };
        let (cells, classifier) = (predictor.cells(test)?, predictor.classifier());
        let owned = by_class(classifier.classes(), self.present.len());
        Ok(Answers {
            predictions: self
                .predict(&cells, &|rows| {
                    predictor.votes(cells.points.block().slice(rows))
                })
                .decided(decision),
            prototypes: owned.iter().map(Vec::len).collect(),
            voters: classifier.k(),
            decision,
            importance,
        })
    }

    /// The columns' importance is measured only for the subject, and only if a date among them may make random folds mislead.
    pub fn learn(&self, settings: &Settings, is_subject: bool) -> Result<Learnt> {
        let run = Run {
            full_table: None,
            is_saved: false,
            wants_importance: is_subject
                && self.scheme == Scheme::Random
                && self.schema.features.iter().any(|it| it.kind == Kind::Date),
            monitor: &self.trainer.monitor.muted(),
        };
        learn(&self.examples(), settings, &run)
    }

    pub fn examples(&self) -> Examples<'_> {
        Examples {
            features: &self.features,
            fields: &self.schema.features,
            names: &self.schema.names,
            scheme: &self.scheme,
            target: Target {
                labels: &self.labels,
                strata: self.present.len(),
                classes: &self.classes,
                amounts: self.amounts.as_deref(),
            },
            weights: self.weights.as_deref(),
            groups: self.groups.as_deref(),
        }
    }

    fn by_clusters(&self, method: Method, test: &Table) -> Result<Answers> {
        let settings = &self.trainer.settings;
        let usual = match settings.preset {
            Preset::Paper => Scaling::Centred,
            Preset::Default | Preset::Scorecard => Scaling::Standard,
        };
        let (encoding, points) =
            self.examples()
                .encode(scaling_for(method, settings.scaling, usual))?;
        let rows = points.block().weighted(self.weights.as_deref());
        let fuzzifiers = match settings.cluster_m {
            None if method.is_fuzzy() => FUZZIFIERS.map(Some).to_vec(),
            given => vec![given],
        };
        let clusterer = fcm_core::Settings::new(method).restarts(settings.restarts);
        let clusterer = clusterer
            .seed(settings.seed)
            .monitor(self.trainer.monitor.muted());
        let classes = self.present.len();
        let clusters = LabelledClusters::fit(&clusterer, &fuzzifiers, rows, &self.labels, classes)?;
        let test = encoding.encode(test)?;
        let vote = |rows: Range<usize>| Votes {
            unfamiliar: vec![false; rows.len()],
            memberships: clusters.memberships(test.points.block().slice(rows)),
            spreads: Vec::new(),
        };
        Ok(Answers {
            predictions: self.predict(&test, &vote),
            prototypes: vec![1; classes],
            voters: classes,
            decision: None,
            importance: None,
        })
    }

    fn predict<P: Sync>(&self, test: &Encoded<P>, vote: Voter<'_>) -> Predictions {
        let widened = |rows| widen(vote(rows), &self.present, self.all_classes.len());
        Predictions::of_encoded(&self.all_classes, test, &widened)
    }
}

/// Moves the membership in each class to its place among more classes.
pub(super) fn widen(votes: Votes, places: &[u32], classes: usize) -> Votes {
    let mut memberships = Points::zeros(votes.memberships.rows(), classes);
    for (row, narrow) in votes.memberships.iter().enumerate() {
        for (&place, &membership) in places.iter().zip(narrow) {
            memberships.row_mut(row)[place as usize] = membership;
        }
    }
    Votes {
        memberships,
        ..votes
    }
}
