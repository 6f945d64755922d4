//! Carries a fit to a sample on over all rows. In each round, a few pieces of the table descend
//! apart from the same parameters, and their results are averaged (local SGD; Stich 2019).

use fknn::Parameters;
use icc_kernels::{Monitor, Points, Random, Sample, random_stream};
use rand::{RngExt, seq::SliceRandom};

use super::{
    AllRows,
    choice::Trials,
    fit::{Fit, Task},
    recipe::{Recipe, STEP_ROWS, for_all_rows},
    trial::Trial,
};
use crate::{
    Result,
    dataset::FullTable,
    encoding::Encoding,
    folds::Split,
    partitions::{Job, Piece, RecordedTarget, Recorder, SampleEncoding},
};

/// A table is cut into about this many pieces, within the bounds on their rows.
const PIECES: usize = 32;
const PIECE_ROWS: (usize, usize) = (2048, 65_536);
/// A round has this many pieces, or more if the rounds would otherwise be too many.
const FEWEST_JOBS: usize = 4;
const MOST_ROUNDS: usize = 128;
/// The bounds on the number of passes over all rows.
const PASSES: (usize, usize) = (2, 16);
/// The sample supplements a piece with rows of each class of which it can expect fewer than this.
const FEWEST_OF_A_CLASS: usize = 32;

impl FullTable<'_> {
    /// The sample's `encoding`, with the categories that only other rows have.
    pub(super) fn complete(&self, encoding: Encoding, monitor: &Monitor) -> Result<Encoding> {
        let schema = self.schema.clone();
        let mut encoded_as = SampleEncoding { schema, encoding };
        let new = self.partitions.new_categories(&encoded_as, monitor)?;
        encoded_as.encoding.add_categories(new);
        Ok(encoded_as.encoding)
    }
}

