//! Applying a fitted encoding to a table or to rows of numbers.

use std::ops::Range;

use icc_kernels::{ABSENT, Points, Word, with_simd};
use icc_table::{Column, Table, Text, Values};
use rayon::prelude::*;
use serde::Serialize;

use super::{CategoryCode, Code, Encoding, NumberCode, Scaling};
use crate::{Error, Result};

/// Coordinates that one thread fills at a time; they stay in cache while each column visits them.
const PIECE_VALUES: usize = 1 << 15;
/// Numbers of one column that are gathered side by side, so that they encode as vectors.
const RUN: usize = 32;

/// The cells of one column that were not taken at face value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct CellCounts {
    /// Blank cells, filled from the training data.
    pub missing: usize,
    /// Categories that training never saw, treated as missing.
    pub unseen: usize,
    /// Numbers far outside the training range.
    pub far: usize,
}

impl CellCounts {
    /// Adds the counts of other rows, column by column.
    pub fn add_all(totals: &mut [Self], others: &[Self]) {
        for (total, other) in totals.iter_mut().zip(others) {
            total.missing += other.missing;
            total.unseen += other.unseen;
            total.far += other.far;
        }
    }
}

/// Encoded rows, and what was noticed on the way.
#[derive(Clone, Debug, PartialEq)]
pub struct Encoded<P = Points> {
    /// One point per row.
    pub points: P,
    /// Per row, the number of cells that were missing or unseen.
    pub gaps: Vec<u32>,
    /// Per row, whether a number was far outside the training range.
    pub far: Vec<bool>,
    /// Per column of the user's, the same counted by cell.
    pub columns: Vec<CellCounts>,
}

impl<P> Encoded<P> {
    /// Whether any cell was missing or unseen.
    pub fn has_gaps(&self) -> bool {
        self.columns.iter().any(|it| it.missing + it.unseen > 0)
    }

    /// Whether a row had no usable value at all.
    #[inline]
    pub fn is_blank(&self, row: usize) -> bool {
        self.gaps[row] as usize == self.columns.len()
    }
}

/// A table's column beside its code.
enum Input<'a> {
    Numbers(&'a NumberCode, &'a [f64]),
    Categories(&'a CategoryCode, &'a Text, Vec<Option<usize>>),
}

/// What rows are encoded as.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// See [`Encoding::encode`].
    Points,
    /// The same with NaN in the coordinates of a blank or of a new category.
    Partial,
    /// See [`Encoding::cells`].
    Cells,
}

/// Some consecutive rows of an [`Encoded`] in the making.
struct Piece<'a> {
    rows: Range<usize>,
    form: Form,
    width: usize,
    points: &'a mut [f32],
    gaps: &'a mut [u32],
    far: &'a mut [bool],
}

impl Encoding {
    /// An encoding that was read from outside, if it is safe to use.
    pub fn from_parts(
        names: Vec<String>,
        codes: Vec<Code>,
        scaling: Scaling,
        unit: f64,
    ) -> Option<Self> {
        Some(Self {
            derived: crate::derived::layout(&codes),
            names,
            codes,
            scaling,
            unit,
        })
        .filter(Self::is_valid)
    }

    /// Encodes every row, finding columns by name.
    ///
    /// # Errors
    /// If a column is absent, or has text in place of numbers or the reverse.
    pub fn encode(&self, table: &Table) -> Result<Encoded> {
        self.encode_as(Form::Points, table)
    }

    /// The same with one cell per column: a scaled number, a category's place, NaN for a blank, a
    /// [`Word`], or [`ABSENT`] for a new category.
    pub fn cells(&self, table: &Table) -> Result<Encoded> {
        self.encode_as(Form::Cells, table)
    }

    /// The same in any form.
    pub fn encode_as(&self, form: Form, table: &Table) -> Result<Encoded> {
        let table = &*table.to_dense()?;
        let inputs = (0..self.codes.len()).map(|column| self.input(table, column));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        Ok(self.fill(form, table.rows(), |piece, column, coordinates| {
            let rows = piece.rows.clone();
            match &inputs[column] {
                Input::Numbers(code, numbers) => {
                    piece.put_numbers(code, coordinates.start, |row| {
                        numbers[rows.start + row..].iter().copied()
                    })
                }
                Input::Categories(code, text, places) => {
                    piece.put_categories(code, coordinates, &text.codes()[rows], places)
                }
            }
        }))
    }

