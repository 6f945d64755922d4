//! Rows ranked by their score for one class, and what each threshold on that score would select.

use serde::Serialize;

/// Sums of weights may miss a round share by this much.
const ROUNDING: f64 = 1e-12;
/// The ROC curve keeps a point for about each this much of its length along both axes.
const CURVE_STEP: f64 = 0.01;

/// One row's score for a class.
#[derive(Clone, Copy, Debug)]
pub struct Scored {
    /// Higher means more likely to be of the class.
    pub score: f32,
    /// Whether the row is of that class.
    pub is_positive: bool,
    /// Above zero.
    pub weight: f64,
}

/// What is selected by taking every row whose membership in a class is at least `threshold`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Threshold {
    /// The least membership, in as few digits as select exactly these rows.
    pub threshold: f64,
    /// The share of all rows that are selected.
    pub share: f64,
    /// The share of the class's rows that are selected.
    pub recall: f64,
    /// The share of the selected rows that are of the class.
    pub precision: f64,
    /// `precision` over the class's share of all rows. Selecting at random gives 1.
    pub lift: f64,
}

/// The summed weights of the rows that score at least `score`.
#[derive(Clone, Copy, Debug, Default)]
struct Cut {
    score: f32,
    positives: f64,
    negatives: f64,
}

impl Cut {
    fn weight(&self) -> f64 {
        self.positives + self.negatives
    }
}

/// Every way to part the higher scores from the lower. Rows of equal score are never parted.
#[derive(Clone, Debug)]
pub struct Ranking {
    /// By falling score. The last one holds all rows.
    cuts: Vec<Cut>,
}

impl Ranking {
    /// Ranks scores of at least zero. Gives `None` if no row is positive.
    pub fn of(rows: impl Iterator<Item = Scored> + Clone) -> Option<Self> {
        let positives = rows.clone().filter(|row| row.is_positive);
        let least = positives.map(|row| row.score).min_by(f32::total_cmp)?;
        // The order of the rows below every positive one changes no figure, so they count as one
        // tie. Among many classes, that spares sorting most of the rows.
        let mut rest = Scored {
            score: 0.0,
            is_positive: false,
            weight: 0.0,
        };
        let mut ranked = Vec::new();
        for row in rows {
            if row.score < least {
                rest.score = rest.score.max(row.score);
                rest.weight += row.weight;
            } else {
                ranked.push(row);
            }
        }
        ranked.sort_unstable_by(|a, b| b.score.total_cmp(&a.score));
        ranked.extend((rest.weight > 0.0).then_some(rest));

        let mut cut = Cut::default();
        let cuts = ranked.chunk_by(|a, b| a.score == b.score).map(|tied| {
            cut.score = tied[0].score;
            for row in tied {
                match row.is_positive {
                    true => cut.positives += row.weight,
                    false => cut.negatives += row.weight,
                }
            }
            cut
        });
        Some(Self {
            cuts: cuts.collect(),
        })
    }

    /// The chance that a positive row outscores a negative one, a tie counting as half. Gives
    /// `None` if no row is negative.
    pub fn auc(&self) -> Option<f64> {
        let all = self.all();
        let trapezoid = |(above, cut): (Cut, Cut)| {
            let width = (cut.negatives - above.negatives) / all.negatives;
            width * (above.positives + cut.positives) / (2.0 * all.positives)
        };
        (all.negatives > 0.0).then(|| self.steps().map(trapezoid).sum::<f64>().min(1.0))
    }

    /// The mean, over the positive rows, of the precision at each one's own score.
    pub fn average_precision(&self) -> f64 {
        let gain = |(above, cut): (Cut, Cut)| {
            (cut.positives - above.positives) * (cut.positives / cut.weight())
        };
        (self.steps().map(gain).sum::<f64>() / self.all().positives).min(1.0)
    }

    /// The highest threshold that selects at least this share of the positive rows.
    pub fn at_recall(&self, recall: f64) -> Threshold {
        let wanted = recall * (1.0 - ROUNDING) * self.all().positives;
        self.threshold(self.cuts.partition_point(|cut| cut.positives < wanted))
    }

    /// The threshold that comes nearest to selecting this share of all rows, going no lower than it
    /// takes to select every positive row.
    pub fn at_share(&self, share: f64) -> Threshold {
        let all = self.all();
        let wanted = share * all.weight();
        let is_short = |cut: &Cut| cut.weight() < wanted && cut.positives < all.positives;
        let past = self.cuts.partition_point(is_short);
        // A large tie, such as the rows with no membership at all, may overshoot by far.
        let miss = |place: usize| (self.cuts[place].weight() - wanted).abs();
        self.threshold(past - usize::from(past > 0 && miss(past - 1) < miss(past)))
    }

    /// Up to some 400 points of the ROC curve, as false positive rate and recall. There are none if
    /// no row is negative.
    pub fn roc(&self) -> Vec<[f64; 2]> {
        let all = self.all();
        if all.negatives == 0.0 {
            return Vec::new();
        }
        let point = |cut: Cut| [cut.negatives / all.negatives, cut.positives / all.positives];
        let stretch = |[x, y]: [f64; 2]| ((x + y) / CURVE_STEP) as usize;
        let steps = self.steps().map(|(above, cut)| [above, cut].map(point));
        // Both ends of a step are kept, so that a large tie stays a straight line.
        let kept = steps.filter(|&[from, to]| stretch(from) != stretch(to));
        let mut curve = vec![[0.0; 2]];
        curve.extend(kept.flatten().chain([[1.0; 2]]));
        curve.dedup();
        curve
    }

