//! Makes a model's background rows from its training rows.

use icc_kernels::{CellBlock, Cells, Points, Random, SparsePoints, by_class, random_stream};
use rand::{RngExt, seq::SliceRandom};

use crate::{
    dataset::Examples,
    encoding::{Encoding, Lexicon},
    learn::Learnt,
    model::Background,
};

/// The rows are made from a sample of about this many,
const SAMPLE_ROWS: usize = 2048;
/// and a model keeps about this many of their cells,
const KEPT_CELLS: usize = 1 << 13;
/// in at least this many rows.
const FEWEST_KEPT: usize = 32;
/// A made-up row mixes the cells of at least this many real ones, so that it gives none away.
const FEWEST_MIXED: usize = 8;
/// A split of the tree is the best on this many columns.
const COLUMNS_TRIED: usize = 6;

/// Shuffles each column among rows of one class that are alike, which keeps the columns as dependent
/// or independent as they were. The weights give the result the mean memberships of the real rows.
/// `None` if no class has enough rows.
pub(crate) fn background(learnt: &Learnt, examples: &Examples<'_>) -> Option<Background> {
    let (predictor, random) = (&learnt.predictor, &mut random_stream(0, 0));
    let members = by_class(examples.target.labels, examples.class_count());
    let sample = examples.sample(&members, SAMPLE_ROWS, random);
    let real = learnt.cells.select(&sample.rows);
    let (real, places) = (real.block(), predictor.places(real.block()));

    let mut open = by_class(&examples.labels_of(&sample.rows), examples.class_count());
    open.retain(|rows| rows.len() >= FEWEST_MIXED);
    let (mut dense, mut weights) = (Vec::new(), Vec::new());
    let mut sparse = SparsePoints::new(real.sparse_columns());
    while let Some(mut rows) = open.pop() {
        if let Some(halves) = split(&rows, real, &places, random) {
            open.extend(halves);
            continue;
        }
        rows.shuffle(random);
        mix(
            &rows,
            real,
            &predictor.encoding,
            (&mut dense, &mut sparse),
            random,
        );
        let weight = rows.iter().map(|&row| sample.weights[row]).sum::<f32>();
        weights.resize(weights.len() + rows.len(), weight / rows.len() as f32);
    }
    let cells = Cells::new(dense, real.dense_columns(), sparse);
    let all = Some(Background { cells, weights }).filter(|it| it.cells.rows() > 0)?;
    let wanted = predictor.votes(real).memberships;
    let count = (KEPT_CELLS / real.cells_per_row()).max(FEWEST_KEPT);
    Some(all.thinned(
        predictor,
        count,
        Some(wanted.block().weighted(Some(&sample.weights))),
    ))
}

/// Appends as many rows as `rows`, in which each dense column is rotated among them by its own number
/// of places. So are their first sparse cells, their second and so on, which keeps one-hot rows valid.
/// The parts of a date go with it, and so do the words of a text that is common enough to be a category.
fn mix(
    rows: &[usize],
    real: CellBlock<'_>,
    encoding: &Encoding,
    (dense, sparse): (&mut Vec<f32>, &mut SparsePoints),
    random: &mut Random,
) {
    let mut shifts = Vec::from_iter(0..rows.len().max(real.dense_columns()));
    shifts.shuffle(random);
    let mut stored = vec![Vec::new(); rows.len()];
    for (first, &row) in rows.iter().enumerate() {
        let cell = |at: usize| {
            real.dense_row(rows[(first + shifts[encoding.owner(at).0]) % rows.len()])[at]
        };
        dense.extend((0..real.dense_columns()).map(cell));
        for (at, &cell) in (real.dense_columns()..).zip(real.sparse_row(row)) {
            let (owner, _) = encoding.owner(real.dense_columns() + cell.0 as usize);
            let is_category = |it: &Lexicon| {
                it.other
                    .is_none_or(|other| real.cell(row, owner) != other as f32)
            };
            let shift = match encoding.codes()[owner].lexicon().is_some_and(is_category) {
                true => rows.len() - shifts[owner] % rows.len(),
                false => shifts[at % shifts.len()],
            };
            stored[(first + shift) % rows.len()].push(cell);
        }
    }
    for mut own in stored {
        own.sort_by_key(|&(column, _)| column);
        own.dedup_by_key(|&mut (column, _)| column);
        sparse.push(own.into_iter());
    }
}

/// Cuts `rows` near the median of one dense column, chosen to set the halves' `places` farthest apart.
fn split(
    rows: &[usize],
    cells: CellBlock<'_>,
    places: &Points,
    random: &mut Random,
) -> Option<[Vec<usize>; 2]> {
    let cuts = FEWEST_MIXED..=rows.len().saturating_sub(FEWEST_MIXED);
    let on = |column: usize| {
        let mut order = Vec::from_iter(rows.iter().map(|&row| (cells.dense_row(row)[column], row)));
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let differs = |&at: &usize| order[at - 1].0.to_bits() != order[at].0.to_bits();
        let cut = (cuts.clone().filter(differs)).min_by_key(|at| at.abs_diff(rows.len() / 2))?;
        let mut gap = vec![0.0; places.columns()];
        for (at, &(_, row)) in order.iter().enumerate() {
            let factor = f32::from(at < cut) - cut as f32 / rows.len() as f32;
            (gap.iter_mut().zip(places.row(row))).for_each(|(sum, it)| *sum += factor * it);
        }
        let scatter = gap.iter().map(|it| it * it).sum::<f32>() / (cut * (rows.len() - cut)) as f32;
        let half = |part: &[(f32, usize)]| part.iter().map(|it| it.1).collect();
        Some((scatter, [half(&order[..cut]), half(&order[cut..])]))
    };
    // A column that is nearly constant among these rows cannot cut them.
    let count = cells.dense()?.columns();
    let columns = (0..4 * COLUMNS_TRIED).map(|_| random.random_range(..count));
    let splits = columns.take_while(|_| !cuts.is_empty()).filter_map(on);
    let best = splits
        .take(COLUMNS_TRIED)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, halves)| halves)
}
