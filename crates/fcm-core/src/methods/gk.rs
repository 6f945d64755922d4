//! Gustafson and Kessel (1979): clusters of any shape and equal volume,
//! `d = det(C)^(1/p) · (x − v)ᵀ C⁻¹ (x − v)`.

use icc_kernels::Ellipsoid;

use super::{Clusterer, Fit, separately};
use crate::{Result, methods::shapes::Shaping, task::Task};

pub(super) struct Gk;

impl Clusterer for Gk {
    fn fit_each(&self, task: &Task<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        let shaping = Shaping::new(task, 1e-6, false)?;
        separately(task, counts, |task, clusters| {
            shaping.fit_separate(clusters, |cluster| {
                let axes = cluster.axes(task);
                let volume = (axes.log_determinant() / cluster.centre.len() as f64).exp();
                Ellipsoid {
                    centre: cluster.centre.clone(),
                    whitening: axes.triangular_whitening(volume),
                    offset: 0.0,
                }
            })
        })
    }
}
