//! The scorecard preset: points alone, restated so that they can be read and added up by hand.
//!
//! Its vote has no weight. The prototypes only describe rows, in a space where those that get the same
//! points lie together.

mod bands;
mod straighten;

use std::sync::Arc;

use fknn::{Blend, Curve, Embedding, LANES, Regression, WeightedVote, coordinates};
use icc_kernels::{Cells, Monitor, Points, random_stream};
use rayon::prelude::*;

use self::straighten::Card;
use super::{
    Design, HeldOut, IndexCurve, Learnt, Run, Settings,
    fit::{Task, with_priors},
    folds::Fold,
    prepare::with_task,
    prototypes::{Effort, Search},
    trial::PointsTrial,
};
use crate::{
    Result,
    dataset::Examples,
    encoding::Encoding,
    model::{FoldModel, Predictor},
};

/// The numbers of prototypes that the index chooses among for each class or band.
const COUNTS: [usize; 3] = [3, 4, 5];
const M: f64 = 1.5;
/// So small that it changes no membership's sixth decimal.
const FLOOR: f32 = 1e-12;

pub(super) fn learn(examples: &Examples<'_>, settings: &Settings, run: &Run<'_>) -> Result<Learnt> {
    let design = Design::usual(examples.target.amounts.is_some());
    with_task(
        examples,
        settings,
        &design,
        (None, run.monitor),
        |task, points| task.scorecard(points, run),
    )
}

impl Task<'_> {
    fn scorecard(&self, points: Option<PointsTrial>, run: &Run<'_>) -> Result<Learnt> {
        let (examples, monitor, all) = (self.examples, run.monitor, self.examples.all_rows());
        let encoding = self.encoding.clone().straightened();
        let cells = Arc::new(
            encoding
                .split_cells(examples.features, encoding.codes().len())?
                .points,
        );
        let (points, whole) = rayon::join(
            || points.map_or_else(|| self.try_points(true, monitor), Ok),
            || {
                self.regression()
                    .fit(self.labelled(&self.columns.cells, &all), monitor)
            },
        );
        let restate = |fit: &Regression, rows: &[usize]| -> Result<_> {
            let card = self.straighten(fit, &encoding, &cells, rows)?;
            let (predictor, curves) =
                self.with_prototypes(&card, &encoding, (&cells, rows), monitor)?;
            Ok((card, predictor, curves))
        };
        let (card, predictor, curves) = restate(&whole?, &all)?;
        let fold_model = |(fit, fold): (&Regression, &Fold)| {
            Ok(FoldModel {
                predictor: restate(fit, &fold.split.train)?.1,
                test: fold.split.test.clone(),
            })
        };
        let fold_models: Vec<_> = points?
            .fits
            .par_iter()
            .zip(&self.folds.all)
            .map(fold_model)
            .collect::<Result<_>>()?;
        let answers = |it: &FoldModel| {
            (
                it.test.clone(),
                it.predictor
                    .votes(cells.select(&it.test).block())
                    .memberships,
            )
        };
        let mut held_out =
            HeldOut::new(fold_models.iter().map(answers).collect(), fold_models.len());
        let mut predictor = self.with_total(predictor, &cells)?;
        if let Some(scaled) = self.scaled {
            let intervals = self.intervals(scaled, held_out.as_ref(), &[], monitor)?;
            intervals.join(&mut predictor)?;
            held_out
                .iter_mut()
                .for_each(|it| it.spreads.clone_from(&intervals.spreads));
        }
        let (margins, increases) = rayon::join(
            || {
                run.is_saved
                    .then(|| self.margins(&card, &predictor, &cells))
            },
            || {
                run.loss_increases(
                    &fold_models,
                    &predictor,
                    &cells,
                    (self.truth(), examples.weights),
                )
            },
        );
        Ok(Learnt {
            predictor,
            decision: None,
            curves,
            grid: Vec::new(),
            held_out,
            all_rows: None,
            fold_models,
            increases,
            wild: self.wild.to_vec(),
            margins: margins.unwrap_or_default(),
            cells,
        })
    }

    /// Each column's points also take a coordinate of the space. If the columns are many, they share them.
    fn with_prototypes(
        &self,
        card: &Card,
        encoding: &Encoding,
        (cells, rows): (&Cells, &[usize]),
        monitor: &Monitor,
    ) -> Result<(Predictor, Vec<IndexCurve>)> {
        let outputs = card.intercepts.len();
        let dimensions = (2 * outputs + 1).next_multiple_of(LANES);
        // The last is for the spread of an amount.
        let space = dimensions - outputs - 1;
        let placed = |(at, curve): (usize, &Curve)| {
            let mut table = Points::zeros(curve.table().rows(), dimensions);
            for (row, points) in curve.table().iter().enumerate() {
                table.row_mut(row)[space..][..outputs].copy_from_slice(points);
                let first = at * if outputs == 2 { 1 } else { outputs };
                let own = if outputs == 2 {
                    &[points[0] + points[1]][..]
                } else {
                    points
                };
                (first..)
                    .zip(own)
                    .for_each(|(place, it)| table.row_mut(row)[place % space] += it);
            }
            Curve::from_table(curve.column, curve.knots().map(<[f32]>::to_vec), table)
        };
        let embedding = Embedding::new(
            card.curves.iter().enumerate().map(placed).collect(),
            encoding.codes().len(),
        )?;
        let (members, settings) = (self.examples.members(rows), self.settings);
        let search = Search {
            examples: self.examples,
            places: &|rows| {
                coordinates(
                    embedding.places(cells.select(rows).block()).block(),
                    0..space,
                )
            },
            effort: Effort::Rough,
            settings,
            monitor: &monitor.muted(),
        };
        let counts = vec![
            settings
                .clusters
                .clone()
                .map_or(COUNTS.to_vec(), Vec::from_iter);
            members.len()
        ];
        let (centres, curves) = search.run(
            &members,
            counts,
            settings.max_prototypes,
            &mut random_stream(settings.seed, 2),
        )?;
        let classifier = with_priors(centres, self.examples, &members)?
            .with_vote(usize::MAX, M)?
            .with_floor(FLOOR)?;
        let vote = |classifier| {
            vec![WeightedVote {
                classifier,
                weight: 0.0,
            }]
        };
        let blend = match self.scaled {
            Some(scaled) => {
                let values = vec![0.0; classifier.classes().len()];
                Blend::of_amount(
                    vote(classifier.with_values(values)?.pooled()),
                    card.intercepts[0],
                    scaled.link,
                )?
            }
            None => Blend::new(
                vote(classifier),
                true,
                card.intercepts.clone(),
                vec![0.0; outputs],
            )?,
        };
        let predictor = Predictor {
            encoding: encoding.clone(),
            embedding: Some(embedding),
            blend,
            novelty_limit: f32::MAX,
            known_blanks: Vec::new(),
            doubts: Vec::new(),
            scale: None,
        };
        Ok((predictor, curves))
    }
}
