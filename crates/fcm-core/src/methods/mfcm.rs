//! Weighted Mahalanobis FCM (after Zhao and Li 2013): whiten the rows by the clusters' pooled
//! covariance, run FCM on them, and repeat.

use icc_kernels::{Block, Ellipsoid, Points, Rule, Spread};
use nalgebra::{DMatrix, DVector};

use super::{Fit, fcm, separately};
use crate::{
    Error, Result,
    alternate::alternate,
    covariance::{Axes, Cluster, triangular},
    methods::shapes::CovarianceLoop,
    problem::Problem,
};

const PIECE_ROWS: usize = 512;

pub(super) fn fit_each(problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
    let covariance_loop = CovarianceLoop::new(problem, 1e-5, false)?;
    separately(problem, counts, |clusters| {
        covariance_loop.fit(clusters, |rows, clusters| round(problem, rows, clusters))
    })
}

fn round(
    problem: &Problem<'_>,
    rows: Block<'_>,
    clusters: &mut [Cluster],
) -> Result<Vec<Ellipsoid>> {
    let columns = rows.columns();
    let mut pooled = DMatrix::zeros(columns, columns);
    for cluster in clusters.iter() {
        pooled += &cluster.covariance * cluster.mass;
    }
    pooled /= clusters
        .iter()
        .map(|cluster| cluster.mass)
        .sum::<f64>()
        .max(f64::MIN_POSITIVE);
    let axes = Axes::spanned(&pooled, problem.least_variance()).ok_or(Error::NoCovariance)?;
    let (mut map, mut inverse) = (axes.whitening(), axes.colouring());
    for (column, &weight) in problem.settings.column_weights.iter().flatten().enumerate() {
        map.column_mut(column).scale_mut(weight);
        inverse.row_mut(column).unscale_mut(weight);
    }

    let mean = DVector::from_column_slice(&problem.spread.mean);
    let centres = clusters
        .iter()
        .flat_map(|cluster| cluster.centre.iter().copied());
    let start = apply(
        &map,
        &mean,
        DMatrix::from_iterator(columns, clusters.len(), centres),
    );
    let mapped = rows.map_pieces(PIECE_ROWS, map.nrows(), |piece, out| {
        let points = DMatrix::from_column_slice(columns, piece.rows(), piece.values());
        out.copy_from_slice(&apply(&map, &mean, points.cast()));
    });
    let mapped = mapped.block().weighted(rows.weights());
    let limits = problem.limits_within(&Spread::of(&mapped)?, None);
    let rule = Rule::Fuzzy { m: problem.m };
    let start = Points::new(start, map.nrows());
    let run = alternate(start, limits, |centres, _| {
        fcm::sums(&mapped, centres, &rule)
    })?;

    let whitening = triangular(map.clone());
    let to_ellipsoid = |(cluster, found): (&mut Cluster, &[f32])| {
        // Only the move is mapped back, so the centre keeps its place along dropped axes.
        let centre = DVector::from_column_slice(&cluster.centre);
        let found = DVector::from_column_slice(found).cast::<f64>();
        let moved = &inverse * (found - &map * (&centre - &mean));
        cluster.covariance.copy_from(&pooled);
        Ellipsoid {
            centre: (centre + moved).data.into(),
            whitening: whitening.clone(),
            offset: 0.0,
        }
    };
    Ok(clusters
        .iter_mut()
        .zip(run.centres.iter())
        .map(to_ellipsoid)
        .collect())
}

/// `map · (x − mean)` for each column `x` of `points`, one after another.
fn apply(map: &DMatrix<f64>, mean: &DVector<f64>, mut points: DMatrix<f64>) -> Vec<f32> {
    points.column_iter_mut().for_each(|mut point| point -= mean);
    (map * points)
        .as_slice()
        .iter()
        .map(|&value| value as f32)
        .collect()
}
