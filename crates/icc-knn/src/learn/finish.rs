//! Runs a preset, and then the steps that both share.

use icc_kernels::{CellBlock, Sample, is_blank, random_stream};
use rand::seq::SliceRandom;

use super::{Learnt, Run, Settings, default, doubts::doubts, novelty, paper, scorecard};
use crate::{Preset, Result, dataset::Examples};

/// Negligible curves and doubts are found on this many rows.
const PROBED_ROWS: usize = 1024;
/// A curve is negligible if it moves no membership by more than this,
const NEGLIGIBLE_CHANGE: f32 = 0.005;
/// and no amount by more than this share of the least spread.
const NEGLIGIBLE_SPREADS: f32 = 0.03;
/// A column's blanks count as learnt if it has this many.
const FEWEST_BLANKS: u32 = 5;

/// Its predictor and its decision are those that training saves, and that evaluation scores.
pub(crate) fn learn(examples: &Examples<'_>, settings: &Settings, run: &Run<'_>) -> Result<Learnt> {
    settings.check(examples.target)?;
    let mut learnt = match settings.preset {
        Preset::Default => default::learn(examples, settings, run)?,
        Preset::Scorecard => scorecard::learn(examples, settings, run)?,
        Preset::Paper => paper::learn(examples, settings, run)?,
    };
    let (predictor, cells) = (&mut learnt.predictor, &learnt.cells);
    predictor.novelty_limit = novelty::limit(predictor, cells, &learnt.fold_models);
    predictor.known_blanks = known_blanks(cells.block(), predictor.dense_columns());
    if settings.preset == Preset::Default {
        let random = &mut random_stream(0, 0);
        let mut rows = Sample::choose(&examples.all_rows(), PROBED_ROWS, random);
        rows.shuffle(random);
        let sample = cells.select(&rows);
        let spreads = predictor.votes(sample.block()).spreads;
        let tolerance = spreads
            .iter()
            .copied()
            .reduce(f32::min)
            .map_or(NEGLIGIBLE_CHANGE, |it| NEGLIGIBLE_SPREADS * it);
        predictor.embedding = (predictor.embedding.take())
            .map(|it| it.without_negligible(&predictor.blend, sample.block(), tolerance));
        predictor.doubts = doubts(predictor, &sample, &settings.directed(examples)?);
    }
    if let Some(threshold) = &settings.threshold {
        learnt.decision = Some(threshold.decision(examples, learnt.held_out.as_ref())?);
    }
    Ok(learnt)
}

/// Those of the first so many `columns` that have enough blanks to learn from.
fn known_blanks(cells: CellBlock<'_>, columns: usize) -> Vec<usize> {
    let mut blanks = vec![0; columns];
    for row in (0..cells.rows()).map(|row| cells.dense_row(row)) {
        (blanks.iter_mut().zip(row)).for_each(|(count, cell)| *count += u32::from(is_blank(*cell)));
    }
    Vec::from_iter((0..blanks.len()).filter(|&at| blanks[at] >= FEWEST_BLANKS))
}
