//! Principal axes by subspace iteration, which never forms a columns × columns matrix.

use std::{fmt, str::FromStr};

use icc_kernels::{
    Block, Interrupted, Points, Random, Sample, Setting, TILE_ROWS, Tile, add_all, map_in_order,
    order_by, standard_normal,
};
use nalgebra::DMatrix;

use crate::Error;

/// The axes of a larger table come from this many of its rows.
const SAMPLE_ROWS: usize = 20_000;
/// Spare axes, which speed the convergence of the wanted ones.
const SPARE_AXES: usize = 24;
const ITERATIONS: usize = 3;

/// How many principal components to keep.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pca {
    /// This many, or all there are.
    Components(usize),
    /// Enough for this share of the variance, between 0 and 1.
    Variance(f64),
}

impl FromStr for Pca {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let pca = text
            .parse()
            .map(Self::Components)
            .or(text.parse().map(Self::Variance));
        Self::checked(pca.ok(), text)
    }
}

impl Pca {
    /// Refuses a size that is out of range.
    pub fn check(self) -> Result<(), Error> {
        Self::checked(Some(self), self).map(drop)
    }

    fn checked(pca: Option<Self>, given: impl fmt::Debug) -> Result<Self, Error> {
        let expected = "a count from 1, or a share of the variance between 0 and 1";
        match pca {
            Some(pca @ Self::Components(1..)) => Ok(pca),
            Some(pca @ Self::Variance(share)) if share > 0.0 && share < 1.0 => Ok(pca),
            _ => Err(Setting::Pca.refuse(format!("{given:?}"), expected).into()),
        }
    }
}

/// Orthonormal axes, one per row, by falling variance; the largest entry of each is positive.
pub fn principal_axes(
    rows: Block<'_>,
    size: Pca,
    random: &mut Random,
) -> Result<Points, Interrupted> {
    let mut sample = Sample::draw(&rows, SAMPLE_ROWS, random)?;
    let mean = mean(sample.block());
    for row in 0..sample.points.rows() {
        let root_weight = sample.block().weight(row).sqrt();
        let values = sample.points.row_mut(row).iter_mut().zip(&mean);
        values.for_each(|(value, mean)| *value = (*value - mean) * root_weight);
    }
    let centred = sample.points.block();
    let rank = centred.columns().min(centred.rows());
    let total: f64 = centred
        .values()
        .iter()
        .map(|&value| f64::from(value).powi(2))
        .sum();
    let mut count = match size {
        Pca::Components(count) => count.min(rank),
        Pca::Variance(_) => rank.min(64),
    };
    loop {
        let (scatters, axes) = leading(centred, rank.min(count.max(64) + SPARE_AXES), random)?;
        if let Pca::Variance(share) = size {
            let mut kept = 0.0;
            let last = scatters[..count].iter().position(|scatter| {
                kept += scatter;
                kept >= share * total
            });
            match last {
                Some(last) => count = last + 1,
                None if count == rank => {}
                None => {
                    count = rank.min(2 * count);
                    continue;
                }
            }
        }
        return Ok(axes.select(&Vec::from_iter(0..count)));
    }
}

/// The `count` leading eigenvalues and eigenvectors of the scatter matrix of `centred`.
fn leading(
    centred: Block<'_>,
    count: usize,
    random: &mut Random,
) -> Result<(Vec<f64>, Points), Interrupted> {
    let mut basis = DMatrix::from_fn(centred.columns(), count, |_, _| standard_normal(random));
    // A basis of the whole space needs no iteration.
    for _ in 0..if count < centred.columns() {
        ITERATIONS
    } else {
        0
    } {
        basis = scatter_times(centred, &basis.qr().q())?;
    }
    let basis = basis.qr().q();
    let eigen = (basis.transpose() * scatter_times(centred, &basis)?).symmetric_eigen();
    let vectors = basis * eigen.eigenvectors;
    let order = order_by(count, |at| -eigen.eigenvalues[at]);
    let mut axes = Points::zeros(0, centred.columns());
    for axis in order.iter().map(|&index| vectors.column(index)) {
        let sign = axis[axis.iamax()].signum();
        axes.push(&Vec::from_iter(
            axis.iter().map(|value| (sign * value) as f32),
        ));
    }
    Ok((
        order
            .iter()
            .map(|&index| eigen.eigenvalues[index])
            .collect(),
        axes,
    ))
}

/// `Xᵀ X · basis`.
fn scatter_times(centred: Block<'_>, basis: &DMatrix<f64>) -> Result<DMatrix<f64>, Interrupted> {
    let (columns, count) = basis.shape();
    let axes = Points::new(basis.iter().map(|&value| value as f32).collect(), columns);
    let piece = |_, piece: Block<'_>| {
        let (mut tile, mut scores) = (Tile::new(columns), Tile::new(count));
        let mut sums = vec![0.0; count * columns];
        for rows in piece.chunks(TILE_ROWS) {
            tile.load(rows);
            tile.map_into(axes.block(), &mut scores);
            scores.clear_unused();
            scores.add_weighted_rows(rows, &tile, &mut sums);
        }
        sums
    };
    let mut product = DMatrix::zeros(columns, count);
    map_in_order(&centred, 1024, piece, |sums| {
        add_all(product.as_mut_slice(), &sums)
    })?;
    Ok(product)
}

/// The weighted mean of some rows.
pub fn mean(rows: Block<'_>) -> Vec<f32> {
    rows.means().iter().map(|&mean| mean as f32).collect()
}

#[cfg(test)]
mod tests {
    use icc_kernels::random_stream;

    use super::*;

    fn variances(rows: &Points, size: Pca) -> Vec<f32> {
        let axes = principal_axes(rows.block(), size, &mut random_stream(0, 0)).unwrap();
        let scores = rows.block().mapped(axes.block());
        let variance = |(column, mean): (&[f32], f32)| {
            column
                .iter()
                .map(|value| (value - mean).powi(2))
                .sum::<f32>()
                / (column.len() - 1) as f32
        };
        scores
            .transposed()
            .iter()
            .zip(mean(scores.block()))
            .map(variance)
            .collect()
    }

    #[test]
    fn the_few_strong_directions_of_a_wide_table_are_found() {
        let mut random = random_stream(1, 0);
        let deviation = |column| if column % 100 == 7 { 10.0 } else { 0.1 };
        let values =
            (0..500 * 300).map(|at| deviation(at % 300) * standard_normal(&mut random) as f32);
        let found = variances(&Points::new(values.collect(), 300), Pca::Variance(0.95));
        assert!(
            found.len() == 3
                && found
                    .iter()
                    .all(|variance| (75.0..125.0).contains(variance))
        );
    }
}
