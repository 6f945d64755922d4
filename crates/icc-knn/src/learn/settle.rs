//! Carries each class's fuzzy c-means on over rows that are not in memory.

use fknn::{Classifier, by_class};
use icc_kernels::{Monitor, Pass, Points, Rule, Weighting};
use rayon::prelude::*;

use super::{
    Settings,
    prototypes::{clusterer, fuzzifier},
    space::Rows,
};
use crate::{Result, remote::RemotePoints};

/// Moves the prototypes of `start` to FCM's centres for `rows` and `others` together.
pub(super) fn settle(
    start: &Classifier,
    rows: &Rows,
    others: &dyn RemotePoints,
    settings: &Settings,
    monitor: &Monitor,
) -> Result<Classifier> {
    let (members, owned) = (rows.members(), by_class(start.classes(), rows.class_count));
    let of_class = |class: usize| {
        // Their weights stand in for the other rows, which now speak for themselves.
        let local = rows.points.select(&members[class]);
        let pass = |centres: &Points, rule: &Rule| {
            let mut sums = others.sums(class, centres, rule)?;
            sums.merge(&Pass::new(centres, rule.clone()).run(&local.block(), Weighting::Powered)?);
            Ok(sums)
        };
        let fit = clusterer(fuzzifier(local.block(), settings)?, settings, monitor)
            .start(start.prototypes().select(&owned[class]))
            .fit_remote(&local.block(), owned[class].len(), &pass)?;
        Ok(fit.centres().clone())
    };
    let classes = (0..rows.class_count).into_par_iter();
    let centres: Vec<Points> = classes.map(of_class).collect::<Result<_>>()?;
    let mut prototypes = start.prototypes().clone();
    for (places, centres) in owned.iter().zip(&centres) {
        for (&place, centre) in places.iter().zip(centres.iter()) {
            prototypes.row_mut(place).copy_from_slice(centre);
        }
    }
    let classes = start.classes().to_vec();
    Ok(Classifier::new(prototypes, classes, rows.class_count)?)
}
