//! Arrow's typed arrays as columns, whether they come from a Parquet file or from memory.

pub(crate) mod cells;
pub(crate) mod leaf;
pub(crate) mod pandas;
pub(crate) mod stored;
mod written;

use arrow_array::{
    ArrayRef,
    cast::AsArray,
    types::{Float32Type, Float64Type, Int32Type, Int64Type},
};
use arrow_schema::{DataType, FieldRef};

use self::pandas::PandasNotes;
use crate::{Field, Kind, Result, Spelling, Text, Values, cells::Sink, error::Fault};

/// A column of an Arrow table in memory. It shares the table's buffers until it is read.
#[derive(Debug)]
pub struct ArrowColumn {
    name: String,
    kind: Option<Kind>,
    chunks: Vec<ArrayRef>,
}

impl ArrowColumn {
    /// A column whose rows are in `chunks`, all of one type.
    pub fn new(name: String, data_type: &DataType, chunks: Vec<ArrayRef>) -> Self {
        let kind = cells::kind(data_type);
        Self { name, kind, chunks }
    }

    /// The columns of a table, given as struct arrays of the type `table`. As in a Parquet file,
    /// the fields of an inner struct are columns, and an index that pandas has stored is no data.
    ///
    /// # Errors
    /// If the arrays are not of that type, or it is no struct.
    pub fn of_table(table: &FieldRef, batches: &[ArrayRef]) -> Result<Vec<Self>> {
        let in_table = |fault: Fault| fault.in_place("the table".to_owned());
        let DataType::Struct(fields) = table.data_type() else {
            return Err(in_table(Fault::new("this is one column, not a table")));
        };
        let notes = PandasNotes::new(table.metadata().get(pandas::KEY));
        let column = |leaf: leaf::Leaf| {
            let chunks = batches.iter().map(|batch| leaf::member(batch, &leaf.path));
            Ok(Self {
                kind: notes.kind(&leaf.name, leaf.field.data_type()),
                chunks: chunks.collect::<Result<_, _>>().map_err(in_table)?,
                name: leaf.name,
            })
        };
        let leaves = leaf::leaves(fields).into_iter();
        let data = leaves.filter(|leaf| !notes.is_index(&leaf.name));
        data.map(column).collect()
    }

    /// Its name in its table.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The kind that its type declares. Text declares none.
    pub fn kind(&self) -> Option<Kind> {
        self.kind
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len()).sum()
    }

    /// Its cells as their [kind](Self::kind), or else as text that has yet to be interpreted. Times in
    /// a zone are by its clock, or else [`in_utc`](Spelling::in_utc).
    ///
    /// # Errors
    /// If a number is infinite, or the column holds lists or the like.
    pub fn read(&self, in_utc: bool) -> Result<Values> {
        if let Some(numbers) = self.read_in_bulk() {
            return Ok(Values::Numbers(numbers));
        }
        let field = Field::new(&self.name, self.kind.unwrap_or(Kind::Verbatim), 0);
        let spelling = Spelling {
            in_utc,
            ..Spelling::default()
        };
        if let Some(text) = self.read_by_level(&field, &spelling) {
            return Ok(Values::Text(text));
        }
        let mut sink = Sink::new(&field, &spelling, self.rows());
        let outcome = (self.chunks.iter()).try_for_each(|chunk| cells::push(chunk, &mut sink));
        let values = sink.finish().values;
        outcome.map_err(|fault| fault.at("row", values.len() as u64 + 1))?;
        Ok(values)
    }

    /// Copies the commonest types of number without a look at each cell, unless one is infinite.
    fn read_in_bulk(&self) -> Option<Vec<f64>> {
        self.kind.filter(|&kind| kind == Kind::Number)?;
        let mut numbers = Vec::with_capacity(self.rows());
        for chunk in &self.chunks {
            macro_rules! widen {
                ($type:ty) => {
                    numbers.extend(
                        chunk
                            .as_primitive::<$type>()
                            .values()
                            .iter()
                            .map(|&it| it as f64),
                    )
                };
            }
            let first = numbers.len();
            match chunk.data_type() {
                DataType::Float64 => widen!(Float64Type),
                DataType::Float32 => widen!(Float32Type),
                DataType::Int64 => widen!(Int64Type),
                DataType::Int32 => widen!(Int32Type),
                _ => return None,
            }
            if let Some(nulls) = chunk.nulls() {
                for row in (!nulls.inner()).set_indices() {
                    numbers[first + row] = f64::NAN;
                }
            }
        }
        let has_infinity = numbers
            .iter()
            .fold(false, |seen, it| seen | it.is_infinite());
        (!has_infinity).then_some(numbers)
    }

    /// Reads each value of a dictionary once, rather than once a row. A fault is left for the
    /// reading of the rows to find, since no row may hold that value.
    fn read_by_level(&self, field: &Field, spelling: &Spelling) -> Option<Text> {
        let mut sink = Sink::new(field, spelling, 0);
        sink.push_text("").ok()?;
        let (mut places, mut first) = (Vec::new(), 1);
        for chunk in &self.chunks {
            let coded = chunk.as_any_dictionary_opt()?;
            let levels = Some(coded.values()).filter(|it| (1..chunk.len()).contains(&it.len()))?;
            cells::push(levels, &mut sink).ok()?;
            let nulls = coded.keys().nulls();
            let place = |(row, key)| match nulls.is_some_and(|nulls| nulls.is_null(row)) {
                true => 0,
                false => first + key,
            };
            places.extend(coded.normalized_keys().into_iter().enumerate().map(place));
            first += levels.len();
        }
        Some(sink.finish().values.as_text()?.select(&places))
    }
}

fn damaged(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("an Arrow array cannot be read ({cause})"))
}
