//! Each cluster's profile, from its own rows.

use std::borrow::Cow;

use icc::InvalidPartition;
use icc_kernels::{Source, Thinning};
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

/// Which rows are profiled of a file, of which `columns` are read.
pub(crate) fn profiled_rows(reader: &Reader, columns: usize) -> Thinning {
    let rows = LEAST_SAMPLE_ROWS.max(SAMPLE_CELLS / columns.max(1));
    Thinning::to(rows as f64 / reader.estimated_rows() as f64)
}

/// The `kept` rows of a batch whose first row has the number `first`.
pub(crate) fn thinned(batch: &Table, first: usize, kept: Thinning) -> Cow<'_, Table> {
    if kept == Thinning::default() {
        return Cow::Borrowed(batch);
    }
    let rows = (0..batch.rows()).filter(|row| kept.contains(first + row));
    Cow::Owned(batch.select(&Vec::from_iter(rows)))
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
    let features = match &data.features {
        Features::Table(table) => thinned(table, 0, data.profiled),
        Features::Matrix(rows) => Cow::Owned(table_of(*rows)?),
        Features::File(_) => Cow::Borrowed(&rows.profiled),
    };
    let mut columns = Vec::from_iter(data.schema.features.iter().zip(features.columns()));
    if let Some((fields, table)) = &data.described {
        InvalidPartition::check_length("described rows", table.rows(), labels.len())?;
        columns.extend(fields.iter().zip(table.columns()));
    }
    let profiles = Profile::of_groups(&columns, weights.as_deref(), labels, clusters);
    let sampled = Some(labels.len()).filter(|&profiled| profiled < rows.points.rows());
    Ok((profiles, sampled))
}
