//! The loop of the methods that learn covariances: it starts from FCM's memberships, and ends when
//! they stop changing.

use icc_kernels::{Block, Ellipsoid, Ellipsoids, LastMemberships, Points};
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::{fcm, separately};
use crate::{
    Error, Result,
    alternate::Run,
    assigner::Assigner,
    attributes::Attributes,
    coreset::Coreset,
    covariance::{Axes, Cluster},
    fit::Fit,
    problem::Problem,
};

/// The most entries that all clusters' covariances may have between them.
const MOST_ENTRIES: usize = 1 << 25;
/// Each iteration takes time cubic in the columns for each cluster.
const MOST_COLUMNS: usize = 1024;

pub(crate) struct CovarianceLoop<'a> {
    problem: &'a Problem<'a>,
    rows: Coreset<'a>,
    tolerance: f64,
    logarithmic: bool,
}

impl<'a> CovarianceLoop<'a> {
    pub(crate) fn new(
        problem: &'a Problem<'a>,
        default_tolerance: f64,
        logarithmic: bool,
    ) -> Result<Self> {
        let columns = problem.source.columns();
        let limit = MOST_COLUMNS.min((MOST_ENTRIES / problem.most_clusters()).isqrt());
        if columns > limit {
            let method = problem.settings.method;
            return Err(Error::TooManyColumns {
                method,
                columns,
                limit,
            });
        }
        Ok(Self {
            problem,
            rows: Coreset::all(problem.source)?,
            tolerance: problem.settings.tolerance.unwrap_or(default_tolerance),
            logarithmic,
        })
    }

    /// Alternates passes with `shape`, which turns what a pass found into the next one's metrics.
    pub(crate) fn fit(
        &self,
        clusters: usize,
        shape: impl Fn(Block<'_>, &mut [Cluster]) -> Result<Vec<Ellipsoid>>,
    ) -> Result<Fit> {
        let problem = self.problem;
        let start = fcm::run(problem, clusters)?.centres;
        let round = |centre| Cluster::round(centre, problem.spread.variance());
        let mut clusters: Vec<Cluster> = start.iter().map(round).collect();
        let mut ellipsoids = Ellipsoids {
            clusters: clusters.iter().map(sphere).collect(),
            logarithmic: false,
            m: problem.m,
        };
        if problem.is_sampled() && problem.settings.start.is_none() && self.tolerance > 0.0 {
            self.iterate(problem.sample(), &mut clusters, &mut ellipsoids, &shape)?;
        }
        let run = self.iterate(self.rows.block(), &mut clusters, &mut ellipsoids, &shape)?;
        let covariances = clusters.into_iter().map(|it| it.covariance.data.into());
        Ok(Fit {
            run,
            assigner: Assigner::Ellipsoids(ellipsoids),
            attributes: Attributes::Covariances(covariances.collect()),
        })
    }

    fn iterate(
        &self,
        rows: Block<'_>,
        clusters: &mut [Cluster],
        ellipsoids: &mut Ellipsoids,
        shape: impl Fn(Block<'_>, &mut [Cluster]) -> Result<Vec<Ellipsoid>>,
    ) -> Result<Run> {
        let limits = self.problem.limits();
        let mut last = LastMemberships::default();
        let mut scatter = ellipsoids.scatter(rows, &mut last);
        let (mut iterations, mut converged) = (0, false);
        while iterations < limits.max_iterations && !converged {
            limits.monitor.check()?;
            for (index, cluster) in clusters.iter_mut().enumerate() {
                cluster.update(&ellipsoids.clusters[index], &scatter, index);
            }
            ellipsoids.clusters = shape(rows, clusters)?;
            ellipsoids.logarithmic = self.logarithmic;
            scatter = ellipsoids.scatter(rows, &mut last);
            // The eigensolver would never return from a NaN.
            if !scatter.products.iter().flatten().all(|sum| sum.is_finite()) {
                return Err(Error::OutOfRange);
            }
            iterations += 1;
            converged = f64::from(scatter.change) < self.tolerance;
        }
        let centres = ellipsoids.clusters.iter().flat_map(|it| &it.centre);
        Ok(Run {
            centres: Points::new(centres.map(|&value| value as f32).collect(), rows.columns()),
            iterations,
            converged,
            objective: scatter.objective,
        })
    }
}

/// Fits a method in which each cluster's `shape` follows from that cluster and its axes alone.
pub(super) fn fit_separate(
    problem: &Problem<'_>,
    counts: &[usize],
    logarithmic: bool,
    shape: fn(&Cluster, Axes) -> Ellipsoid,
) -> Result<Vec<Fit>> {
    let covariance_loop = CovarianceLoop::new(problem, 1e-6, logarithmic)?;
    // Small eigenproblems are not worth another thread's time.
    let at_once = (1 << 15) / problem.source.columns().pow(3) + 1;
    separately(problem, counts, |clusters| {
        covariance_loop.fit(clusters, |_, clusters| {
            let clusters = clusters.par_iter().with_min_len(at_once);
            Ok(clusters.map(|it| shape(it, it.axes(problem))).collect())
        })
    })
}

/// The metric of FCM.
fn sphere(cluster: &Cluster) -> Ellipsoid {
    let columns = cluster.centre.len();
    Ellipsoid {
        centre: cluster.centre.clone(),
        whitening: DMatrix::identity(columns, columns).data.into(),
        offset: 0.0,
    }
}
