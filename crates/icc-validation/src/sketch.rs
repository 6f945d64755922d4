//! Tells whether two tables share many rows, from a few sums that give no single row away.

use icc_table::Table;
use rayon::prelude::*;

use crate::copies::{fingerprints, mixed};

/// Each sum has at least about this many rows, which hide each other,
const ROWS_PER_SUM: usize = 4;
/// and there are at most this many sums.
const MOST_SUMS: usize = 1024;
/// Shared rows count if they pass this many standard errors,
const STANDARD_ERRORS: f64 = 4.0;
/// and this share of the other table.
const LEAST_SHARE: f64 = 0.1;

/// A count sketch of a table's distinct rows (Charikar, Chen and Farach-Colton 2002). Each row adds
/// 1 or −1 to one sum, so the product of two sketches estimates the number of rows in both tables.
#[derive(Clone, Debug, PartialEq)]
pub struct Sketch {
    /// The sums.
    pub sums: Vec<f32>,
    /// The share of the rows that equal another, which is the chance that a new row equals one.
    pub repeated: f32,
    /// Of all rows in any order. It knows the same table however few its rows are.
    pub checksum: u64,
}

impl Sketch {
    /// The sketch of a table that has rows.
    pub fn of(features: &Table) -> Self {
        let rows = sorted_fingerprints(features);
        let equal = || rows.chunk_by(u64::eq);
        let mut sums = vec![0.0; (equal().count() / ROWS_PER_SUM).clamp(1, MOST_SUMS)];
        for equal in equal() {
            let (at, sign) = term(equal[0], sums.len());
            sums[at] += sign;
        }
        let single = equal().filter(|equal| equal.len() == 1).count();
        Self {
            sums,
            repeated: 1.0 - single as f32 / rows.len() as f32,
            checksum: checksum(&rows),
        }
    }

    /// Whether one that was read from outside is safe to use.
    pub fn is_valid(&self) -> bool {
        !self.sums.is_empty() && self.sums.iter().all(|sum| sum.is_finite())
    }

    /// About what share of the distinct rows of `features` the sketched table has too, if that is
    /// clearly more than new rows would have.
    pub fn shared(&self, features: &Table) -> Option<f64> {
        let mut rows = sorted_fingerprints(features);
        if checksum(&rows) == self.checksum {
            return Some(1.0);
        }
        let by_chance = rows.len() as f64 * f64::from(self.repeated);
        rows.dedup();
        let (mut shared, mut variance) = (0.0, 0.0);
        for (at, sign) in rows.iter().map(|&row| term(row, self.sums.len())) {
            shared += f64::from(sign * self.sums[at]);
            variance += f64::from(self.sums[at]).powi(2);
        }
        let least = (STANDARD_ERRORS * variance.sqrt()).max(LEAST_SHARE * rows.len() as f64);
        (shared - by_chance > least).then(|| (shared / rows.len() as f64).min(1.0))
    }
}

fn sorted_fingerprints(features: &Table) -> Vec<u64> {
    let mut rows = fingerprints(features);
    rows.par_sort_unstable();
    rows
}

fn checksum(rows: &[u64]) -> u64 {
    (rows.iter()).fold(0, |sum, &row| sum.wrapping_add(mixed(!row)))
}

/// The sum that a row adds to, and what it adds.
fn term(fingerprint: u64, sums: usize) -> (usize, f32) {
    let bits = mixed(fingerprint);
    let sign = if bits & 1 == 0 { 1.0 } else { -1.0 };
    (((bits >> 1) % sums as u64) as usize, sign)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::copies::tests::table;

    #[test]
    fn shared_rows_are_estimated_and_new_ones_are_not_taken_for_them() {
        let rows = |range| table(range, |row, column| row * (column + 1));
        let sketch = Sketch::of(&rows(0..8000));
        assert_eq!(sketch.shared(&rows(0..8000)), Some(1.0));
        assert!(sketch.shared(&rows(0..1000)).unwrap() > 0.75);
        assert!((sketch.shared(&rows(4000..12_000)).unwrap() - 0.5).abs() < 0.1);
        for start in (8000..108_000).step_by(500) {
            assert_eq!(sketch.shared(&rows(start..start + start / 200)), None);
        }
    }

    #[test]
    fn rows_that_any_table_of_the_kind_has_are_not_shared() {
        let rows = |range| table(range, |row, column| row % (40 + column));
        let sketch = Sketch::of(&rows(0..8000));
        assert_eq!(sketch.shared(&rows(8000..12_000)), None);
        assert_eq!(sketch.shared(&rows(0..8000)), Some(1.0));
    }
}
