//! How work in this process is timed. `xtask/bench/timing.py` does the same for the peers.

use std::{hint::black_box, time::Instant};

use anyhow::{Result, ensure};
use fcm_core::{Points, Settings};

/// The iterations of the shorter and the longer fit.
const ITERATIONS: [usize; 2] = [2, 22];

#[derive(Clone, Copy)]
pub struct Timer {
    /// Work is repeated until it has taken this many seconds.
    pub budget: f64,
}

impl Timer {
    pub fn new(quick: bool) -> Self {
        let budget = if quick { 0.01 } else { 0.15 };
        Self { budget }
    }

    /// The seconds that the fastest run took, and the last run's result.
    pub fn best<T>(self, mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
        let (mut best, mut spent) = (f64::INFINITY, 0.0);
        loop {
            let start = Instant::now();
            let result = black_box(work()?);
            let seconds = start.elapsed().as_secs_f64();
            (best, spent) = (best.min(seconds), spent + seconds);
            // A second run is worth its time unless the first dwarfed any warming up.
            if spent > self.budget && (spent > seconds || seconds > 4.0 * self.budget) {
                return Ok((best, result));
            }
        }
    }

    pub fn seconds<T>(self, work: impl FnMut() -> Result<T>) -> Result<f64> {
        Ok(self.best(work)?.0)
    }

    /// The seconds of one iteration from the first rows as centres: the difference between a
    /// longer fit and a shorter one, in which set-up cancels.
    pub fn iteration(self, settings: Settings, points: &Points, clusters: usize) -> Result<f64> {
        let start = points.select(&(0..clusters).collect::<Vec<_>>());
        let settings = settings.start(start).tolerance(0.0);
        let [short, long] = ITERATIONS.map(|limit| {
            let settings = settings.clone().max_iterations(limit);
            self.best(|| Ok(settings.fit(&points.block(), clusters)?.iterations()))
        });
        let ((short, few), (long, many)) = (short?, long?);
        ensure!(many > few, "the fit stopped after {many} iterations");
        Ok((long - short) / (many - few) as f64)
    }
}
