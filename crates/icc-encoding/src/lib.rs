//! From the user's columns to points on which distances make sense, and back.

mod calendar;
mod category;
mod cells;
mod derived;
mod distribution;
mod encode;
mod error;
mod lexicon;
mod logarithm;
mod matrix;
mod number;
pub mod pca;
mod running;
mod shared_scale;
mod sparse;
mod statistics;

use std::{fmt, ops::Range, str::FromStr};

use icc_kernels::{Points, Setting};
use icc_table::{Column, Schema, Table, Text, Values};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::{
    calendar::DatePart,
    category::CategoryCode,
    derived::Derived,
    distribution::{Distribution, ValueCounts, widened},
    encode::{CellCounts, Encoded, Form},
    error::Error,
    lexicon::Lexicon,
    number::NumberCode,
    running::{ColumnTotals, RunningFit},
    sparse::dense_columns,
};
use self::{error::Result, statistics::ColumnValues};

/// What a muted column is multiplied by: too little to move a distance, and enough to keep its
/// part of a centre.
const MUTED: f32 = 1.0 / 4096.0;

/// How numeric columns are brought to comparable sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scaling {
    /// Pull in heavy tails with `asinh`, then standardise. Columns that plainly share one scale,
    /// such as pixels, are instead all divided by one deviation.
    Robust,
    /// Subtract the mean and divide by the standard deviation.
    Standard,
    /// Keep the user's units, up to one [common factor](Encoding::unit), and subtract the median.
    #[serde(rename = "none")]
    Centred,
    /// Keep the user's units, up to one common factor, and their zero.
    Raw,
}

impl fmt::Display for Scaling {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Robust => "robust",
            Self::Standard => "standard",
            Self::Centred | Self::Raw => "none",
        })
    }
}

impl FromStr for Scaling {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let named = |scaling: &Self| name.eq_ignore_ascii_case(&scaling.to_string());
        let found = [Self::Robust, Self::Standard, Self::Centred]
            .into_iter()
            .find(named);
        found.ok_or_else(|| {
            Setting::Scaling
                .refuse(format!("{name:?}"), "robust, standard or none")
                .into()
        })
    }
}

/// How one column is encoded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Code {
    /// As one coordinate.
    Number(NumberCode),
    /// As one coordinate per category.
    Category(CategoryCode),
}

impl Code {
    /// The number of coordinates.
    pub fn width(&self) -> usize {
        match self {
            Self::Number(_) => 1,
            // A column that was blank throughout still takes one, which stays zero.
            Self::Category(code) => code.categories.len().max(1),
        }
    }

    fn factor(&mut self) -> &mut f64 {
        match self {
            Self::Number(code) => &mut code.factor,
            Self::Category(code) => &mut code.factor,
        }
    }
}

/// The number of coordinates that a column would be encoded as.
pub fn width_of(values: &Values) -> usize {
    let indicators = |text: &Text| text.levels().len().clamp(1, category::INDICATORS);
    values.as_text().map_or(1, indicators)
}

/// One coordinate or group of coordinates, back in the user's terms.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// A number in the file's units.
    Number(f64),
    /// A blend of categories, given by the one that it leans to most.
    Category {
        /// That category.
        category: String,
        /// Its part of the blend, from 0 to 1.
        share: f64,
    },
}

/// The fitted encoding of some named columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoding {
    names: Vec<String>,
    codes: Vec<Code>,
    scaling: Scaling,
    unit: f64,
    /// Follows from the codes.
    derived: Vec<(usize, Range<usize>)>,
}

impl Encoding {
    /// Fits on every row, each with its entry of `weights`.
    ///
    /// # Errors
    /// If the table has no columns, or the weights are not one per row.
    pub fn of(features: &Table, weights: Option<&[f32]>, scaling: Scaling) -> Result<Self> {
        let rows = features.rows();
        let weighed = weights.map_or(rows, <[f32]>::len);
        Setting::Argument("the number of weights").require(weighed == rows, weighed, rows)?;
        Self::fit(features, &Vec::from_iter(0..rows), weights, scaling)
    }

    /// Fits on the given `rows` alone. `weights` has one entry per row of the whole table.
    ///
    /// # Errors
    /// If the table has no columns.
    pub fn fit(
        features: &Table,
        rows: &[usize],
        weights: Option<&[f32]>,
        scaling: Scaling,
    ) -> Result<Self> {
        if features.columns().is_empty() {
            return Err(Error::NoFeatures);
        }
        let features = &*features.to_dense()?;
        let is_whole = rows.iter().copied().eq(0..features.rows());
        let fit = |column: &Column, scaling| match &column.values {
            Values::Text(text) => {
                let (code, size) = CategoryCode::fit(text, rows, weights);
                (Code::Category(code), size)
            }
            values => {
                let numbers = &values.to_numbers().unwrap_or_default();
                let sample = match is_whole {
                    true => ColumnValues::whole(numbers, weights),
                    false => ColumnValues::gather(numbers, rows.iter().copied(), weights),
                };
                let (code, size) = NumberCode::fit(sample, scaling);
                (Code::Number(code), size)
            }
        };
        let fit_all = |scaling| -> (Vec<_>, Vec<_>) {
            features
                .columns()
                .par_iter()
                .map(|column| fit(column, scaling))
                .unzip()
        };
        let shared = (scaling == Scaling::Robust)
            .then(|| shared_scale::deviation(features, rows, weights))
            .flatten();
        let (mut codes, sizes) = fit_all(shared.map_or(scaling, |_| Scaling::Standard));
        for code in &mut codes {
            if let (Code::Number(code), Some(deviation)) = (code, shared) {
                code.factor = 1.0 / deviation;
            }
        }
        let names = features.columns().iter().map(|column| column.name.clone());
        Ok(Self::in_common_unit(names.collect(), codes, sizes, scaling))
    }

