//! The same figures for each value of a column, and the gaps between them that chance does not explain.

use std::collections::{BTreeMap, HashMap};

use icc_kernels::{Interpolation, quantiles};
use icc_table::Text;
use serde::Serialize;

use crate::scores::wilson;

/// Past this many values, numbers are cut at their quartiles, and the rarest of other values are joined.
const MOST_VALUES: usize = 20;
/// The chance that any gap at all is reported when there is none.
const FALSE_ALARMS: f64 = 0.05;
/// A group, or the rest, with fewer rows is too small to be tested.
const FEWEST_ROWS: f64 = 10.0;

/// Something that is averaged over rows. The first seven are of one class against all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// The share of the rows that are of the class.
    ActualRate,
    /// The share that is given the class.
    SelectionRate,
    /// The share that is given a wrong class.
    ErrorRate,
    /// The share of the other classes' rows that is given the class.
    FalsePositiveRate,
    /// The share of its own rows that is not.
    FalseNegativeRate,
    /// The mean membership in the class.
    MeanScore,
    /// That less the actual rate. It is zero if the scores are calibrated.
    CalibrationGap,
    /// The mean of the true amounts.
    MeanActual,
    /// The mean of the predicted ones.
    MeanPrediction,
    /// That less the true mean.
    Bias,
    /// The mean absolute error.
    Mae,
    /// The share of the true amounts that lie in their intervals.
    Coverage,
}

impl Measure {
    /// Whether each row counts as zero or one.
    pub fn is_share(self) -> bool {
        self <= Self::FalseNegativeRate || self == Self::Coverage
    }

    /// Whether it says something of the model that no other measure does.
    fn is_tested(self) -> bool {
        !matches!(self, Self::ActualRate | Self::MeanScore | Self::MeanActual)
    }
}

/// A weighted mean over some rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Figure {
    /// The mean.
    pub value: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
}

/// The rows that have one value.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Subgroup {
    /// That value, or a range such as `20 to 35`. `None` is a blank.
    pub value: Option<String>,
    /// Their number.
    pub rows: usize,
    /// Those of the measures that have enough rows for an interval.
    #[serde(flatten)]
    pub figures: BTreeMap<Measure, Figure>,
}

/// A figure in which one group differs from all other rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// The group's place.
    pub group: usize,
    /// What differs.
    pub measure: Measure,
    /// Its value in the group.
    pub own: f64,
    /// Its value among the other rows.
    pub rest: f64,
}

/// An evaluation for each value of a column.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Subgroups {
    /// The column's name.
    pub column: String,
    /// The class that the rates and scores are of.
    pub class: Option<String>,
    /// In the order of their values.
    pub groups: Vec<Subgroup>,
    /// For each measure, the clearest gap that chance does not explain, allowing for the number of tests.
    pub gaps: Vec<Gap>,
}

/// What one answer adds to a measure.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    /// The row's place in its table.
    pub row: usize,
    /// Its weight, above zero.
    pub weight: f64,
    /// What is measured.
    pub measure: Measure,
    /// Its value for this answer.
    pub value: f64,
}

impl Subgroups {
    /// Each row has one of the `cells` of a `column`. Rows with the same one of the `leaders` are not independent.
    pub fn of(
        column: &str,
        cells: &Text,
        class: Option<String>,
        leaders: &[usize],
        observations: impl Iterator<Item = Observation>,
    ) -> Self {
        let (names, group_of) = groups(cells);
        let (mut by_measure, mut is_tested) =
            (BTreeMap::<_, Vec<_>>::new(), vec![false; cells.len()]);
        for it in observations {
            is_tested[it.row] = true;
            by_measure.entry(it.measure).or_default().push(it);
        }
        let rows = |group: usize| {
            (0..cells.len())
                .filter(|&row| is_tested[row] && group_of[row] == group)
                .count()
        };
        let subgroup = |(at, value)| {
            (
                at,
                Subgroup {
                    value,
                    rows: rows(at),
                    figures: BTreeMap::new(),
                },
            )
        };
        let mut groups = Vec::from_iter(
            names
                .into_iter()
                .enumerate()
                .map(subgroup)
                .filter(|it| it.1.rows > 0),
        );
        // Two groups give one test.
        let tests = by_measure.keys().filter(|it| it.is_tested()).count()
            * if groups.len() == 2 { 1 } else { groups.len() };
        let mut gaps = Vec::new();
        for (measure, all) in by_measure {
            let mut clearest = (z_for(FALSE_ALARMS / tests.max(1) as f64), None);
            for (place, (group, subgroup)) in groups.iter_mut().enumerate() {
                let among = |is_own: bool| {
                    Mean::of(
                        all.iter()
                            .filter(|it| (group_of[it.row] == *group) == is_own),
                        leaders,
                    )
                };
                let Some(own) = among(true) else { continue };
                subgroup
                    .figures
                    .extend(own.figure(measure).map(|it| (measure, it)));
                if let Some(rest) = among(false).filter(|_| measure.is_tested())
                    && own.deviations_from(rest) > clearest.0 * (1.0 + 1e-9)
                {
                    clearest = (
                        own.deviations_from(rest),
                        Some(Gap {
                            group: place,
                            measure,
                            own: own.value,
                            rest: rest.value,
                        }),
                    );
                }
            }
            gaps.extend(clearest.1);
        }
        Self {
            column: column.to_owned(),
            class,
            groups: groups.into_iter().map(|it| it.1).collect(),
            gaps,
        }
    }
}

