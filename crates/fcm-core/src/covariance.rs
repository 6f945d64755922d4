//! Fuzzy covariances, and the maps that whiten them.

use icc_kernels::{Ellipsoid, Scatter};
use nalgebra::{DMatrix, DVector};

use crate::problem::Problem;

/// An eigenvalue below this share of the largest counts as zero.
const LEAST_EIGENVALUE: f64 = 1e-10;

/// What a pass says of one cluster.
#[derive(Clone)]
pub(crate) struct Cluster {
    pub(crate) centre: Vec<f64>,
    pub(crate) covariance: DMatrix<f64>,
    /// `Σ u^m`.
    pub(crate) mass: f64,
    /// `Σ u` over the weight of all rows.
    pub(crate) share: f64,
}

impl Cluster {
    /// A round cluster, for want of any knowledge.
    pub(crate) fn round(centre: &[f32], variance: f64) -> Self {
        let columns = centre.len();
        Self {
            centre: centre.iter().map(|&value| f64::from(value)).collect(),
            covariance: DMatrix::from_diagonal_element(columns, columns, variance / columns as f64),
            mass: 0.0,
            share: 0.0,
        }
    }

    /// Takes in what a pass found around `measured`. Without weight, centre and covariance stay.
    pub(crate) fn update(&mut self, measured: &Ellipsoid, scatter: &Scatter, index: usize) {
        let columns = self.centre.len();
        let product =
            |a: usize, b: usize| scatter.products[index][a.max(b) * (columns + 1) + a.min(b)];
        self.mass = product(columns, columns);
        self.share = scatter.sizes[index] / scatter.sizes.iter().sum::<f64>();
        if self.mass > 0.0 {
            let shift: Vec<f64> = (0..columns)
                .map(|a| product(columns, a) / self.mass)
                .collect();
            let entry = |a, b| product(a, b) / self.mass - shift[a] * shift[b];
            self.covariance = DMatrix::from_fn(columns, columns, entry);
            self.centre = measured
                .centre
                .iter()
                .zip(shift)
                .map(|(v, s)| v + s)
                .collect();
        }
    }

    /// The axes of its covariance, widened where that is singular.
    pub(crate) fn axes(&self, problem: &Problem<'_>) -> Axes {
        let mut axes = Axes::of(&self.covariance);
        let least = (LEAST_EIGENVALUE * axes.variances.max()).max(problem.least_variance());
        axes.variances
            .apply(|variance| *variance = variance.max(least));
        axes
    }
}

/// Eigenvectors of a covariance, as columns, and the variance along each.
pub(crate) struct Axes {
    directions: DMatrix<f64>,
    variances: DVector<f64>,
}

impl Axes {
    fn of(covariance: &DMatrix<f64>) -> Self {
        let eigen = covariance.clone().symmetric_eigen();
        Self {
            directions: eigen.eigenvectors,
            variances: eigen.eigenvalues,
        }
    }

    /// Only the axes with any variance, as in a pseudo-inverse. `None` if none exceeds `least`.
    pub(crate) fn spanned(covariance: &DMatrix<f64>, least: f64) -> Option<Self> {
        let axes = Self::of(covariance);
        let largest = axes.variances.max();
        let is_kept = |&axis: &usize| axes.variances[axis] > LEAST_EIGENVALUE * largest;
        let kept: Vec<usize> = (0..axes.variances.len()).filter(is_kept).collect();
        (largest > least).then(|| Self {
            directions: axes.directions.select_columns(&kept),
            variances: axes.variances.select_rows(&kept),
        })
    }

    pub(crate) fn log_determinant(&self) -> f64 {
        self.variances.iter().map(|variance| variance.ln()).sum()
    }

    /// The map from columns to axes of unit variance.
    pub(crate) fn whitening(&self) -> DMatrix<f64> {
        self.scaled(|variance| variance.sqrt().recip()).transpose()
    }

    /// The map back.
    pub(crate) fn colouring(&self) -> DMatrix<f64> {
        self.scaled(f64::sqrt)
    }

    /// A [`triangular`] map whose squared lengths are `factor` times the Mahalanobis distance.
    pub(crate) fn triangular_whitening(&self, factor: f64) -> Vec<f64> {
        triangular(self.whitening() * factor.sqrt())
    }

    fn scaled(&self, factor: impl Fn(f64) -> f64) -> DMatrix<f64> {
        let mut directions = self.directions.clone();
        for (mut direction, &variance) in directions.column_iter_mut().zip(&self.variances) {
            direction *= factor(variance);
        }
        directions
    }
}

/// A square upper triangular matrix, row-major, that gives the same lengths as `map` at half the
/// cost.
pub(crate) fn triangular(map: DMatrix<f64>) -> Vec<f64> {
    let columns = map.ncols();
    let mut values: Vec<f64> = map.qr().unpack_r().transpose().data.into();
    values.resize(columns * columns, 0.0);
    values
}
