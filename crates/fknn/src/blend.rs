//! Points and votes together: from the sum of a row's terms to its memberships.

use std::ops::Range;

use icc_kernels::{
    Block, Points,
    simd::{exp_all, ln_all},
};

use crate::{
    Classifier, Error, Neighbour, Votes,
    classifier::{in_range, require},
};

/// A vote, and the power to which its memberships are raised.
#[derive(Clone, Debug, PartialEq)]
pub struct WeightedVote {
    /// The prototypes.
    pub classifier: Classifier,
    /// At least zero.
    pub weight: f32,
}

/// One or more votes, and points for each class.
///
/// A row's sum holds its place in the space of each vote, one after another, and then its points,
/// if there are any. The *evidence* for a class is its intercept, plus its points, plus the weighted
/// logarithms of its memberships in the votes. Its membership follows
/// `exp(log_prior + evidence / √(1 + doubt))`, where the doubt is zero for a row that lacks nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Blend {
    votes: Vec<WeightedVote>,
    has_points: bool,
    /// Both are empty for a lone vote.
    intercepts: Vec<f32>,
    log_priors: Vec<f32>,
}

impl From<Classifier> for Blend {
    /// A lone vote, whose memberships are the answer.
    fn from(classifier: Classifier) -> Self {
        Self {
            votes: vec![WeightedVote {
                classifier,
                weight: 1.0,
            }],
            has_points: false,
            intercepts: Vec::new(),
            log_priors: Vec::new(),
        }
    }
}

impl Blend {
    /// The first of the `votes` leads. Each needs a floor, so that its memberships have logarithms.
    pub fn new(
        votes: Vec<WeightedVote>,
        has_points: bool,
        intercepts: Vec<f32>,
        log_priors: Vec<f32>,
    ) -> Result<Self, Error> {
        let classes = intercepts.len();
        let fits = |WeightedVote { classifier, weight }: &WeightedVote| {
            classifier.class_count() == classes
                && classifier.floor().is_normal()
                && (0.0..1e6).contains(weight)
        };
        require(
            !votes.is_empty() && votes.iter().all(fits) && log_priors.len() == classes,
            "a blend needs votes that have floors and weights, all among the same classes",
        )?;
        require(
            in_range(&intercepts) && in_range(&log_priors),
            "an intercept or a prior is not finite, or too large",
        )?;
        Ok(Self {
            votes,
            has_points,
            intercepts,
            log_priors,
        })
    }

    /// Sets the leading vote's k and m.
    pub fn with_vote(mut self, k: usize, m: f64) -> Result<Self, Error> {
        self.votes[0].classifier = self.lead().clone().with_vote(k, m)?;
        Ok(self)
    }

    /// The vote whose prototypes describe a row, and in whose space rows are compared.
    pub fn lead(&self) -> &Classifier {
        &self.votes[0].classifier
    }

    /// All votes, the leading one first.
    pub fn votes(&self) -> &[WeightedVote] {
        &self.votes
    }

    /// Whether the leading vote's memberships are the answer.
    pub fn is_lone(&self) -> bool {
        self.intercepts.is_empty()
    }

    /// What each class's evidence starts from.
    pub fn intercepts(&self) -> &[f32] {
        &self.intercepts
    }

    /// The logarithm of each class's membership when there is no evidence.
    pub fn log_priors(&self) -> &[f32] {
        &self.log_priors
    }

    /// The coordinates of a sum that each vote takes.
    pub fn spaces(&self) -> impl Iterator<Item = Range<usize>> {
        self.votes.iter().scan(0, |end, vote| {
            let start = *end;
            *end += vote.classifier.prototypes().columns();
            Some(start..*end)
        })
    }

    /// The coordinates of a sum that hold points: one for each class, or none. Later ones are unused.
    pub fn points(&self) -> Range<usize> {
        let start = self.spaces().map(|it| it.len()).sum();
        start..start + usize::from(self.has_points) * self.intercepts.len()
    }

    /// The places of some sums in the leading vote's space.
    pub fn places(&self, sums: Points) -> Points {
        match self.lead().prototypes().columns() {
            all if all == sums.columns() => sums,
            some => coordinates(sums.block(), 0..some),
        }
    }

    /// Rows × classes.
    pub fn evidence(&self, sums: Block<'_>) -> Points {
        self.weigh(sums, f32::MAX).0
    }

