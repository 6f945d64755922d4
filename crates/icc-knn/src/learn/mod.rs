//! From labelled rows to a finished predictor, by any preset.
//!
//! | Step | File |
//! |---|---|
//! | What the user chose | `settings`, `threshold`, `directions` |
//! | What no user chooses | `design`, `recipe` |
//! | Runs a preset, and finishes its predictor | `finish`, `novelty`, `doubts` |
//! | The published algorithm | `paper` |
//! | The default preset | `default` |
//! | … encodes the columns once, and deals the rows into folds | `prepare`, `columns`, `knots`, `folds` |
//! | … for an amount, sets wild values aside, and has points add or multiply | `wild`, `scaled`, `link` |
//! | … tries points alone and some recipes on each fold | `search`, `trial` |
//! | … fits a recipe: starts its curves, clusters each class, descends and calibrates | `fit`, `start`, `prototypes`, `calibrate` |
//! | … with text, gives the words a prior, and starts them from their points | `words`, `word_lines` |
//! | … or, with sparse columns, starts its prototypes on a sphere | `sparse` |
//! | … goes on from a sample to all rows | `rounds` |
//! | … weighs the trials, keeps one or two, and estimates the result | `choice`, `stacking`, `held_out` |
//! | … gives an amount its intervals | `interval` |
//! | Points alone, with few knots and with error bands | `scorecard` |
//! | A baseline for amounts | `linear` |
//! | What comes back | `learnt` |
//! | Notes what a saved model needs to explain itself | `describe` |

mod calibrate;
mod choice;
mod columns;
mod default;
mod describe;
mod design;
mod directions;
mod doubts;
mod finish;
mod fit;
mod folds;
mod held_out;
mod interval;
mod knots;
mod learnt;
mod linear;
mod link;
mod novelty;
mod paper;
mod prepare;
mod prototypes;
mod recipe;
mod rounds;
mod scaled;
mod scorecard;
mod search;
mod settings;
mod sparse;
mod stacking;
mod start;
mod threshold;
mod trial;
mod wild;
mod word_lines;
mod words;

pub(crate) use self::{
    describe::{background, describe},
    finish::learn,
    held_out::HeldOut,
    learnt::Learnt,
    linear::linear_predictions,
    paper::{published_alone, with_random_prototypes},
    prototypes::IndexCurve,
    settings::{Run, Settings},
    threshold::{Goal, Threshold},
};
pub use self::{design::Design, learnt::AllRows, recipe::DenseRecipe};
