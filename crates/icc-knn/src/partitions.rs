//! Rows that are too many for one memory, and the work that is done where they lie.

use std::{collections::HashSet, fmt::Debug, ops::Range};

use fknn::{Amounts, Descent, Hyperparameters, Labelled, Link, Monotone, Parameters, Truth};
use icc_kernels::{Block, CellBlock, Cells, Monitor, Points, SparsePoints, random_stream};
use icc_table::{Schema, Table, Values, Vocabulary};
use icc_validation::fingerprints;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::{Result, encoding::Encoding, inputs::Inputs};

/// All rows of a table of which a [`Dataset`](crate::Dataset) is a sample.
pub trait Partitions: Debug + Send + Sync {
    /// The [new categories](SampleEncoding::new_categories) of all partitions together, in any order.
    fn new_categories(
        &self,
        encoded_as: &SampleEncoding,
        monitor: &Monitor,
    ) -> Result<Vec<(usize, String)>>;

    /// Has each partition keep its [records](Recorder::records), but for the rows at these rising
    /// [positions](crate::Dataset::positions) of the sample.
    fn record(
        &self,
        recorder: &Recorder,
        held_out: &[usize],
        monitor: &Monitor,
    ) -> Result<Box<dyn Records>>;
}

/// The same rows, ready for descent. Each partition has about the same mix of classes.
pub trait Records {
    /// The number of records in each partition.
    fn sizes(&self) -> Vec<usize>;

    /// [Runs](Job::run) each job from `start`, and gives the results in the same order.
    fn descend(&self, start: &Parameters, jobs: &[Job]) -> Result<Vec<Parameters>>;
}

/// How the sample's columns are read.
#[derive(Clone, Serialize, Deserialize)]
pub struct SampleEncoding {
    pub(crate) schema: Schema,
    pub(crate) encoding: Encoding,
}

impl SampleEncoding {
    /// The categories of `table` that the sample lacks, each with the place of its feature.
    ///
    /// # Errors
    /// If the table cannot be read as the sample was.
    pub fn new_categories(&self, table: &Table) -> Result<Vec<(usize, String)>> {
        Ok(self.encoding.new_categories(&*self.schema.conform(table)?))
    }
}

/// Turns rows into records: the dense cells that a descent takes, the class or the scaled amount, the weight, and then
/// the place and the cell of each word.
#[derive(Serialize, Deserialize)]
pub struct Recorder {
    pub(crate) encoded_as: SampleEncoding,
    pub(crate) inputs: Inputs,
    pub(crate) target: RecordedTarget,
    /// The fingerprints of the rows that are copies of held-out ones.
    pub(crate) copies: Vec<u64>,
    /// The words that a record has room for.
    pub(crate) word_slots: usize,
    pub(crate) seed: u64,
}

/// How a label becomes a number.
#[derive(Serialize, Deserialize)]
pub(crate) enum RecordedTarget {
    Classes(Vec<String>),
    /// An amount outside the range of the `tame` ones has no record.
    Amounts {
        offset: f64,
        unit: f64,
        tame: [f64; 2],
    },
}

