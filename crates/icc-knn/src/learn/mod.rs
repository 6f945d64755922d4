//! From labelled rows to a finished predictor, by either preset.
//!
//! | Step | File |
//! |---|---|
//! | What the user chose | `settings`, `threshold` |
//! | What no user chooses | `design`, `recipe` |
//! | Runs a preset, and finishes its predictor | `finish`, `novelty`, `doubts` |
//! | The published algorithm | `paper` |
//! | The default preset | `default` |
//! | … encodes the columns once, and deals the rows into folds | `columns`, `knots`, `folds` |
//! | … tries points alone and some recipes on each fold | `search`, `trial` |
//! | … fits a recipe: starts its curves, clusters each class, descends and calibrates | `fit`, `start`, `prototypes`, `calibrate` |
//! | … with text, has the words start from the points alone | `words` |
//! | … or, with sparse columns, starts its prototypes on a sphere | `sparse` |
//! | … goes on from a sample to all rows | `rounds` |
//! | … weighs the trials, keeps one or two, and estimates the result | `choice`, `stacking`, `held_out` |
//! | What comes back | `learnt` |
//! | Notes what a saved model needs to explain itself | `describe` |

mod calibrate;
mod choice;
mod columns;
mod default;
mod describe;
mod design;
mod doubts;
mod finish;
mod fit;
mod folds;
mod held_out;
mod knots;
mod learnt;
mod novelty;
mod paper;
mod prototypes;
mod recipe;
mod rounds;
mod search;
mod settings;
mod sparse;
mod stacking;
mod start;
mod threshold;
mod trial;
mod words;

pub(crate) use self::{
    describe::{background, describe},
    finish::learn,
    held_out::HeldOut,
    learnt::Learnt,
    paper::{published_alone, with_random_prototypes},
    prototypes::IndexCurve,
    settings::{Run, Settings},
    threshold::{Goal, Threshold},
};
pub use self::{design::Design, learnt::AllRows, recipe::DenseRecipe};
