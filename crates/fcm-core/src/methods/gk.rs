//! Gustafson and Kessel (1979): clusters of any shape and equal volume,
//! `d = det(C)^(1/p) · (x − v)ᵀ C⁻¹ (x − v)`.

use icc_kernels::Ellipsoid;

use super::{Fit, shapes::fit_separate};
use crate::{Result, problem::Problem};

pub(super) fn fit_each(problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
    fit_separate(problem, counts, false, |cluster, axes| {
        let volume = (axes.log_determinant() / cluster.centre.len() as f64).exp();
        Ellipsoid {
            centre: cluster.centre.clone(),
            whitening: axes.triangular_whitening(volume),
            offset: 0.0,
        }
    })
}
