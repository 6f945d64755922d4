//! The loop of the methods that learn covariances: it starts from FCM's memberships, and ends when
//! they stop changing.

use icc_kernels::{Block, Ellipsoid, Ellipsoids, LastMemberships, Points};
use nalgebra::DMatrix;
use rayon::prelude::*;

use super::fcm;
use crate::{
    Error, Result, alternate::Run, assigner::Assigner, covariance::Cluster, findings::Findings,
    fit::Fit, sample::Coreset, task::Task,
};

/// The most entries that all clusters' covariances may have between them.
const MOST_ENTRIES: usize = 1 << 25;
/// Each iteration takes time cubic in the columns for each cluster.
const MOST_COLUMNS: usize = 1024;

pub(crate) struct Shaping<'a> {
    task: &'a Task<'a>,
    rows: Coreset<'a>,
    tolerance: f64,
    logarithmic: bool,
}

impl<'a> Shaping<'a> {
    pub(crate) fn new(
        task: &'a Task<'a>,
        default_tolerance: f64,
        logarithmic: bool,
    ) -> Result<Self> {
        let columns = task.source.columns();
        let limit = MOST_COLUMNS.min((MOST_ENTRIES / task.most_clusters()).isqrt());
        if columns > limit {
            let method = task.settings.method;
            return Err(Error::TooManyColumns {
                method,
                columns,
                limit,
            });
        }
        Ok(Self {
            task,
            rows: Coreset::all(task.source)?,
            tolerance: task.settings.tolerance.unwrap_or(default_tolerance),
            logarithmic,
        })
    }

    /// Fits a method in which each cluster's metric follows from that cluster alone.
    pub(crate) fn fit_separate(
        &self,
        clusters: usize,
        shape: impl Fn(&Cluster) -> Ellipsoid + Sync,
    ) -> Result<Fit> {
        // Small eigenproblems are not worth another thread's time.
        let at_once = (1 << 15) / self.task.source.columns().pow(3) + 1;
        self.fit(clusters, |_, clusters| {
            Ok(clusters
                .par_iter()
                .with_min_len(at_once)
                .map(&shape)
                .collect())
        })
    }

    /// Alternates passes with `shape`, which turns what a pass found into the next one's metrics.
    pub(crate) fn fit(
        &self,
        clusters: usize,
        shape: impl Fn(Block<'_>, &mut [Cluster]) -> Result<Vec<Ellipsoid>>,
    ) -> Result<Fit> {
        let task = self.task;
        let start = fcm::run(task, clusters)?.centres;
        let round = |centre| Cluster::round(centre, task.spread.variance());
        let mut clusters: Vec<Cluster> = start.iter().map(round).collect();
        let mut ellipsoids = Ellipsoids {
            clusters: clusters.iter().map(sphere).collect(),
            logarithmic: false,
            m: task.m,
        };
        if task.is_sampled() && task.settings.start.is_none() && self.tolerance > 0.0 {
            self.iterate(task.sample(), &mut clusters, &mut ellipsoids, &shape)?;
        }
        let run = self.iterate(self.rows.block(), &mut clusters, &mut ellipsoids, &shape)?;
        let covariances = clusters.into_iter().map(|it| it.covariance.data.into());
        Ok(Fit {
            run,
            assigner: Assigner::Ellipsoids(ellipsoids),
            findings: Findings::Covariances(covariances.collect()),
        })
    }

    fn iterate(
        &self,
        rows: Block<'_>,
        clusters: &mut [Cluster],
        ellipsoids: &mut Ellipsoids,
        shape: impl Fn(Block<'_>, &mut [Cluster]) -> Result<Vec<Ellipsoid>>,
    ) -> Result<Run> {
        let limits = self.task.limits();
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

/// The metric of FCM.
fn sphere(cluster: &Cluster) -> Ellipsoid {
    let columns = cluster.centre.len();
    Ellipsoid {
        centre: cluster.centre.clone(),
        whitening: DMatrix::identity(columns, columns).data.into(),
        offset: 0.0,
    }
}
