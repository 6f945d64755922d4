//! A scratch folder in which to run the binary, and readers for what it prints.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

/// A fresh folder that holds `iris.csv`, `wine.csv`, `digits.csv` and `penguins.csv`.
pub struct Folder(TempDir);

/// A finished run.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    /// With every run of spaces and line ends made one space, so that wrapping does not matter.
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
        for name in ["iris.csv", "wine.csv", "digits.csv", "penguins.csv"] {
            fs::copy(fixtures.join(name), folder.path(name)).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The binary with the words of `line` as its arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_icc-knn"));
        command
            .args(line.split_whitespace())
            .current_dir(self.0.path());
        command
    }

    /// Runs a command line that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> Run {
        self.exits(0, line)
    }

    /// Runs a command line that must refuse its input.
    #[track_caller]
    pub fn fails(&self, line: &str) -> Run {
        self.exits(1, line)
    }

    #[track_caller]
    pub fn exits(&self, status: i32, line: &str) -> Run {
        let run = Run::of(&mut self.command(line));
        assert_eq!(run.status, Some(status), "{line}: {}", run.stderr);
        run
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: stderr.split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }

    /// Asserts that standard error holds each phrase.
    #[track_caller]
    pub fn says(&self, phrases: &[&str]) -> &Self {
        for phrase in phrases {
            assert!(
                self.stderr.contains(phrase),
                "{phrase:?} is not in {:?}",
                self.stderr
            );
        }
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    /// One column of the CSV on standard output.
    pub fn column(&self, name: &str) -> Vec<String> {
        column(&self.stdout, name)
    }
}

/// One column of some CSV text.
pub fn column(text: &str, name: &str) -> Vec<String> {
    let rows =
        csv::Reader::from_reader(text.as_bytes()).into_deserialize::<HashMap<String, String>>();
    rows.map(|row| row.unwrap()[name].clone()).collect()
}
