//! Gath and Geva (1989): clusters of any shape, volume and size,
//! `ln d = ½ ln det(C) − ln P + ½ (x − v)ᵀ C⁻¹ (x − v)`, P being the cluster's share of the rows.

use icc_kernels::Ellipsoid;

use super::{Clusterer, Fit, separately};
use crate::{Result, methods::shapes::Shaping, task::Task};

const LEAST_PRIOR: f64 = 1e-12;

pub(super) struct Gg;

impl Clusterer for Gg {
    fn fit_each(&self, task: &Task<'_>, counts: &[usize]) -> Result<Vec<Fit>> {
        let shaping = Shaping::new(task, 1e-6, true)?;
        separately(task, counts, |task, clusters| {
            shaping.fit_separate(clusters, |cluster| {
                let axes = cluster.axes(task);
                Ellipsoid {
                    centre: cluster.centre.clone(),
                    whitening: axes.triangular_whitening(0.5),
                    offset: 0.5 * axes.log_determinant() - cluster.share.max(LEAST_PRIOR).ln(),
                }
            })
        })
    }
}
