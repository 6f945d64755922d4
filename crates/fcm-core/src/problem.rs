//! Checked rows and settings: all that a clusterer is given.

use icc_kernels::{Block, Points, Source, Spread, Tiles, is_wide};

use crate::{
    Error, Method, Result, Settings,
    alternate::Limits,
    coreset::Coreset,
    fuzzifier::{choose_local_m, choose_m, round_m},
    seeding::Seeder,
    validate::{first_distinct, validate},
};

const DEFAULT_ITERATIONS: usize = 300;
/// Rounding to `f32` alone moves centres by nearly 1e-6 σ.
const DEFAULT_TOLERANCE: f64 = 1e-5;
const DEFAULT_RESTARTS: usize = 10;
/// With one candidate, starts rarely find all of a few dozen close clusters.
const DEFAULT_CANDIDATES: usize = 20;
/// Whitening brings collapse nearer, so the automatic m of the raw rows would be too large.
const WHITENED_M: f64 = 1.25;
/// No scale or variance is taken to be below this share of σ².
const LEAST_VARIANCE: f64 = 1e-12;
/// The sample has about this many values,
const SAMPLE_VALUES: usize = 1 << 21;
/// within these bounds on its rows. Fewer misjudge the clusters' sizes, and so which to merge.
const SAMPLE_ROWS: (usize, usize) = (8192, 16_384);
const SAMPLE_ROWS_PER_CLUSTER: usize = 64;
/// A wide fit is costly if a pass takes this many multiplications.
const COSTLY_PASS: usize = 1 << 25;

pub(crate) struct Problem<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) source: &'a dyn Source,
    pub(crate) spread: Spread,
    /// The fuzzifier; 1 for a crisp method.
    pub(crate) m: f64,
    sample: Coreset<'a>,
    /// As many distinct rows as the most clusters asked for.
    distinct: Points,
}

impl<'a> Problem<'a> {
    pub(crate) fn new(
        settings: &'a Settings,
        source: &'a dyn Source,
        clusters: usize,
    ) -> Result<Self> {
        settings.monitor.check()?;
        let spread = validate(source)?;
        let distinct = first_distinct(source, clusters)?;
        if distinct.rows() < clusters {
            let distinct = distinct.rows();
            return Err(Error::TooFewPoints { clusters, distinct });
        }
        let m = match settings.m {
            _ if !settings.method.is_fuzzy() => 1.0,
            Some(m) => m,
            None if settings.method == Method::MFcm => WHITENED_M,
            // GK measures each cluster as if it were round, and round clusters collapse soonest.
            None if settings.method == Method::Gk => round_m(source.columns()),
            None if is_wide(clusters, source.columns()) => {
                choose_local_m(source, &spread, clusters)?
            }
            None => choose_m(source, &spread)?,
        };
        let size = (SAMPLE_VALUES / source.columns()).clamp(SAMPLE_ROWS.0, SAMPLE_ROWS.1);
        let size = size.max(SAMPLE_ROWS_PER_CLUSTER * clusters);
        let sample = match source.in_memory() {
            // Nothing is searched for, so a copy would be wasted.
            Some(rows) if settings.start.is_some() => Coreset::Borrowed(rows),
            _ => Coreset::sample(source, &spread, size, settings.seed)?,
        };
        Ok(Self {
            sample,
            settings,
            source,
            spread,
            m,
            distinct,
        })
    }

    /// Rows in memory that stand for the source. They are the whole of a small one.
    pub(crate) fn sample(&self) -> Block<'_> {
        self.sample.block()
    }

    /// Whether the sample leaves rows out.
    pub(crate) fn is_sampled(&self) -> bool {
        self.sample().rows() < self.source.rows()
    }

    /// Whether there are so many clusters and columns that one careful start serves best.
    pub(crate) fn is_costly(&self, clusters: usize) -> bool {
        let (rows, columns) = (self.source.rows(), self.source.columns());
        is_wide(clusters, columns) && rows.saturating_mul(clusters * columns) >= COSTLY_PASS
    }

    pub(crate) fn restarts(&self, clusters: usize) -> usize {
        let default = if self.is_costly(clusters) {
            1
        } else {
            DEFAULT_RESTARTS
        };
        self.settings.restarts.unwrap_or(default)
    }

    pub(crate) fn candidates(&self) -> usize {
        self.settings.candidates.unwrap_or(DEFAULT_CANDIDATES)
    }

    pub(crate) fn seeder<'b>(&'b self, rows: Block<'b>) -> Seeder<'b> {
        Seeder {
            rows,
            tiles: Tiles::new(rows),
            reserve: &self.distinct,
            monitor: &self.settings.monitor,
        }
    }

    pub(crate) fn most_clusters(&self) -> usize {
        self.distinct.rows()
    }

    pub(crate) fn least_variance(&self) -> f64 {
        (LEAST_VARIANCE * self.spread.variance()).max(f32::MIN_POSITIVE.into())
    }

    /// A squared distance that can be divided by.
    pub(crate) fn scale(&self, squared_distance: f64) -> f32 {
        squared_distance.max(self.least_variance()) as f32
    }

    /// When plain iteration on centres stops.
    pub(crate) fn limits(&self) -> Limits<'_> {
        self.limits_within(&self.spread, self.settings.tolerance)
    }

    /// The same, for rows mapped to another space.
    pub(crate) fn limits_within(&self, spread: &Spread, tolerance: Option<f64>) -> Limits<'_> {
        let tolerance = tolerance.unwrap_or(DEFAULT_TOLERANCE);
        // Identical rows have no spread, yet must converge.
        let sigma = spread.variance().sqrt().max(f32::MIN_POSITIVE.into());
        Limits {
            max_iterations: self.settings.max_iterations.unwrap_or(DEFAULT_ITERATIONS),
            least_shift: tolerance * sigma,
            accelerated: false,
            least_gain: None,
            monitor: &self.settings.monitor,
        }
    }
}
