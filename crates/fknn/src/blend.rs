//! Points and votes together: from the sum of a row's terms to its memberships or its amount.

use std::ops::Range;

use icc_kernels::{
    Block, Points,
    simd::{exp_all, ln_all},
};

use crate::{
    Classifier, Error, Link, Neighbour, Votes,
    classifier::{in_range, require},
    posterior,
};

/// A vote, and how much it counts.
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
///
/// An amount has one number in place of those of the classes. Its evidence adds the votes' own weighted
/// answers, and a [`Link`] makes that score the amount.
#[derive(Clone, Debug, PartialEq)]
pub struct Blend {
    votes: Vec<WeightedVote>,
    has_points: bool,
    /// Both are empty for a lone vote.
    intercepts: Vec<f32>,
    log_priors: Vec<f32>,
    link: Option<Link>,
    spread: Option<Spread>,
}

/// The size of the error to expect of an amount. Its logarithm is a curve of the score, plus the
/// coordinate of the row's sum that follows the points. A doubt adds to its square.
#[derive(Clone, Debug, PartialEq)]
pub struct Spread {
    /// Rising scores, at least one.
    pub knots: Vec<f32>,
    /// The curve at those. It runs straight between them, and is level beyond.
    pub logarithms: Vec<f32>,
}

impl Spread {
    /// The logarithm of a spread stays within this of zero.
    pub const FARTHEST: f32 = 30.0;

    fn at(&self, score: f32) -> f32 {
        let above = self.knots.partition_point(|&knot| knot <= score);
        let (before, after) = (above.saturating_sub(1), above.min(self.knots.len() - 1));
        let (low, high) = (self.logarithms[before], self.logarithms[after]);
        match before < after {
            true => {
                low + (high - low) * (score - self.knots[before])
                    / (self.knots[after] - self.knots[before])
            }
            false => low,
        }
    }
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
            link: None,
            spread: None,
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
                && classifier.values().is_empty()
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
            link: None,
            spread: None,
        })
    }

    /// A blend for an amount. It has points, and the prototypes of its `votes` have values.
    pub fn of_amount(votes: Vec<WeightedVote>, intercept: f32, link: Link) -> Result<Self, Error> {
        let fits = |it: &WeightedVote| {
            !it.classifier.values().is_empty() && (0.0..1e6).contains(&it.weight)
        };
        require(
            !votes.is_empty()
                && votes.iter().all(fits)
                && in_range(&[intercept])
                && link.is_valid(),
            "an amount needs votes that have values and weights, an intercept and bounds",
        )?;
        Ok(Self {
            votes,
            has_points: true,
            intercepts: vec![intercept],
            log_priors: vec![0.0],
            link: Some(link),
            spread: None,
        })
    }

    /// Gives an amount its spread.
    pub fn with_spread(self, spread: Spread) -> Result<Self, Error> {
        let Spread { knots, logarithms } = &spread;
        require(
            self.link.is_some()
                && !knots.is_empty()
                && knots.len() == logarithms.len()
                && knots.is_sorted_by(|a, b| a < b)
                && in_range(knots)
                && in_range(logarithms),
            "a spread needs an amount, and a finite value at each of its rising knots",
        )?;
        Ok(Self {
            spread: Some(spread),
            ..self
        })
    }

    /// How the score becomes an amount, if the answer is one.
    pub fn link(&self) -> Option<Link> {
        self.link
    }

    /// The size of that amount's errors.
    pub fn spread(&self) -> Option<&Spread> {
        self.spread.as_ref()
    }

    /// The coordinates that a sum must have.
    pub fn dimensions(&self) -> usize {
        self.points().end + usize::from(self.spread.is_some())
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

    /// The coordinates of a sum that hold points: one for each class or for the amount, or none.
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
        if let Some(link) = self.link {
            let spreads = self.spreads(evidence.values(), sums, doubts);
            link.apply(evidence.values_mut());
            return Votes {
                memberships: evidence,
                unfamiliar,
                spreads,
            };
        }
        for (row, doubt) in doubts.iter().enumerate().filter(|it| *it.1 > 0.0) {
            let factor = (1.0 + doubt).sqrt().recip();
            (evidence.row_mut(row).iter_mut()).for_each(|it| *it *= factor);
        }
        let mut memberships = posterior(evidence, &self.log_priors);
        (memberships.values_mut().iter_mut()).for_each(|it| *it = self.lead().membership(*it, 1.0));
        Votes {
            memberships,
            unfamiliar,
            spreads: Vec::new(),
        }
    }

    /// The memberships of sums in which nothing is in doubt, or their amounts.
    pub fn memberships(&self, sums: Block<'_>) -> Points {
        let Some(link) = self.link else {
            return self.answer(sums, &[], f32::MAX).memberships;
        };
        let mut amounts = self.evidence(sums);
        link.apply(amounts.values_mut());
        amounts
    }

    fn spreads(&self, scores: &[f32], sums: Block<'_>, doubts: &[f32]) -> Vec<f32> {
        let (Some(spread), own) = (&self.spread, self.points().end) else {
            return Vec::new();
        };
        let logarithm = |(&score, sum): (&f32, &[f32])| {
            (spread.at(score) + sum[own]).clamp(-Spread::FARTHEST, Spread::FARTHEST)
        };
        let mut spreads = Vec::from_iter(scores.iter().zip(sums.iter()).map(logarithm));
        exp_all(&mut spreads);
        for (spread, doubt) in spreads.iter_mut().zip(doubts).filter(|it| *it.1 > 0.0) {
            *spread = (*spread * *spread + doubt).sqrt();
        }
        spreads
    }

    fn weigh(&self, sums: Block<'_>, limit: f32) -> (Points, Vec<bool>) {
        let (classes, points) = (self.lead().outputs(), self.points());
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
            if self.link.is_none() {
                ln_all(votes.memberships.values_mut());
            }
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
        if self.is_lone() || self.link.is_some() {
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
