//! Notes what a model later needs in order to explain itself without its training rows.

mod background;
mod groups;
mod sparse;

use icc_kernels::{by_class, random_stream, weighted_mean, winner};
use icc_table::Column;
use rayon::prelude::*;

pub(crate) use self::background::background;
use self::{groups::Groups, sparse::SparseSample};
use super::Learnt;
use crate::{
    dataset::Examples,
    encoding::{Code, ValueCounts},
    model::{ColumnDescription, Description, LEADING_COLUMNS, by_importance},
};

/// A large table is described by a sample of about this many cells,
const SAMPLE_CELLS: usize = 1 << 20;
/// or this many rows if that is more.
const FEWEST_ROWS: usize = 4096;
/// Numbers keep this many quantiles, or a quarter as many in a table of over [`WIDE`] columns.
const QUANTILES: usize = 32;
const WIDE: usize = 200;

/// Describes `examples`, whose weights owe nothing to class weights, and gives each prototype's share
/// of them. Each class has so many `class_rows` in the whole table.
pub(crate) fn describe(
    learnt: &Learnt,
    examples: &Examples<'_>,
    class_rows: &[usize],
    importance: Vec<f32>,
) -> (Description, Vec<f32>) {
    let (predictor, cells) = (&learnt.predictor, &learnt.cells);
    let members = by_class(examples.target.labels, examples.class_count());
    let (features, codes) = (examples.features, predictor.encoding.codes());
    let width = cells.block().cells_per_row();
    let size = FEWEST_ROWS.max(SAMPLE_CELLS / width);
    let sample = examples.sample(&members, size, &mut random_stream(0, 0));
    let (rows, weights) = (&sample.rows, &sample.weights);
    let (sums, _) = predictor.sums(cells.select(rows).block());
    let answers = predictor.blend.memberships(sums.block());
    let classes = Vec::from_iter(answers.iter().map(|it| winner(it) as u32));
    let places = predictor.blend.places(sums);
    let labels = Vec::from_iter(rows.iter().map(|&row| examples.target.labels[row]));
    let groups = Groups::of(
        predictor.classifier(),
        &places,
        [&labels, &classes],
        weights,
    );
    let unweighted = unweighted(&groups.classes, class_rows, weights);
    let quantiles = QUANTILES / if width > WIDE { 4 } else { 1 };

    let describe = |column: usize| {
        let (code, numbers) = (
            &codes[column],
            features.columns()[column].values.to_numbers(),
        );
        let value = |&row: &usize| {
            (numbers.as_ref()).map_or(cells.block().cell(row, column).into(), |it| it[row])
        };
        let values = Vec::from_iter(rows.iter().map(value));
        let count =
            |own: &Vec<usize>| ValueCounts::of(own.iter().map(|&at| (values[at], weights[at])));
        let classes = Vec::from_iter(groups.classes.iter().map(count));
        let prototypes = Vec::from_iter(groups.prototypes.iter().map(count));
        let owners = predictor.classifier().classes().iter();
        let owners = owners
            .map(|&class| &classes[class as usize])
            .chain(&classes);
        let counts = prototypes.iter().chain(&classes);
        let distribution = ValueCounts::merged(&classes).distribution(code, quantiles);
        let (typical, percents) = match code {
            Code::Number(code) => {
                let shared = counts.clone().filter(|_| distribution.needs_shares(code));
                let percents = shared.map(|own| own.percent_above(code.min)).collect();
                let medians = counts.zip(owners).map(|(own, class)| own.median(class));
                (medians.collect(), percents)
            }
            Code::Category(_) => counts.map(ValueCounts::commonest).unzip(),
        };
        ColumnDescription {
            typical,
            percents,
            distribution,
            unweighted: unweighted.as_ref().map(|weights| {
                ValueCounts::of(values.iter().copied().zip(weights.iter().copied()))
                    .distribution(code, quantiles)
            }),
        }
    };
    let dense = predictor.dense_columns();
    let mut columns = Vec::from_par_iter((0..dense).into_par_iter().map(describe));
    if dense < codes.len() {
        let (sample, table) = (SparseSample::new(&groups, weights), features.select(rows));
        let leading = &by_importance(&importance)[..codes.len().min(LEADING_COLUMNS)];
        let unweighted = unweighted.as_ref().map(|it| SparseSample::new(&groups, it));
        let describe = |(at, column): (usize, &Column)| {
            let column = column.values.as_sparse()?;
            Some(ColumnDescription {
                unweighted: unweighted.as_ref().map(|it| it.distribution(column)),
                ..sample.describe(column, leading.contains(&at).then(|| &codes[at]))
            })
        };
        columns.par_extend(table.columns().par_iter().enumerate().filter_map(describe));
    }
    let amount = |rows: &Vec<usize>| {
        let (scale, own) = (
            predictor.scale.as_ref()?,
            rows.iter()
                .map(|&at| (answers.row(at)[0].into(), weights[at].into())),
        );
        Some(scale.in_units(weighted_mean(own)?))
    };
    let description = Description {
        amounts: groups
            .prototypes
            .iter()
            .chain(&groups.classes)
            .filter_map(amount)
            .collect(),
        rows: effective_rows(weights),
        importance,
        is_held_out: !learnt.fold_models.is_empty(),
        columns,
        purities: groups.purities,
    };
    (description, groups.shares)
}

/// Kish's effective sample size.
fn effective_rows(weights: &[f32]) -> usize {
    let sum = |power: i32| -> f64 { weights.iter().map(|&it| f64::from(it).powi(power)).sum() };
    (sum(1).powi(2) / sum(2)).round() as usize
}

/// The weights with which a sample's rows of each class stand for its `class_rows` and no more,
/// unless they are in proportion to the `weights` that it has.
fn unweighted(classes: &[Vec<usize>], class_rows: &[usize], weights: &[f32]) -> Option<Vec<f32>> {
    let mut plain = vec![0.0; weights.len()];
    for (rows, &all) in classes.iter().zip(class_rows) {
        (rows.iter()).for_each(|&row| plain[row] = all as f32 / rows.len() as f32);
    }
    let ratio = |row: usize| weights[row] / plain[row];
    let differs = (0..weights.len()).any(|row| (ratio(row) / ratio(0) - 1.0).abs() > 0.01);
    differs.then_some(plain)
}
