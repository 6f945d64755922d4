//! The typical rows of prototypes and classes, and the background rows.

use icc_kernels::{Points, Sample, random_stream, winner};
use rand::{RngExt, seq::SliceRandom};

use super::{Background, ColumnDescription, Model};
use crate::encoding::{Cell, Code};

/// A model that kept no background makes up no more cells than this for one.
const MOST_MADE_UP_CELLS: usize = 1 << 23;

impl Model {
    /// Per feature, the median or the commonest category of the rows that a prototype, counted from
    /// 0, stands for; `None` if all those cells are blank. A model that has no record of its
    /// training rows gives the prototype's own position.
    ///
    /// # Panics
    /// If there is no such prototype.
    pub fn typical_values(&self, prototype: usize) -> Vec<Option<Cell>> {
        self.described(prototype, 0..self.features().len())
            .unwrap_or_else(|| {
                let cells = self.encoding().decode(self.positions().row(prototype));
                cells.into_iter().map(Some).collect()
            })
    }

    /// The mean amount that is predicted for the rows of a prototype or, counting on past those, for all rows.
    /// `None` for classes.
    pub fn typical_amount(&self, group: usize) -> Option<f64> {
        self.parts.description.as_ref()?.amounts.get(group).copied()
    }

    /// The [typical values](Self::typical_values) of all prototypes, as encoded points.
    pub fn typical_points(&self) -> Points {
        if self.parts.description.is_none() {
            return self.positions().clone();
        }
        let cells = self.typical_cells(&Vec::from_iter(0..self.parts.shares.len()));
        self.encoding().points_of_cells(cells.block())
    }

    /// The typical values of a prototype or, counting on past those, of a class, in some columns.
    pub(super) fn described(
        &self,
        group: usize,
        columns: impl Iterator<Item = usize>,
    ) -> Option<Vec<Option<Cell>>> {
        let cell = |(column, code): (&ColumnDescription, &Code)| {
            column.typical(group).map(|value| match code {
                Code::Number(_) => Cell::Number(value),
                Code::Category(code) => Cell::Category {
                    category: code.name(value as usize).to_owned(),
                    share: f64::from(column.percents[group]) / 100.0,
                },
            })
        };
        let (all, codes) = (
            &self.parts.description.as_ref()?.columns,
            self.encoding().codes(),
        );
        Some(columns.map(|at| cell((&all[at], &codes[at]))).collect())
    }

    /// For such a group, the share of the filled cells that lie above each column's least number,
    /// where that was recorded. Empty if it was for none.
    pub(super) fn above_min(&self, group: usize, columns: &[usize]) -> Vec<Option<f64>> {
        let share = |&at: &usize| {
            let column = &self.parts.description.as_ref()?.columns[at];
            let is_number = matches!(self.encoding().codes()[at], Code::Number(_));
            column.typical(group).filter(|_| is_number)?;
            Some(f64::from(*column.percents.get(group)?) / 100.0)
        };
        let mut shares = Vec::from_iter(columns.iter().map(share));
        if shares.iter().all(Option::is_none) {
            shares.clear();
        }
        shares
    }

    /// The prototypes as encoded points. Only a model without a description is sure to have them.
    fn positions(&self) -> &Points {
        (self.parts.encoded.as_ref()).map_or(self.classifier().prototypes(), |it| &it.points)
    }

    pub(super) fn typical_cells(&self, prototypes: &[usize]) -> Points {
        let encoding = self.encoding();
        let mut cells = Points::zeros(prototypes.len(), encoding.codes().len());
        for (column, (code, range)) in encoding.codes().iter().zip(encoding.ranges()).enumerate() {
            for (row, &at) in prototypes.iter().enumerate() {
                let point = || &self.positions().row(at)[range.clone()];
                cells.row_mut(row)[column] = match (&self.parts.description, code) {
                    (Some(it), _) => code.cell_of(it.columns[column].typical(at)),
                    (None, Code::Number(_)) => point()[0],
                    (None, Code::Category(code)) if code.categories.is_empty() => f32::NAN,
                    (None, Code::Category(code)) => {
                        let blend = point().iter().zip(&code.shares);
                        let blend = blend.map(|(own, share)| own + (share * code.factor) as f32);
                        winner(&Vec::from_iter(blend)) as f32
                    }
                };
            }
        }
        cells
    }

    /// So many prototypes, each about as often as its share of the training rows says.
    pub(super) fn draw(&self, count: usize) -> Vec<usize> {
        Sample::by_weight(self.parts.shares.iter().map(|&share| share.into()), count)
    }

    /// The prototype, the input and the number of each [typical value](Self::typical_values) that
    /// is not zero, if the model [is sparse](Self::is_sparse). NaN stands for a blank.
    pub fn sparse_typical_values(&self) -> Option<Vec<(usize, usize, f64)>> {
        let description = self
            .parts
            .description
            .as_ref()
            .filter(|_| self.is_sparse())?;
        let mut values = Vec::new();
        for (column, &input) in description.columns.iter().zip(&self.slots) {
            let own = column.typical.iter().take(self.shares().len()).enumerate();
            let own = own.filter(|(_, value)| **value != Some(0.0));
            values.extend(own.map(|(at, value)| (at, input, value.unwrap_or(f64::NAN))));
        }
        Some(values)
    }

    /// About `count` background rows.
    pub(super) fn background(&self, count: usize) -> Background {
        let (predictor, columns) = (&self.parts.predictor, self.features().len());
        let all = self.parts.background.clone().unwrap_or_else(|| {
            let rows = (MOST_MADE_UP_CELLS / columns).clamp(1, Background::MOST_ROWS);
            Background {
                cells: predictor.completed(self.rows_like_prototypes(rows)),
                weights: vec![1.0 / rows as f32; rows],
            }
        });
        match all.cells.rows() <= count {
            true => all,
            false => all.thinned(predictor, count, None),
        }
    }

    /// For a model that kept no background. Each column holds its own quantiles, in the order that
    /// the drawn prototypes have in it, so that related columns move together.
    fn rows_like_prototypes(&self, count: usize) -> Points {
        let mut rows = self.typical_cells(&self.draw(count));
        let columns = self.parts.description.iter().flat_map(|it| &it.columns);
        let (mut order, random) = (Vec::from_iter(0..count), &mut random_stream(0, 0));
        for (at, (column, code)) in columns.zip(self.encoding().codes()).enumerate() {
            order.shuffle(random);
            order.sort_by(|&a, &b| rows.row(a)[at].total_cmp(&rows.row(b)[at]));
            // The middles of equal parts would never meet a rare word.
            let offset = if at >= self.parts.predictor.dense_columns() {
                random.random()
            } else {
                0.5
            };
            for (rank, &row) in order.iter().enumerate() {
                let share = (rank as f32 + offset) / count as f32;
                rows.row_mut(row)[at] = code.cell_of(column.distribution.quantile(share, code));
            }
        }
        rows
    }
}
