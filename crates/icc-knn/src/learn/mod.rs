//! From labelled rows to a tuned classifier, by either preset.

mod calibrate;
mod copies;
mod default;
mod fit;
mod held_out;
mod inputs;
mod knots;
mod novelty;
mod paper;
pub(crate) mod partitions;
mod prototypes;
mod recipe;
mod rounds;
mod search;
mod settings;
mod sparse;
mod start;
mod trial;

use fknn::{CellBlock, GridScore, Labelled, by_class};
pub use icc_encoding::pca::Pca;
use icc_encoding::pca::{self, mean};
use icc_kernels::{Monitor, Points, Random, Sample, random_stream};
use icc_table::Table;

pub(crate) use self::paper::with_random_prototypes;
pub use self::{
    held_out::HeldOut,
    prototypes::IndexCurve,
    rounds::{AllRows, Whole},
    settings::{Preset, Settings},
};
use crate::{
    Result,
    encoding::Encoding,
    folds::{Split, Splitter, Tuning},
    model::Predictor,
};

/// Labelled rows. Every class has a row, and every weight is positive.
pub struct Examples<'a> {
    pub features: &'a Table,
    pub labels: &'a [u32],
    pub class_count: usize,
    pub weights: Option<&'a [f32]>,
    /// Rows of one group are held out together.
    pub groups: Option<&'a [u32]>,
}

/// A classifier, and how it came about.
pub struct Learnt {
    pub(crate) predictor: Predictor,
    /// Per class.
    pub curves: Vec<IndexCurve>,
    /// On held-out rows, or on the training rows for the paper preset.
    pub grid: Vec<GridScore>,
    pub held_out: Option<HeldOut>,
    pub all_rows: Option<AllRows>,
    /// The [`Predictor::loss_rises`] of the trials, if an idle thread could work them out.
    pub rises: Option<Vec<[f64; 2]>>,
    /// The same kind of classifier fitted to part of the examples, each with the rows that it did
    /// not see.
    pub(crate) trials: Vec<(Predictor, Vec<usize>)>,
    /// The [cells](Encoding::cells) of all examples.
    pub cells: fknn::Cells,
}

pub fn learn(examples: &Examples<'_>, settings: &Settings, monitor: &Monitor) -> Result<Learnt> {
    settings.check(examples.class_count)?;
    let mut learnt = match settings.preset {
        Preset::Default => default::learn(examples, settings, monitor)?,
        Preset::Paper => paper::learn(examples, settings, monitor)?,
    };
    learnt.predictor.novelty_limit =
        novelty::limit(&learnt.predictor, &learnt.cells, &learnt.trials);
    learnt.predictor.known_blanks = learnt.cells.as_dense().map_or(Vec::new(), known_blanks);
    Ok(learnt)
}

/// The columns with enough blanks to learn from.
fn known_blanks(cells: &Points) -> Vec<usize> {
    const FEWEST_BLANKS: u32 = 5;
    let mut blanks = vec![0; cells.columns()];
    for row in cells.iter() {
        (blanks.iter_mut().zip(row)).for_each(|(count, cell)| *count += u32::from(cell.is_nan()));
    }
    Vec::from_iter((0..blanks.len()).filter(|&at| blanks[at] >= FEWEST_BLANKS))
}

impl Examples<'_> {
    /// The splits of the trials, and what dealt them.
    fn hold_out(&self, settings: &Settings) -> (Splitter<'_>, Vec<Split>) {
        const STREAM: u64 = u64::from_be_bytes(*b"held out");
        let splitter = Splitter::new(self.features, self.labels, self.groups);
        let tuning = Tuning {
            threshold_class: settings.threshold_class,
            is_sample: settings.whole.is_some() && settings.preset == Preset::Default,
        };
        let splits = splitter.tuning_splits(tuning, &mut random_stream(settings.seed, STREAM));
        (splitter, splits)
    }

    /// The encoding sees no label, so all trials share one that is fitted on all rows.
    fn encoding(&self, settings: &Settings) -> Result<Encoding> {
        if self.stays_sparse(settings)
            && let Some(encoding) = Encoding::of_sparse(self.features, settings.scaling())
        {
            return Ok(encoding);
        }
        Ok(Encoding::of(
            self.features,
            self.weights,
            settings.scaling(),
        )?)
    }

    /// The published algorithm and principal components both need dense rows.
    fn stays_sparse(&self, settings: &Settings) -> bool {
        (settings.preset, settings.pca) == (Preset::Default, None)
            && self.features.as_sparse().is_some()
    }

    /// Some `rows` of the `cells` of all examples, as a descent takes them.
    fn labelled<'a>(&'a self, cells: CellBlock<'a>, rows: &'a [usize]) -> Labelled<'a> {
        Labelled {
            cells: cells.weighted(self.weights),
            classes: self.labels,
            rows,
        }
    }

    fn all_rows(&self) -> Vec<usize> {
        (0..self.labels.len()).collect()
    }

    pub(crate) fn weight(&self, row: usize) -> f32 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// Each class's share of the weight.
    fn class_shares(&self) -> Vec<f64> {
        let mut weights = vec![0.0; self.class_count];
        for (row, &class) in self.labels.iter().enumerate() {
            weights[class as usize] += f64::from(self.weight(row));
        }
        let total: f64 = weights.iter().sum();
        weights.iter().map(|weight| weight / total).collect()
    }

    fn labels_of(&self, rows: &[usize]) -> Vec<u32> {
        rows.iter().map(|&row| self.labels[row]).collect()
    }

    fn weights_of(&self, rows: &[usize]) -> Vec<f32> {
        rows.iter().map(|&row| self.weight(row)).collect()
    }

    /// Those of `rows` that are in each class.
    fn members(&self, rows: &[usize]) -> Vec<Vec<usize>> {
        let mut members = by_class(&self.labels_of(rows), self.class_count);
        (members.iter_mut().flatten()).for_each(|place| *place = rows[*place]);
        members
    }

    /// About `size` of the `members` of all classes, with more than its part of a rare one, and
    /// weights that give each class its share back.
    pub(crate) fn sample(
        &self,
        members: &[Vec<usize>],
        size: usize,
        random: &mut Random,
    ) -> Weighted {
        const FEWEST_OF_A_CLASS: usize = 32;
        let all: usize = members.iter().map(Vec::len).sum();
        let total =
            |rows: &[usize]| -> f64 { rows.iter().map(|&row| f64::from(self.weight(row))).sum() };
        let mut sample = Weighted::default();
        for own in members {
            let count = FEWEST_OF_A_CLASS.max(own.len().saturating_mul(size) / all);
            let rows = Sample::choose(own, count, random);
            let factor = (total(own) / total(&rows)) as f32;
            (sample.weights).extend(rows.iter().map(|&row| factor * self.weight(row)));
            sample.rows.extend(rows);
        }
        sample
    }
}

/// Some rows, each with the weight of those that it stands for.
#[derive(Default)]
pub(crate) struct Weighted {
    pub rows: Vec<usize>,
    pub weights: Vec<f32>,
}
