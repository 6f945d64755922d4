//! The options that every command takes, and the streams that they govern.

use std::{
    fmt::Display,
    io::{self, IsTerminal, Write},
    ops::ControlFlow,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::Result;
use icc_knn::{Monitor, Progress, Warning};
use icc_table::{Output, Terms};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use crate::{
    failure::require,
    print::{Summary, wrapped},
};

/// Work that ends sooner than this never shows a bar.
const BAR_DELAY: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
#[command(about = None, next_help_heading = "Every command")]
pub struct SessionArgs {
    /// The same seed gives the same bytes, at any number of threads
    #[arg(long, global = true, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// The number of threads [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,

    /// Print no summary and no progress; warnings and errors remain
    #[arg(short, long, global = true)]
    quiet: bool,

    /// Print the summary to standard output as one JSON object (classify: one per row)
    #[arg(long, global = true)]
    json: bool,

    /// Print help
    #[arg(short, long, global = true, action = clap::ArgAction::HelpShort)]
    help: (),
}

pub struct Session {
    pub seed: u64,
    pub json: bool,
    /// The words for the remedies that this command line accepts.
    pub terms: Terms,
    quiet: bool,
    started: Instant,
    bar: ProgressBar,
}

impl Session {
    /// Runs `command` on a thread pool of its own, so that a host program's pool is left alone.
    pub fn run(
        args: &SessionArgs,
        terms: Terms,
        command: impl FnOnce(&Self) -> Result<()> + Send,
    ) -> Result<()> {
        let style = ProgressStyle::with_template("{msg:18} {bar:40} {percent:>3}%  {elapsed}")?;
        let session = Self {
            seed: args.seed,
            json: args.json,
            terms,
            quiet: args.quiet,
            started: Instant::now(),
            bar: ProgressBar::new(1).with_style(style),
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(args.threads.unwrap_or(0).into());
        let outcome = pool.build()?.install(|| command(&session));
        session.bar.finish_and_clear();
        outcome
    }

    /// Draws the progress of long work on standard error, if that is a terminal.
    pub fn monitor(&self) -> Monitor {
        if self.quiet || !io::stderr().is_terminal() {
            return Monitor::default();
        }
        let (bar, started) = (self.bar.clone(), self.started);
        Monitor::new(move |progress| {
            if let Some(Progress { stage, done, total }) = progress
                && started.elapsed() > BAR_DELAY
            {
                bar.set_message(stage);
                bar.set_length(total);
                bar.set_position(done);
            }
            ControlFlow::Continue(())
        })
    }

    pub fn warn(&self, warnings: &[Warning]) {
        for warning in warnings {
            let words = warning.message().worded(self.terms);
            self.tell(&wrapped("warning: ", &words));
        }
    }

    /// Prints to standard error, unless `--quiet` is set.
    pub fn summary(&self, summary: &Summary) {
        if !self.quiet {
            self.tell(summary);
        }
    }

    /// Prints a result for people to standard output.
    pub fn print(&self, result: &Summary) -> Result<()> {
        self.write_stdout(result.to_string().as_bytes())
    }

    pub fn print_json(&self, value: &impl Serialize) -> Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        self.write_stdout(&line)
    }

    /// Opens `-o`, which may not share standard output with a JSON summary. A closed pipe does
    /// not keep the command from its other results.
    pub fn output(&self, path: &Path, inputs: &[&Path]) -> Result<Output> {
        let clash = "--json prints to standard output, so -o must name a file";
        let output = Output::create(Some(path), inputs)?;
        require(!(self.json && output.is_stdout()), clash)?;
        Ok(output.outlasting_its_reader())
    }

    /// The same for an option that may be absent.
    pub fn optional_output(
        &self,
        path: &Option<PathBuf>,
        inputs: &[&Path],
    ) -> Result<Option<Output>> {
        path.as_ref()
            .map(|path| self.output(path, inputs))
            .transpose()
    }

    fn write_stdout(&self, bytes: &[u8]) -> Result<()> {
        self.bar.finish_and_clear();
        let mut output = Output::create(None, &[])?.outlasting_its_reader();
        output.write_all(bytes)?;
        Ok(output.commit()?)
    }

    /// A closed standard error is no reason to lose a result. The bar ends with the first message.
    fn tell(&self, text: &impl Display) {
        self.bar.finish_and_clear();
        let _ = io::stderr().write_all(text.to_string().as_bytes());
    }
}
