//! Every internal index written straight from its definition, against the fast versions.

use icc::{Index, Index::*, Partition};
use icc_kernels::{Points, random_stream};
use nalgebra::{DMatrix, DVector};

use crate::data::{Case, assert_same};

type Vector = DVector<f64>;
type Values = Vec<(Index, Option<f64>)>;

fn vectors(points: &Points) -> Vec<Vector> {
    points
        .iter()
        .map(|row| DVector::from_column_slice(row).cast())
        .collect()
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn least(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::INFINITY, f64::min)
}

fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::NEG_INFINITY, f64::max)
}

fn pairs(count: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..count).flat_map(|a| (0..a).map(move |b| (a, b)))
}

/// The largest and second-largest membership.
fn top_two(shares: &Vector) -> (f64, f64) {
    (shares.max(), shares.clone().remove_row(shares.imax()).max())
}

struct Scatter {
    means: Vec<Vector>,
    between: DMatrix<f64>,
    within: DMatrix<f64>,
    smallest_gap: f64,
}

impl Scatter {
    fn new(x: &[Vector], clusters: usize, weight: impl Fn(usize, usize) -> f64) -> Self {
        let grand = x.iter().sum::<Vector>() / x.len() as f64;
        let zeros = DMatrix::zeros(grand.len(), grand.len());
        let (mut means, mut between, mut within) = (Vec::new(), zeros.clone(), zeros);
        for i in 0..clusters {
            let mass: f64 = (0..x.len()).map(|j| weight(i, j)).sum();
            let mean = (0..x.len()).map(|j| &x[j] * weight(i, j)).sum::<Vector>() / mass;
            between += (&mean - &grand) * (&mean - &grand).transpose() * mass;
            for (j, point) in x.iter().enumerate() {
                within += (point - &mean) * (point - &mean).transpose() * weight(i, j);
            }
            means.push(mean);
        }
        let smallest_gap = least(pairs(clusters).map(|(a, b)| (&means[a] - &means[b]).norm()));
        Self {
            means,
            between,
            within,
            smallest_gap,
        }
    }
}

fn scatter_indices(x: &[Vector], u: &[Vector], m: f64, hard: &Scatter) -> Values {
    let (n, c) = (x.len() as f64, u[0].len());
    let plain = Scatter::new(x, c, |i, j| u[j][i]);
    let powered = Scatter::new(x, c, |i, j| u[j][i].powf(m));
    let contrast = plain.smallest_gap * (c as f64).sqrt() / n;
    let full_rank = c > x[0].len();
    let traces = |scatter: &Scatter| scatter.between.trace() / scatter.within.trace();
    let determinants = |scatter: &Scatter| {
        full_rank.then(|| scatter.between.determinant() / scatter.within.determinant())
    };
    vec![
        (Icc, Some(plain.between.trace() * contrast)),
        (
            IccDet,
            full_rank.then(|| plain.between.determinant() * contrast),
        ),
        (Efld, Some(traces(&plain))),
        (EfldDet, determinants(&plain)),
        (Fld, Some(traces(hard))),
        (FldDet, determinants(hard)),
        (
            XieBeni,
            Some(powered.within.trace() / (n * powered.smallest_gap.powi(2))),
        ),
        (
            CalinskiHarabasz,
            Some(traces(hard) * (n - c as f64) / (c as f64 - 1.0)),
        ),
    ]
}

fn fuzzy_indices(u: &[Vector], members: &[Vec<usize>]) -> Values {
    let c = members.len() as f64;
    let coefficient = mean(u.iter().map(Vector::norm_squared));
    let per_cluster = |value: &dyn Fn((f64, f64)) -> f64| -> Vec<f64> {
        members
            .iter()
            .map(|rows| mean(rows.iter().map(|&j| value(top_two(&u[j])))))
            .collect()
    };
    let ratios = per_cluster(&|(first, second)| second / first);
    let tendencies = ratios.iter().map(|ratio| -ratio.log10());
    let fuzziness = per_cluster(&|(first, _)| f64::from(first < (1.0 + c) / (2.0 * c)));
    let values = [
        (PartitionCoefficient, coefficient),
        (Nfi, (c * coefficient - 1.0) / (c - 1.0)),
        (Fpi, 1.0 - (c * coefficient - 1.0) / (c - 1.0)),
        (
            Mpe,
            -mean(u.iter().map(|u| u.dot(&u.map(f64::ln)))) / c.ln(),
        ),
        (MinHt, most(tendencies.clone())),
        (MeanHt, mean(tendencies)),
        (MinRf, least(fuzziness.clone())),
        (MaxRf, most(fuzziness)),
        (
            MinNmmCard,
            least(members.iter().map(|rows| rows.len() as f64)),
        ),
    ];
    values.map(|(index, value)| (index, Some(value))).into()
}

fn silhouettes(x: &[Vector], labels: &[usize], members: &[Vec<usize>]) -> Vec<f64> {
    let of_row = |j: usize| {
        let to = |i: usize| {
            mean(
                members[i]
                    .iter()
                    .filter(|&&k| k != j)
                    .map(|&k| x[j].metric_distance(&x[k])),
            )
        };
        let (own, next) = (
            to(labels[j]),
            least((0..members.len()).filter(|&i| i != labels[j]).map(to)),
        );
        if members[labels[j]].len() == 1 {
            0.0
        } else {
            (next - own) / next.max(own)
        }
    };
    (0..x.len()).map(of_row).collect()
}

