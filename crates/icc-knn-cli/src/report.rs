//! `--report`, as `train`, `evaluate` and `cluster` take it.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::Result;
use icc_table::Output;

use crate::{failure::require, session::Session};

#[derive(clap::Args)]
#[command(about = None)]
pub struct ReportArgs {
    /// Write a self-contained page of charts and tables
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
}

/// The file that a report goes to, if one was asked for.
pub struct Report(Option<Output>);

impl ReportArgs {
    /// Call it before the long work. `outputs` are the command's other results.
    pub fn open<'a>(
        &self,
        session: &Session,
        inputs: &[&Path],
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Report> {
        let Some(path) = &self.report else {
            return Ok(Report(None));
        };
        require(path != Path::new("-"), "--report must name a file")?;
        let is_apart = outputs.into_iter().all(|other| place(other) != place(path));
        require(
            is_apart,
            "--report must name a file of its own, not that of another result",
        )?;
        Ok(Report(Some(session.output(path, inputs)?)))
    }

    /// The file for a summary to name; empty if there is none.
    pub fn name(&self) -> String {
        let path = self.report.as_ref();
        path.map(|path| path.display().to_string())
            .unwrap_or_default()
    }
}

impl Report {
    pub fn write(self, page: impl FnOnce() -> icc_knn::Result<String>) -> Result<()> {
        if let Some(mut output) = self.0 {
            output.write_all(page()?.as_bytes())?;
            output.commit()?;
        }
        Ok(())
    }
}

/// One spelling for all the paths to a file, which need not exist yet.
pub fn place(path: &Path) -> PathBuf {
    let in_its_folder = || {
        let path = std::path::absolute(path).ok()?;
        Some(
            fs::canonicalize(path.parent()?)
                .ok()?
                .join(path.file_name()?),
        )
    };
    let found = fs::canonicalize(path).ok().or_else(in_its_folder);
    found.unwrap_or_else(|| path.to_owned())
}
