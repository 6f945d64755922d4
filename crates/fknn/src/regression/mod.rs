//! Points alone: penalised logistic, linear or Poisson regression on the same terms as an embedding has.
//!
//! Each column has penalties of its own, which the marginal likelihood chooses under the Laplace
//! approximation (MacKay 1992). Rounds that choose them alternate with L-BFGS on the points, which
//! the same approximation preconditions. The loss is convex, and nothing is drawn at random. The
//! dispersion of amounts is found in the same rounds.
//!
//! | Part | File |
//! |---|---|
//! | The loss and its derivatives, in one pass over the rows | `pass` |
//! | The penalty on the lines of numbers | `lines` |
//! | The penalty on knots, categories, blanks and sparse columns | `group` |
//! | The search for the least loss | `lbfgs` |

mod group;
mod lbfgs;
mod lines;
mod pass;

use icc_kernels::{CellBlock, Monitor, Points};

use self::{
    group::{Group, Penalties},
    lines::Lines,
    pass::{Derivatives, Pass},
};
use crate::{
    Curve, Embedding, Error, LANES, Labelled, Monotone, Truth,
    curve::{BLANK, FIRST_VALUE, LINE},
};

/// The penalties are chosen this many times,
const ROUNDS: usize = 4;
/// each followed by at most so many passes, and the last by twice as many.
const PASSES: usize = 6;
/// The dispersion of amounts that are fitted exactly, over that of their mean. It is near the rounding of a score.
const LEAST_DISPERSION: f32 = 1e-7;

/// Points for each term and class.
#[derive(Clone)]
pub struct Regression {
    /// The shape of each dense column's curve, and the row of `points` at which its table starts.
    columns: Vec<Column>,
    sparse_columns: usize,
    class_count: usize,
    dispersion: f32,
    /// Terms × outputs. The first row holds the intercepts, and the last ones the sparse columns.
    /// Of two classes only the second has an output.
    points: Points,
    lines: Lines,
    groups: Vec<Group>,
    directions: Vec<Monotone>,
}

#[derive(Clone)]
struct Column {
    knots: Option<Vec<f32>>,
    rows: std::ops::Range<usize>,
    /// The group of its knots or categories.
    values: usize,
}

impl Regression {
    /// No points yet, for terms like those of these curves, one for each dense column, and for groups of
    /// so many `sparse` columns, each with one penalty. The intercepts give the classes these `log_priors`.
    /// An amount has one, which is the score of its mean.
    pub fn new(curves: &[Curve], sparse: &[usize], log_priors: &[f32]) -> Self {
        let (mut columns, mut lines, mut groups, mut end) = (Vec::new(), Vec::new(), Vec::new(), 1);
        for curve in curves {
            let rows = end..end + curve.table.rows();
            let (start, words) = (rows.start, rows.start + curve.first_word());
            end = rows.end;
            let (knots, values) = (curve.knots().map(<[f32]>::to_vec), groups.len());
            match knots {
                Some(_) => {
                    lines.push((curve.column, start + LINE));
                    groups.push(Group::smooth(start + FIRST_VALUE..words));
                    groups.push(Group::ridge(start + BLANK..start + FIRST_VALUE));
                    groups.push(Group::ridge(words..end));
                }
                None => groups.push(Group::ridge(start + BLANK..end)),
            }
            columns.push(Column {
                knots,
                rows,
                values,
            });
        }
        for count in sparse {
            groups.push(Group::ridge(end..end + count));
            end += count;
        }
        let intercepts = match *log_priors {
            [first, second] => vec![second - first],
            _ => log_priors.to_vec(),
        };
        let mut points = Points::zeros(end, intercepts.len());
        points.row_mut(0).copy_from_slice(&intercepts);
        Self {
            columns,
            sparse_columns: sparse.iter().sum(),
            class_count: log_priors.len(),
            dispersion: 1.0,
            points,
            lines: Lines::new(&lines),
            groups,
            directions: Vec::new(),
        }
    }

    /// Has some columns keep a direction. Their points are first fitted freely, then made monotone, and then
    /// held while all others are fitted again.
    pub fn with_directions(self, directions: &[Monotone]) -> Self {
        Self {
            directions: directions.to_vec(),
            ..self
        }
    }

    /// Fixes the prior variance of the points of each group of sparse columns. Zero drops a group.
    pub fn with_sparse_variances(mut self, variances: &[f32]) -> Self {
        for (group, &variance) in self.groups.iter_mut().rev().zip(variances.iter().rev()) {
            group.give(variance, &mut self.points);
        }
        self
    }