fn distance_indices(
    x: &[Vector],
    labels: &[usize],
    members: &[Vec<usize>],
    means: &[Vector],
) -> Values {
    let davies_bouldin = |power: i32| {
        let spread = |i: usize| {
            mean(
                members[i]
                    .iter()
                    .map(|&j| x[j].metric_distance(&means[i]).powi(power)),
            )
        };
        let overlap =
            |i: usize, k: usize| (spread(i) + spread(k)) / means[i].metric_distance(&means[k]);
        mean(
            (0..means.len())
                .map(|i| most((0..means.len()).filter(|&k| k != i).map(|k| overlap(i, k)))),
        )
    };
    let distance = |(a, b): (usize, usize)| x[a].metric_distance(&x[b]);
    let gap = |(a, b): (usize, usize)| means[labels[a]].metric_distance(&means[labels[b]]);
    let where_together = |together| {
        pairs(x.len())
            .filter(move |&(a, b)| (labels[a] == labels[b]) == together)
            .map(distance)
    };
    let distances = Vector::from_vec(pairs(x.len()).map(distance).collect());
    let gaps = Vector::from_vec(pairs(x.len()).map(gap).collect());
    let standard = |values: &Vector| values.add_scalar(-values.mean()).normalize();
    vec![
        (DaviesBouldin, Some(davies_bouldin(1))),
        (DaviesBouldinSquared, Some(davies_bouldin(2))),
        (
            Dunn,
            Some(least(where_together(false)) / most(where_together(true))),
        ),
        (HubertGamma, Some(distances.dot(&gaps) / gaps.len() as f64)),
        (
            HubertGammaNormalized,
            Some(standard(&distances).dot(&standard(&gaps))),
        ),
    ]
}

#[test]
fn fast_indices_match_their_definitions() {
    let shapes = [
        (9, 1, 2, 2.0),
        (64, 2, 3, 1.25),
        (65, 3, 7, 2.0),
        (203, 17, 4, 3.0),
        (331, 40, 13, 1.1),
    ];
    for (seed, (rows, columns, clusters, m)) in shapes.into_iter().enumerate() {
        let case = Case::random(rows, columns, clusters, &mut random_stream(2, seed as u64));
        let (x, u) = (vectors(&case.points), vectors(&case.memberships));
        let labels: Vec<usize> = u.iter().map(Vector::imax).collect();
        let members: Vec<Vec<usize>> = (0..clusters)
            .map(|i| (0..rows).filter(|&j| labels[j] == i).collect())
            .collect();
        let hard = Scatter::new(&x, clusters, |i, j| f64::from(labels[j] == i));
        let block = case.points.block();
        let partition = Partition::fuzzy(&block, &case.memberships)
            .unwrap()
            .fuzzifier(m);
        let scores = partition.scores(&Index::ALL).unwrap();
        assert_same(&scores, scatter_indices(&x, &u, m, &hard));
        assert_same(&scores, fuzzy_indices(&u, &members));
        assert_same(
            &scores,
            distance_indices(&x, &labels, &members, &hard.means),
        );

        let expected = Vector::from_vec(silhouettes(&x, &labels, &members));
        let margins = Vector::from_iterator(rows, u.iter().map(|u| top_two(u).0 - top_two(u).1));
        let fuzzy = expected.dot(&margins) / margins.sum();
        assert_same(
            &scores,
            [
                (Silhouette, Some(expected.mean())),
                (FuzzySilhouette, Some(fuzzy)),
            ],
        );
        let found = partition.silhouette().unwrap().0.unwrap();
        assert_eq!(
            (found.rows, found.labels),
            ((0..rows).collect(), case.labels())
        );
        assert!((DVector::from_vec(found.values).cast() - &expected).amax() < 1e-5);
        for (found, rows) in found.per_cluster.iter().zip(&members) {
            assert!((found.unwrap() - mean(rows.iter().map(|&j| expected[j]))).abs() < 1e-5);
        }
    }
}

#[test]
fn pair_counting_indices_match_a_count_of_the_pairs() {
    for seed in 0..20 {
        let case = Case::random(50, 1, 2 + seed % 5, &mut random_stream(3, seed as u64));
        let (truth, labels, block) = (&case.truth, case.labels(), case.points.block());
        let count = |same_class, same_cluster| {
            let fits = |&(a, b): &(usize, usize)| {
                (truth[a] == truth[b], labels[a] == labels[b]) == (same_class, same_cluster)
            };
            pairs(50).filter(fits).count() as f64
        };
        let (a, b, c, d) = (
            count(true, true),
            count(true, false),
            count(false, true),
            count(false, false),
        );
        let ari = 2.0 * (a * d - b * c) / ((a + b) * (b + d) + (a + c) * (c + d));
        // Every way to give the four classes four different clusters, real or empty.
        let choices =
            (0..6_u32.pow(4)).map(|code| [code % 6, code / 6 % 6, code / 36 % 6, code / 216]);
        let matchings = choices.filter(|choice| pairs(4).all(|(a, b)| choice[a] != choice[b]));
        let accuracy = most(matchings.map(|choice| {
            mean((0..50).map(|j| f64::from(choice[truth[j] as usize] == labels[j])))
        }));
        let partition = Partition::crisp(&block, &labels)
            .unwrap()
            .truth(truth)
            .unwrap();
        let expected = [
            (Ari, Some(ari)),
            (Jaccard, Some(a / (a + b + c))),
            (Accuracy, Some(accuracy)),
        ];
        assert_same(&partition.scores(&Index::ALL).unwrap(), expected);
    }
}
