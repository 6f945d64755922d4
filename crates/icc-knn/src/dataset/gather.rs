//! Collects the usable rows of a stream of batches, or a seeded sample of each class. Amounts are
//! sampled as one class.

use std::collections::HashMap;

use icc_kernels::{Random, random_stream};
use icc_table::{Schema, Table, Text, ValueType, Values, limits};
use rand::RngExt;
use rayon::prelude::*;

use super::{DataSummary, Dataset, Skipped};
use crate::{Error, Result, folds::Scheme};

/// Keeps the sample's random numbers apart from those of training.
const SAMPLE_STREAM: u64 = u64::from_be_bytes(*b"sampling");

/// The squares of larger amounts would overflow.
const LARGEST_AMOUNT: f64 = 1e100;

/// What is known of a row beside its cells.
#[derive(Clone, Copy)]
struct Row {
    position: usize,
    class: u32,
    amount: f64,
    weight: f64,
    /// A class's sample is its rows of lowest lot.
    lot: u64,
}

/// All usable rows of one class, held or not.
struct Class {
    name: String,
    rows: usize,
    weight: f64,
    highest_lot: u64,
}

/// The rows held so far. Past `budget` rows, the largest classes are cut to one common size, so
/// that rare ones stay whole.
pub(super) struct Reservoir {
    pub cells: Table,
    rows: Vec<Row>,
    classes: Vec<Class>,
    skipped: Skipped,
    class_numbers: HashMap<String, u32>,
    has_amounts: bool,
    seen: usize,
    budget: usize,
    random: Random,
}

impl Reservoir {
    pub fn new(budget: usize, seed: u64) -> Self {
        Self {
            cells: Table::default(),
            rows: Vec::new(),
            classes: Vec::new(),
            skipped: Skipped::default(),
            class_numbers: HashMap::new(),
            has_amounts: false,
            seen: 0,
            budget,
            random: random_stream(seed, SAMPLE_STREAM),
        }
    }

    /// Takes a batch whose first `features` columns are the features. Numbers as `labels` are amounts.
    pub fn add(
        &mut self,
        batch: Table,
        features: usize,
        labels: &Values,
        weights: Option<&[f64]>,
    ) -> Result<()> {
        let features = &batch.columns()[..features];
        let (amounts, unnamed) = (labels.to_numbers(), [String::new()]);
        let levels = labels.as_text().map_or(&unnamed[..], Text::levels);
        let mut numbers = vec![None; levels.len()];
        self.has_amounts = amounts.is_some();
        let mut taken = Vec::with_capacity(batch.rows());
        for row in 0..labels.len() {
            let code = labels.as_text().map_or(0, |it| it.codes()[row]);
            let amount = amounts.as_ref().map_or(0.0, |it| it[row]);
            let weight = weights.map_or(1.0, |weights| weights[row]);
            if code == Text::MISSING || amount.is_nan() {
                self.skipped.unlabelled += 1;
            } else if amount.abs() > LARGEST_AMOUNT {
                let place = batch.place(row);
                return Err(Error::BadAmount { place, amount });
            } else if !(0.0..=1e200).contains(&weight) {
                let place = batch.place(row);
                return Err(Error::BadWeight { place, weight });
            } else if weight == 0.0 {
                self.skipped.weightless += 1;
            } else if features.iter().all(|column| column.values.is_missing(row)) {
                self.skipped.empty += 1;
            } else {
                let number = match &mut numbers[code as usize] {
                    Some(number) => *number,
                    unknown => *unknown.insert(self.number(&levels[code as usize])?),
                };
                let (class, lot) = (&mut self.classes[number as usize], self.random.random());
                class.rows += 1;
                class.weight += weight;
                if lot <= class.highest_lot {
                    taken.push(row);
                    self.rows.push(Row {
                        position: self.seen + row,
                        class: number,
                        amount: amount + 0.0,
                        weight,
                        lot,
                    });
                }
            }
        }
        self.seen += batch.rows();
        let batch = if taken.len() < batch.rows() {
            batch.select(&taken)
        } else {
            batch
        };
        if self.cells.rows() == 0 {
            self.cells = batch;
        } else {
            self.cells.append(&batch);
        }
        if self.rows.len() > self.ceiling() {
            self.thin();
        }
        Ok(())
    }

