//! What to fit, over which counts, and how to choose.

use std::ops::RangeInclusive;

use fcm_core::{Settings, WeightSearch};
use icc_encoding::Scaling;
use icc_kernels::Monitor;

use crate::{Criterion, Method};

/// The scaling under which `method` clusters, where the user `asked` for one or left the `usual`
/// one. JW-FCM's divergence depends on where zero is, so it keeps the user's.
pub fn scaling_for(method: Method, asked: Option<Scaling>, usual: Scaling) -> Scaling {
    match (method, asked) {
        (Method::JwFcm, None | Some(Scaling::Centred)) => Scaling::Raw,
        _ => asked.unwrap_or(usual),
    }
}

/// A method, a range of counts and what chooses among them.
///
/// Setters of optional values take the value, or `None` for the default. Fitting checks them.
#[derive(Clone, Debug)]
pub struct Clusterer {
    pub(crate) method: Method,
    pub(crate) settings: Settings,
    pub(crate) counts: RangeInclusive<usize>,
    pub(crate) criterion: Criterion,
    pub(crate) scaling: Option<Scaling>,
    pub(crate) has_m: bool,
    pub(crate) has_restarts: bool,
    /// Whether counts are compared after a few starts, and only the winner gets all.
    pub(crate) screens_counts: bool,
    pub(crate) start: Option<Vec<f64>>,
    pub(crate) noise_distance: Option<f64>,
    pub(crate) seed: u64,
    pub(crate) exact: bool,
    pub(crate) null_sets: usize,
    pub(crate) monitor: Monitor,
}

impl Clusterer {
    /// Standardised columns, automatic m, and 2 to 10 clusters chosen by [`Criterion::Auto`].
    pub fn new(method: Method) -> Self {
        Self {
            method,
            settings: Settings::new(method),
            counts: 2..=10,
            criterion: Criterion::Auto,
            scaling: None,
            has_m: false,
            has_restarts: false,
            screens_counts: false,
            start: None,
            noise_distance: None,
            seed: 0,
            exact: false,
            null_sets: 0,
            monitor: Monitor::default(),
        }
    }

    icc_kernels::setters! {
        /// The counts to try; `3..=3` for one. The range stops at half the rows, and at the number
        /// of distinct ones.
        pub fn clusters(counts: RangeInclusive<usize>);

        /// What chooses the count: an [`Index`](super::Index), or [`Criterion::Auto`].
        pub fn index(criterion: impl Into<Criterion>);

        /// How columns are scaled. The default is [`Scaling::Standard`], and none for JW-FCM.
        /// Under the default, [`Criterion::Auto`] leaves columns of noise out of the distance if they
        /// hide clusters.
        pub fn scaling(scaling: impl Into<Option<Scaling>>);

        /// Starts one count from these centres, given row after row in the user's units, and keeps
        /// their order. All columns must be numbers.
        pub fn start(start: impl Into<Option<Vec<f64>>>);

        /// For NC, the distance of the noise cluster from every row, among the scaled columns. The
        /// default is the root mean square distance between the rows and FCM's centres.
        pub fn noise_distance(noise_distance: impl Into<Option<f64>>);

        /// Whether pairwise indices and Hopkins take all rows, in quadratic time, or a
        /// [sample](super::SAMPLE_ROWS).
        pub fn exact(exact: bool);

        /// Has [`analyse`](Self::analyse) repeat the whole procedure on this many sets of uniform
        /// points, usually 99, for a p-value of the index, or of ICC if none chooses. The default is none.
        pub fn null_test(null_sets: usize);
    }

    /// The fuzzifier, above 1. The default is the largest, up to 2, that is safe from collapse.
    /// [`Criterion::Auto`] lowers the default if it blurs separate groups together.
    pub fn m(self, m: impl Into<Option<f64>>) -> Self {
        let m = m.into();
        Self {
            has_m: m.is_some(),
            ..self.with(|settings| settings.m(m))
        }
    }

    /// The most iterations of each stage. The default is 300.
    pub fn max_iterations(self, iterations: impl Into<Option<usize>>) -> Self {
        self.with(|settings| settings.max_iterations(iterations))
    }

    /// When to stop iterating, as in [`Settings::tolerance`]. Zero runs every iteration.
    pub fn tolerance(self, tolerance: impl Into<Option<f64>>) -> Self {
        self.with(|settings| settings.tolerance(tolerance))
    }

    /// The seeded starts for each count, of which the best is kept. The default is 10.
    /// On a long table of many categories, [`Criterion::Auto`] gives two to the counts that lose.
    pub fn restarts(self, restarts: impl Into<Option<usize>>) -> Self {
        let restarts = restarts.into();
        Self {
            has_restarts: restarts.is_some(),
            ..self.with(|settings| settings.restarts(restarts))
        }
    }

    /// For M-FCM, a positive factor for each column. The default is 1.
    pub fn column_weights(self, weights: impl Into<Option<Vec<f64>>>) -> Self {
        self.with(|settings| settings.column_weights(weights))
    }

    /// For JW-FCM, how the column weights are found.
    pub fn weight_search(self, search: WeightSearch) -> Self {
        self.with(|settings| settings.weight_search(search))
    }

    /// For JW-FCM, shifts a column that is not positive instead of refusing it.
    pub fn shift_to_positive(self, shift: bool) -> Self {
        self.with(|settings| settings.shift_to_positive(shift))
    }

    /// The seed of all random choices. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self {
            seed,
            ..self.with(|settings| settings.seed(seed))
        }
    }

    /// Hears of progress, and may cancel the work.
    pub fn monitor(self, monitor: Monitor) -> Self {
        Self {
            monitor: monitor.clone(),
            ..self.with(|settings| settings.monitor(monitor))
        }
    }

    fn with(self, change: impl FnOnce(Settings) -> Settings) -> Self {
        Self {
            settings: change(self.settings),
            ..self
        }
    }
}
