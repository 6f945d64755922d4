//! From a label for each row to a fit, for the methods that have no centres of their own.

use std::sync::Arc;

use icc_kernels::{Block, Points};

use crate::{
    Error, Result, alternate::Run, assigner::Assigner, attributes::Attributes, coreset::Coreset,
    fit::Fit, problem::Problem, row_tree::RowTree,
};

/// The rows that have any weight, in memory and indexed.
pub(crate) struct Partitioned<'a> {
    rows: Coreset<'a>,
    tree: Arc<RowTree>,
    /// The row at each place in the tree.
    order: Vec<usize>,
}

impl<'a> Partitioned<'a> {
    /// Refuses more than `limit` rows.
    pub(crate) fn new(problem: &Problem<'a>, limit: usize) -> Result<Self> {
        let (method, rows) = (problem.settings.method, problem.source.rows());
        if rows > limit {
            return Err(Error::TooManyRows {
                method,
                rows,
                limit,
            });
        }
        let mut rows = Coreset::all(problem.source)?;
        if problem.spread.least_weight == 0.0 {
            let counted = (0..rows.block().rows()).filter(|&row| rows.block().weight(row) > 0.0);
            rows = Coreset::chosen(rows.block(), &Vec::from_iter(counted));
        }
        let (tree, order) = RowTree::new(rows.block());
        let tree = Arc::new(tree);
        Ok(Self { rows, tree, order })
    }

    pub(crate) fn rows(&self) -> Block<'_> {
        self.rows.block()
    }

    /// The fit whose centres are the clusters' means and whose objective is their squared error.
    pub(crate) fn fit(&self, labels: &[u32], clusters: usize, attributes: Attributes) -> Fit {
        let (rows, columns) = (self.rows(), self.rows().columns());
        let (mut mass, mut means) = (vec![0.0; clusters], vec![0.0; clusters * columns]);
        let mut objective = 0.0;
        for (index, (row, &label)) in rows.iter().zip(labels).enumerate() {
            // Welford's update.
            let (label, weight) = (label as usize, f64::from(rows.weight(index)));
            mass[label] += weight;
            let (share, mut squares) = (weight / mass[label], 0.0);
            for (mean, &value) in means[label * columns..].iter_mut().zip(row) {
                let offset = f64::from(value) - *mean;
                *mean += share * offset;
                squares += offset * offset;
            }
            objective += weight * (1.0 - share) * squares;
        }
        Fit {
            run: Run {
                centres: Points::new(means.iter().map(|&mean| mean as f32).collect(), columns),
                iterations: 0,
                converged: true,
                objective,
            },
            assigner: Assigner::NearestRow {
                tree: self.tree.clone(),
                labels: self.order.iter().map(|&row| labels[row]).collect(),
            },
            attributes,
        }
    }
}