    /// Divides columns that keep the user's units by about the largest of their `sizes`.
    fn in_common_unit(
        names: Vec<String>,
        mut codes: Vec<Code>,
        sizes: Vec<f64>,
        scaling: Scaling,
    ) -> Self {
        let largest = sizes.into_iter().fold(0.0, f64::max);
        let mut unit = 1.0;
        if matches!(scaling, Scaling::Centred | Scaling::Raw) && largest.is_normal() {
            // A power of two changes no digit, so results in the user's units stay exact.
            unit = largest.log2().round().exp2();
            codes.iter_mut().for_each(|code| *code.factor() /= unit);
        }
        Self {
            names,
            codes,
            scaling,
            unit,
            derived: Vec::new(),
        }
    }

    /// Has each of the first so many `columns` take a number past its training range for the nearest end.
    pub fn bound(&mut self, columns: usize) {
        for code in &mut self.codes[..columns] {
            if let Code::Number(code) = code {
                code.bound();
            }
        }
    }

    /// The same with no tail pulled in, so that each cell of a number is in proportion to its distance from the median.
    pub fn straightened(mut self) -> Self {
        for code in &mut self.codes {
            if let Code::Number(code) = code {
                (code.factor, code.centre) =
                    (code.factor / code.tail.take().unwrap_or(1.0), code.median);
            }
        }
        self
    }

    /// Takes the columns at these positions out of all distances.
    pub fn mute(&mut self, columns: &[usize]) {
        for &column in columns {
            *self.codes[column].factor() *= f64::from(MUTED);
        }
    }

    /// Makes encoded `points` what they would be had these columns been [muted](Self::mute).
    pub fn mute_points(&self, columns: &[usize], points: &mut Points) {
        let mut factors = vec![1.0; self.width()];
        for (column, range) in self.ranges().enumerate() {
            if columns.contains(&column) {
                factors[range].fill(MUTED);
            }
        }
        for point in points.values_mut().chunks_exact_mut(factors.len()) {
            (point.iter_mut().zip(&factors)).for_each(|(value, factor)| *value *= factor);
        }
    }

    /// The names of the user's columns.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// How each of the user's columns is encoded.
    pub fn codes(&self) -> &[Code] {
        &self.codes
    }

    /// The coordinates that each of the user's columns takes in a point.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.codes.iter().scan(0, |end, code| {
            *end += code.width();
            Some(*end - code.width()..*end)
        })
    }

    /// The length of an encoded point.
    pub fn width(&self) -> usize {
        self.codes.iter().map(Code::width).sum()
    }

    /// The scaling that was fitted.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// The length, in the user's units, of one encoded unit under [`Scaling::Centred`] and
    /// [`Scaling::Raw`]. It is 1 under the others.
    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// A point in the user's units and category names, one cell per column.
    ///
    /// # Panics
    /// If the point is shorter than [`width`](Self::width).
    pub fn decode(&self, point: &[f32]) -> Vec<Cell> {
        let cell = |(code, range): (&Code, Range<usize>)| match code {
            Code::Number(code) => Cell::Number(code.decode(point[range.start])),
            Code::Category(code) => code.decode(&point[range]),
        };
        self.codes.iter().zip(self.ranges()).map(cell).collect()
    }

    /// Adds up a value per coordinate into a value per column.
    pub fn per_column(&self, per_coordinate: &[f32]) -> Vec<f32> {
        let sum = |range: Range<usize>| per_coordinate[range].iter().sum();
        self.ranges().map(sum).collect()
    }

    /// Whether `schema` reads exactly the columns that this takes.
    pub fn matches(&self, schema: &Schema) -> bool {
        let columns = self.names.iter().zip(&self.codes);
        schema.features.len() == self.names.len()
            && (schema.features.iter().zip(columns)).all(|(field, (name, code))| {
                field.name == *name && field.kind.is_numeric() == matches!(code, Code::Number(_))
            })
    }

    /// Whether an encoding that was read from outside is safe to use.
    pub fn is_valid(&self) -> bool {
        let is_valid = |code: &Code| match code {
            Code::Number(code) => code.is_valid(),
            Code::Category(code) => code.is_valid(),
        };
        !self.codes.is_empty()
            && self.names.len() == self.codes.len()
            && self.codes.iter().all(is_valid)
            && self.unit.is_finite()
            && self.unit > 0.0
    }
}

#[cfg(test)]
mod tests;