    fn all(&self) -> Cut {
        self.cuts[self.cuts.len() - 1]
    }

    /// Each cut, after the one above it.
    fn steps(&self) -> impl Iterator<Item = (Cut, Cut)> {
        let cuts = self.cuts.iter().copied();
        std::iter::once(Cut::default())
            .chain(cuts.clone())
            .zip(cuts)
    }

    fn threshold(&self, place: usize) -> Threshold {
        let (cut, all) = (self.cuts[place.min(self.cuts.len() - 1)], self.all());
        let (share, recall) = (cut.weight() / all.weight(), cut.positives / all.positives);
        let below = self.cuts.get(place + 1);
        Threshold {
            threshold: below.map_or(0.0, |below| shortest_decimal(below.score, cut.score)),
            share,
            recall,
            precision: cut.positives / cut.weight(),
            lift: recall / share,
        }
    }
}

/// A number above `below` and at most `score`, in either precision, that is short enough to type.
fn shortest_decimal(below: f32, score: f32) -> f64 {
    let score = f64::from(score);
    let first = -score.log10().floor() as i32;
    let rounded_down = |decimals: i32| {
        let digits = (score * 10f64.powi(decimals)).floor();
        format!("{digits}e{}", -decimals).parse::<f64>().ok()
    };
    let mut candidates = (first..first + 10).filter_map(rounded_down);
    let parts = |&candidate: &f64| candidate as f32 > below && candidate <= score;
    candidates.find(parts).unwrap_or(score)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Scores on `levels` values, so with many ties, and uneven weights.
    fn rows(count: usize, levels: usize) -> Vec<Scored> {
        let row = |at: usize| {
            let is_positive = at * at % 7 == 2;
            let level = (at * 37 % 101 + 40 * usize::from(is_positive)) * levels / 141;
            Scored {
                score: level as f32 / levels as f32,
                is_positive,
                weight: 0.5 + (at % 4) as f64,
            }
        };
        (0..count).map(row).collect()
    }

    /// `roc_auc_score` and `average_precision_score` with `sample_weight`, on the same rows.
    #[test]
    fn auc_and_average_precision_are_scikit_learns() {
        for (count, levels, auc, average_precision) in [
            (9, 1, 0.5, 0.24242424242424243),
            (40, 3, 0.6718304843304843, 0.44535256410256413),
            (500, 17, 0.8161268878180643, 0.6933878432463865),
            (5000, 141, 0.8181534968240977, 0.7157654106085467),
        ] {
            let ranking = Ranking::of(rows(count, levels).into_iter()).unwrap();
            assert!((ranking.auc().unwrap() - auc).abs() < 1e-12);
            assert!((ranking.average_precision() - average_precision).abs() < 1e-12);
            let strip = |pair: &[[f64; 2]]| (pair[1][0] - pair[0][0]) * (pair[0][1] + pair[1][1]);
            let drawn = ranking.roc().windows(2).map(strip).sum::<f64>() / 2.0;
            assert!((drawn - auc).abs() < 1e-3);
        }
    }

    #[test]
    fn a_threshold_selects_what_it_says_and_no_other_would_do_better() {
        for (count, levels) in [(9, 1), (40, 3), (500, 17), (500, 141)] {
            let rows = rows(count, levels);
            let ranking = Ranking::of(rows.iter().copied()).unwrap();
            let sums = |least: f64| {
                let selected = rows.iter().filter(|row| f64::from(row.score) >= least);
                let positives = selected.clone().filter(|row| row.is_positive);
                let weight = |row: &Scored| row.weight;
                (positives.map(weight).sum(), selected.map(weight).sum())
            };
            let (positives, all): (f64, f64) = sums(0.0);
            for wanted in (1..=20).map(|step| f64::from(step) / 20.0) {
                let (by_recall, by_share) = (ranking.at_recall(wanted), ranking.at_share(wanted));
                for found in [by_recall, by_share] {
                    let (hits, selected) = sums(found.threshold);
                    assert_eq!(
                        [found.recall, found.precision, found.share],
                        [hits / positives, hits / selected, selected / all]
                    );
                    assert!((found.lift - hits / selected * all / positives).abs() < 1e-12);
                }
                let deepest = ranking.at_recall(1.0).share;
                let shares = rows.iter().map(|row| sums(row.score.into()).1 / all);
                for share in shares.filter(|&share| share <= deepest) {
                    assert!((by_share.share - wanted).abs() <= (share - wanted).abs() + 1e-12);
                }
                let recalls = rows.iter().map(|row| sums(row.score.into()).0 / positives);
                let least = recalls.filter(|&recall| recall >= wanted).reduce(f64::min);
                assert_eq!(Some(by_recall.recall), least);
            }
        }
    }

    #[test]
    fn one_kind_of_row_has_no_auc() {
        let only = |kind| {
            let rows = rows(30, 5).into_iter();
            Ranking::of(rows.filter(move |row| row.is_positive == kind))
        };
        assert!(only(false).is_none());
        let ranking = only(true).unwrap();
        assert_eq!((ranking.auc(), ranking.average_precision()), (None, 1.0));
    }

    #[test]
    fn thresholds_are_short() {
        assert_eq!(shortest_decimal(0.1234, 0.1371), 0.13);
        assert_eq!(shortest_decimal(0.0, 3.7e-30), 3e-30);
        assert_eq!(shortest_decimal(0.99, 1.0), 1.0);
        let tight = shortest_decimal(0.7, 0.7f32.next_up());
        assert_eq!(tight as f32, 0.7f32.next_up());
    }
}
