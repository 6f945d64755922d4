//! The commands, one file each.

mod classify;
mod cluster;
mod completions;
mod evaluate;
#[cfg(feature = "onnx")]
pub mod export;
mod inspect;
mod score;
mod train;

use anyhow::Result;

use crate::session::Session;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Learn to predict a class or an amount, and save the model
    Train(train::Args),
    /// Answer new rows with a saved model
    #[command(visible_alias = "predict")]
    Classify(classify::Args),
    /// Measure how it does on unseen rows, beside simpler models
    Evaluate(evaluate::Args),
    /// Show a saved model's columns and prototypes
    Inspect(inspect::Args),
    /// Write a model as ONNX, or a scorecard as SQL or a table of points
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
