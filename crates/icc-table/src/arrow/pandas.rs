//! What pandas notes of a frame that it turns into Arrow or Parquet.

use arrow_schema::DataType;
use foldhash::HashSet;
use serde_json::Value;

use crate::Kind;

/// The notes are JSON under this key of the metadata.
pub(crate) const KEY: &str = "pandas";
/// An index without a name is stored as `__index_level_0__`.
const UNNAMED: &str = "__index_level_";

pub(crate) struct PandasNotes {
    index: HashSet<String>,
    categorical: HashSet<String>,
    pub range: Option<RangeIndex>,
}

/// An index of evenly spaced integers, which has no column of its own.
pub(crate) struct RangeIndex {
    pub name: String,
    pub start: i64,
    pub step: i64,
    stop: i64,
}

impl PandasNotes {
    /// Notes that are absent or malformed say nothing.
    pub fn new(json: Option<&String>) -> Self {
        let notes: Option<Value> = json.and_then(|json| serde_json::from_str(json).ok());
        let notes = notes.unwrap_or_default();
        let listed = |key: &str| notes[key].as_array().into_iter().flatten();
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let range = |index: &Value| {
            Some(RangeIndex {
                name: match &index["name"] {
                    Value::Null => format!("{UNNAMED}0__"),
                    name => text(name).unwrap_or_else(|| name.to_string()),
                },
                start: index["start"].as_i64()?,
                step: index["step"].as_i64().filter(|&step| step != 0)?,
                stop: index["stop"].as_i64()?,
            })
        };
        Self {
            index: listed("index_columns").filter_map(text).collect(),
            categorical: listed("columns")
                .filter(|column| column["pandas_type"] == "categorical")
                .filter_map(|column| text(&column["field_name"]))
                .collect(),
            range: listed("index_columns").find_map(range),
        }
    }

    pub fn is_index(&self, column: &str) -> bool {
        self.index.contains(column) || column.starts_with(UNNAMED)
    }

    /// The kind of a column. Not every writer keeps a categorical as a dictionary.
    pub fn kind(&self, column: &str, data_type: &DataType) -> Option<Kind> {
        match self.categorical.contains(column) {
            true => Some(Kind::Nominal),
            false => super::cells::kind(data_type),
        }
    }
}

impl RangeIndex {
    /// The notes outlive a filter or a split of the rows, after which they are wrong.
    pub fn has_length(&self, rows: usize) -> bool {
        let (span, step) = (
            i128::from(self.stop) - i128::from(self.start),
            i128::from(self.step),
        );
        ((span + step - step.signum()) / step).max(0) == rows as i128
    }

    /// Whether it is the index that every frame starts with.
    pub fn is_default(&self) -> bool {
        self.name.starts_with(UNNAMED) && (self.start, self.step) == (0, 1)
    }
}
