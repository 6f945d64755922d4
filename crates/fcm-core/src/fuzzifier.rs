//! Choosing a fuzzifier that does not collapse the clusters (Yu, Cheng and Huang 2004).

use icc_kernels::{
    Directions, LONG_ROW, Pass, Rule, Source, Spread, Weighting, random_stream, standard_normal,
};

use crate::{Result, alternate::step, coreset::Coreset, validate::validate};

/// From this eigenvalue up, m = 2 is at most halfway to collapse.
const SAFE_EIGENVALUE: f64 = 1.0 / 3.0;
const MAX_ITERATIONS: usize = 100;
/// Power iteration stops at this relative gain. It approaches from below, the safe side.
const TOLERANCE: f64 = 2e-5;
/// Long rows have many eigenvalues near the top one, which slow the last digits to no purpose.
const LONG_ROW_TOLERANCE: f64 = 2e-3;
/// Rough centres have at least this many rows each, on average.
const ROWS_PER_CENTRE: usize = 16;

/// A fuzzifier at which FCM's centres stay apart: halfway from 1 to `m* = 1/(1 − 2λ)`, at most 2.
///
/// λ is the top eigenvalue of the mean outer product of the unit vectors from the mean to the rows.
/// Above `m*` the mean attracts every centre. Large inputs are sampled.
pub fn automatic_m(source: &dyn Source) -> Result<f64> {
    choose_m(source, &validate(source)?)
}

pub(crate) fn choose_m(source: &dyn Source, spread: &Spread) -> Result<f64> {
    let columns = source.columns();
    // The eigenvalues add up to one, so the top one is at least 1/columns.
    if columns <= 3 || spread.scatter <= 0.0 {
        return Ok(2.0);
    }
    let rows = sample(source, spread)?;
    let mean: Vec<f32> = spread.mean.iter().map(|&mean| mean as f32).collect();
    let directions = Directions::new(rows.block(), &mean);
    Ok(halfway_to_collapse(top_eigenvalue(&directions, columns)))
}

/// The automatic m for so many clusters that neighbours would merge long before all centres did.
///
/// λ then comes from the unit vectors from rough centres to their own rows. Clusters differ in it,
/// so m goes only a quarter of the way to their collapse.
pub(crate) fn choose_local_m(source: &dyn Source, spread: &Spread, clusters: usize) -> Result<f64> {
    let sample = sample(source, spread)?;
    let (rows, columns) = (sample.block(), source.columns());
    let count = clusters.min(rows.rows() / ROWS_PER_CENTRE).max(1);
    let spaced = Vec::from_iter((0..count).map(|at| at * rows.rows() / count));
    let seeds = rows.select(&spaced);
    let sums = Pass::new(&seeds, Rule::Crisp).run(&rows, Weighting::Powered)?;
    let centres = step(&seeds, &sums).centres;
    let mut offsets = centres.select(&Pass::new(&centres, Rule::Crisp).labels(rows));
    let pairs = offsets.values_mut().iter_mut().zip(rows.values());
    pairs.for_each(|(offset, value)| *offset -= value);
    let origin = vec![0.0; columns];
    let directions = Directions::new(offsets.block().weighted(rows.weights()), &origin);
    // Rows that all lie on their centres have no directions.
    let eigenvalue = top_eigenvalue(&directions, columns).max((columns as f64).recip());
    Ok(halfway_to_collapse(eigenvalue).midpoint(1.0))
}

fn sample<'a>(source: &'a dyn Source, spread: &Spread) -> Result<Coreset<'a>> {
    // Few rows per column would overstate the eigenvalue.
    Coreset::sample(
        source,
        spread,
        (16 * source.columns()).clamp(2048, 16_384),
        0,
    )
}

/// The automatic m of rows that spread equally in all directions.
pub(crate) fn round_m(columns: usize) -> f64 {
    halfway_to_collapse((columns as f64).recip())
}

fn halfway_to_collapse(eigenvalue: f64) -> f64 {
    let collapse = 1.0 / (1.0 - 2.0 * eigenvalue);
    match eigenvalue {
        ..SAFE_EIGENVALUE => (1.0 + 0.5 * (collapse - 1.0)).max(1.0 + f64::EPSILON),
        _ => 2.0,
    }
}

/// The top eigenvalue of the mean outer product by power iteration, which never forms the matrix.
fn top_eigenvalue(directions: &Directions<'_>, columns: usize) -> f64 {
    let tolerance = if columns < LONG_ROW {
        TOLERANCE
    } else {
        LONG_ROW_TOLERANCE
    };
    let mut random = random_stream(0, 0);
    let mut vector: Vec<f32> = (0..columns)
        .map(|_| standard_normal(&mut random) as f32)
        .collect();
    let norm = |vector: &[f32]| vector.iter().map(|x| x * x).sum::<f32>().sqrt();
    let mut eigenvalue = 0.0;
    for _ in 0..MAX_ITERATIONS {
        let length = norm(&vector).max(f32::MIN_POSITIVE);
        vector.iter_mut().for_each(|value| *value /= length);
        let image = directions.second_moment_times(&vector);
        let previous = std::mem::replace(&mut eigenvalue, f64::from(norm(&image)));
        if eigenvalue >= SAFE_EIGENVALUE || eigenvalue - previous <= tolerance * eigenvalue {
            break;
        }
        vector = image;
    }
    eigenvalue
}
