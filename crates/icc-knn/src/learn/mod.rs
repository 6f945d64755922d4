//! From labelled rows to a tuned classifier, by either preset.

mod choice;
mod fit;
mod pca;
mod prototypes;
mod reach;
mod recipe;
mod settings;
mod settle;
mod space;
mod validation;

use fknn::{Classifier, GridScore, Reach};
use icc_kernels::{Block, Monitor, random_stream};
use icc_table::Table;
use rayon::prelude::*;

use self::{
    choice::{Choice, most_hits},
    fit::{Fit, at_place, grid, grid_axes},
    validation::Trial,
};
pub use self::{
    pca::principal_axes,
    prototypes::Curve,
    settings::{Pca, Preset, Settings},
    validation::HeldOut,
};
use crate::{Result, encoding::Encoding};

/// A table of up to this many rows cannot spare any: it is cross-validated, then fitted afresh.
const SMALL_TABLE: usize = 2400;

/// Labelled rows. Every class has a row, and every weight is positive.
pub struct Examples<'a> {
    pub features: &'a Table,
    pub labels: &'a [u32],
    pub class_count: usize,
    pub weights: Option<&'a [f32]>,
}

/// A classifier of encoded rows, and how it came about.
pub struct Learnt {
    pub encoding: Encoding,
    pub classifier: Classifier,
    pub reach: Reach,
    /// Per prototype, the weighted share of the examples that are nearest to it.
    pub shares: Vec<f32>,
    /// Per class.
    pub curves: Vec<Curve>,
    /// On held-out rows, or on the training rows for the paper preset.
    pub grid: Vec<GridScore>,
    pub refined: bool,
    pub held_out: Option<HeldOut>,
}

pub fn learn(examples: &Examples<'_>, settings: &Settings, monitor: &Monitor) -> Result<Learnt> {
    settings.check(examples.class_count)?;
    let all = Vec::from_iter(0..examples.labels.len());
    let paper = settings.preset == Preset::Paper;
    let stream = |task: usize| random_stream(settings.seed, task as u64);
    let mut held_out = validation::held_out_rows(examples, &mut stream(1));
    if paper && !settings.estimate {
        held_out.clear();
    }

    // A large table's one trial becomes the model; otherwise the model is fitted beside the trials.
    let afresh = paper || held_out.len() != 1 || settings.random_prototypes;
    let trial_monitor = if afresh {
        monitor.muted()
    } else {
        monitor.clone()
    };
    let trial = |(index, rows): (usize, &Vec<usize>)| {
        Trial::run(
            examples,
            rows,
            !afresh,
            settings,
            &mut stream(2 + index),
            &trial_monitor,
        )
    };
    let (fresh, trials) = rayon::join(
        || afresh.then(|| Fit::new(examples, &all, false, settings, &mut stream(0), monitor)),
        || {
            held_out
                .par_iter()
                .enumerate()
                .map(trial)
                .collect::<Vec<_>>()
        },
    );
    let fresh = fresh.transpose()?;
    let mut trials = trials.into_iter().collect::<Result<Vec<_>>>()?;

    let grids = validation::pooled_grids(&trials).filter(|_| !paper);
    let refined = grids.as_ref().is_some_and(|grids| grids.choose().refined);
    let (reaches, estimate) = rayon::join(
        || validation::reaches(&trials, refined),
        || validation::estimate(&trials, settings),
    );
    let (reaches, estimate) = (reaches?, estimate?);
    let mut fit = match fresh {
        Some(fit) => fit,
        None => trials.swap_remove(0).fit,
    };
    if !afresh {
        fit.space.encoding.admit(examples.features);
        if refined {
            fit.take_in_all(&mut stream(0), monitor)?;
        }
    }

    let (mut scores, Choice { place, .. }) = match grids {
        Some(grids) => (grids.of(refined).to_vec(), grids.choose()),
        None => {
            let scores = grid(&fit.start, fit.space.rows(), settings)?;
            let place = most_hits(&scores);
            (scores, Choice { refined, place })
        }
    };
    // Each trial learnt its own m, so the grid is labelled with the final model's.
    let (_, ms) = grid_axes(fit.classifier(refined), settings);
    scores
        .iter_mut()
        .zip(ms.iter().cycle())
        .for_each(|(score, &m)| score.m = m);
    let classifier = at_place(fit.classifier(refined), place, settings)?;
    let lifted = fit.space.lift(classifier.clone())?;
    let (scale, shares) = rayon::join(
        || reach::scale(&lifted, &fit.space.encoded, &all),
        || shares(&classifier, fit.space.rows().block()),
    );
    Ok(Learnt {
        encoding: fit.space.encoding,
        classifier: lifted,
        reach: reach::limit(&reaches, scale),
        shares,
        curves: fit.curves,
        grid: scores,
        refined,
        held_out: estimate,
    })
}

fn shares(classifier: &Classifier, rows: Block<'_>) -> Vec<f32> {
    let mut weights = vec![0.0; classifier.classes().len()];
    for (row, prototype) in classifier.nearest(rows, 1).into_iter().enumerate() {
        weights[prototype] += f64::from(rows.weight(row));
    }
    let total: f64 = weights.iter().sum();
    weights
        .iter()
        .map(|weight| (weight / total) as f32)
        .collect()
}

/// The weighted mean of some rows.
fn mean(rows: Block<'_>) -> Vec<f32> {
    let (mut sums, mut total) = (vec![0.0; rows.columns()], 0.0);
    for (index, row) in rows.iter().enumerate() {
        let weight = f64::from(rows.weight(index));
        sums.iter_mut()
            .zip(row)
            .for_each(|(sum, &value)| *sum += weight * f64::from(value));
        total += weight;
    }
    sums.iter().map(|sum| (sum / total) as f32).collect()
}
