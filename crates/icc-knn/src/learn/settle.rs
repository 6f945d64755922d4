//! Carries each class's fuzzy c-means on over rows that are not in memory.

use fknn::{Classifier, by_class};
use icc_kernels::{Pass, Points, Rule, Weighting};
use rayon::prelude::*;

use super::prototypes::Search;
use crate::{Result, remote::RemotePoints};

/// Moves the prototypes of `start` to FCM's centres for each class's `members` and `others` together.
pub(super) fn settle(
    start: &Classifier,
    search: &Search<'_>,
    members: &[Vec<usize>],
    others: &dyn RemotePoints,
) -> Result<Classifier> {
    let owned = by_class(start.classes(), members.len());
    let of_class = |class: usize| {
        // Their weights stand in for the other rows, which now speak for themselves.
        let local = (search.places)(&members[class]);
        let pass = |centres: &Points, rule: &Rule| {
            let mut sums = others.sums(class, centres, rule)?;
            sums.merge(&Pass::new(centres, rule.clone()).run(&local.block(), Weighting::Powered)?);
            Ok(sums)
        };
        let fit = (search
            .clusterer()
            .start(start.prototypes().select(&owned[class])))
        .fit_remote(&local.block(), owned[class].len(), &pass)?;
        Ok(fit.centres().values().to_vec())
    };
    let centres = (0..members.len()).into_par_iter().map(of_class);
    let centres = centres.collect::<Result<Vec<_>>>()?.concat();
    let prototypes = Points::new(centres, start.prototypes().columns());
    let classes = start.classes().to_vec();
    Ok(Classifier::new(prototypes, classes, members.len())?)
}