impl RecordedTarget {
    fn numbers(&self, labels: &Values) -> Vec<Option<f32>> {
        match (self, labels.as_text(), labels.to_numbers()) {
            (Self::Classes(classes), Some(labels), _) => {
                let known = Vocabulary::new(classes);
                let places = Vec::from_iter(labels.levels().iter().map(|name| known.class(name)));
                labels
                    .codes()
                    .iter()
                    .map(|&code| Some((*places.get(code as usize)?)? as f32))
                    .collect()
            }
            (&Self::Amounts { offset, unit, tame }, _, Some(amounts)) => {
                let scaled = |it: &f64| {
                    (tame[0]..=tame[1])
                        .contains(it)
                        .then(|| ((it - offset) / unit) as f32)
                };
                amounts.iter().map(scaled).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Recorder {
    /// The length of a record.
    pub fn width(&self) -> usize {
        self.inputs.kinds.len() + 2 + 2 * self.word_slots
    }

    /// Adds the record of one `row` of the inputs' `cells`.
    pub(crate) fn push(
        &self,
        records: &mut Points,
        (cells, row): (CellBlock<'_>, usize),
        truth: f32,
        weight: f32,
    ) {
        let mut record = Vec::with_capacity(self.width());
        record.extend(cells.dense_row(row).iter().chain(&[truth, weight]));
        // A text's commonest words come first, and say least.
        let words = cells.sparse_row(row);
        let words = &words[words.len().saturating_sub(self.word_slots)..];
        record.extend(words.iter().flat_map(|&(word, cell)| [word as f32, cell]));
        record.resize(self.width(), 0.0);
        records.push(&record);
    }

    /// The shuffled records of those rows that have a class or an amount, a feature and a positive `weight`,
    /// and are no copy of a held-out row. The weights should be about one.
    ///
    /// # Errors
    /// If the table cannot be read as the sample was.
    pub fn records(
        &self,
        table: &Table,
        labels: &Values,
        weight: impl Fn(usize) -> f32,
    ) -> Result<Points> {
        let table = self.encoded_as.schema.conform(table)?;
        let cells = self
            .encoded_as
            .encoding
            .split_cells(&table, table.columns().len())?
            .points;
        let cells = self.inputs.of(&cells)?;
        let truths = self.target.numbers(labels);
        let mut rows = Vec::from_iter(0..table.rows().min(truths.len()));
        let (fingerprints, copies) = (fingerprints(&table), HashSet::<_>::from_iter(&self.copies));
        rows.retain(|&row| !copies.contains(&fingerprints[row]));
        rows.shuffle(&mut random_stream(self.seed, 0));
        let mut records = Points::zeros(0, self.width());
        for row in rows {
            if let Some(truth) = truths[row]
                && let weight @ f32::MIN_POSITIVE.. = weight(row)
                && !table.columns().iter().all(|it| it.values.is_missing(row))
            {
                self.push(&mut records, (cells.block(), row), truth, weight);
            }
        }
        Ok(records)
    }
}

/// One of so many equal pieces, from 0.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub number: usize,
    pub count: usize,
}

/// One descent over one piece of a partition.
#[derive(Serialize, Deserialize)]
pub struct Job {
    /// The partition's number.
    pub partition: usize,
    /// Of that partition.
    pub(crate) piece: Piece,
    /// Of the whole descent.
    pub(crate) round: Piece,
    pub(crate) steps: usize,
    pub(crate) hyperparameters: Hyperparameters,
    pub(crate) column_rates: Vec<f32>,
    pub(crate) directions: Vec<Monotone>,
    pub(crate) dense_columns: usize,
    /// Records from the sample, so that no class is missing.
    pub(crate) supplement: Points,
    /// Each class's share of the weight of the whole table.
    pub(crate) shares: Vec<f64>,
    /// The link and the dispersion of amounts, which are all of one class.
    pub(crate) amounts: Option<(Link, f32)>,
    pub(crate) seed: u64,
}

impl Job {
    /// Its piece of so many shuffled records.
    pub fn piece(&self, records: usize) -> Range<usize> {
        let Piece { number, count } = self.piece;
        records * number / count..records * (number + 1) / count
    }

    /// Descends from `start` on the records of its [piece](Self::piece).
    ///
    /// # Errors
    /// If the descent diverges or is cancelled.
    pub fn run(
        &self,
        start: Parameters,
        piece: Block<'_>,
        monitor: &Monitor,
    ) -> Result<Parameters> {
        let (columns, mut words) = (
            self.dense_columns,
            SparsePoints::new(self.column_rates.len()),
        );
        let (mut cells, mut classes, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        let (mut totals, mut values) = (vec![0.0; self.shares.len()], Vec::new());
        for record in piece.iter().chain(self.supplement.iter()) {
            cells.extend_from_slice(&record[..columns]);
            let slots = record[columns + 2..].as_chunks().0.iter();
            words.push(
                slots
                    .map(|&[word, cell]| (word as u32, cell))
                    .filter(|it| it.1 != 0.0),
            );
            let class = self.amounts.map_or(record[columns] as u32, |_| 0);
            classes.push(class);
            values.push(record[columns]);
            weights.push(record[columns + 1]);
            totals[class as usize] += f64::from(record[columns + 1]);
        }
        // This also applies the class weights, which the shares include.
        for (weight, &class) in weights.iter_mut().zip(&classes) {
            let factor = self.shares[class as usize] / totals[class as usize];
            *weight = (f64::from(*weight) * factor * classes.len() as f64) as f32;
        }
        let (round, rounds) = (self.round.number, self.round.count);
        let cells = Cells::new(cells, columns, words);
        let descent = Descent {
            data: Labelled {
                cells: cells.block().weighted(Some(&weights)),
                truth: self
                    .amounts
                    .map_or(Truth::Classes(&classes), |(link, dispersion)| {
                        Truth::Amounts(Amounts {
                            values: &values,
                            link,
                            dispersion,
                        })
                    }),
                rows: &Vec::from_iter(0..classes.len()),
            },
            hyperparameters: self.hyperparameters,
            column_rates: &self.column_rates,
            directions: &self.directions,
            steps: self.steps * rounds,
            monitor: &monitor.muted(),
        };
        let part = round as f32 / rounds as f32..(round + 1) as f32 / rounds as f32;
        let ((embedding, classifier), random) = (start.open()?, &mut random_stream(self.seed, 0));
        let (embedding, classifier) = descent.run((embedding, &classifier), part, random)?;
        Ok(Parameters::new(embedding, &classifier))
    }
}
