//! Passing over a file that need not fit in memory.

use std::collections::HashSet;

use icc_kernels::{Interrupted, Monitor};

use crate::{Batch, Batches, Error, Field, Kind, Reader, Schema, Table};

const PROGRESS_STEPS: u64 = 1000;

/// Gives `visit` each batch of `fields` in order, and reports progress as `stage`.
///
/// The next batch is read meanwhile, since reading and visiting each have parts that only one
/// thread can do.
///
/// # Errors
/// The first, in the order of the rows, from the file, from `visit` or from the monitor.
pub fn for_each_batch<E: From<Error> + From<Interrupted> + Send>(
    reader: &Reader,
    fields: &[Field],
    monitor: &Monitor,
    stage: &'static str,
    visit: impl FnMut(Table) -> Result<(), E> + Send,
) -> Result<(), E> {
    pass(reader.batches(fields), Batches::next, monitor, stage, visit)
}

/// The same, but rows that cannot be read come with their batch, and are no error.
///
/// # Errors
/// As for [`for_each_batch`].
pub fn for_each_batch_with_faults<E: From<Error> + From<Interrupted> + Send>(
    reader: &Reader,
    fields: &[Field],
    monitor: &Monitor,
    stage: &'static str,
    visit: impl FnMut(Batch) -> Result<(), E> + Send,
) -> Result<(), E> {
    pass(
        reader.batches(fields),
        Batches::next_with_faults,
        monitor,
        stage,
        visit,
    )
}

fn pass<'a, T: Send, E: From<Error> + From<Interrupted> + Send>(
    mut batches: Batches<'a>,
    read: fn(&mut Batches<'a>) -> Option<Result<T, Error>>,
    monitor: &Monitor,
    stage: &'static str,
    mut visit: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let mut next = read(&mut batches);
    while let Some(batch) = next.transpose()? {
        let done = (batches.progress() * PROGRESS_STEPS as f64) as u64;
        let visited;
        (visited, next) = rayon::join(|| visit(batch), || read(&mut batches));
        visited?;
        monitor.report(stage, done, PROGRESS_STEPS)?;
    }
    Ok(())
}

/// The columns that go from input to output as they are: the identifier, then those in `keep`.
///
/// # Errors
/// If the file lacks a column in `keep`.
pub fn carried_fields(
    reader: &Reader,
    schema: &Schema,
    keep: &[String],
) -> Result<Vec<Field>, Error> {
    let mut fields: Vec<Field> = schema.identifier.iter().cloned().collect();
    fields.extend(reader.fields(keep, Kind::Verbatim)?);
    let mut names = HashSet::new();
    fields.retain(|field| names.insert(field.name.clone()));
    Ok(fields)
}