    /// Fails at the first row of `table` that has a missing cell or a category that is new.
    ///
    /// # Errors
    /// Also as for [`encode`](Self::encode).
    pub fn require_complete(&self, table: &Table) -> Result<()> {
        let first_gap = |column: usize| {
            if let Some(numbers) = self.column(table, column)?.values.as_sparse() {
                let gap = numbers.iter().find(|(_, number)| number.is_nan());
                return Ok(gap.map(|(row, _)| (row, column, None)));
            }
            let gap = match self.input(table, column)? {
                Input::Numbers(_, numbers) => numbers
                    .iter()
                    .position(|it| it.is_nan() && it.word().is_none())
                    .map(|row| (row, None)),
                Input::Categories(_, text, places) => {
                    let is_known = |code: u32| matches!(places.get(code as usize), Some(Some(_)));
                    let row = text.codes().iter().position(|&code| !is_known(code));
                    row.map(|row| (row, text.get(row)))
                }
            };
            Ok(gap.map(|(row, category)| (row, column, category)))
        };
        let gaps = (0..self.codes.len())
            .map(first_gap)
            .collect::<Result<Vec<_>>>()?;
        gaps.into_iter()
            .flatten()
            .min()
            .map_or(Ok(()), |(row, column, category)| {
                Err(Error::Incomplete {
                    place: table.place(row),
                    column: self.names[column].clone(),
                    category: category.map(str::to_owned),
                })
            })
    }

    /// Encodes numbers given row after row, in the order of [`names`](Self::names). NaN marks a
    /// missing cell.
    ///
    /// # Errors
    /// If a column is categorical, a value is infinite or the last row is incomplete.
    pub fn encode_rows<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Result<Encoded> {
        let slots: Vec<usize> = (0..self.codes.len()).collect();
        self.encode_slots(Form::Points, values, slots.len(), &slots, 0)
    }

    /// The same for rows of `length` values, of which each column takes the one at its slot.
    /// Messages count rows from `first_row`.
    pub fn encode_slots<T: Copy + Into<f64> + Sync>(
        &self,
        form: Form,
        values: &[T],
        length: usize,
        slots: &[usize],
        first_row: usize,
    ) -> Result<Encoded> {
        if !values.len().is_multiple_of(length) {
            return Err(Error::RowLength {
                values: first_row * length + values.len(),
                columns: length,
            });
        }
        let is_category = |code: &Code| matches!(code, Code::Category(_));
        if let Some(column) = self.codes.iter().position(is_category) {
            return Err(self.wrong_kind(column));
        }
        let rows = values.len() / length;
        let numbers = |column: usize, from_row: usize| {
            let slot = slots[column];
            (from_row..rows).map(move |row| values[row * length + slot].into())
        };
        let encoded = self.fill(form, rows, |piece, column, _| {
            let Code::Number(code) = &self.codes[column] else {
                unreachable!("categories were refused");
            };
            let first = piece.rows.start;
            piece.put_numbers(code, column, |row| numbers(column, first + row))
        });
        // Infinity is always far, so ordinary columns are not searched for it.
        for column in (0..slots.len()).filter(|&column| encoded.columns[column].far > 0) {
            if let Some(row) = numbers(column, 0).position(f64::is_infinite) {
                return Err(Error::Infinite {
                    row: first_row + row + 1,
                    column: self.names[column].clone(),
                });
            }
        }
        Ok(encoded)
    }

