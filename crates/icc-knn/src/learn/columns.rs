//! The encoded columns of all examples, and the choice of a fit's inputs among them.

use std::sync::Arc;

use fknn::{Monotone, Regression};
use icc_encoding::pca::{Pca, mean, principal_axes};
use icc_kernels::{ABSENT, Cells, Points, Random, Sample, Thinning, Word, random_stream};
use icc_table::Column;
use rayon::prelude::*;

use super::knots::{knots, spaced};
use crate::{
    Result, Scaling,
    dataset::Examples,
    encoding::{Code, DatePart, Encoding},
    inputs::{Inputs, Kind},
    model::Directed,
};

/// Curves are learnt for as many numbers as there are rows, within these bounds.
const MOST_CURVES: (usize, usize) = (64, 256);
/// A recipe without curves projects more numbers than this on principal axes.
const WIDEST_UNPROJECTED: usize = 192;
/// It takes twice the root of the number of rows, within these bounds.
const COMPONENTS: (usize, usize) = (64, 128);
/// Knots, columns and axes are judged on about this many rows.
const SAMPLE_ROWS: usize = 8192;
/// This share of the rows is learnt as if its day were a new one. A day's own term could otherwise take over
/// what belongs to the week or the year, and later rows have no such term.
const NEW_DAYS: f64 = 0.15;
/// Over fewer of its longest cycles than this, a date's trend cannot be told from that cycle.
const CYCLES_FOR_TREND: f64 = 1.5;

pub(super) struct Columns {
    pub cells: Arc<Cells>,
    /// Of the dense ones, the parts of dates last.
    pub kinds: Vec<Kind>,
    /// Per dense column, what curves multiply its numbers by. Columns that share one scale, such as
    /// scores beside a flag, may be far too narrow to be noticed.
    scales: Vec<f32>,
    pub directions: Vec<Monotone>,
    /// The dates whose trends only get points. A vote would mix them with the cycle, and fail on later rows.
    short_trends: Vec<usize>,
}

/// The places of the cells that name a date's own day. They follow so many `dense` columns.
pub(super) fn day_cells(encoding: &Encoding, dense: usize) -> impl Iterator<Item = usize> {
    let parts = (dense..).zip(encoding.parts());
    parts.filter_map(|(at, (_, part))| matches!(part, DatePart::Day { .. }).then_some(at))
}

impl Columns {
    /// The first so many columns are `dense`. Some are `directed`, for one class.
    pub fn new(
        examples: &Examples<'_>,
        encoding: &Encoding,
        dense: usize,
        (directed, class): (&[Directed], usize),
    ) -> Result<Self> {
        let mut cells = encoding.split_cells(examples.features, dense)?.points;
        for column in day_cells(encoding, dense) {
            let rows = (0..cells.rows()).filter(|&row| Thinning::to(NEW_DAYS).contains(row));
            rows.for_each(|row| cells.dense_row_mut(row)[column] = ABSENT);
        }
        let rows = Sample::choose(&examples.all_rows(), SAMPLE_ROWS, &mut random_stream(0, 0));
        let sample = cells
            .block()
            .dense()
            .map(|it| it.select(&rows).transposed());
        let mut sample = sample.map_or(Vec::new(), Points::into_values);
        let describe = |((code, cells), column): ((&Code, &mut [f32]), &Column)| match code {
            Code::Number(code) => {
                let numbers = column.values.as_numbers().unwrap_or_default().iter();
                let last = numbers.filter_map(|number| number.word()).max();
                let (knots, words) = (knots(cells), last.map_or(0, |it| usize::from(it) + 1));
                let knots = spaced(knots, code);
                let is_robust = encoding.scaling() == Scaling::Robust;
                let scale = if is_robust { scale(cells) } else { 1.0 };
                (Kind::Number { knots, words }, scale)
            }
            Code::Category(code) => (Kind::Category(code.count()), 1.0),
        };
        let columns = (encoding.codes().par_iter())
            .zip(sample.par_chunks_mut(rows.len()))
            .zip(examples.features.columns());
        let (mut kinds, mut scales): (Vec<_>, Vec<_>) = columns.map(describe).unzip();
        let monotone = |it: &Directed| {
            let cells = &sample[it.column * rows.len()..][..rows.len()];
            match &kinds[it.column] {
                Kind::Number { knots, .. } => it.monotone(class, knots, cells),
                Kind::Category(_) => it.monotone(class, &[], cells),
            }
        };
        let directions = directed.iter().map(monotone).collect();
        let own = sample.chunks_mut(rows.len()).skip(kinds.len());
        kinds.extend(
            encoding
                .parts()
                .zip(own)
                .map(|((_, part), cells)| match part.categories() {
                    Some(count) => Kind::Category(count),
                    None => Kind::Number {
                        knots: knots(cells),
                        words: 0,
                    },
                }),
        );
        scales.resize(kinds.len(), 1.0);
        let is_short = |&column: &usize| match &encoding.codes()[column] {
            Code::Number(code) => {
                (code.parts.iter()).any(|it| code.max - code.min < CYCLES_FOR_TREND * it.period())
            }
            Code::Category(_) => false,
        };
        Ok(Self {
            short_trends: (0..dense).filter(is_short).collect(),
            cells: cells.into(),
            kinds,
            scales,
            directions,
        })
    }