/// The names of the groups, and each row's place among them. The last is for blanks.
fn groups(cells: &Text) -> (Vec<Option<String>>, Vec<usize>) {
    let (levels, mut counts) = (cells.levels(), vec![0.0; cells.levels().len() + 1]);
    let level = |&code: &u32| levels.len().min(code as usize);
    cells
        .codes()
        .iter()
        .for_each(|code| counts[level(code)] += 1.0);
    let numbers: Option<Vec<f64>> = levels
        .iter()
        .map(|it| it.parse().ok().filter(|it: &f64| it.is_finite()))
        .collect();
    let mut order = Vec::from_iter((0..levels.len()).filter(|&at| counts[at] > 0.0));
    order.sort_by(|&a, &b| {
        numbers
            .as_ref()
            .map_or_else(|| levels[a].cmp(&levels[b]), |it| it[a].total_cmp(&it[b]))
    });
    let parts: Vec<(String, Vec<usize>)> = match numbers {
        Some(numbers) if order.len() > MOST_VALUES => {
            let cuts = quantiles(
                &mut numbers.clone(),
                Some(&counts),
                [0.25, 0.5, 0.75],
                Interpolation::Lower,
            );
            let quarter = |at: usize| cuts.partition_point(|&cut| cut < numbers[at]);
            let named = |own: &[usize]| match own {
                [first, .., last] => (
                    format!("{} to {}", levels[*first], levels[*last]),
                    own.to_vec(),
                ),
                _ => (levels[own[0]].clone(), own.to_vec()),
            };
            order
                .chunk_by(|&a, &b| quarter(a) == quarter(b))
                .map(named)
                .collect()
        }
        _ => {
            let mut commonest = order.clone();
            commonest.sort_by(|&a, &b| counts[b].total_cmp(&counts[a]));
            let rare = commonest.split_off(commonest.len().min(MOST_VALUES));
            order.retain(|at| commonest.contains(at));
            let others = (format!("{} rarer values", rare.len()), rare);
            order
                .into_iter()
                .map(|at| (levels[at].clone(), vec![at]))
                .chain([others])
                .collect()
        }
    };
    let mut group_of = vec![parts.len(); counts.len()];
    for (group, (_, own)) in parts.iter().enumerate() {
        own.iter().for_each(|&at| group_of[at] = group);
    }
    let names = parts.into_iter().map(|it| Some(it.0)).chain([None]);
    (
        names.collect(),
        cells
            .codes()
            .iter()
            .map(|code| group_of[level(code)])
            .collect(),
    )
}

#[derive(Clone, Copy)]
struct Mean {
    value: f64,
    /// Of one row.
    variance: f64,
    /// As many independent, equal rows as would give as precise a mean.
    rows: f64,
}

