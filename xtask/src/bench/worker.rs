//! A Python process that runs the functions of `xtask/bench` on request.

use std::{
    cell::RefCell,
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::timing::Timer;

pub struct Worker {
    pipes: RefCell<(Child, BufReader<ChildStdout>)>,
}

impl Worker {
    pub fn start(python: &mut Command, timer: Timer) -> Result<Self> {
        python
            .arg("xtask/bench/serve.py")
            .env("BENCH_BUDGET", timer.budget.to_string());
        let mut child = python
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("piped above"));
        let pipes = RefCell::new((child, answers));
        Ok(Self { pipes })
    }

    /// Calls `module.function` with a list of arguments.
    pub fn call<T: DeserializeOwned>(&self, function: &str, arguments: Value) -> Result<T> {
        let (child, answers) = &mut *self.pipes.borrow_mut();
        let requests = child.stdin.as_mut().expect("piped at the start");
        writeln!(requests, "{}", json!([function, arguments]))?;
        let mut answer = String::new();
        answers.read_line(&mut answer)?;
        serde_json::from_str(&answer).with_context(|| format!("{function}{arguments} failed"))
    }
}

impl Drop for Worker {
    /// Waiting closes the requests first, which ends the process.
    fn drop(&mut self) {
        _ = self.pipes.get_mut().0.wait();
    }
}