    /// Those among some `inputs`.
    pub fn directions_of(&self, inputs: &Inputs) -> Vec<Monotone> {
        let first = inputs.kinds.len() - inputs.sources.len();
        let own = |it: &Monotone| {
            Some(Monotone {
                column: first + inputs.sources.binary_search(&it.column).ok()?,
                ..it.clone()
            })
        };
        self.directions.iter().filter_map(own).collect()
    }

    /// Points alone for these columns, before they have learnt anything.
    pub fn regression(&self, encoding: &Encoding, log_priors: &[f32]) -> Regression {
        let curves = Vec::from_iter(
            self.kinds
                .iter()
                .enumerate()
                .map(|(column, kind)| kind.zero_curve(column, 1)),
        );
        let sparse = match encoding.has_words() {
            true => Vec::from_iter(
                encoding
                    .codes()
                    .iter()
                    .map(Code::word_cells)
                    .filter(|&it| it > 0),
            ),
            false => vec![self.cells.block().sparse_columns()],
        };
        Regression::new(&curves, &sparse, log_priors).with_directions(&self.directions)
    }

    /// The inputs of a fit that `has_curves` or only lines, chosen by the labels of the `members` of
    /// each class alone.
    pub fn inputs(
        &self,
        examples: &Examples<'_>,
        members: &[Vec<usize>],
        has_curves: bool,
        pca: Option<Pca>,
        random: &mut Random,
    ) -> Result<Inputs> {
        let rows: usize = members.iter().map(Vec::len).sum();
        // A column with a direction stays one of its own, as a category does.
        let is_free = |column: &usize| self.directions.iter().all(|it| it.column != *column);
        let is_number = |column: &usize| matches!(self.kinds[*column], Kind::Number { .. });
        let all =
            Vec::from_iter((0..self.kinds.len()).filter(|it| !self.short_trends.contains(it)));
        let (numbers, categories): (Vec<_>, Vec<_>) =
            all.iter().partition(|it| is_number(it) && is_free(it));
        let mut sample = || Numbers::draw(examples, &self.cells, &numbers, members, random);
        let (mut sources, mut projection) = (all, None);
        let most_curves = rows.clamp(MOST_CURVES.0, MOST_CURVES.1);
        if let Some(size) = pca.filter(|_| !numbers.is_empty()) {
            let axes = principal_axes(sample().values.block(), size, random)?;
            (sources, projection) = (categories, Some((numbers, axes)));
        } else if !has_curves && numbers.len() > WIDEST_UNPROJECTED {
            let axes =
                sample().axes((2 * rows.isqrt()).clamp(COMPONENTS.0, COMPONENTS.1), random)?;
            (sources, projection) = (categories, Some((numbers, axes)));
        } else if has_curves && numbers.len() > most_curves {
            let ranked = sample().by_separation().into_iter().take(most_curves);
            sources = ranked.map(|at| numbers[at]).chain(categories).collect();
            sources.sort_unstable();
        }

        let components = projection.as_ref().map_or(0, |(_, axes)| axes.rows());
        let (knots, words) = (Vec::new(), 0);
        let mut kinds = vec![Kind::Number { knots, words }; components];
        let scale = |&column: &usize| {
            if has_curves { self.scales[column] } else { 1.0 }
        };
        let scales = Vec::from_iter(sources.iter().map(scale));
        kinds.extend(sources.iter().map(|column| match &self.kinds[*column] {
            &Kind::Number { ref knots, words } => {
                let knots = knots.iter().filter(|_| has_curves);
                let knots = knots.map(|it| it * scale(column)).collect();
                Kind::Number { knots, words }
            }
            kind => kind.clone(),
        }));
        Ok(Inputs {
            kinds,
            sources,
            scales,
            projection,
            table_columns: self.kinds.len(),
        })
    }
}

