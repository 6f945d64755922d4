//! Points and partitions for the tests.

use icc::{Index, Scores};
use icc_kernels::{Block, Pass, Points, Random, Rule, Weighting, standard_normal};
use rand::RngExt;

/// The measurements and the species.
pub fn iris() -> (Points, Vec<u32>) {
    let rows = include_str!("../../../../fixtures/iris.csv")
        .lines()
        .skip(1);
    let values = rows
        .flat_map(|row| row.split(',').take(4))
        .map(|cell| cell.parse().unwrap());
    (
        Points::new(values.collect(), 4),
        (0..150).map(|row| row / 50).collect(),
    )
}

/// The centres of fuzzy c-means with m = 2.
pub fn fcm(points: Block<'_>, mut centres: Points) -> Points {
    for _ in 0..100 {
        let sums = Pass::new(&centres, Rule::Fuzzy { m: 2.0 }).sums(points, Weighting::Powered);
        for (at, value) in centres.values_mut().iter_mut().enumerate() {
            *value = (sums.moments[at] / sums.mass[at / points.columns()]) as f32;
        }
    }
    centres
}

/// Round Gaussian blobs, one after the other.
pub fn blobs(
    centres: &[[f64; 2]],
    deviation: f64,
    rows_each: usize,
    random: &mut Random,
) -> Points {
    let means = centres.iter().flat_map(|centre| centre.repeat(rows_each));
    Points::new(
        means
            .map(|mean| (mean + deviation * standard_normal(random)) as f32)
            .collect(),
        2,
    )
}

pub fn uniform(rows: usize, columns: usize, random: &mut Random) -> Points {
    Points::new(
        (0..rows * columns).map(|_| random.random()).collect(),
        columns,
    )
}

/// Loose clusters with noisy memberships, and true classes that mostly agree with them.
pub struct Case {
    pub points: Points,
    pub memberships: Points,
    pub truth: Vec<u32>,
}

impl Case {
    pub fn random(rows: usize, columns: usize, clusters: usize, random: &mut Random) -> Self {
        let centres = uniform(clusters, columns, random);
        let (mut points, mut memberships) = (
            uniform(rows, columns, random),
            uniform(rows, clusters, random),
        );
        let mut truth = Vec::new();
        for row in 0..rows {
            let cluster = row % clusters;
            for (value, centre) in points.row_mut(row).iter_mut().zip(centres.row(cluster)) {
                *value += 4.0 * centre - 2.5;
            }
            memberships.row_mut(row)[cluster] +=
                0.5 + 2.0 * clusters as f32 * random.random::<f32>();
            let total: f32 = memberships.row(row).iter().sum();
            memberships
                .row_mut(row)
                .iter_mut()
                .for_each(|share| *share /= total);
            truth.push(if random.random_bool(0.7) {
                cluster as u32 % 4
            } else {
                random.random_range(0..4)
            });
        }
        Self {
            points,
            memberships,
            truth,
        }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            points: self.points.select(rows),
            memberships: self.memberships.select(rows),
            truth: rows.iter().map(|&row| self.truth[row]).collect(),
        }
    }

    pub fn labels(&self) -> Vec<u32> {
        let largest = |row: &[f32]| {
            (0..row.len())
                .max_by(|&a, &b| row[a].total_cmp(&row[b]))
                .unwrap()
        };
        self.memberships
            .iter()
            .map(|row| largest(row) as u32)
            .collect()
    }
}

#[track_caller]
pub fn assert_same(found: &Scores, expected: impl IntoIterator<Item = (Index, Option<f64>)>) {
    for (index, expected) in expected {
        let agree = match (found.get(index), expected) {
            (Some(found), Some(expected)) => {
                (found - expected).abs() <= 1e-4 * expected.abs() + 1e-7
            }
            (found, expected) => found == expected,
        };
        assert!(
            agree,
            "{index}: {:?}, expected {expected:?}",
            found.get(index)
        );
    }
}