    fn column<'a>(&self, table: &'a Table, column: usize) -> Result<&'a Column> {
        let name = &self.names[column];
        let in_place = table
            .columns()
            .get(column)
            .filter(|found| found.name == *name);
        let found = in_place.or_else(|| table.column(name));
        found.ok_or_else(|| Error::MissingColumn(name.clone()))
    }

    fn input<'a>(&'a self, table: &'a Table, column: usize) -> Result<Input<'a>> {
        match (&self.codes[column], &self.column(table, column)?.values) {
            (Code::Number(code), Values::Numbers(numbers)) => Ok(Input::Numbers(code, numbers)),
            (Code::Category(code), Values::Text(text)) => {
                Ok(Input::Categories(code, text, code.places(text)))
            }
            _ => Err(self.wrong_kind(column)),
        }
    }

    fn wrong_kind(&self, column: usize) -> Error {
        Error::ColumnKind {
            column: self.names[column].clone(),
            expected: match self.codes[column] {
                Code::Number(_) => "numbers",
                Code::Category(_) => "categories, given as text in a table",
            },
        }
    }

    /// Has `put` write each column of each piece, on all threads if there are several pieces.
    fn fill(
        &self,
        form: Form,
        rows: usize,
        put: impl Fn(&mut Piece<'_>, usize, Range<usize>) -> CellCounts + Sync,
    ) -> Encoded {
        let width = match form {
            Form::Points | Form::Partial => self.width(),
            Form::Cells => self.codes.len(),
        };
        let piece_rows = (PIECE_VALUES / width).max(32);
        let (mut points, mut gaps, mut far) =
            (Points::zeros(rows, width), vec![0; rows], vec![false; rows]);
        let fill_piece = |first: usize, points: &mut [f32], gaps: &mut [u32], far: &mut [bool]| {
            let mut piece = Piece {
                rows: first..first + gaps.len(),
                form,
                width,
                points,
                gaps,
                far,
            };
            let mut counts = Vec::with_capacity(self.codes.len());
            let columns = self.ranges().enumerate();
            counts.extend(columns.map(|(column, range)| match form {
                Form::Points | Form::Partial => put(&mut piece, column, range),
                Form::Cells => put(&mut piece, column, column..column + 1),
            }));
            counts
        };
        let columns = if rows <= piece_rows {
            fill_piece(0, points.values_mut(), &mut gaps, &mut far)
        } else {
            let pieces = (
                points.values_mut().par_chunks_mut(piece_rows * width),
                gaps.par_chunks_mut(piece_rows),
                far.par_chunks_mut(piece_rows),
            );
            (pieces.into_par_iter().enumerate())
                .map(|(piece, (points, gaps, far))| {
                    fill_piece(piece * piece_rows, points, gaps, far)
                })
                .reduce_with(|mut totals, counts| {
                    CellCounts::add_all(&mut totals, &counts);
                    totals
                })
                .expect("several pieces")
        };
        Encoded {
            points,
            gaps,
            far,
            columns,
        }
    }
}

impl Piece<'_> {
    /// `numbers` gives those from a row of the piece on.
    fn put_numbers<I: Iterator<Item = f64>>(
        &mut self,
        code: &NumberCode,
        coordinate: usize,
        numbers: impl Fn(usize) -> I,
    ) -> CellCounts {
        let mut counts = CellCounts::default();
        let (mut values, mut encoded) = ([code.median; RUN], [0.0; RUN]);
        for (run, points) in self.points.chunks_mut(RUN * self.width).enumerate() {
            let rows = RUN.min(self.gaps.len() - run * RUN);
            for (slot, number) in values[..rows].iter_mut().zip(numbers(run * RUN)) {
                *slot = number;
            }
            let ordinary = match rows {
                1 => {
                    encoded[0] = code.encode(values[0]);
                    false
                }
                _ => with_simd!(_ => code.encode_all(&values, &mut encoded)),
            };
            for (row, &value) in encoded[..rows].iter().enumerate() {
                points[row * self.width + coordinate] = value;
            }
            if ordinary {
                continue;
            }
            for (row, &number) in (run * RUN..).zip(&values[..rows]) {
                if let (Some(word), Form::Cells) = (number.word(), self.form) {
                    points[row % RUN * self.width + coordinate] = f32::of_word(word);
                } else if number.is_nan() {
                    counts.missing += 1;
                    self.gaps[row] += 1;
                    if self.form != Form::Points {
                        points[row % RUN * self.width + coordinate] = f32::NAN;
                    }
                } else if code.is_far(number) {
                    counts.far += 1;
                    self.far[row] = true;
                }
            }
        }
        counts
    }

    fn put_categories(
        &mut self,
        code: &CategoryCode,
        coordinates: Range<usize>,
        levels: &[u32],
        places: &[Option<usize>],
    ) -> CellCounts {
        let mut counts = CellCounts::default();
        let points = self.points.chunks_exact_mut(self.width);
        for ((point, &level), gaps) in points.zip(levels).zip(self.gaps.iter_mut()) {
            let (cell, gap) = match places.get(level as usize) {
                Some(&Some(place)) => (place as f32, None),
                Some(None) => (ABSENT, Some(&mut counts.unseen)),
                None => (f32::NAN, Some(&mut counts.missing)),
            };
            match self.form {
                Form::Cells => point[coordinates.start] = cell,
                Form::Points if gap.is_some() => {}
                Form::Partial if gap.is_some() => point[coordinates.clone()].fill(f32::NAN),
                _ => code.encode(cell as usize, &mut point[coordinates.clone()]),
            }
            if let Some(count) = gap {
                *count += 1;
                *gaps += 1;
            }
        }
        counts
    }
}
