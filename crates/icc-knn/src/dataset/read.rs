//! Datasets from files, and from tables whose columns have yet to be given roles.

use std::{collections::HashSet, path::Path, sync::Arc};

use icc_kernels::{Monitor, Setting};
use icc_table::{
    Field, Kind, LabelChoice, ReadOptions, Reader, Reason, RoleOptions, Schema, Table, Text,
    Values, carried_fields, for_each_batch, limits,
};

use super::{
    Dataset, TimeColumn,
    gather::{Reservoir, split_labels},
    whole_file::WholeFile,
};
use crate::{Error, Result, encoding::width_of};

/// A sample holds about this many encoded cells, within the two bounds on its rows.
const SAMPLE_CELLS: usize = 30_000_000;
const SAMPLE_ROWS: (usize, usize) = (100_000, 1_000_000);

/// Overrides for how a file becomes a [`Dataset`]. Columns go by name or by position from 1.
#[derive(Clone, Debug, Default)]
pub struct DataOptions {
    /// The file's layout.
    pub read: ReadOptions,
    /// The column of classes. By default it is [guessed](LabelChoice::Guess).
    pub label: Option<String>,
    /// A column of amounts to predict, in place of a label.
    pub target: Option<String>,
    /// The only features. By default, all columns but identifiers and constants.
    pub features: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns that hold categories, whatever they look like.
    pub categorical: Vec<String>,
    /// Columns that hold text whose words count, beside those that plainly do.
    pub text: Vec<String>,
    /// A column of dates or numbers by which [held-out rows are later](Dataset::with_times). It may also be a feature.
    pub time: Option<String>,
    /// A column of row weights: 0 deletes a row and 2 repeats it.
    pub weight: Option<String>,
    /// A column, such as a patient's number, whose equal rows share a fold in evaluation.
    pub group: Option<String>,
    /// Columns to [carry](Dataset::carried) along as text.
    pub keep: Vec<String>,
    /// A column, which may also be a feature, for each of whose values an evaluation can be [given](crate::Evaluation::by).
    pub by: Option<String>,
    /// The most rows to hold; a longer file is sampled class by class, and weights restore the
    /// classes' shares. By default, 30 million cells, but from 100,000 to 1,000,000 rows.
    /// Training goes on from that sample to the file's other rows.
    pub max_rows: Option<usize>,
    /// The seed of that sample.
    pub seed: u64,
    /// Hears of progress in reading.
    pub monitor: Monitor,
}

impl DataOptions {
    fn label_choice(&self) -> Result<LabelChoice> {
        Ok(match (self.label.clone(), self.target.clone()) {
            (Some(label), Some(_)) => {
                return Err(Setting::Argument("the label")
                    .refuse(label, "left out, as there is a target")
                    .into());
            }
            (Some(label), None) => LabelChoice::Named(label),
            (None, Some(target)) => LabelChoice::Amounts(target),
            (None, None) => LabelChoice::Guess,
        })
    }

    fn time_field(&self, reader: &Reader) -> Result<Option<Field>> {
        Ok(self
            .time
            .as_ref()
            .map(|name| reader.time_field(name))
            .transpose()?)
    }
}

impl Dataset {
    /// Reads a file, or a folder of Parquet parts or of images with one subfolder per class.
    ///
    /// # Errors
    /// If the file cannot be read, has no clear label, or holds fewer than two classes.
    pub fn open(path: impl AsRef<Path>, options: &DataOptions) -> Result<Self> {
        Self::from_reader(Reader::open(path, &options.read.keeping_sparse())?, options)
    }

