//! A model's points, further votes and doubts, laid out for other programs.

use serde::{Deserialize, Serialize};

use super::{AmountScale, Doubt, Model};

/// How a model's votes and points make its memberships. See [`Blend`](crate::Blend).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct BlendView {
    /// The weight of the leading vote, whose prototypes the model describes.
    pub weight: f32,
    /// The other votes.
    pub other_votes: Vec<VoteView>,
    /// Whether a row's sum goes on, after the spaces of the votes, with points for each class.
    pub has_points: bool,
    /// Per class.
    pub intercepts: Vec<f32>,
    /// Per class.
    pub log_priors: Vec<f32>,
    /// What the model does about cells that training never had.
    pub doubts: Vec<Doubt<String>>,
    /// What follows the score, if that is an amount's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub amount: Option<AmountView>,
}

/// From a score to an amount and its interval.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AmountView {
    /// From the score to the scaled amount.
    #[serde(flatten)]
    pub link: fknn::Link,
    /// From that to the user's units.
    #[serde(flatten)]
    pub scale: AmountScale,
    /// The scores at which the curve of the [spread](crate::Spread) bends.
    pub spread_knots: Vec<f32>,
    /// That curve's values there.
    pub spread_logarithms: Vec<f32>,
}

/// A vote among all of some prototypes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct VoteView {
    /// Its weight in the blend.
    pub weight: f32,
    /// The number of prototypes that vote.
    pub k: usize,
    /// The fuzzifier.
    pub m: f64,
    /// The prototypes.
    pub prototypes: Vec<VoterView>,
}

/// One prototype of a vote that does not lead.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct VoterView {
    /// Its class. An amount has none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub class: String,
    /// What it votes for in place of a class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f32>,
    /// Its place.
    pub point: Vec<f32>,
    /// The natural logarithm of its weight in the vote.
    pub log_weight: f32,
}

/// The same in brief.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BlendSummary {
    /// Whether each cell also gives the classes points.
    pub has_points: bool,
    /// Whether they multiply an amount.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub multiplies: bool,
    /// The weight of each vote, the leading one first.
    pub weights: Vec<f32>,
    /// The number of prototypes in each vote but that one.
    pub other_prototypes: Vec<usize>,
}

impl BlendView {
    /// The same in brief.
    pub fn summary(&self) -> BlendSummary {
        let others = || self.other_votes.iter();
        BlendSummary {
            has_points: self.has_points,
            multiplies: self.amount.as_ref().is_some_and(|it| it.link.multiplies),
            weights: [self.weight]
                .into_iter()
                .chain(others().map(|it| it.weight))
                .collect(),
            other_prototypes: others().map(|it| it.prototypes.len()).collect(),
        }
    }

    /// `None` if the model is a lone vote.
    pub(crate) fn of(model: &Model) -> Option<Self> {
        let blend = Some(model.blend()).filter(|it| !it.is_lone())?;
        let vote = |fknn::WeightedVote { classifier, weight }: &_| {
            let voter = |(at, point): (usize, &[f32])| VoterView {
                class: model.class_name(classifier.classes()[at]).to_owned(),
                value: classifier.values().get(at).copied(),
                point: point.to_vec(),
                log_weight: classifier.log_weights()[at],
            };
            VoteView {
                weight: *weight,
                k: classifier.k(),
                m: classifier.m(),
                prototypes: classifier
                    .prototypes()
                    .iter()
                    .enumerate()
                    .map(voter)
                    .collect(),
            }
        };
        Some(Self {
            weight: blend.votes()[0].weight,
            other_votes: blend.votes()[1..].iter().map(vote).collect(),
            has_points: !blend.points().is_empty(),
            intercepts: blend.intercepts().to_vec(),
            log_priors: blend.log_priors().to_vec(),
            doubts: model
                .doubts()
                .iter()
                .map(|it| it.named(model.features()))
                .collect(),
            amount: (blend.link().zip(blend.spread()).zip(model.amount_scale())).map(
                |((link, spread), scale)| AmountView {
                    link,
                    scale: scale.clone(),
                    spread_knots: spread.knots.clone(),
                    spread_logarithms: spread.logarithms.clone(),
                },
            ),
        })
    }
}