impl Mean {
    fn of<'a>(
        all: impl Iterator<Item = &'a Observation> + Clone,
        leaders: &[usize],
    ) -> Option<Self> {
        let value = icc_kernels::weighted_mean(all.clone().map(|it| (it.value, it.weight)))?;
        let variance = icc_kernels::weighted_mean(
            all.clone()
                .map(|it| ((it.value - value).powi(2), it.weight)),
        )?;
        let (total, mut by_row) = (
            all.clone().map(|it| it.weight).sum::<f64>(),
            HashMap::<usize, f64>::new(),
        );
        let mut by_leader = BTreeMap::<usize, f64>::new();
        for it in all {
            *by_row.entry(it.row).or_default() += it.weight / total;
            *by_leader.entry(leaders[it.row]).or_default() +=
                it.weight / total * (it.value - value);
        }
        let mut shares = Vec::from_iter(by_row.into_values());
        shares.sort_unstable_by(f64::total_cmp);
        let kish = shares.iter().map(|it| it * it).sum::<f64>().recip();
        let rows = match by_leader.values().map(|it| it * it).sum::<f64>() {
            0.0 => kish.min(by_leader.len() as f64),
            clustered => kish.min(variance / clustered).max(1.0),
        };
        Some(Self {
            value,
            variance,
            rows,
        })
    }

    fn figure(self, measure: Measure) -> Option<Figure> {
        let freedom = self.rows - 1.0;
        let interval = if measure.is_share() {
            wilson(self.value, self.rows)
        } else if freedom > 0.999 {
            let margin = t_95(freedom) * (self.variance / freedom).sqrt();
            [self.value - margin, self.value + margin]
        } else {
            return None;
        };
        Some(Figure {
            value: self.value,
            interval,
        })
    }

    /// In standard errors. Each side counts with the larger of its own variance and the pooled one, as that of a small
    /// group is often too low.
    fn deviations_from(self, other: Self) -> f64 {
        let (gap, share) = (
            self.value - other.value,
            self.rows / (self.rows + other.rows),
        );
        let pooled = share * self.variance + (1.0 - share) * (other.variance + share * gap * gap);
        let error = [self, other]
            .map(|it| it.variance.max(pooled) / it.rows)
            .iter()
            .sum::<f64>()
            .sqrt();
        if self.rows.min(other.rows) >= FEWEST_ROWS && error > 0.0 {
            gap.abs() / error
        } else {
            0.0
        }
    }
}

/// The number of deviations that a normal variable passes, on either side, with this small `chance`
/// (Abramowitz and Stegun 26.2.23).
fn z_for(chance: f64) -> f64 {
    let t = (-2.0 * (chance / 2.0).ln()).sqrt();
    t - (2.515_517 + t * (0.802_853 + t * 0.010_328))
        / (1.0 + t * (1.432_788 + t * (0.189_269 + t * 0.001_308)))
}

/// Student's t for a 95% interval, by its expansion in the degrees of `freedom` (Abramowitz and Stegun 26.7.5).
fn t_95(freedom: f64) -> f64 {
    [1.590, 2.556, 2.823, 2.372, 1.96]
        .iter()
        .fold(0.0, |sum, term| sum / freedom + term)
}

#[cfg(test)]
mod tests {
    use icc_kernels::random_stream;
    use rand::RngExt;

    use super::*;

    /// Rows of five groups, of which the first is selected more often by so much.
    fn subgroups(lead: f64, seed: u64) -> Subgroups {
        let (random, rows) = (&mut random_stream(seed, 0), Vec::from_iter(0..1500));
        let cells = Text::from_iter(rows.iter().map(|row| Some((row % 15).min(4).to_string())));
        let observe = |&row: &usize| Observation {
            row,
            weight: 1.0,
            measure: Measure::SelectionRate,
            value: random
                .random_bool(0.2 + lead * f64::from(row % 15 == 0))
                .into(),
        };
        Subgroups::of("x", &cells, None, &rows, rows.iter().map(observe))
    }

    #[test]
    fn chance_seldom_gives_a_gap_and_a_real_one_is_found() {
        let alarms = (0..200)
            .filter(|&seed| !subgroups(0.0, seed).gaps.is_empty())
            .count();
        assert!(alarms <= 12, "{alarms}");
        assert!(
            (0..20).all(|seed| matches!(subgroups(0.3, seed).gaps[..], [Gap { group: 0, .. }]))
        );
        // SciPy: `norm.isf(0.0005)`.
        assert!((z_for(0.001) - 3.2905).abs() < 1e-3);
        // And `t.isf(0.025, 4)`.
        assert!((t_95(4.0) - 2.7764).abs() < 2e-3);
    }
}
