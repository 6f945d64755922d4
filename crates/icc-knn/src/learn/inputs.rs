//! The columns that one fit descends on: all of them, the most telling ones of a wide table, or
//! principal components in place of the numbers.

use std::borrow::Cow;

use fknn::{Curve, Embedding};
use icc_kernels::{Points, Random, Sample, random_stream};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Examples, Pca, Settings, knots::knots, mean, pca::principal_axes, recipe::Recipe};
use crate::{
    Result, Scaling,
    encoding::{Code, Encoding},
    model::padded,
};

/// Curves are learnt for as many numbers as there are rows, within these bounds.
const MOST_CURVES: (usize, usize) = (64, 256);
/// A recipe without curves projects more numbers than this on principal axes.
const WIDEST_UNPROJECTED: usize = 192;
/// It takes twice the root of the number of rows, within these bounds.
const COMPONENTS: (usize, usize) = (64, 128);
/// Knots, columns and axes are judged on about this many rows.
const SAMPLE_ROWS: usize = 8192;

/// What a column of cells holds.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Kind {
    /// Numbers, with the knots of their curve.
    Number(Vec<f32>),
    /// So many categories.
    Category(usize),
}

/// The cells of all examples.
pub(super) struct Cells {
    pub values: fknn::Cells,
    pub kinds: Vec<Kind>,
    /// Per column, what curves multiply its numbers by. Columns that share one scale, such as
    /// scores beside a flag, may be far too narrow to be noticed.
    stretches: Vec<f32>,
}

impl Cells {
    pub fn new(examples: &Examples<'_>, encoding: &Encoding, settings: &Settings) -> Result<Self> {
        if examples.stays_sparse(settings) {
            return Ok(Self {
                values: encoding.stored_cells(examples.features)?.points,
                kinds: Vec::new(),
                stretches: Vec::new(),
            });
        }
        let values = encoding.cells(examples.features)?.points;
        let rows = Sample::choose(&examples.all_rows(), SAMPLE_ROWS, &mut random_stream(0, 0));
        let mut columns = values.select(&rows).transposed();
        let describe = |(code, cells): (&Code, &mut [f32])| match code {
            Code::Number(_) if encoding.scaling() == Scaling::Robust => {
                (Kind::Number(knots(cells)), stretch(cells))
            }
            Code::Number(_) => (Kind::Number(knots(cells)), 1.0),
            Code::Category(code) => (Kind::Category(code.count()), 1.0),
        };
        let columns = columns.values_mut().par_chunks_mut(rows.len());
        let (kinds, stretches) = encoding
            .codes()
            .par_iter()
            .zip(columns)
            .map(describe)
            .unzip();
        Ok(Self {
            values: fknn::Cells::Dense(values),
            kinds,
            stretches,
        })
    }

    /// For the steps that sparse rows never reach.
    pub fn dense(&self) -> &Points {
        self.values.as_dense().expect("the rows are dense")
    }
}

/// A power of two, which changes no digit, that brings narrow cells to about unit deviation.
fn stretch(cells: &[f32]) -> f32 {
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
    (0..kinds.len()).partition(|&column| matches!(kinds[column], Kind::Number(_)))
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Inputs<'a> {
    pub cells: Cow<'a, Points>,
    pub kinds: Vec<Kind>,
    /// The table's column behind each of ours, after any components.
    sources: Vec<usize>,
    /// What each of those is multiplied by.
    stretches: Vec<f32>,
    /// The table's numbers, and the axes on which our first columns hold their components.
    projection: Option<(Vec<usize>, Points)>,
    table_columns: usize,
}

impl<'a> Inputs<'a> {
    /// Chooses by the labels of the `members` of each class alone.
    pub fn choose(
        examples: &Examples<'_>,
        table: &'a Cells,
        members: &[Vec<usize>],
        (recipe, settings): (&Recipe, &Settings),
        random: &mut Random,
    ) -> Result<Self> {
        let rows: usize = members.iter().map(Vec::len).sum();
        let (numbers, categories) = by_kind(&table.kinds);
        let mut sample = || Numbers::draw(examples, table.dense(), &numbers, members, random);
        let (mut sources, mut projection) = (Vec::from_iter(0..table.kinds.len()), None);
        let most_curves = rows.clamp(MOST_CURVES.0, MOST_CURVES.1);
        if let Some(size) = settings.pca.filter(|_| !numbers.is_empty()) {
            let axes = principal_axes(sample().values.block(), size, random)?;
            (sources, projection) = (categories, Some((numbers, axes)));
        } else if !recipe.has_curves && numbers.len() > WIDEST_UNPROJECTED {
            let axes =
                sample().axes((2 * rows.isqrt()).clamp(COMPONENTS.0, COMPONENTS.1), random)?;
            (sources, projection) = (categories, Some((numbers, axes)));
        } else if recipe.has_curves && numbers.len() > most_curves {
            let ranked = sample().by_separation().into_iter().take(most_curves);
            sources = ranked.map(|at| numbers[at]).chain(categories).collect();
            sources.sort_unstable();
        }

        let components = projection.as_ref().map_or(0, |(_, axes)| axes.rows());
        let mut kinds = vec![Kind::Number(Vec::new()); components];
        let stretch = |&column: &usize| {
            if recipe.has_curves {
                table.stretches[column]
            } else {
                1.0
            }
        };
        let stretches = Vec::from_iter(sources.iter().map(stretch));
        kinds.extend(sources.iter().map(|column| match &table.kinds[*column] {
            Kind::Number(_) if !recipe.has_curves => Kind::Number(Vec::new()),
            Kind::Number(knots) => {
                Kind::Number(knots.iter().map(|it| it * stretch(column)).collect())
            }
            kind => kind.clone(),
        }));
        let mut inputs = Self {
            cells: Cow::Borrowed(table.dense()),
            kinds,
            sources,
            stretches,
            projection,
            table_columns: table.kinds.len(),
        };
        inputs.cells = inputs.cells_of(table.dense())?;
        Ok(inputs)
    }

