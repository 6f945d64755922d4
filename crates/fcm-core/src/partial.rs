//! Memberships of rows with blanks, by the cells that they have (Hathaway and Bezdek 2001).
//!
//! A row's distance from a cluster is the least that any values in its blanks would give.

use std::collections::BTreeMap;

use icc_kernels::{Block, Ellipsoid, Points};
use rayon::prelude::*;

use crate::{Clustering, assigner::Assigner};

impl Clustering {
    /// The [`memberships`](Self::memberships) of rows in which NaN marks a blank. Each row is
    /// measured in the columns that it has.
    ///
    /// # Panics
    /// If the rows are not as long as the centres.
    pub fn partial_memberships(&self, block: Block<'_>) -> Points {
        assert_eq!(block.columns(), self.0.centres.columns());
        let mut patterns = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        for (row, cells) in block.iter().enumerate() {
            let blanks = (0..cells.len()).filter(|&at| cells[at].is_nan());
            patterns.entry(blanks.collect()).or_default().push(row);
        }
        let measure = |(blanks, rows): (&Vec<usize>, &Vec<usize>)| {
            self.memberships_without(blanks, block.select(rows))
        };
        let parts: Vec<Points> = patterns.par_iter().map(measure).collect();
        let mut memberships = Points::zeros(block.rows(), self.clusters());
        for (rows, part) in patterns.values().zip(parts) {
            for (&row, shares) in rows.iter().zip(part.iter()) {
                memberships.row_mut(row).copy_from_slice(shares);
            }
        }
        memberships
    }

    /// The memberships of `rows` that all lack the columns `blanks`.
    fn memberships_without(&self, blanks: &[usize], mut rows: Points) -> Points {
        if blanks.is_empty() || matches!(self.0.assigner, Assigner::NearestRow { .. }) {
            return self.memberships(rows.block());
        }
        let (mut centres, mut assigner) = (self.0.centres.clone(), self.0.assigner.clone());
        // A column in which rows and centres agree adds to no distance.
        for points in [&mut centres, &mut rows] {
            for point in points
                .values_mut()
                .chunks_exact_mut(self.0.centres.columns())
            {
                blanks.iter().for_each(|&at| point[at] = 0.0);
            }
        }
        if let Assigner::Ellipsoids(all) = &mut assigner {
            for ellipsoid in &mut all.clusters {
                for &column in blanks {
                    let precision = marginalise(ellipsoid, column);
                    if all.logarithmic && precision > 0.0 {
                        ellipsoid.offset += precision.ln();
                    }
                }
            }
        }
        assigner.memberships(&centres, rows.block())
    }
}

/// Makes the metric that of the other columns alone. Givens rotations gather the column in its own
/// row of the triangle, which is dropped. Returns what that row held of the column.
fn marginalise(ellipsoid: &mut Ellipsoid, column: usize) -> f64 {
    let width = ellipsoid.centre.len();
    let (above, below) = ellipsoid.whitening.split_at_mut(column * width);
    let own = &mut below[..width];
    for row in above.chunks_exact_mut(width).rev() {
        if row[column] != 0.0 {
            let length = own[column].hypot(row[column]);
            let (cosine, sine) = (own[column] / length, row[column] / length);
            for (own, other) in own.iter_mut().zip(&mut *row) {
                (*own, *other) = (cosine * *own + sine * *other, cosine * *other - sine * *own);
            }
            row[column] = 0.0;
        }
    }
    let held = own[column].abs();
    own.fill(0.0);
    held
}

#[test]
fn a_marginal_metric_is_that_of_the_covariance_without_the_column() {
    use nalgebra::DMatrix;
    let mixing = DMatrix::from_fn(4, 6, |row, column| {
        ((7 * row + column * column) as f64).sin()
    });
    let covariance = &mixing * mixing.transpose() + DMatrix::identity(4, 4) * 0.1;
    let lower = covariance
        .clone()
        .try_inverse()
        .unwrap()
        .cholesky()
        .unwrap()
        .l();
    let mut ellipsoid = Ellipsoid {
        centre: vec![0.0; 4],
        whitening: lower.as_slice().to_vec(),
        offset: 0.0,
    };
    let held = marginalise(&mut ellipsoid, 1) * marginalise(&mut ellipsoid, 3);
    let upper = DMatrix::from_row_slice(4, 4, &ellipsoid.whitening).upper_triangle();
    let kept = |all: &DMatrix<f64>| all.select_rows(&[0, 2]).select_columns(&[0, 2]);
    let product = kept(&(upper.transpose() * &upper)) * kept(&covariance);
    assert!(product.is_identity(1e-9), "{product}");
    let ratio = kept(&covariance).determinant() / covariance.determinant();
    assert!((held * held / ratio - 1.0).abs() < 1e-9);
}
