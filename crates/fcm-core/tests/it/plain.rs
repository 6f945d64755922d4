//! The definitions as they are written: scalar, in `f64`, with every matrix in memory.

use fcm_core::{Linkage, Points};
use nalgebra::{DMatrix, DVector};

pub type Vectors = Vec<DVector<f64>>;
/// Rows by clusters.
pub type Memberships = Vec<Vec<f64>>;

pub fn vectors(points: &Points) -> Vectors {
    points
        .iter()
        .map(|row| DVector::from_column_slice(row).cast())
        .collect()
}

/// FCM's memberships, from the logarithm of each row's distance to each cluster.
pub fn memberships(
    rows: &Vectors,
    clusters: usize,
    m: f64,
    log_distance: impl Fn(&DVector<f64>, usize) -> f64,
) -> Memberships {
    let of_row = |row| {
        let logs: Vec<f64> = (0..clusters)
            .map(|cluster| log_distance(row, cluster))
            .collect();
        let ratios = |own: &f64| {
            logs.iter()
                .map(|other| ((own - other) / (m - 1.0)).exp())
                .sum()
        };
        logs.iter().map(ratios).map(f64::recip).collect()
    };
    rows.iter().map(of_row).collect()
}

pub fn euclidean(rows: &Vectors, centres: &Vectors, m: f64) -> Memberships {
    memberships(rows, centres.len(), m, |row, i| {
        (row - &centres[i]).norm_squared().ln()
    })
}

pub fn centres(rows: &Vectors, memberships: &Memberships, m: f64) -> Vectors {
    let centre = |cluster: usize| {
        let weights = memberships.iter().map(|row| row[cluster].powf(m));
        let terms = rows
            .iter()
            .zip(weights.clone())
            .map(|(row, weight)| row * weight);
        terms.sum::<DVector<f64>>() / weights.sum::<f64>()
    };
    (0..memberships[0].len()).map(centre).collect()
}

pub fn fcm(rows: &Vectors, start: Vectors, m: f64, iterations: usize) -> Vectors {
    (0..iterations).fold(start, |old, _| centres(rows, &euclidean(rows, &old, m), m))
}

/// One iteration of Gustafson-Kessel, or of Gath-Geva.
pub fn ellipsoids(rows: &Vectors, old: &Memberships, m: f64, gath_geva: bool) -> Memberships {
    let centres = centres(rows, old, m);
    let shape = |(cluster, centre): (usize, &DVector<f64>)| {
        let weights = old.iter().map(|row| row[cluster].powf(m));
        let terms = rows.iter().zip(weights.clone());
        let terms = terms.map(|(row, weight)| (row - centre) * (row - centre).transpose() * weight);
        let covariance = terms.sum::<DMatrix<f64>>() / weights.sum::<f64>();
        let prior = old.iter().map(|row| row[cluster]).sum::<f64>() / rows.len() as f64;
        (
            covariance.determinant().ln(),
            covariance.try_inverse().unwrap(),
            prior,
        )
    };
    let shapes: Vec<_> = centres.iter().enumerate().map(shape).collect();
    memberships(rows, centres.len(), m, |row, cluster| {
        let ((log_determinant, inverse, prior), offset) =
            (&shapes[cluster], row - &centres[cluster]);
        let mahalanobis = offset.dot(&(inverse * &offset));
        match gath_geva {
            true => log_determinant / 2.0 - prior.ln() + mahalanobis / 2.0,
            false => log_determinant / row.len() as f64 + mahalanobis.ln(),
        }
    })
}

/// The heights of all merges, each time of the closest pair.
pub fn merge_heights(rows: &Vectors, linkage: Linkage) -> Vec<f64> {
    let distance = |a: &Vectors, b: &Vectors| {
        let pairs = a
            .iter()
            .flat_map(|a| b.iter().map(|b| a.metric_distance(b)));
        let mean = |rows: &Vectors| rows.iter().sum::<DVector<f64>>() / rows.len() as f64;
        let (product, sum) = ((a.len() * b.len()) as f64, (a.len() + b.len()) as f64);
        match linkage {
            Linkage::Single => pairs.fold(f64::MAX, f64::min),
            Linkage::Complete => pairs.fold(0.0, f64::max),
            Linkage::Average => pairs.sum::<f64>() / product,
            Linkage::Ward => (2.0 * product / sum).sqrt() * (mean(a) - mean(b)).norm(),
        }
    };
    let mut clusters: Vec<Vectors> = rows.iter().map(|row| vec![row.clone()]).collect();
    let merge = |_| {
        let pairs = (0..clusters.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
        let pairs = pairs.map(|(a, b)| (distance(&clusters[a], &clusters[b]), a, b));
        let (height, a, b) = pairs.min_by(|x, y| x.0.total_cmp(&y.0)).unwrap();
        let gone = clusters.remove(b);
        clusters[a].extend(gone);
        height
    };
    (1..rows.len()).map(merge).collect()
}

/// The cutoff, and for each row the peak that it follows.
pub fn density_peaks(rows: &Vectors, clusters: usize) -> (f64, Vec<usize>) {
    let count = rows.len();
    let distance = |a: usize, b: usize| rows[a].metric_distance(&rows[b]);
    let mut all: Vec<f64> = (0..count)
        .flat_map(|a| (0..a).map(move |b| distance(a, b)))
        .collect();
    all.sort_by(f64::total_cmp);
    let cutoff = *all[all.len().div_ceil(50) - 1..]
        .iter()
        .find(|&&it| it > 0.0)
        .unwrap();
    let density = |a: usize| {
        let others = (0..count).filter(|&b| b != a);
        others
            .map(|b| (-(distance(a, b) / cutoff).powi(2)).exp())
            .sum()
    };
    let densities: Vec<f64> = (0..count).map(density).collect();
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| densities[b].total_cmp(&densities[a]));
    let link = |rank: usize| {
        let row = order[rank];
        let earlier = order[..rank].iter().copied();
        (
            row,
            earlier
                .min_by(|&a, &b| distance(row, a).total_cmp(&distance(row, b)))
                .unwrap(),
        )
    };
    let links: Vec<(usize, usize)> = (1..count).map(link).collect();
    let prominence = |&(row, parent): &(usize, usize)| densities[row] * distance(row, parent);
    let mut cut = links.clone();
    cut.sort_by(|a, b| prominence(b).total_cmp(&prominence(a)));
    let mut peaks: Vec<usize> = (0..count).collect();
    for link in links
        .iter()
        .filter(|link| !cut[..clusters - 1].contains(link))
    {
        peaks[link.0] = peaks[link.1];
    }
    (cutoff, peaks)
}