impl Task<'_> {
    /// If the examples are a sample, adds a trial in which the best one goes on to all rows.
    pub(super) fn try_all_rows(
        &self,
        trials: &mut Trials,
        table: Option<&FullTable<'_>>,
        monitor: &Monitor,
    ) -> Result<Option<AllRows>> {
        let Some(table) = table else { return Ok(None) };
        let before = self.choose(trials, &self.folds.weights);
        let (best, mut fits) = (&trials.votes[before.votes[0].0], Vec::new());
        // One fold at a time, since each keeps a copy of all rows.
        for (((fit, _), fold), stream) in best.fits.iter().zip(&self.folds.all).zip(10..) {
            let random = &mut random_stream(self.settings.seed, stream);
            let start = (&best.recipe, fit, &fold.split);
            fits.push(self.in_rounds(table, start, random, monitor)?);
        }
        let further = self.try_recipes(&[best.recipe], trials.votes.len(), |_, fold, _| {
            Ok(fits[fold].clone())
        })?;
        (trials.votes).extend(further.into_iter().map(|it| Trial {
            saw_all_rows: true,
            ..it
        }));
        let after = self.choose(trials, &self.folds.weights);
        let helped = (after.votes.iter()).any(|it| trials.votes[it.0].saw_all_rows);
        let alone = [
            &trials.votes[trials.votes.len() - 1].evidence,
            &trials.points.evidence,
        ];
        Ok(Some(AllRows {
            sample_log_loss: before.loss,
            log_loss: if helped {
                after.loss
            } else {
                self.loss_of(&alone)
            },
            helped,
        }))
    }

    /// Goes on from a `fit` to the training rows of `split`, with all rows but its held-out ones
    /// and their copies.
    fn in_rounds(
        &self,
        table: &FullTable<'_>,
        (recipe, fit, split): (&Recipe, &Fit, &Split),
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Fit> {
        let (schema, encoding) = (table.schema.clone(), self.encoding.clone());
        let recorder = Recorder {
            encoded_as: SampleEncoding { schema, encoding },
            inputs: fit.inputs.clone(),
            target: match self.scaled {
                Some(it) => RecordedTarget::Amounts {
                    offset: it.scale.offset,
                    unit: it.scale.unit,
                    tame: it.tame,
                },
                None => RecordedTarget::Classes(self.examples.target.classes.to_vec()),
            },
            copies: self.splitter.copies_elsewhere(&split.test),
            word_slots: self.word_slots(),
            seed: random.random(),
        };
        let held_out = Vec::from_iter(split.test.iter().map(|&row| table.positions[row]));
        let records = table.partitions.record(&recorder, &held_out, monitor)?;
        let sizes = records.sizes();
        let rows = sizes.iter().sum::<usize>().max(1);
        // Averaging wastes part of a step, so the rounds take twice the steps of a lone descent.
        let passes = (2 * recipe.steps(rows, fit.inputs.kinds.len()) * STEP_ROWS).div_ceil(rows);
        let pieces = pieces(&sizes, passes.clamp(PASSES.0, PASSES.1), random);
        let rounds = pieces.chunks(FEWEST_JOBS.max(pieces.len().div_ceil(MOST_ROUNDS)));

        let hyperparameters =
            for_all_rows(fit.hyperparameters, split.train.len() as f32 / rows as f32);
        let members = self.examples.members(&split.train);
        let shares = self
            .scaled
            .map_or_else(|| self.examples.class_shares(), |_| vec![1.0]);
        let mut parameters = Parameters::new(fit.of_inputs.clone(), &fit.classifier);
        let count = rounds.len();
        for (round, pieces) in rounds.enumerate() {
            monitor.report("learning from all rows", round as u64, count as u64)?;
            let job = |&(partition, piece): &(usize, Piece)| {
                let size = sizes[partition] / piece.count;
                let of_class = |(own, all): (&Vec<usize>, &usize)| {
                    let lacking = FEWEST_OF_A_CLASS.saturating_sub(all * size / rows);
                    Sample::choose(own, lacking.max(1), random)
                };
                let mut supplement =
                    Vec::from_iter(members.iter().zip(table.class_rows).flat_map(of_class));
                // A piece may be empty.
                supplement.extend(
                    supplement
                        .is_empty()
                        .then_some(members[members.len() / 2][0]),
                );
                Ok(Job {
                    partition,
                    piece,
                    round: Piece {
                        number: round,
                        count,
                    },
                    steps: size.div_ceil(STEP_ROWS),
                    hyperparameters,
                    column_rates: fit.column_rates.clone(),
                    directions: self.columns.directions_of(&fit.inputs),
                    dense_columns: fit.inputs.kinds.len(),
                    supplement: self.records(&recorder, &supplement)?,
                    shares: shares.clone(),
                    amounts: self.scaled.map(|it| (it.link, it.dispersion)),
                    seed: random.random(),
                })
            };
            let jobs = pieces.iter().map(job).collect::<Result<Vec<_>>>()?;
            let results = records.descend(&parameters, &jobs)?.into_iter();
            parameters.average(results.zip(jobs.iter().map(|it| it.steps as f32)).collect())?;
        }
        fit.moved_to(parameters.open()?)
    }

    /// The records of some examples, each of weight one.
    fn records(&self, recorder: &Recorder, rows: &[usize]) -> Result<Points> {
        let cells = self.columns.cells.select(rows);
        let cells = recorder.inputs.of(&cells)?;
        let mut records = Points::zeros(0, recorder.width());
        for (at, &row) in rows.iter().enumerate() {
            recorder.push(
                &mut records,
                (cells.block(), at),
                self.truth().number(row),
                1.0,
            );
        }
        Ok(records)
    }

    /// Room for all the words of nearly every row.
    fn word_slots(&self) -> usize {
        let cells = self.columns.cells.block();
        let mut counts = Vec::from_iter((0..cells.rows()).map(|row| cells.sparse_row(row).len()));
        *counts.select_nth_unstable(cells.rows() * 49 / 50).1
    }
}

/// Every piece of partitions of these `sizes`, after the number of its partition, in a new order for each pass.
fn pieces(sizes: &[usize], passes: usize, random: &mut Random) -> Vec<(usize, Piece)> {
    let most = (sizes.iter().sum::<usize>() / PIECES).clamp(PIECE_ROWS.0, PIECE_ROWS.1);
    let cut = |(partition, size): (usize, &usize)| {
        let count = size.div_ceil(most);
        (0..count).map(move |number| (partition, Piece { number, count }))
    };
    let mut pass = Vec::from_iter(sizes.iter().enumerate().flat_map(cut));
    let shuffled = |_| {
        pass.shuffle(random);
        pass.clone()
    };
    (0..passes).flat_map(shuffled).collect()
}
