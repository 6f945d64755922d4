//! The typical rows of prototypes and classes.

use fknn::winner;
use icc_kernels::Points;

use super::{Model, background::evenly_drawn, description::ColumnDescription};
use crate::encoding::{Cell, Code};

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

    /// The same for all prototypes, as encoded points.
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
        evenly_drawn(self.parts.shares.iter().map(|&share| share.into()), count)
    }
}
