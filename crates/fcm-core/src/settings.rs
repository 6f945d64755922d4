//! What to fit, and how hard to try.

use icc_kernels::{Monitor, Points, Setting};

use crate::{Error, Method, Result, WeightSearch, validate::LARGEST_MAGNITUDE};

/// The most clusters, restarts and seeding candidates that may be asked for.
const LARGEST_COUNT: usize = 100_000;

/// A method and its settings. Setters take a value, or `None` for the default; fitting checks them.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub(crate) method: Method,
    pub(crate) m: Option<f64>,
    pub(crate) max_iterations: Option<usize>,
    pub(crate) tolerance: Option<f64>,
    pub(crate) restarts: Option<usize>,
    pub(crate) candidates: Option<usize>,
    pub(crate) seed: u64,
    pub(crate) start: Option<Points>,
    pub(crate) noise_distance: Option<f64>,
    pub(crate) column_weights: Option<Vec<f64>>,
    pub(crate) weight_search: WeightSearch,
    pub(crate) shift_to_positive: bool,
    pub(crate) monitor: Monitor,
}

impl Settings {
    /// The defaults of a method.
    pub fn new(method: Method) -> Self {
        Self {
            method,
            ..Self::default()
        }
    }

    icc_kernels::setters! {
        /// The fuzzifier, above 1. The default is [`automatic_m`](crate::automatic_m), that of round
        /// rows for GK, and 1.25 for M-FCM. It is lower for many clusters in many columns.
        pub fn m(m: impl Into<Option<f64>>);

        /// The most iterations of each stage. The default is 300, and 100 for FKCN's schedule.
        pub fn max_iterations(max_iterations: impl Into<Option<usize>>);

        /// Stops once the centres move less than this many σ (default 1e-5), σ being the root mean
        /// square distance of the rows from their mean. GK, GG (1e-6) and M-FCM (1e-5) stop once no
        /// membership changes by this much. Zero runs every iteration, without acceleration.
        ///
        /// Under the default, FCM and k-means on sampled inputs also stop once their objective stalls.
        pub fn tolerance(tolerance: impl Into<Option<f64>>);

        /// The number of seeded starts, of which the best is kept. The default is 10, and 1 for a
        /// large fit of a [wide](icc_kernels::is_wide) shape.
        pub fn restarts(restarts: impl Into<Option<usize>>);

        /// The rows that greedy k-means++ tries for each centre. The default is 20; 1 is plain
        /// k-means++.
        pub fn seeding_candidates(candidates: impl Into<Option<usize>>);

        /// The seed of all random choices. The default is 0.
        pub fn seed(seed: u64);

        /// Starts from these centres, one per cluster, and keeps their order. There is then no
        /// seeding, restart, sampling or acceleration: the iteration is the textbook's.
        pub fn start(start: impl Into<Option<Points>>);

        /// For NC, the distance δ of the noise cluster from every row. The default is the root mean
        /// square distance between the rows and FCM's centres.
        pub fn noise_distance(noise_distance: impl Into<Option<f64>>);

        /// For M-FCM, a positive factor for each column, applied before whitening. The default is 1.
        pub fn column_weights(column_weights: impl Into<Option<Vec<f64>>>);

        /// For JW-FCM, how the column weights are found.
        pub fn weight_search(weight_search: WeightSearch);

        /// For JW-FCM, measures a column that is not positive from 1% of its range below its minimum,
        /// instead of refusing it. Centres stay in the rows' own coordinates.
        pub fn shift_to_positive(shift_to_positive: bool);

        /// Hears of progress, and may cancel the fit.
        pub fn monitor(monitor: Monitor);
    }

    pub(crate) fn check(&self, columns: usize, counts: &[usize]) -> Result<()> {
        let count = |name: Setting, count: Option<usize>| {
            let count = count.unwrap_or(1);
            let expected = format_args!("from 1 to {LARGEST_COUNT}");
            name.require((1..=LARGEST_COUNT).contains(&count), count, expected)
        };
        count(Setting::Restarts, self.restarts)?;
        count(Setting::SeedingCandidates, self.candidates)?;
        if let Some(m) = self.m {
            Setting::Fuzzifier.require_fuzzifier(m)?;
        }
        if let Some(limit) = self.max_iterations {
            Setting::MaxIterations.require(limit > 0, limit, "at least 1")?;
        }
        if let Some(tolerance) = self.tolerance {
            let holds = (0.0..f64::INFINITY).contains(&tolerance);
            Setting::Tolerance.require(holds, tolerance, "finite and not negative")?;
        }
        for &clusters in counts {
            count(Setting::Clusters, Some(clusters))?;
            if let Some(start) = &self.start {
                Setting::StartShape.require(
                    (start.rows(), start.columns()) == (clusters, columns),
                    format_args!("{} × {}", start.rows(), start.columns()),
                    format_args!("{clusters} × {columns}, clusters by columns"),
                )?;
            }
        }
        for value in self.start.iter().flat_map(Points::values) {
            let holds = f64::from(value.abs()) <= LARGEST_MAGNITUDE;
            Setting::StartCoordinate.require(holds, value, "between -1e15 and 1e15")?;
        }
        self.check_method(columns)
    }

    /// Checks the settings that only some methods have.
    fn check_method(&self, columns: usize) -> Result<()> {
        let method = self.method;
        let foreign = [
            (
                "a start from centres",
                self.start.is_some() && !method.has_centres(),
            ),
            (
                "the noise distance",
                self.noise_distance.is_some() && method != Method::Nc,
            ),
            (
                "weighting the columns",
                self.column_weights.is_some() && method != Method::MFcm,
            ),
        ];
        if let Some(&(name, _)) = foreign.iter().find(|(_, is_foreign)| *is_foreign) {
            return Err(Error::ForeignSetting { name, method });
        }
        let positive = |name: Setting, value: f64| {
            let holds = value > 0.0 && value <= LARGEST_MAGNITUDE;
            name.require(holds, value, "above 0 and at most 1e15")
        };
        positive(Setting::NoiseDistance, self.noise_distance.unwrap_or(1.0))?;
        let Some(weights) = &self.column_weights else {
            return Ok(());
        };
        let (given, expected) = (
            weights.len(),
            format_args!("{columns}, one for each column"),
        );
        Setting::ColumnWeightCount.require(given == columns, given, expected)?;
        let weight = |&weight| positive(Setting::ColumnWeight, weight);
        Ok(weights.iter().try_for_each(weight)?)
    }
}
