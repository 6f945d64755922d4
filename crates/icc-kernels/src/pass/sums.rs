//! The result of a pass.

use serde::{Deserialize, Serialize};

/// What a pass learns from its rows. Sums of disjoint rows [`merge`](Self::merge).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sums {
    /// Per cluster, the sum of the rows' weights in it.
    pub mass: Vec<f64>,
    /// Per cluster, the weighted sum of the rows: clusters × columns, row-major.
    pub moments: Vec<f64>,
    /// `Σ u^m · d` at the centres that the pass was given, whatever the weighting.
    pub objective: f64,
}

impl Sums {
    /// The sums of no rows.
    pub fn zeros(clusters: usize, columns: usize) -> Self {
        Self {
            mass: vec![0.0; clusters],
            moments: vec![0.0; clusters * columns],
            objective: 0.0,
        }
    }

    /// Adds one row to the mass and moments of a cluster.
    #[inline]
    pub fn add_row(&mut self, cluster: usize, row: &[f32], weight: f64) {
        self.mass[cluster] += weight;
        for (moment, &value) in self.moments[cluster * row.len()..].iter_mut().zip(row) {
            *moment += weight * f64::from(value);
        }
    }

    /// Adds the sums of other rows.
    pub fn merge(&mut self, other: &Self) {
        add_all(&mut self.mass, &other.mass);
        add_all(&mut self.moments, &other.moments);
        self.objective += other.objective;
    }
}

/// Adds each of `parts` to its total.
///
/// # Panics
/// If their lengths differ.
#[inline]
pub fn add_all<T: Copy + Into<f64>>(totals: &mut [f64], parts: &[T]) {
    assert_eq!(totals.len(), parts.len());
    totals
        .iter_mut()
        .zip(parts)
        .for_each(|(total, &part)| *total += part.into());
}
