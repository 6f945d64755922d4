//! Cells that training never had: a new category, or a blank in a column that was always filled.
//!
//! Nothing was learnt for such a cell. A blank number is estimated from a surrogate column, if one
//! predicts it, and the row's evidence is weakened by as much as the loss of the cell warrants.

use icc_kernels::{ABSENT, CellBlock, Points, is_blank};
use serde::Serialize;

/// What the lack of one column's cell does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Doubt<Column = usize> {
    /// The column, by its place among the features or by its name.
    pub column: Column,
    /// What a new category adds to the row's [doubt](crate::Blend).
    pub if_new: f32,
    /// What a blank adds, unless the surrogate stands in.
    pub if_blank: f32,
    /// The number that stands in for a blank one.
    pub surrogate: Option<Surrogate<Column>>,
}

/// The regression of one scaled number on another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Surrogate<Column = usize> {
    /// The other column.
    pub column: Column,
    /// The estimate where the other is zero.
    pub intercept: f32,
    /// What it gains for each unit of the other.
    pub slope: f32,
    /// What an estimated cell adds to the row's doubt.
    pub doubt: f32,
}

impl Doubt {
    /// The same with the `names` of its columns.
    pub(super) fn named(self, names: &[String]) -> Doubt<String> {
        let named = |Surrogate {
                         column,
                         intercept,
                         slope,
                         doubt,
                     }: Surrogate| {
            Surrogate {
                column: names[column].clone(),
                intercept,
                slope,
                doubt,
            }
        };
        let Self {
            column,
            if_new,
            if_blank,
            surrogate,
        } = self;
        Doubt {
            column: names[column].clone(),
            if_new,
            if_blank,
            surrogate: surrogate.map(named),
        }
    }

    /// What a `cell` of this column adds to the doubt, if no surrogate stands in.
    pub(crate) fn of(&self, cell: f32) -> f32 {
        match cell {
            ABSENT => self.if_new,
            cell if is_blank(cell) => self.if_blank,
            _ => 0.0,
        }
    }

    /// The estimate for a blank in a `row` of dense cells, and its doubt.
    pub(crate) fn estimate(&self, row: &[f32]) -> Option<[f32; 2]> {
        let it = self
            .surrogate
            .filter(|it| is_blank(row[self.column]) && row[it.column].is_finite())?;
        Some([it.intercept + it.slope * row[it.column], it.doubt])
    }

    /// Whether it fits so many dense columns, of which some hold numbers.
    pub(crate) fn is_valid(&self, columns: usize, is_number: impl Fn(usize) -> bool) -> bool {
        let is_size = |size: f32| (0.0..1e12).contains(&size);
        let fits = |it: Surrogate| {
            it.column < columns
                && [self.column, it.column].into_iter().all(&is_number)
                && [it.intercept.abs(), it.slope.abs(), it.doubt]
                    .into_iter()
                    .all(is_size)
        };
        self.column < columns
            && is_size(self.if_new)
            && is_size(self.if_blank)
            && self.surrogate.is_none_or(fits)
    }
}

/// Dense cells with the estimates of surrogates, if any stood in, and the doubt of each row, if
/// any row has one.
pub(super) fn resolve(doubts: &[Doubt], cells: CellBlock<'_>) -> (Option<Points>, Vec<f32>) {
    let has_gaps = |cells: &[f32]| !cells.iter().fold(true, |all, cell| all & cell.is_finite());
    let Some(dense) = cells
        .dense()
        .filter(|it| !doubts.is_empty() && has_gaps(it.values()))
    else {
        return (None, Vec::new());
    };
    let (mut filled, mut totals) = (None, vec![0.0; dense.rows()]);
    for (row, own) in dense.iter().enumerate() {
        for doubt in doubts.iter().filter(|it| !own[it.column].is_finite()) {
            totals[row] += match doubt.estimate(own) {
                Some([cell, size]) => {
                    let copy = || Points::new(dense.values().to_vec(), dense.columns());
                    filled.get_or_insert_with(copy).row_mut(row)[doubt.column] = cell;
                    size
                }
                None => doubt.of(own[doubt.column]),
            };
        }
    }
    (filled, totals)
}
