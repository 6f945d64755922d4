//! One model from one set of rows: encode, find prototypes, refine.

use fknn::{Classifier, GridScore, Refinement};
use icc_kernels::{Monitor, Random};

use super::{
    Curve, Examples, Preset, Settings, prototypes,
    recipe::Recipe,
    settle::settle,
    space::{Rows, Space},
};
use crate::Result;

const PUBLISHED_KS: [usize; 5] = [3, 4, 5, 6, 7];
const PUBLISHED_MS: [f64; 4] = [1.1, 1.25, 1.5, 2.0];
const DEFAULT_KS: [usize; 6] = [3, 5, 7, 16, 32, 64];
/// The default preset tries these multiples of the learnt `m − 1`.
const SOFTENINGS: [f64; 7] = [0.6, 0.8, 1.0, 1.25, 1.6, 2.0, 2.8];
/// The grid is centred on at most this `m − 1`, or far prototypes would outvote a small class.
const LOOSEST_CENTRE: f64 = 0.5;
const STARTING_M: f64 = 1.25;
/// The share of its steps after which a refinement that is to continue pauses.
const JUDGED_AT: f32 = 0.7;

/// Classifiers of the rows of `space`, whose k and m are still to be chosen.
pub(super) struct Fit {
    pub space: Space,
    pub curves: Vec<Curve>,
    /// The clusterer's centres.
    pub start: Classifier,
    /// The same after refinement, if the preset has any.
    pub refined: Option<(Classifier, Refinement)>,
}

impl Fit {
    /// Learns from the `known` examples alone. If it is `to_continue`, refinement pauses early.
    pub fn new(
        examples: &Examples<'_>,
        known: &[usize],
        to_continue: bool,
        settings: &Settings,
        random: &mut Random,
        monitor: &Monitor,
    ) -> Result<Self> {
        let space = Space::fit(examples, known, settings, random)?;
        let rows = space.rows().select(known);
        let recipe = match settings.preset {
            Preset::Default => Some(Recipe::for_rows(&rows, examples.labels.len(), random)?),
            Preset::Paper => None,
        };
        let (start, mut curves) =
            prototypes::find(&rows, settings, recipe.as_ref(), random, monitor)?;
        let start = match &settings.remote {
            Some(others) => {
                let others = others.encode(&space.encoder())?;
                settle(&start, &rows, &*others, settings, monitor)?
            }
            None => start,
        };
        let start = start.with_vote(1, STARTING_M)?;
        let in_users_units = space
            .encoding
            .unit()
            .powi(settings.index.length_power(rows.points.columns()));
        for (_, score) in curves.iter_mut().flat_map(|curve| &mut curve.scores) {
            *score = score
                .map(|score| score * in_users_units)
                .filter(|score| score.is_finite());
        }
        let mut refined = None;
        if let Some(recipe) = recipe.filter(|_| !settings.random_prototypes) {
            let mut refinement = recipe.refinement;
            if to_continue {
                refinement.part.end = JUDGED_AT;
            }
            refined = Some((
                refinement.run(&start, rows.block(), &rows.labels, random, monitor)?,
                refinement,
            ));
        }
        Ok(Self {
            space,
            curves,
            start,
            refined,
        })
    }

    /// Finishes refinement with all the examples, so that none is spared for good.
    pub fn take_in_all(&mut self, random: &mut Random, monitor: &Monitor) -> Result<()> {
        if let Some((classifier, refinement)) = &mut self.refined {
            let rows = self.space.rows();
            refinement.part = refinement.part.end..1.0;
            *classifier = refinement.resume(
                &self.start,
                classifier,
                rows.block(),
                &rows.labels,
                random,
                monitor,
            )?;
        }
        Ok(())
    }

    pub fn classifier(&self, refined: bool) -> &Classifier {
        self.refined
            .as_ref()
            .filter(|_| refined)
            .map_or(&self.start, |(classifier, _)| classifier)
    }
}

/// The values of k and of m to try on a classifier, each rising.
pub(super) fn grid_axes(classifier: &Classifier, settings: &Settings) -> (Vec<usize>, Vec<f64>) {
    let (ks, ms) = match settings.preset {
        Preset::Paper => (&PUBLISHED_KS[..], PUBLISHED_MS.to_vec()),
        Preset::Default => (
            &DEFAULT_KS[..],
            SOFTENINGS
                .map(|factor| 1.0 + factor * (classifier.m() - 1.0).min(LOOSEST_CENTRE))
                .to_vec(),
        ),
    };
    let mut ks = settings.k_grid.clone().unwrap_or(ks.to_vec());
    let mut ms = settings.m_grid.clone().unwrap_or(ms);
    ks.sort_unstable();
    ms.sort_by(f64::total_cmp);
    (ks, ms)
}

/// Scores every pair of k and m on `rows`.
pub(super) fn grid(
    classifier: &Classifier,
    rows: &Rows,
    settings: &Settings,
) -> Result<Vec<GridScore>> {
    let (ks, ms) = grid_axes(classifier, settings);
    Ok(classifier.grid(rows.block(), &rows.labels, &ks, &ms)?)
}

/// The classifier with the k and m at `place` in its grid.
pub(super) fn at_place(
    classifier: &Classifier,
    place: usize,
    settings: &Settings,
) -> Result<Classifier> {
    let (ks, ms) = grid_axes(classifier, settings);
    Ok(classifier
        .clone()
        .with_vote(ks[place / ms.len()], ms[place % ms.len()])?)
}
