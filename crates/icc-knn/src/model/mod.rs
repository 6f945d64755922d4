//! A trained model: what it holds, and how it answers and explains. Nothing here trains.

mod additive;
mod amount;
mod answer;
mod background;
mod blend_view;
mod clustering;
mod decision;
mod description;
mod direction;
mod doubt;
mod drift;
mod effect;
mod explain;
mod explainer;
mod format;
mod importance;
mod influence;
mod inspect;
mod part_effect;
mod parts;
mod predictions;
mod predictor;
mod preset;
mod saved;
mod scorecard;
mod similar;
mod spellings;
mod sql;
mod typical;

pub use self::{
    amount::{AmountScale, USUAL_LEVEL},
    blend_view::{AmountView, BlendSummary, BlendView, VoteView, VoterView},
    clustering::ClusterInspection,
    decision::ThresholdView,
    direction::Direction,
    doubt::{Doubt, Surrogate},
    drift::Drift,
    effect::EffectPoint,
    explain::{Contribution, Explanation, Term, Value, Vote},
    explainer::Explainer,
    importance::ImportanceBasis,
    inspect::{ClassView, ColumnView, CurveView, Inspection, Prototype},
    part_effect::PartEffect,
    parts::Model,
    predictions::{Flags, Prediction, Predictions},
    preset::Preset,
    saved::Saved,
    scorecard::{ColumnPoints, Scorecard, ValuePoints},
    similar::{Cases, SimilarCase},
};
pub(crate) use self::{
    background::Background,
    decision::{Decision, class_named},
    description::{ColumnDescription, Description, LEADING_COLUMNS, by_importance},
    direction::Directed,
    importance::{FoldModel, loss_increases},
    parts::{EncodedPrototypes, Parts},
    predictions::Voter,
    predictor::{Predictor, linear_embedding},
};
