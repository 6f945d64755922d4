//! The tables, and how a design does on one.

use std::{fs, path::PathBuf, time::Instant};

use anyhow::{Context, Result, ensure};
use icc_knn::{DataOptions, Dataset, Design};
use rayon::{ThreadPoolBuilder, prelude::*};

/// Added to a loss, so that a table that is all but solved does not outweigh the others.
const LEAST_LOSS: f64 = 0.02;

pub struct Tables(pub Vec<Dataset>);

/// Natural logarithms.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub loss: f64,
    pub time: f64,
}

impl Tables {
    /// Leaves out, with a note, a file that cannot be trained on.
    pub fn open(folders: &[PathBuf], target: &Option<String>) -> Result<Self> {
        let mut paths = Vec::new();
        for folder in folders {
            for entry in
                fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?
            {
                paths.push(entry?.path());
            }
        }
        paths.retain(|path| path.extension().is_some_and(|it| it == "csv"));
        paths.sort();
        let open = |path: &PathBuf| {
            let data = Dataset::open(
                path,
                &DataOptions {
                    target: target.clone(),
                    ..DataOptions::default()
                },
            );
            data.inspect_err(|error| eprintln!("Left out {}: {error}", path.display()))
                .ok()
        };
        let tables = Vec::from_iter(paths.iter().filter_map(open));
        ensure!(!tables.is_empty(), "there is no table to tune on");
        Ok(Self(tables))
    }
}

/// Runs each design on its table with its seed. Each has one thread, so that their times compare.
pub fn measure(jobs: &[(Design, &Dataset, u64)]) -> Result<Vec<Outcome>> {
    let run = |(design, table, seed): &(Design, &Dataset, u64)| {
        let (pool, start) = (
            ThreadPoolBuilder::new().num_threads(1).build()?,
            Instant::now(),
        );
        // A thread that waits for another pool takes on other jobs meanwhile, and a plain one does not.
        let loss = std::thread::scope(|scope| {
            scope
                .spawn(|| pool.install(|| design.held_out_loss(table, *seed)))
                .join()
        });
        let loss = loss
            .ok()
            .context("training panicked")??
            .context("a table is too short to hold rows out")?;
        Ok(Outcome {
            loss: (loss + LEAST_LOSS).ln(),
            time: start.elapsed().as_secs_f64().ln(),
        })
    };
    jobs.par_iter().with_max_len(1).map(run).collect()
}