    /// Takes a table that includes its label, and decides its columns' roles as for a file.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_table(table: Table, options: &DataOptions) -> Result<Self> {
        Self::from_reader(Reader::from_table(table), options)
    }

    /// Reads a file by the columns of a `schema`, and spells its classes as the `known` ones. With none, it has amounts.
    pub(crate) fn open_by(
        schema: &Schema,
        known: &[String],
        path: impl AsRef<Path>,
        options: &DataOptions,
    ) -> Result<Self> {
        let (reader, mut schema) =
            Reader::open_for(schema, &[path], &options.read.keeping_sparse())?;
        if let LabelChoice::Named(name) | LabelChoice::Amounts(name) = options.label_choice()? {
            let notation = schema.label.map(|it| it.notation).unwrap_or_default();
            let kind = if known.is_empty() {
                Kind::Number
            } else {
                Kind::Label
            };
            schema.label = Some(Field {
                notation,
                ..reader.field(&name, kind)?
            });
        }
        let time = options.time_field(&reader)?;
        let as_text = |it: Field| {
            if it.kind.is_numeric() {
                Field::new(it.name, Kind::Category, it.index)
            } else {
                it
            }
        };
        reader.excuse_rows_without(schema.label.clone().map(as_text));
        let mut dataset = Self::read(&reader, schema, time, options)?;
        dataset.summary.warnings.extend(reader.warnings());
        dataset.spell_classes_as(known);
        dataset.summary.describe(&dataset.features, &dataset.schema);
        Ok(dataset)
    }

    fn from_reader(reader: Reader, options: &DataOptions) -> Result<Self> {
        let role_options = RoleOptions {
            label: options.label_choice()?,
            features: options.features.clone(),
            ignore: options.ignore.clone(),
            categorical: options.categorical.clone(),
            text: Some(options.text.clone()),
            reserved: options
                .weight
                .iter()
                .chain(&options.group)
                .cloned()
                .collect(),
            numbers_only: false,
        };
        let time = options.time_field(&reader)?;
        let (roles, mut dataset) = reader.with_roles(&role_options, |roles| {
            Self::read(&reader, roles.schema.clone(), time.clone(), options)
        })?;
        let mut inputs: HashSet<&String> = dataset.inputs.iter().collect();
        for column in &roles.left_out {
            if matches!(column.reason, Reason::Constant | Reason::Empty) {
                inputs.insert(&column.name);
            }
        }
        let names = reader.column_names().iter();
        dataset.inputs = names
            .filter(|name| inputs.contains(name))
            .cloned()
            .collect();
        dataset.summary.note(roles);

        let mut dataset = dataset.fit_for_training()?;
        if dataset.summary.sampled_rows.is_some() {
            let total: f64 = (0..dataset.rows()).map(|row| dataset.weight(row)).sum();
            let weight = options.weight.as_ref();
            let weight = weight.map(|name| reader.field(name, Kind::Number));
            let weight = (weight.transpose()?).zip(Some(total / dataset.summary.rows as f64));
            dataset.partitions = Some(Arc::new(WholeFile { reader, weight }));
        }
        Ok(dataset)
    }

    fn read(
        reader: &Reader,
        schema: Schema,
        time: Option<Field>,
        options: &DataOptions,
    ) -> Result<Self> {
        let field =
            |name: &Option<String>, kind| name.as_ref().map(|name| reader.field(name, kind));
        let group = field(&options.group, Kind::Label).transpose()?;
        let weight = field(&options.weight, Kind::Number).transpose()?;
        let label = schema
            .label
            .clone()
            .ok_or_else(|| Error::NoLabel(reader.name().to_owned()))?;
        let features = schema.features.len();
        let [group_name, weight_name] = [&group, &weight].map(|it| Some(it.as_ref()?.name.clone()));

        let mut fields = schema.features.clone();
        fields.extend(carried_fields(reader, &schema, &options.keep)?);
        fields.extend(field(&options.by, Kind::Category).transpose()?);
        fields.extend(group);
        fields.extend(time.clone());
        let held = fields.len();
        fields.push(label);
        fields.extend(weight);

        let budget = options.max_rows.unwrap_or(SAMPLE_ROWS.1);
        Setting::MaxRows.require(budget >= 2, budget, "at least 2")?;
        let mut reservoir = Reservoir::new(budget, options.seed);
        let mut expected_rows = Some(reader.estimated_rows());
        let gather = |mut batch: Table| -> Result<()> {
            let (labels, weights) = split_labels(&mut batch, held);
            reservoir.add(batch, features, &labels, weights.as_deref())?;
            let features = &reservoir.cells.columns()[..features];
            let columns = || features.iter().map(|it| &it.values).zip(&schema.features);
            for (values, field) in columns().filter(|it| it.1.kind != Kind::Text) {
                if values
                    .as_text()
                    .is_some_and(|it| it.levels().len() > limits::CATEGORIES)
                {
                    return Err(Error::TooManyCategories(field.name.clone()));
                }
            }
            if options.max_rows.is_none() {
                let dense = || {
                    columns()
                        .map(|(values, field)| cells_per_row(values, field))
                        .sum()
                };
                let width = reader.cells_per_sparse_row().unwrap_or_else(dense).max(1);
                reservoir.hold_at_most((SAMPLE_CELLS / width).max(SAMPLE_ROWS.0));
            }
            if let Some(rows) = expected_rows.take() {
                reservoir.reserve(rows);
            }
            Ok(())
        };
        for_each_batch(reader, &fields, &options.monitor, "reading", gather)?;

        let mut dataset = reservoir.into_dataset(schema, reader.name())?;
        dataset.summary.warnings.terms = options.read.terms;
        dataset.summary.notes = reader.notes().to_vec();
        (dataset.summary.group, dataset.summary.weight) = (group_name, weight_name);
        if let Some((field, column)) = time.and_then(|it| Some((it, dataset.carried.pop()?))) {
            let times = column.values.to_numbers().unwrap_or_default().into_owned();
            dataset.set_times(
                TimeColumn {
                    name: field.name,
                    is_date: field.kind == Kind::Date,
                },
                times,
            )?;
        }
        let group = dataset.carried.pop_if(|_| options.group.is_some());
        if let Some(Values::Text(groups)) = group.map(|column| column.values) {
            dataset.set_groups(&groups);
        }
        dataset.subgroups = dataset.carried.pop_if(|_| options.by.is_some());
        Ok(dataset)
    }
}

/// What a column costs in a sample. A text costs about a cell for each letter.
fn cells_per_row(values: &Values, field: &Field) -> usize {
    let texts = values.as_text().filter(|_| field.kind == Kind::Text);
    let letters =
        |texts: &Text| texts.levels().iter().map(String::len).sum::<usize>() / texts.len().max(1);
    width_of(values) + texts.map_or(0, letters)
}
