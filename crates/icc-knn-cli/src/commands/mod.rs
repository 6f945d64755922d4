//! The commands, one file each.

mod classify;
mod cluster;
mod completions;
mod evaluate;
#[cfg(feature = "onnx")]
mod export;
mod inspect;
mod score;
mod train;

use anyhow::Result;

use crate::session::Session;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Learn a classifier from labelled rows and save it
    Train(train::Args),
    /// Label new rows with a saved model
    Classify(classify::Args),
    /// Measure accuracy on unseen rows, beside simpler classifiers
    Evaluate(evaluate::Args),
    /// Show a saved model's columns and prototypes
    Inspect(inspect::Args),
    /// Write a classifier as ONNX, for other languages and runtimes
    #[cfg(feature = "onnx")]
    Export(export::Args),
    /// Divide unlabelled rows into clusters, and choose how many
    Cluster(cluster::Args),
    /// Rate a partition made elsewhere by every validity index
    Score(score::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, session: &Session) -> Result<()> {
        match self {
            Self::Train(args) => train::run(args, session),
            Self::Classify(args) => classify::run(args, session),
            Self::Evaluate(args) => evaluate::run(args, session),
            Self::Inspect(args) => inspect::run(args, session),
            #[cfg(feature = "onnx")]
            Self::Export(args) => export::run(args, session),
            Self::Cluster(args) => cluster::run(args, session),
            Self::Score(args) => score::run(args, session),
            Self::Completions(args) => completions::run(args),
        }
    }
}