    /// Learns the points and their penalties.
    ///
    /// # Errors
    /// If the points overflow, or the monitor cancels.
    pub fn fit(mut self, data: Labelled<'_>, monitor: &Monitor) -> Result<Self, Error> {
        if let Truth::Amounts(amounts) = data.truth {
            self.dispersion = amounts.dispersion;
        }
        self.run(data, 0, monitor)
    }

    /// Goes on from a fit to most of these rows, and keeps its penalties.
    pub fn refit(self, data: Labelled<'_>, monitor: &Monitor) -> Result<Self, Error> {
        self.run(data, ROUNDS - 1, monitor)
    }

    fn run(mut self, data: Labelled<'_>, first: usize, monitor: &Monitor) -> Result<Self, Error> {
        let (mut pass, mut scale) = (Pass::new(data, self.class_count, self.dispersion), 0.5);
        let mut held = Vec::new();
        for round in first..ROUNDS + usize::from(!self.directions.is_empty()) {
            let chooses = first == 0 && round < ROUNDS;
            if round == ROUNDS {
                held = self.make_monotone()?;
            }
            let holding = |mut values: Points| {
                held.iter().for_each(|&row| values.row_mut(row).fill(0.0));
                values
            };
            // Until the lines have been fitted, every curve would seem to be needed.
            let mut at = self.derivatives(&pass, &self.points, round > 0, true)?;
            let mut penalties = Penalties::OF_CLASSES;
            if let (Truth::Amounts(amounts), true) = (data.truth, chooses) {
                if round > 0 {
                    let found = self.likeliest_dispersion(&at, pass.rows);
                    self.dispersion = found.max(LEAST_DISPERSION * amounts.dispersion);
                }
                at.scale(pass.dispersion / self.dispersion);
                (pass.dispersion, penalties) =
                    (self.dispersion, Penalties::of_amounts(self.dispersion));
            }
            let has_moved = chooses && self.choose_penalties(&at, penalties, round > 0);
            let passes = PASSES * if round + 1 >= ROUNDS { 2 } else { 1 };
            let loss = |points: &Points| {
                monitor.check()?;
                let found = self.derivatives(&pass, points, false, false)?;
                Ok(self.penalised(points, found.loss, found.gradient))
            };
            let start = match has_moved {
                true => loss(&self.points)?,
                false => self.penalised(&self.points, at.loss, at.gradient.clone()),
            };
            let precondition =
                |gradient: &Points| holding(self.precondition(&holding(gradient.clone()), &at));
            let search = lbfgs::Search {
                loss: &loss,
                precondition: &precondition,
                passes,
            };
            self.points = search.run(self.points.clone(), start, &mut scale)?;
        }
        Ok(self)
    }

    /// Returns the rows of the points that a direction binds.
    fn make_monotone(&mut self) -> Result<Vec<usize>, Error> {
        let (curves, mut bound) = (self.embedding()?.into_parts().0, Vec::new());
        for direction in &self.directions {
            // Points for the first of two classes are points against the second.
            let is_reversed = direction.class < self.classes().start;
            let class = direction.class.saturating_sub(self.classes().start);
            let (mut curve, column) = (
                curves[direction.column].clone(),
                &self.columns[direction.column],
            );
            Monotone {
                rises: direction.rises != is_reversed,
                class,
                ..direction.clone()
            }
            .project(&mut curve, 0..self.points.columns());
            let rows = self
                .rows_of(column, false)
                .zip(curve.table.iter())
                .take(curve.first_word());
            for (row, points) in rows.filter(|it| it.0 != column.rows.start + BLANK) {
                (self.points.row_mut(row).iter_mut().zip(points))
                    .for_each(|(old, new)| *old = *new);
                bound.push(row);
            }
        }
        Ok(bound)
    }

    /// Pearson's estimate on so many `rows`. Twice the penalty stands for the degrees of freedom that were spent.
    fn likeliest_dispersion(&self, at: &Derivatives, rows: f64) -> f32 {
        let (penalty, _) = self.penalised(&self.points, 0.0, at.gradient.clone());
        (at.squares / at.mean_curvature() + f64::from(self.dispersion) * 2.0 * penalty / rows)
            as f32
    }

    /// Returns whether any points were dropped.
    fn choose_penalties(
        &mut self,
        at: &Derivatives,
        penalties: Penalties,
        with_knots: bool,
    ) -> bool {
        self.lines.choose_penalties(&self.points, at);
        let mut has_dropped = false;
        for is_smooth in [false, true].into_iter().filter(|&it| with_knots || !it) {
            let alike = self
                .groups
                .iter_mut()
                .filter(|it| it.is_smooth == is_smooth && !it.is_given);
            has_dropped |= group::choose_penalties(alike, penalties, &mut self.points, at);
        }
        has_dropped
    }

