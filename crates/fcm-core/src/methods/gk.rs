//! Gustafson and Kessel (1979): clusters of any shape and equal volume,
//! `d = det(C)^(1/p) · (x − v)ᵀ C⁻¹ (x − v)`.

use icc_kernels::Ellipsoid;

use super::{Fit, separately};
use crate::{Result, methods::shapes::CovarianceLoop, problem::Problem};

pub(super) fn fit_each(problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
    let covariance_loop = CovarianceLoop::new(problem, 1e-6, false)?;
    separately(problem, counts, |clusters| {
        covariance_loop.fit_separate(clusters, |cluster| {
            let axes = cluster.axes(problem);
            let volume = (axes.log_determinant() / cluster.centre.len() as f64).exp();
            Ellipsoid {
                centre: cluster.centre.clone(),
                whitening: axes.triangular_whitening(volume),
                offset: 0.0,
            }
        })
    })
}