    /// Makes room for a file of about this many rows, so that growing need not copy those held.
    pub fn reserve(&mut self, rows: usize) {
        let most = rows.saturating_add(rows / 16).min(self.ceiling());
        self.cells.reserve(most.saturating_sub(self.rows.len()));
    }

    /// The rows that may be held before thinning. Some slack makes that rare.
    fn ceiling(&self) -> usize {
        self.budget.saturating_add(self.budget / 4)
    }

    /// Lowers the budget. It cannot rise, since rows that were let go are gone.
    pub fn hold_at_most(&mut self, rows: usize) {
        self.budget = self.budget.min(rows);
    }

    /// Columns after the schema's features are carried.
    pub fn into_dataset(mut self, mut schema: Schema, source: &str) -> Result<Dataset> {
        schema.label_type = Some(self.finish(schema.label_type)).filter(|_| !self.has_amounts);
        schema.restore_markers(&self.cells);
        let Self {
            mut cells,
            rows,
            classes,
            skipped,
            has_amounts,
            ..
        } = self;
        if rows.is_empty() {
            return Err(Error::NoRows(source.to_owned()));
        }
        let usable = classes.iter().map(|class| class.rows).sum();
        let label = schema
            .label
            .as_ref()
            .map_or(if has_amounts { "target" } else { "class" }, |label| {
                &label.name
            });
        let is_weighted = rows.par_iter().any(|row| row.weight != 1.0);
        let mut dataset = Dataset {
            amounts: None,
            inputs: schema
                .features
                .iter()
                .map(|field| field.name.clone())
                .collect(),
            carried: cells.split_off(schema.features.len()),
            features: cells,
            labels: rows.par_iter().map(|row| row.class).collect(),
            weights: is_weighted.then(|| rows.par_iter().map(|row| row.weight).collect()),
            groups: None,
            subgroups: None,
            scheme: Scheme::Random,
            partitions: None,
            positions: rows.par_iter().map(|row| row.position).collect(),
            summary: DataSummary {
                source: source.to_owned(),
                rows: usable,
                sampled_rows: (rows.len() < usable).then_some(rows.len()),
                skipped,
                label: label.to_owned(),
                class_rows: classes.iter().map(|class| class.rows).collect(),
                classes: classes.into_iter().map(|class| class.name).collect(),
                ..DataSummary::default()
            },
            schema,
        };
        if has_amounts {
            dataset.set_amounts(rows.iter().map(|row| row.amount).collect());
        }
        Ok(dataset)
    }

    /// Cuts the sample to its budget, gives each class its full weight back, and orders the classes
    /// by their type, which it returns.
    fn finish(&mut self, declared: Option<ValueType>) -> ValueType {
        if self.rows.len() > self.budget {
            self.thin();
        }
        let mut held = vec![0.0; self.classes.len()];
        self.rows
            .iter()
            .for_each(|row| held[row.class as usize] += row.weight);
        let names = Vec::from_iter(self.classes.iter().map(|class| &class.name));
        let declared = declared.filter(|declared| declared.holds(&names));
        let label_type = declared.unwrap_or_else(|| ValueType::of(&names));
        let factors = Vec::from_iter(
            self.classes
                .iter()
                .zip(held)
                .map(|(it, held)| it.weight / held),
        );
        (self.classes).sort_by(|a, b| label_type.compare(&a.name, &b.name));
        let mut places = vec![0; self.classes.len()];
        for (class, place) in self.classes.iter().zip(0..) {
            places[self.class_numbers[&class.name] as usize] = place;
        }
        self.rows.par_iter_mut().for_each(|row| {
            row.weight *= factors[row.class as usize];
            row.class = places[row.class as usize];
        });
        // Floats are spelt as Python prints them, and as a data frame writes them to a text file.
        for Class { name, .. } in &mut self.classes {
            if declared == Some(ValueType::Number) && name.parse::<i128>().is_ok() {
                name.push_str(".0");
            }
        }
        label_type
    }

