//! Each cluster's profile, from its own rows.

use std::borrow::Cow;

use icc::InvalidPartition;
use icc_kernels::Source;
use icc_table::{Reader, Table};

use crate::{
    Data, Profile, Result,
    data::{Features, table_of},
    rows::EncodedRows,
};

/// Clusters in a file that is too large for memory are profiled from about this many cells,
const SAMPLE_CELLS: usize = 1 << 20;
/// or this many rows.
const LEAST_SAMPLE_ROWS: usize = 2000;

/// Which rows are profiled. It goes by their numbers alone, so every pass takes the same ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ProfiledRows {
    largest_hash: u64,
}

impl ProfiledRows {
    pub const ALL: Self = Self {
        largest_hash: u64::MAX,
    };

    /// A sample of a file, of which `columns` are read.
    pub fn of(reader: &Reader, columns: usize) -> Self {
        let rows = LEAST_SAMPLE_ROWS.max(SAMPLE_CELLS / columns.max(1));
        let share = rows as f64 / reader.estimated_rows() as f64;
        Self {
            largest_hash: (share * u64::MAX as f64) as u64,
        }
    }

    /// Those of a batch whose first row has the number `first`.
    pub fn select<'a>(self, batch: &'a Table, first: usize) -> Cow<'a, Table> {
        if self == Self::ALL {
            return Cow::Borrowed(batch);
        }
        let kept = (0..batch.rows()).filter(|row| self.contains(first + row));
        Cow::Owned(batch.select(&Vec::from_iter(kept)))
    }

    pub fn filter<T: Copy>(self, values: &[T]) -> Vec<T> {
        let kept = (0..values.len()).filter(|&row| self.contains(row));
        kept.map(|row| values[row]).collect()
    }

    /// The golden ratio spreads the draws, so that no period in the file's order biases them.
    pub fn contains(self, row: usize) -> bool {
        (row as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) <= self.largest_hash
    }
}

/// The profiles of `clusters`, given the `labels` of the profiled rows, and the number of those
/// rows if they are a sample.
pub(crate) fn profiles(
    data: &Data<'_>,
    rows: &EncodedRows,
    labels: &[u32],
    clusters: usize,
) -> Result<(Vec<Profile>, Option<usize>)> {
    let weights = rows.weights().map(|all| data.profiled.filter(all));
    let profile = |table: &Table, fields| -> Result<Vec<Profile>> {
        InvalidPartition::check_length("described rows", table.rows(), labels.len())?;
        let mut profiles = Profile::of_groups(table, weights.as_deref(), labels, clusters);
        profiles.iter_mut().for_each(|it| it.mark_dates(fields));
        Ok(profiles)
    };
    let features = match &data.features {
        Features::Table(table) => data.profiled.select(table, 0),
        Features::Matrix(rows) => Cow::Owned(table_of(*rows)?),
        Features::File(_) => Cow::Borrowed(&rows.profiled),
    };
    let mut profiles = profile(&features, &data.schema.features)?;
    if let Some((fields, table)) = &data.described {
        for (own, more) in profiles.iter_mut().zip(profile(table, fields)?) {
            for mut column in more.columns {
                column.position += data.schema.features.len();
                own.columns.push(column);
            }
            own.columns
                .sort_by(|a, b| b.contrast.total_cmp(&a.contrast));
        }
    }
    let sampled = Some(labels.len()).filter(|&profiled| profiled < rows.points.rows());
    Ok((profiles, sampled))
}
