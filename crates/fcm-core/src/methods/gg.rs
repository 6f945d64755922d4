//! Gath and Geva (1989): clusters of any shape, volume and size,
//! `ln d = ½ ln det(C) − ln P + ½ (x − v)ᵀ C⁻¹ (x − v)`, P being the cluster's share of the rows.

use icc_kernels::Ellipsoid;

use super::{Fit, shapes::fit_separate};
use crate::{Result, problem::Problem};

const LEAST_PRIOR: f64 = 1e-12;

pub(super) fn fit_each(problem: &Problem<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
    fit_separate(problem, counts, true, |cluster, axes| Ellipsoid {
        centre: cluster.centre.clone(),
        whitening: axes.triangular_whitening(0.5),
        offset: 0.5 * axes.log_determinant() - cluster.share.max(LEAST_PRIOR).ln(),
    })
}
