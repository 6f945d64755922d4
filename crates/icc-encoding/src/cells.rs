//! Rows as one cell per column, which is what a classifier takes.

use icc_kernels::{ABSENT, Block, Points};

use super::{CategoryCode, Code, Derived, Encoding, number::ENCODED_LIMIT};

impl Encoding {
    /// The encoded points of rows of [cells](Self::cells).
    pub fn points_of_cells(&self, cells: Block<'_>) -> Points {
        let width = self.width();
        if width == cells.columns() && self.is_plain(cells) {
            return Points::new(cells.values().to_vec(), width);
        }
        let mut points = Points::zeros(cells.rows(), width);
        for (column, (code, range)) in self.codes.iter().zip(self.ranges()).enumerate() {
            for (point, row) in points.values_mut().chunks_mut(width).zip(cells.iter()) {
                code.put_point(row[column], &mut point[range.clone()]);
            }
        }
        points
    }

    /// Whether every cell is a number.
    fn is_plain(&self, cells: Block<'_>) -> bool {
        (self.codes.iter()).all(|code| matches!(code, Code::Number(_)))
            && (cells.values().iter()).fold(true, |all, cell| all & cell.is_finite())
    }

    /// Whether a row can have this `cell` at a `place`.
    pub fn holds(&self, place: usize, cell: f32) -> bool {
        let is_number = f64::from(cell.abs()) <= ENCODED_LIMIT;
        let is_place = |count: usize| (0.0..count as f32).contains(&cell);
        match self.owner(place) {
            _ if place >= self.cell_count() => false,
            _ if cell.is_nan() => true,
            (_, Some(Derived::Part(part))) => {
                cell == ABSENT || part.categories().map_or(is_number, is_place)
            }
            (_, Some(Derived::Word(_) | Derived::Length)) => is_number,
            (column, None) => match &self.codes[column] {
                Code::Number(_) => is_number,
                Code::Category(code) => is_place(code.count()),
            },
        }
    }
}

impl Code {
    /// The cell of a number, or of the place of a category. `None` is a blank.
    pub fn cell_of(&self, value: Option<f64>) -> f32 {
        value.map_or(f32::NAN, |value| match self {
            Self::Number(code) => code.encode(value),
            Self::Category(_) => value as f32,
        })
    }

    /// Sets the coordinates of a cell, which start as zeros.
    pub fn put_point(&self, cell: f32, coordinates: &mut [f32]) {
        match self {
            _ if cell == ABSENT => {}
            Self::Number(code) if cell.is_nan() => coordinates[0] = code.encode(f64::NAN),
            Self::Number(_) => coordinates[0] = cell,
            Self::Category(_) if cell.is_nan() => {}
            Self::Category(code) => code.encode(cell as usize, coordinates),
        }
    }
}

impl CategoryCode {
    /// The category at a place among the common ones and then the rare ones.
    pub fn name(&self, place: usize) -> &str {
        (self.categories.get(place)).unwrap_or_else(|| &self.rare[place - self.categories.len()])
    }

    /// The number of categories, common and rare.
    pub fn count(&self) -> usize {
        self.categories.len() + self.rare.len()
    }
}
