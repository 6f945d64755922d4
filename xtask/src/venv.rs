//! Python environments under `target/venvs`.

use std::{
    env::{self, consts::EXE_SUFFIX},
    fs,
    path::PathBuf,
    process::Command,
};

use anyhow::Result;

use crate::shell::{command, run, target};

pub struct Venv {
    folder: PathBuf,
}

impl Venv {
    /// The environment of this name, made afresh unless it already holds these requirements.
    pub fn with(name: &str, requirements: &[&str]) -> Result<Self> {
        let folder = target().join("venvs").join(name);
        let (stamp, wanted) = (folder.join("requirements.txt"), requirements.join("\n"));
        if fs::read_to_string(&stamp).is_ok_and(|held| held == wanted) {
            return Ok(Self { folder });
        }
        let venv = Self::fresh(folder)?;
        if !requirements.is_empty() {
            run(venv.pip_install().args(requirements))?;
        }
        fs::write(stamp, wanted)?;
        Ok(venv)
    }

    /// An empty environment. `PYTHON` names the interpreter to make it from.
    pub fn fresh(folder: PathBuf) -> Result<Self> {
        let python = env::var_os("PYTHON").unwrap_or("python3".into());
        run(command(python).args(["-m", "venv", "--clear"]).arg(&folder))?;
        Ok(Self { folder })
    }

    /// One of the environment's programs, such as `python`, run as if it were activated.
    pub fn command(&self, program: &str) -> Command {
        let scripts = self
            .folder
            .join(if cfg!(windows) { "Scripts" } else { "bin" });
        let mut command = command(scripts.join(format!("{program}{EXE_SUFFIX}")));
        let inherited = env::var_os("PATH").unwrap_or_default();
        if let Ok(path) = env::join_paths([scripts].into_iter().chain(env::split_paths(&inherited)))
        {
            command.env("PATH", path);
        }
        command.env("VIRTUAL_ENV", &self.folder);
        command
    }

    /// `pip install`, awaiting its arguments.
    pub fn pip_install(&self) -> Command {
        let mut command = self.command("python");
        command.args(["-m", "pip", "install", "--quiet", "--no-compile"]);
        command
    }
}
