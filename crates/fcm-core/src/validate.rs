//! The checks that all input passes before any method sees it.

use std::collections::HashSet;

use icc_kernels::{Block, Interrupted, Points, Source, Spread};

use crate::{Error, Result};

/// Beyond this, and below its inverse, sums of squares leave the range of `f32`.
pub(crate) const LARGEST_MAGNITUDE: f64 = 1e15;

/// Measures the rows, and refuses those that no method can use.
pub(crate) fn validate(source: &dyn Source) -> Result<Spread> {
    let spread = Spread::of(source)?;
    if !(spread.scatter + spread.weight).is_finite() || spread.least_weight < 0.0 {
        return Err(find(source, first_fault)?.unwrap_or(Error::OutOfRange));
    }
    if spread.weight == 0.0 {
        return Err(Error::NoRows);
    }
    let too_narrow = spread.scatter > 0.0 && spread.variance().sqrt() < 1.0 / LARGEST_MAGNITUDE;
    if too_narrow || f64::from(spread.magnitude) > LARGEST_MAGNITUDE {
        return Err(Error::OutOfRange);
    }
    Ok(spread)
}

fn first_fault(row: usize, values: &[f32], weight: f32) -> Option<Error> {
    if !(0.0..f32::INFINITY).contains(&weight) {
        return Some(Error::BadWeight { row, weight });
    }
    let column = values.iter().position(|value| !value.is_finite())?;
    let value = values[column];
    Some(Error::NotFinite { row, column, value })
}

/// Shows `visit` each row's number, values and weight, until it finds something.
pub(crate) fn find<T>(
    source: &dyn Source,
    mut visit: impl FnMut(usize, &[f32], f32) -> Option<T>,
) -> Result<Option<T>> {
    let (mut found, mut first_row) = (None, 0);
    let scan = source.scan(&mut |block: Block<'_>| {
        found = (0..block.rows())
            .find_map(|row| visit(first_row + row, block.row(row), block.weight(row)));
        first_row += block.rows();
        // An error is the only way to end a scan early.
        found
            .as_ref()
            .map_or(Ok(()), |_| Err(Interrupted::Cancelled))
    });
    match scan {
        Err(error) if found.is_none() => Err(error.into()),
        _ => Ok(found),
    }
}

/// The number of distinct rows with a weight above zero, or `cap` if that is less.
///
/// Reading stops at the cap, so this is usually immediate.
pub fn distinct_points(source: &dyn Source, cap: usize) -> Result<usize> {
    Ok(first_distinct(source, cap)?.rows())
}

/// The first `cap` distinct rows with a weight above zero.
pub(crate) fn first_distinct(source: &dyn Source, cap: usize) -> Result<Points> {
    let mut points = Points::zeros(0, source.columns());
    let (mut seen, mut key) = (HashSet::new(), Vec::new());
    find(source, |_, values, weight| {
        key.clear();
        // Adding zero turns −0 into 0.
        key.extend(values.iter().map(|value| (value + 0.0).to_bits()));
        if weight > 0.0 && seen.len() < cap && !seen.contains(&key) {
            seen.insert(key.clone());
            points.push(values);
        }
        (seen.len() == cap).then_some(())
    })?;
    Ok(points)
}