    /// [`narrowed`](Self::narrowed), without a copy if these inputs are the table's own cells.
    pub fn cells_of<'b>(&self, cells: &'b Points) -> Result<Cow<'b, Points>> {
        let is_stretched = self.stretches.iter().any(|&it| it != 1.0);
        Ok(
            match self.sources.len() < self.table_columns || is_stretched {
                true => Cow::Owned(self.narrowed(cells)?),
                false => Cow::Borrowed(cells),
            },
        )
    }

    /// Restates an embedding of these inputs as one of the table's cells.
    pub fn restate(&self, embedding: Embedding) -> Result<Embedding> {
        let mut curves = embedding.into_curves();
        let own = curves.split_off(curves.len() - self.sources.len());
        let restate = |(curve, (&column, stretch)): (Curve, (&usize, &f32))| {
            let knots = (curve.knots()).map(|knots| knots.iter().map(|it| it / stretch).collect());
            let mut curve = Curve::from_table(column, knots, curve.table().clone());
            curve.line_mut().iter_mut().for_each(|it| *it *= stretch);
            curve
        };
        let sources = self.sources.iter().zip(&self.stretches);
        let mut restated = Vec::from_iter(own.into_iter().zip(sources).map(restate));
        if let Some((numbers, axes)) = &self.projection {
            let lines = curves.iter().flat_map(Curve::line).copied().collect();
            let lines = Points::new(lines, curves[0].line().len()).transposed();
            restated.extend(straight(
                numbers,
                &axes.transposed().block().mapped(lines.block()),
            ));
            restated.sort_by_key(|curve| curve.column);
        }
        Ok(Embedding::new(restated, self.table_columns)?)
    }

    /// The same choice of columns, for other rows.
    pub fn without_rows(self) -> Inputs<'static> {
        Inputs {
            cells: Cow::Owned(Points::zeros(0, self.kinds.len())),
            kinds: self.kinds,
            sources: self.sources,
            stretches: self.stretches,
            projection: self.projection,
            table_columns: self.table_columns,
        }
    }

    /// These inputs for rows of the table's `cells`.
    pub fn narrowed(&self, cells: &Points) -> Result<Points> {
        let mut components = None;
        if let Some((numbers, axes)) = &self.projection {
            let curves = straight(numbers, &padded(axes).transposed());
            components = Some(Embedding::new(curves, self.table_columns)?.places(cells.block()));
        }
        let count = self.kinds.len() - self.sources.len();
        let mut values = Vec::with_capacity(cells.rows() * self.kinds.len());
        for (row, own) in cells.iter().enumerate() {
            values.extend(components.iter().flat_map(|it| &it.row(row)[..count]));
            let sources = self.sources.iter().zip(&self.stretches);
            values.extend(sources.map(|(&column, stretch)| own[column] * stretch));
        }
        Ok(Points::new(values, self.kinds.len()))
    }
}

/// Curves for these columns that are no more than the given lines.
fn straight(columns: &[usize], lines: &Points) -> Vec<Curve> {
    let curve = |(&column, line): (&usize, &[f32])| {
        let mut curve = Curve::number(column, Vec::new(), line.len());
        curve.line_mut().copy_from_slice(line);
        curve
    };
    columns.iter().zip(lines.iter()).map(curve).collect()
}

/// The numbers of a sample of rows, class after class, with zero for a blank.
pub(super) struct Numbers {
    values: Points,
    class_sizes: Vec<usize>,
}

impl Numbers {
    pub fn draw(
        examples: &Examples<'_>,
        cells: &Points,
        columns: &[usize],
        members: &[Vec<usize>],
        random: &mut Random,
    ) -> Self {
        let rows = examples.sample(members, SAMPLE_ROWS, random).rows;
        let of_row = |&row: &usize| columns.iter().map(move |&column| cells.row(row)[column]);
        let filled = |cell: f32| if cell.is_finite() { cell } else { 0.0 };
        let classes = rows.chunk_by(|&a, &b| examples.labels[a] == examples.labels[b]);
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