    /// The memberships of some sums, and which lie more than this squared distance from every
    /// prototype of the leading vote. `doubts` has one for each row, or none.
    pub fn answer(&self, sums: Block<'_>, doubts: &[f32], limit: f32) -> Votes {
        if self.is_lone() {
            return self.lead().votes(sums, limit);
        }
        let (mut evidence, unfamiliar) = self.weigh(sums, limit);
        for (row, doubt) in doubts.iter().enumerate().filter(|it| *it.1 > 0.0) {
            let factor = (1.0 + doubt).sqrt().recip();
            (evidence.row_mut(row).iter_mut()).for_each(|it| *it *= factor);
        }
        let mut memberships = posterior(evidence, &self.log_priors);
        (memberships.values_mut().iter_mut()).for_each(|it| *it = self.lead().membership(*it, 1.0));
        Votes {
            memberships,
            unfamiliar,
        }
    }

    /// The memberships of sums in which nothing is in doubt.
    pub fn memberships(&self, sums: Block<'_>) -> Points {
        self.answer(sums, &[], f32::MAX).memberships
    }

    fn weigh(&self, sums: Block<'_>, limit: f32) -> (Points, Vec<bool>) {
        let (classes, points) = (self.lead().class_count(), self.points());
        let (mut evidence, mut unfamiliar) = (Points::zeros(sums.rows(), classes), None);
        for (own, sum) in evidence
            .values_mut()
            .chunks_exact_mut(classes)
            .zip(sums.iter())
        {
            (own.iter_mut().zip(&self.intercepts)).for_each(|(own, start)| *own = *start);
            (own.iter_mut().zip(&sum[points.clone()])).for_each(|(own, points)| *own += points);
        }
        for (vote, space) in self.votes.iter().zip(self.spaces()) {
            let mut votes = (vote.classifier).votes(coordinates(sums, space).block(), limit);
            ln_all(votes.memberships.values_mut());
            let pairs = evidence
                .values_mut()
                .iter_mut()
                .zip(votes.memberships.values());
            pairs.for_each(|(own, log)| *own += vote.weight * log);
            unfamiliar.get_or_insert(votes.unfamiliar);
        }
        (evidence, unfamiliar.unwrap_or_default())
    }

    /// The leading vote's prototypes that have a share in a row's `memberships`, by falling share.
    /// Those of a class divide its membership as they divide its vote.
    pub fn neighbours(&self, sum: &[f32], memberships: &[f32]) -> Vec<Neighbour> {
        let lead = self.lead();
        let place = &sum[..lead.prototypes().columns()];
        let mut voters = lead.neighbours(place);
        if self.is_lone() {
            return voters;
        }
        let (class, mut totals) = (
            |at: usize| lead.classes()[at] as usize,
            vec![0.0; memberships.len()],
        );
        (voters.iter()).for_each(|voter| totals[class(voter.prototype)] += voter.share);
        for voter in &mut voters {
            let class = class(voter.prototype);
            voter.share = voter.share / totals[class] * (memberships[class] - lead.floor());
        }
        // A class that the points favour may have had no vote, and then its nearest stands for it.
        for (prototype, distance) in lead.nearest(place, usize::MAX) {
            if std::mem::replace(&mut totals[class(prototype)], 1.0) == 0.0 {
                let share = memberships[class(prototype)] - lead.floor();
                voters.push(Neighbour {
                    prototype,
                    distance,
                    share,
                });
            }
        }
        voters.retain(|voter| voter.share > 0.0);
        voters.sort_by(|a, b| b.share.total_cmp(&a.share));
        voters
    }
}

/// Memberships in proportion to `exp(log_prior + evidence)`.
pub fn posterior(mut evidence: Points, log_priors: &[f32]) -> Points {
    let values = evidence.values_mut();
    for row in values.chunks_exact_mut(log_priors.len()) {
        (row.iter_mut().zip(log_priors)).for_each(|(own, prior)| *own += prior);
        let largest = row.iter().copied().fold(f32::MIN, f32::max);
        // The bound keeps products of memberships out of the slow subnormal range.
        row.iter_mut()
            .for_each(|own| *own = (*own - largest).max(-40.0));
    }
    exp_all(values);
    for row in values.chunks_exact_mut(log_priors.len()) {
        let total: f32 = row.iter().sum();
        row.iter_mut().for_each(|own| *own /= total);
    }
    evidence
}

/// A range of the coordinates of each row.
pub fn coordinates(rows: Block<'_>, range: Range<usize>) -> Points {
    let mut part = Points::zeros(rows.rows(), range.len());
    for (own, row) in part
        .values_mut()
        .chunks_exact_mut(range.len())
        .zip(rows.iter())
    {
        own.copy_from_slice(&row[range.clone()]);
    }
    part
}
