//! From labelled rows to a finished predictor, by either preset.
//!
//! | Step | File |
//! |---|---|
//! | What the user chose | `settings`, `threshold` |
//! | Runs a preset, and finishes its predictor | `finish`, `novelty` |
//! | The published algorithm | `paper` |
//! | The default preset | `default` |
//! | … encodes the columns once, and picks a fit's inputs | `columns`, `knots` |
//! | … tries some [recipes](recipe), and scores each on held-out rows | `search`, `trial`, `copies`, `held_out` |
//! | … fits one: starts its curves, clusters each class, descends and calibrates | `fit`, `start`, `prototypes`, `calibrate` |
//! | … or, with sparse columns, starts its prototypes on a sphere | `sparse` |
//! | … goes on from a sample to all rows | `rounds` |
//! | What comes back | `learnt` |
//! | Notes what a saved model needs to explain itself | `describe` |

mod calibrate;
mod columns;
mod copies;
mod default;
mod describe;
mod finish;
mod fit;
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
mod start;
mod threshold;
mod trial;

pub use self::learnt::AllRows;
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