    /// Knots that have no points are passed over, unless `all` are wanted.
    fn derivatives(
        &self,
        pass: &Pass<'_>,
        points: &Points,
        all: bool,
        with_curvature: bool,
    ) -> Result<Derivatives, Error> {
        let embedding = self.embedding_of(points, all)?;
        let mut terms = Vec::from_iter(self.columns.iter().flat_map(|it| self.rows_of(it, all)));
        terms.extend(points.rows() - self.sparse_columns..points.rows());
        let blocks = Vec::from_iter(self.lines.blocks.iter().map(|it| &it.columns[..]));
        Ok(pass.run(
            &embedding,
            points,
            &terms,
            with_curvature.then_some(&blocks),
        ))
    }

    fn has_knots(&self, column: &Column, all: bool) -> bool {
        all || self.groups[column.values].is_kept()
    }

    /// The rows of the points that make a column's table.
    fn rows_of(&self, column: &Column, all: bool) -> impl Iterator<Item = usize> + use<> {
        let knots = (column.knots.as_ref()).filter(|_| !self.has_knots(column, all));
        let (rows, first) = (column.rows.clone(), column.rows.start + FIRST_VALUE);
        (rows.start..first).chain(first + knots.map_or(0, Vec::len)..rows.end)
    }

    fn embedding_of(&self, points: &Points, all: bool) -> Result<Embedding, Error> {
        let outputs = points.columns();
        let table = |rows: Vec<usize>| {
            let mut table = Points::zeros(rows.len(), outputs.next_multiple_of(LANES));
            for (at, row) in rows.into_iter().enumerate() {
                table.row_mut(at)[..outputs].copy_from_slice(points.row(row));
            }
            table
        };
        let curve = |(at, column): (usize, &Column)| {
            let mut knots = column.knots.clone();
            knots
                .iter_mut()
                .filter(|_| !self.has_knots(column, all))
                .for_each(Vec::clear);
            Curve::from_table(at, knots, table(self.rows_of(column, all).collect()))
        };
        let curves = self.columns.iter().enumerate().map(curve).collect();
        let sparse = table((points.rows() - self.sparse_columns..points.rows()).collect());
        Embedding::with_sparse(curves, self.columns.len(), sparse).map_err(|_| Error::Diverged)
    }

    /// Adds the penalties to a loss and its gradient.
    fn penalised(&self, points: &Points, mut loss: f64, mut gradient: Points) -> (f64, Points) {
        loss += self.lines.penalise(points, &mut gradient);
        loss += (self
            .groups
            .iter()
            .map(|it| it.penalise(points, &mut gradient)))
        .sum::<f64>();
        (loss, gradient)
    }

    /// Newton's step for each group of terms, were it alone.
    fn precondition(&self, gradient: &Points, at: &Derivatives) -> Points {
        let mut step = Points::zeros(gradient.rows(), gradient.columns());
        let intercepts = gradient.row(0).iter().zip(at.curvature.row(0));
        for (step, (gradient, curvature)) in step.row_mut(0).iter_mut().zip(intercepts) {
            *step = gradient / (curvature + 0.01);
        }
        self.lines.solve(gradient, at, &mut step);
        (self.groups.iter()).for_each(|group| group.solve(gradient, at, &mut step));
        step
    }

    /// The classes that have an output. The first of two has no points.
    pub fn classes(&self) -> std::ops::Range<usize> {
        self.class_count - self.points.columns()..self.class_count
    }

    /// The embedding whose first coordinates are a row's points for those [classes](Self::classes).
    pub fn embedding(&self) -> Result<Embedding, Error> {
        self.embedding_of(&self.points, false)
    }

    /// For each sparse column, the prior variance that was chosen for its points. It is zero if the
    /// column was dropped.
    pub fn sparse_variances(&self) -> Vec<f32> {
        let mut all = vec![0.0; self.points.rows()];
        self.groups
            .iter()
            .for_each(|group| group.put_variances(&mut all));
        all.split_off(self.points.rows() - self.sparse_columns)
    }

    /// One for each class.
    pub fn intercepts(&self) -> Vec<f32> {
        [&vec![0.0; self.classes().start], self.points.row(0)].concat()
    }

    /// Rows × classes: the logarithms of the memberships, up to a constant in each row.
    pub fn scores(&self, cells: CellBlock<'_>) -> Result<Points, Error> {
        let mut scores = Points::new(self.intercepts().repeat(cells.rows()), self.class_count);
        for (row, points) in self.embedding()?.places(cells).iter().enumerate() {
            let pairs = scores.row_mut(row)[self.classes()].iter_mut().zip(points);
            pairs.for_each(|(score, points)| *score += points);
        }
        Ok(scores)
    }
}
