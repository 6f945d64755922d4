//! Indices that weigh the scatter between clusters against that within them.

use std::{array, sync::OnceLock};

use icc_kernels::Sums;
use nalgebra::{DMatrix, DVector};

use crate::ratio;

/// A difference of `f64` sums that is below this share of them is rounding, not scatter.
const ROUNDING: f64 = 1e-13;

/// Cluster means and what follows from them.
pub(crate) struct Scatter {
    /// The clusters that have any weight.
    pub groups: Vec<Group>,
    pub weight: f64,
    /// Whether there are two clusters or more, and none is empty.
    complete: bool,
    mean: DVector<f64>,
    /// The weighted `Σ |x|²`.
    squared_norms: f64,
    smallest_gap: OnceLock<f64>,
}

pub(crate) struct Group {
    pub cluster: usize,
    pub mass: f64,
    pub mean: DVector<f64>,
}

impl Group {
    /// The distance from this mean to each of the others.
    pub fn gaps(&self, others: &[Self]) -> impl Iterator<Item = f64> {
        // Each addition waits for the one before, so several sums take no longer than one.
        const AT_ONCE: usize = 4;
        let own = self.mean.as_slice();
        others.chunks(AT_ONCE).flat_map(move |few| {
            let mean = |at: usize| &few[at.min(few.len() - 1)].mean.as_slice()[..own.len()];
            let (means, mut sums) = (array::from_fn::<_, AT_ONCE, _>(mean), [0.0; AT_ONCE]);
            for (column, value) in own.iter().enumerate() {
                for (sum, mean) in sums.iter_mut().zip(means) {
                    *sum += (value - mean[column]) * (value - mean[column]);
                }
            }
            sums.into_iter().take(few.len()).map(f64::sqrt)
        })
    }
}

impl Scatter {
    /// The `objective` of `sums` must be the weighted `Σ |x|²`, unless only ICC is read.
    pub fn of(sums: &Sums) -> Self {
        let columns = sums.moments.len() / sums.mass.len().max(1);
        let groups: Vec<Group> = (sums.mass.iter().enumerate())
            .filter(|&(_, &mass)| mass > 0.0)
            .map(|(cluster, &mass)| {
                let moments = &sums.moments[cluster * columns..][..columns];
                Group {
                    cluster,
                    mass,
                    mean: DVector::from_column_slice(moments) / mass,
                }
            })
            .collect();
        let weight: f64 = groups.iter().map(|group| group.mass).sum();
        let mut mean = DVector::zeros(columns);
        for group in &groups {
            mean.axpy(group.mass / weight, &group.mean, 1.0);
        }
        let complete = groups.len() >= 2 && groups.len() == sums.mass.len();
        Self {
            groups,
            weight,
            complete,
            mean,
            squared_norms: sums.objective,
            smallest_gap: OnceLock::new(),
        }
    }

    /// ICC, the inter-class contrast of Franco, Vidal and Cruz (2002): `tr B / n · D · √c`.
    pub fn contrast(&self) -> Option<f64> {
        self.complete.then(|| self.contrast_of(self.between()))
    }

    /// ICC, determinant form.
    pub fn contrast_determinant(&self) -> Option<f64> {
        let between = self.between_matrix()?;
        let determinant = relative_determinant(&between, &between) * between.diagonal().product();
        Some(self.contrast_of(determinant))
    }

    /// FLD or EFLD, trace form.
    pub fn discriminant(&self) -> Option<f64> {
        ratio(self.between(), self.within()).filter(|_| self.complete)
    }

    /// FLD or EFLD, determinant form; `products` is `Σ x xᵀ`.
    pub fn discriminant_determinant(&self, products: &[f64]) -> Option<f64> {
        let between = self.between_matrix()?;
        let products = DMatrix::from_column_slice(self.mean.len(), self.mean.len(), products);
        let mut within = &products - &between;
        within.ger(-self.weight, &self.mean, &self.mean, 1.0);
        ratio(
            relative_determinant(&between, &products),
            relative_determinant(&within, &products),
        )
    }

    /// Empty clusters do not count.
    pub fn calinski_harabasz(&self) -> Option<f64> {
        let clusters = self.groups.len() as f64;
        ratio(
            ratio(self.between(), clusters - 1.0)?,
            ratio(self.within(), self.weight - clusters)?,
        )
    }

    /// From sums weighted by `u^m`, whose means are FCM's centres and whose scatter is `J_m`.
    pub fn xie_beni(&self, rows: f64) -> Option<f64> {
        let separation = self.smallest_gap().powi(2);
        let apart = separation > ROUNDING * self.squared_norms / self.weight;
        ratio(self.within(), rows * separation).filter(|_| self.complete && apart)
    }

    fn contrast_of(&self, between: f64) -> f64 {
        between / self.weight * self.smallest_gap() * (self.groups.len() as f64).sqrt()
    }

    pub fn between(&self) -> f64 {
        self.groups
            .iter()
            .map(|group| group.mass * (&group.mean - &self.mean).norm_squared())
            .sum()
    }

    pub fn within(&self) -> f64 {
        let explained: f64 = self
            .groups
            .iter()
            .map(|group| group.mass * group.mean.norm_squared())
            .sum();
        let within = self.squared_norms - explained;
        if within > ROUNDING * self.squared_norms {
            within
        } else {
            0.0
        }
    }

    /// Its rank is below the number of clusters, so it is of use only with more of them than columns.
    fn between_matrix(&self) -> Option<DMatrix<f64>> {
        let columns = self.mean.len();
        (self.complete && self.groups.len() > columns).then(|| {
            let mut matrix = DMatrix::zeros(columns, columns);
            for group in &self.groups {
                let offset = &group.mean - &self.mean;
                matrix.ger(group.mass, &offset, &offset, 1.0);
            }
            matrix
        })
    }

    fn smallest_gap(&self) -> f64 {
        *self.smallest_gap.get_or_init(|| {
            let groups = self.groups.iter().enumerate();
            let gaps = groups.flat_map(|(at, group)| group.gaps(&self.groups[..at]));
            gaps.fold(f64::INFINITY, f64::min)
        })
    }
}

/// The determinant of a scatter matrix over the product of `scale`'s diagonal, which keeps it in
/// range whatever the columns' units. It is exactly zero if the matrix is singular up to rounding.
fn relative_determinant(matrix: &DMatrix<f64>, scale: &DMatrix<f64>) -> f64 {
    let sizes = scale.diagonal().map(f64::sqrt);
    if sizes.min() <= 0.0 {
        return 0.0;
    }
    let scaled = matrix.map_with_location(|row, column, value| value / sizes[row] / sizes[column]);
    let eigenvalues = scaled.symmetric_eigenvalues();
    if eigenvalues.min() > ROUNDING {
        eigenvalues.product()
    } else {
        0.0
    }
}
