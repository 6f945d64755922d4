//! Measurements of the libraries that need a process of their own.

use std::{env, path::PathBuf, process::Command};

use anyhow::Result;
use fcm_core::{Method, Settings};
use serde::{Deserialize, Serialize};

use super::{
    Bench,
    inputs::{Blobs, read_table},
    timing::Timer,
};
use crate::shell::command;

/// Each prints its seconds.
#[derive(Serialize, Deserialize)]
pub enum Probe {
    /// One FCM iteration at this m. The instruction set is fixed when a process starts.
    Iteration(Blobs, f64),
    /// Reading a table whole, roles included. Peak memory is a whole process's.
    Read(PathBuf),
}

impl Probe {
    pub fn command(&self, bench: &Bench) -> Result<Command> {
        let mut xtask = command(env::current_exe()?);
        xtask.args(["bench", "--probe", &serde_json::to_string(self)?]);
        xtask.args(bench.inputs.quick.then_some("--quick"));
        Ok(xtask)
    }

    pub fn answer(probe: &str, timer: Timer) -> Result<()> {
        let seconds = match serde_json::from_str(probe)? {
            Self::Iteration(blobs, m) => {
                let settings = Settings::new(Method::Fcm).m(m);
                timer.iteration(settings, &blobs.points()?, blobs.clusters())?
            }
            Self::Read(path) => timer.seconds(|| Ok(read_table(&path)?.rows()))?,
        };
        print!("{seconds}");
        Ok(())
    }
}
