//! Which votes are kept beside the points, and the predictor that they make together.

use fknn::{Blend, Embedding, Monotone, Regression, Summand, WeightedVote};
use icc_kernels::Points;

use super::{
    HeldOut,
    fit::{Fit, Task},
    stacking::{Stack, Stacked},
    trial::{PointsTrial, Trial},
};
use crate::{Result, model::Predictor};

/// A further vote slows every prediction, so it must save this share of the loss.
const LEAST_GAIN: f64 = 0.002;

/// All that was tried.
pub(super) struct Trials {
    pub points: PointsTrial,
    pub votes: Vec<Trial>,
}

/// The weights of the points alone and of some trials.
#[derive(Clone)]
pub(super) struct Choice {
    pub points: f32,
    /// Each trial's place and weight, the heaviest first. There is at least one.
    pub votes: Vec<(usize, f32)>,
    /// The mean loss that new rows can expect, copies of known ones included.
    pub loss: f64,
}

impl Trials {
    fn evidence(&self, votes: impl IntoIterator<Item = usize>) -> Vec<&Points> {
        let votes = votes.into_iter().map(|at| &self.votes[at].evidence);
        votes.chain([&self.points.evidence]).collect()
    }
}

impl Task<'_> {
    fn stack<'a>(&'a self, weights: &'a [f32]) -> Stack<'a> {
        Stack {
            truth: self.judged(),
            weights,
            log_priors: self.log_priors,
        }
    }

    /// Adds one vote after another to the points, as long as that pays on the judged rows, which have
    /// these `weights`.
    pub fn choose(&self, trials: &Trials, weights: &[f32]) -> Choice {
        let (stack, mut kept) = (self.stack(weights), Vec::new());
        let mut best = Stacked {
            weights: Vec::new(),
            loss: f64::INFINITY,
        };
        // Each vote holds a line for every sparse column, which is most of such a model.
        let most = self.settings.most_votes().or(self.is_sparse().then_some(1));
        while kept.len() < most.unwrap_or(self.design.most_votes) {
            let with = |at: usize| {
                (
                    at,
                    stack.fit(&trials.evidence(kept.iter().copied().chain([at]))),
                )
            };
            let others = (0..trials.votes.len())
                .filter(|at| !kept.contains(at))
                .map(with);
            match others.min_by(|a, b| a.1.loss.total_cmp(&b.1.loss)) {
                Some((at, found)) if found.loss < (1.0 - LEAST_GAIN) * best.loss => {
                    kept.push(at);
                    best = found;
                }
                _ => break,
            }
        }
        let mut votes = Vec::from_iter(kept.into_iter().zip(best.weights.iter().copied()));
        votes.sort_by(|a, b| b.1.total_cmp(&a.1));
        Choice {
            points: best.weights[votes.len()] * f32::from(trials.points.is_fitted),
            votes,
            loss: best.loss / weights.iter().map(|&it| f64::from(it)).sum::<f64>(),
        }
    }

    /// The mean loss of the best blend of some `evidence`.
    pub fn loss_of(&self, evidence: &[&Points]) -> f64 {
        let weights = &self.folds.weights;
        self.stack(weights).fit(evidence).loss
            / weights.iter().map(|&it| f64::from(it)).sum::<f64>()
    }

    /// Answers each part of the held-out rows with the choice that the other parts make. The parts
    /// are the folds, or the halves of a single one.
    pub fn estimate(&self, trials: &Trials) -> Option<HeldOut> {
        let folds = &self.folds.all;
        let (halves, mut answers) = (if folds.len() == 1 { 2 } else { 1 }, Vec::new());
        for (fold, half) in folds
            .iter()
            .flat_map(|it| (0..halves).map(move |half| (it, half)))
        {
            let own = Vec::from_iter(fold.places.clone().skip(half).step_by(halves));
            let mut weights = self.folds.weights.clone();
            own.iter().for_each(|&place| weights[place] = 0.0);
            let Choice { points, votes, .. } = self.choose(trials, &weights);
            let evidence = trials.evidence(votes.iter().map(|it| it.0));
            let parts = Vec::from_iter(votes.iter().map(|it| it.1).chain([points]));
            let rows = Vec::from_iter(fold.split.test.iter().copied().skip(half).step_by(halves));
            let memberships = self.stack(&weights).memberships(&evidence, &parts);
            let memberships = memberships.select(&own[..rows.len()]);
            answers.push((rows, memberships));
        }
        HeldOut::new(answers, folds.len())
    }

    /// Joins a `regression` and the `fits` of the chosen votes, in their order.
    pub fn predictor(
        &self,
        choice: &Choice,
        regression: &Regression,
        fits: &[&(Fit, Blend)],
    ) -> Result<Predictor> {
        let first_point = fits.iter().map(|(_, blend)| blend.points().start).sum();
        let (mut summands, mut votes, mut place) = (Vec::new(), Vec::new(), 0);
        let intercepts = regression.intercepts().into_iter().zip(self.log_priors);
        let mut intercepts =
            Vec::from_iter(intercepts.map(|(own, prior)| choice.points * (own - prior)));
        for ((Fit { embedding, .. }, blend), &(_, weight)) in fits.iter().zip(&choice.votes) {
            let points = blend.points();
            summands.push(Summand {
                embedding,
                from: 0..points.start,
                to: place,
                factor: 1.0,
            });
            place += points.start;
            summands.push(Summand {
                embedding,
                from: points,
                to: first_point,
                factor: weight,
            });
            votes.push(WeightedVote {
                // Bands only place the prototypes of an amount.
                classifier: match self.scaled {
                    Some(_) => blend.lead().clone().pooled(),
                    None => blend.lead().clone(),
                },
                weight,
            });
            (intercepts.iter_mut().zip(blend.intercepts()))
                .for_each(|(all, own)| *all += weight * own);
        }
        let (embedding, classes) = (&regression.embedding()?, regression.classes());
        if choice.points > 0.0 {
            let (from, to) = (0..classes.len(), first_point + classes.start);
            summands.push(Summand {
                embedding,
                from,
                to,
                factor: choice.points,
            });
        }
        let has_points = summands
            .iter()
            .any(|it| it.to >= first_point && !it.from.is_empty());
        let (mut embedding, outputs) = (
            Embedding::sum(&summands)?,
            usize::from(has_points) * intercepts.len(),
        );
        embedding.constrain(
            &self.columns.directions,
            first_point..first_point + outputs,
            Monotone::finish,
        );
        Ok(Predictor {
            embedding: Some(embedding),
            blend: match self.scaled {
                Some(scaled) => Blend::of_amount(votes, intercepts[0], scaled.link)?,
                None => Blend::new(votes, has_points, intercepts, self.log_priors.to_vec())?,
            },
            encoding: self.encoding.clone(),
            novelty_limit: f32::MAX,
            known_blanks: Vec::new(),
            doubts: Vec::new(),
            scale: None,
        })
    }
}
