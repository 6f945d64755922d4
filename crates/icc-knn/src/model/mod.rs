//! A trained model: what it holds, and how it answers and explains. Nothing here trains.

mod additive;
mod amount;
mod answer;
mod background;
mod blend_view;
mod clustering;
mod decision;
mod description;
mod doubt;
mod drift;
mod effect;
mod explain;
mod format;
mod importance;
mod inspect;
mod part_effect;
mod parts;
mod predictions;
mod predictor;
mod preset;
mod saved;
mod similar;
mod typical;

pub use self::{
    amount::{AmountScale, USUAL_LEVEL},
    blend_view::{AmountView, BlendSummary, BlendView, VoteView, VoterView},
    clustering::ClusterInspection,
    decision::ThresholdView,
    doubt::{Doubt, Surrogate},
    drift::Drift,
    effect::EffectPoint,
    explain::{Contribution, Explanation, Term, Value, Vote},
    importance::ImportanceBasis,
    inspect::{ClassView, ColumnView, CurveView, Inspection, Prototype},
    part_effect::PartEffect,
    parts::Model,
    predictions::{Flags, Prediction, Predictions},
    preset::Preset,
    saved::Saved,
    similar::{Cases, SimilarCase},
};
pub(crate) use self::{
    background::Background,
    decision::Decision,
    description::{ColumnDescription, Description, LEADING_COLUMNS, by_importance},
    importance::{FoldModel, loss_increases},
    parts::{EncodedPrototypes, Parts},
    predictions::Voter,
    predictor::{Predictor, linear_embedding},
};
