//! Runs work on `n_jobs` threads, without the interpreter lock and open to Ctrl-C.

use std::{
    env,
    num::NonZero,
    ops::ControlFlow,
    process,
    sync::{
        Arc, LazyLock, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use icc_knn::Monitor;
use pyo3::{exceptions::PyRuntimeError, prelude::*};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{
    convert::{exception_in, value_error},
    wording::{TERMS, terms_of_a_model},
};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
const MOST_THREADS: isize = 1024;

static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));

/// joblib and Dask set this variable in their workers, to share the cores out.
static DEFAULT_THREADS: LazyLock<usize> = LazyLock::new(|| {
    let limit = env::var("OMP_NUM_THREADS").ok();
    let limit = limit.and_then(|limit| limit.parse().ok());
    limit.map_or(*CORES, |limit: usize| limit.clamp(1, *CORES))
});

/// Idle pools, each with the process that made it: a forked child inherits none of their threads.
/// A call has its pool to itself, so that one which waits for Dask cannot block a Dask task.
static IDLE: Mutex<Vec<(u32, ThreadPool)>> = Mutex::new(Vec::new());

#[derive(Clone, Copy)]
pub struct Threads {
    count: usize,
    /// Whether the work makes a model, for which the user can still choose the columns.
    fits: bool,
}

impl Threads {
    pub const ONE: Self = Self::of(1);

    const fn of(count: usize) -> Self {
        Self { count, fits: false }
    }

    pub fn fitting(self) -> Self {
        Self { fits: true, ..self }
    }

    /// As in scikit-learn, −1 is all cores and −2 all but one.
    pub fn new(n_jobs: Option<isize>) -> PyResult<Self> {
        match n_jobs {
            None => Ok(Self::of(*DEFAULT_THREADS)),
            Some(jobs @ ..=-1) => Ok(Self::of((*CORES + 1).saturating_add_signed(jobs).max(1))),
            Some(jobs @ 1..=MOST_THREADS) => Ok(Self::of(jobs.unsigned_abs())),
            Some(jobs) => Err(value_error(format_args!(
                "n_jobs is {jobs}, but must be None, negative, or from 1 to {MOST_THREADS}"
            ))),
        }
    }

    /// The calling thread waits and runs signal handlers. If one raises, the monitor cancels.
    pub fn run<T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(Monitor) -> icc_knn::Result<T> + Send,
    ) -> PyResult<T> {
        let cancelled = Arc::new(AtomicBool::new(false));
        let heard = Arc::clone(&cancelled);
        let monitor = Monitor::new(move |_| match heard.load(Ordering::Relaxed) {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        });
        let pool = self.take_pool()?;
        let outcome = py.detach(|| {
            pool.in_place_scope(|scope| {
                let (sender, receiver) = mpsc::channel();
                scope.spawn(move |_| drop(sender.send(work(monitor))));
                loop {
                    match receiver.recv_timeout(SIGNAL_INTERVAL) {
                        Err(RecvTimeoutError::Timeout) => {
                            Python::attach(|py| py.check_signals())
                                .inspect_err(|_| cancelled.store(true, Ordering::Relaxed))?
                        }
                        // After a panic there is no result, and the scope passes the panic on.
                        received => return PyResult::Ok(received.ok()),
                    }
                }
            })
        });
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        idle.push((process::id(), pool));
        let terms = if self.fits { TERMS } else { terms_of_a_model() };
        (outcome?.expect("the work has ended")).map_err(|error| exception_in(error, terms))
    }

    fn take_pool(self) -> PyResult<ThreadPool> {
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        let suits = |(owner, pool): &(u32, ThreadPool)| {
            *owner == process::id() && pool.current_num_threads() == self.count
        };
        match idle.iter().position(suits) {
            Some(place) => Ok(idle.swap_remove(place).1),
            None => (ThreadPoolBuilder::new().num_threads(self.count).build())
                .map_err(|cause| PyRuntimeError::new_err(cause.to_string())),
        }
    }
}