    fn number(&mut self, name: &str) -> Result<u32> {
        if let Some(&number) = self.class_numbers.get(name) {
            return Ok(number);
        }
        if self.classes.len() == limits::CLASSES {
            return Err(Error::TooManyClasses);
        }
        let number = self.classes.len() as u32;
        self.class_numbers.insert(name.to_owned(), number);
        self.classes.push(Class {
            name: name.to_owned(),
            rows: 0,
            weight: 0.0,
            highest_lot: u64::MAX,
        });
        Ok(number)
    }

    fn thin(&mut self) {
        let mut lots = vec![Vec::new(); self.classes.len()];
        self.rows
            .iter()
            .for_each(|row| lots[row.class as usize].push(row.lot));
        let most = common_size(
            self.classes.iter().map(|class| class.rows).collect(),
            self.budget,
        );
        for (class, mut lots) in self.classes.iter_mut().zip(lots) {
            if lots.len() > most {
                class.highest_lot = *lots.select_nth_unstable(most - 1).1;
            }
        }
        let stays = |row: &Row| row.lot <= self.classes[row.class as usize].highest_lot;
        let staying: Vec<_> = (0..self.rows.len())
            .filter(|&row| stays(&self.rows[row]))
            .collect();
        self.cells = self.cells.select(&staying);
        self.rows.retain(stays);
    }
}

/// Takes the label and any weights off the end of a batch that has so many other `columns`.
pub(super) fn split_labels(batch: &mut Table, columns: usize) -> (Values, Option<Vec<f64>>) {
    let mut last = batch
        .split_off(columns)
        .into_iter()
        .map(|column| column.values);
    let labels = last.next().unwrap_or(Values::Numbers(Vec::new()));
    (
        labels,
        last.next()
            .and_then(|it| Some(it.to_numbers()?.into_owned())),
    )
}

/// The largest size, at least one, to which classes can be cut so that all fit in `budget`.
fn common_size(mut sizes: Vec<usize>, mut budget: usize) -> usize {
    sizes.sort_unstable();
    for (done, &size) in sizes.iter().enumerate() {
        let share = (budget / (sizes.len() - done)).max(1);
        if size > share {
            return share;
        }
        budget = budget.saturating_sub(size);
    }
    usize::MAX
}

#[cfg(test)]
mod tests {
    use icc_table::Column;

    use super::*;

    fn sample(batch_rows: usize) -> Reservoir {
        let class = |row: usize| match row {
            _ if row % 1000 == 7 => "rare",
            ..15_000 => "10",
            _ => "late",
        };
        let mut reservoir = Reservoir::new(1000, 3);
        for start in (0..20_000).step_by(batch_rows) {
            let rows = start..start + batch_rows;
            let numbers: Vec<f64> = rows.clone().map(|row| row as f64).collect();
            let batch = Table::new(vec![Column::numbers("x", numbers)]).unwrap();
            let labels: Text = rows.map(|row| Some(class(row))).collect();
            reservoir
                .add(batch, 1, &Values::Text(labels), None)
                .unwrap();
        }
        reservoir.finish(None);
        reservoir
    }

    #[test]
    fn a_sample_keeps_rare_classes_whole_and_restores_the_priors() {
        let reservoir = sample(500);
        let of = |class| reservoir.rows.iter().filter(move |row| row.class == class);
        assert_eq!([0, 1, 2].map(|class| of(class).count()), [490, 490, 20]);
        let weight = |class| of(class).map(|row| row.weight).sum::<f64>().round();
        assert_eq!([0, 1, 2].map(weight), [14_985.0, 4995.0, 20.0]);

        let early = of(0).filter(|row| row.position < 7500).count();
        assert!(
            (200..290).contains(&early),
            "{early} of 490 in the first half"
        );
        let positions: Vec<f64> = reservoir
            .rows
            .iter()
            .map(|row| row.position as f64)
            .collect();
        assert_eq!(
            reservoir.cells.columns()[0].values.as_numbers().unwrap(),
            positions
        );
        assert_eq!(sample(20_000).cells.columns(), reservoir.cells.columns());
    }
}