/// A power of two, which changes no digit, that brings narrow cells to about unit deviation.
fn scale(cells: &[f32]) -> f32 {
    let present = Vec::from_iter(cells.iter().copied().filter(|cell| cell.is_finite()));
    let mean = present.iter().sum::<f32>() / present.len() as f32;
    let squares = present.iter().map(|cell| (cell - mean).powi(2));
    match (squares.sum::<f32>() / present.len() as f32).sqrt() {
        deviation @ 1e-4..0.5 => (-deviation.log2()).round().exp2(),
        _ => 1.0,
    }
}

/// The places of the columns of numbers, and of the others.
pub(super) fn by_kind(kinds: &[Kind]) -> (Vec<usize>, Vec<usize>) {
    (0..kinds.len()).partition(|&column| matches!(kinds[column], Kind::Number { .. }))
}

/// The numbers of a sample of rows, class after class, with zero for a blank.
pub(super) struct Numbers {
    values: Points,
    class_sizes: Vec<usize>,
}

impl Numbers {
    pub fn draw(
        examples: &Examples<'_>,
        cells: &Cells,
        columns: &[usize],
        members: &[Vec<usize>],
        random: &mut Random,
    ) -> Self {
        let rows = examples.sample(members, SAMPLE_ROWS, random).rows;
        let of_row = |&row: &usize| {
            let own = cells.block().dense_row(row);
            columns.iter().map(move |&column| own[column])
        };
        let filled = |cell: f32| if cell.is_finite() { cell } else { 0.0 };
        let classes = rows.chunk_by(|&a, &b| examples.strata()[a] == examples.strata()[b]);
        Self {
            values: Points::new(
                rows.iter().flat_map(of_row).map(filled).collect(),
                columns.len(),
            ),
            class_sizes: classes.map(<[usize]>::len).collect(),
        }
    }

    /// The leading principal axes after the class means are moved twice as far apart, so that the
    /// axes keep what separates the classes however little of the variance that is.
    pub fn axes(&self, count: usize, random: &mut Random) -> Result<Points> {
        let mut stressed = self.class_means();
        let pairs = stressed.values_mut().iter_mut().zip(self.values.values());
        pairs.for_each(|(mean, value)| *mean += value);
        Ok(principal_axes(
            stressed.block(),
            Pca::Components(count),
            random,
        )?)
    }

    /// The places of the columns, by the falling share of their variance that lies between classes.
    fn by_separation(&self) -> Vec<usize> {
        let centre = mean(self.values.block());
        let scatters = |rows: &Points| {
            let mut sums = vec![1e-20; centre.len()];
            for row in rows.iter() {
                for (sum, (value, centre)) in sums.iter_mut().zip(row.iter().zip(&centre)) {
                    *sum += (value - centre).powi(2);
                }
            }
            sums
        };
        let (between, total) = (scatters(&self.class_means()), scatters(&self.values));
        let share = |column: usize| between[column] / (total[column] + 1e-10);
        let mut order = Vec::from_iter(0..centre.len());
        order.sort_by(|&a, &b| share(b).total_cmp(&share(a)));
        order
    }

    /// For each row, the mean of its class.
    fn class_means(&self) -> Points {
        let mut means = Points::zeros(0, self.values.columns());
        for &size in &self.class_sizes {
            let mean = mean(self.values.block().slice(means.rows()..means.rows() + size));
            (0..size).for_each(|_| means.push(&mean));
        }
        means
    }
}
