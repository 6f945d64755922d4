//! Progress reports and cancellation.

use std::{fmt, ops::ControlFlow, sync::Arc};

/// Why a computation stopped before its end.
#[derive(Debug, thiserror::Error)]
pub enum Interrupted {
    /// The [`Monitor`] asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A [`Source`](crate::Source) could not deliver its rows.
    #[error(transparent)]
    Source(Box<dyn std::error::Error + Send + Sync>),
}

/// How far a stage of work has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is being done, such as "refining".
    pub stage: &'static str,
    /// Units of work finished.
    pub done: u64,
    /// Units of work in the stage, at most.
    pub total: u64,
}

type Callback = dyn Fn(Option<Progress>) -> ControlFlow<()> + Send + Sync;

/// Hears of progress, from any thread, and may cancel the work. The default does neither.
#[derive(Clone, Default)]
pub struct Monitor {
    callback: Option<Arc<Callback>>,
    muted: bool,
}

impl Monitor {
    /// Calls `callback` often, with `None` when there is no news. `Break` cancels the work.
    pub fn new(
        callback: impl Fn(Option<Progress>) -> ControlFlow<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            callback: Some(Arc::new(callback)),
            muted: false,
        }
    }

    /// A monitor for inner work, which can be cancelled but reports nothing.
    pub fn muted(&self) -> Self {
        Self {
            callback: self.callback.clone(),
            muted: true,
        }
    }

    /// Reports progress, and fails if the work is cancelled.
    pub fn report(&self, stage: &'static str, done: u64, total: u64) -> Result<(), Interrupted> {
        self.call((!self.muted).then_some(Progress { stage, done, total }))
    }

    /// Fails if the work is cancelled.
    pub fn check(&self) -> Result<(), Interrupted> {
        self.call(None)
    }

    fn call(&self, progress: Option<Progress>) -> Result<(), Interrupted> {
        match &self.callback {
            Some(callback) if callback(progress).is_break() => Err(Interrupted::Cancelled),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Monitor").finish_non_exhaustive()
    }
}
