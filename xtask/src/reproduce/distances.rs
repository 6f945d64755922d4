//! FCM under other distances: M-FCM (Zhao and Li 2013) and JW-FCM (Wu, Ma and Jiang 2021).

use anyhow::Result;
use fcm_core::{Clustering, Method, Points, Settings};
use icc::Index;

use super::{
    data::{Folder, Labelled},
    generators::with_noise,
    table::{Table, mean},
};

const NOISE_SAMPLES: u64 = 5;

pub fn mahalanobis(folder: &Folder) -> Result<Table> {
    let mut table = Table::new("M-FCM", "Accuracy", ["FCM", "M-FCM"]);
    for name in ["iris", "wine", "glass", "pima"] {
        let Some(data) = folder.load(name)? else {
            continue;
        };
        let accuracy = |method| {
            let settings = Settings::new(method).m(1.25);
            data.score(
                &settings.fit(&data.points.block(), data.class_count())?,
                Index::Accuracy,
            )
        };
        table.add(
            name,
            "",
            [accuracy(Method::Fcm)?, accuracy(Method::MFcm)?],
            3,
        );
    }
    Ok(table)
}

/// Clusters `points` from the means of the true classes, which flatters every method with centres.
fn from_class_means(method: Method, data: &Labelled, points: &Points) -> Result<Clustering> {
    let start = method.has_centres().then(|| data.class_means());
    let settings = Settings::new(method)
        .m(2.0)
        .start(start)
        .shift_to_positive(true);
    Ok(settings.fit(&points.block(), data.class_count())?)
}

pub fn jeffreys(folder: &Folder) -> Result<Table> {
    let columns = ["k-means", "FCM", "DPC", "JW-FCM", "JW-FCM, ARI"];
    let mut table = Table::new("JW-FCM", "Accuracy", columns);
    for (name, published) in [
        ("wine", "0.456 0.408 0.441 0.898 0.854"),
        ("thyroid", "0.653 0.615 0.524 0.750 0.698"),
        ("d31", "0.358 0.875 0.846 0.993"),
        ("s1", "0.685 0.657 0.876 1.000"),
        ("spiral", "0.405 0.356 0.529 1.000"),
    ] {
        let Some(data) = folder.load(name)? else {
            continue;
        };
        let score =
            |(method, index)| data.score(&from_class_means(method, &data, &data.points)?, index);
        let methods = [Method::KMeans, Method::Fcm, Method::Dpc, Method::JwFcm];
        let cells = methods
            .map(|method| (method, Index::Accuracy))
            .into_iter()
            .chain([(Method::JwFcm, Index::Ari)]);
        table.add(
            name,
            published,
            cells.map(score).collect::<Result<Vec<_>>>()?,
            3,
        );
    }
    Ok(table)
}

/// Adds uniform rows within wine's bounding box, clusters all, and scores the original rows.
pub fn jeffreys_in_noise() -> Result<Table> {
    let (wine, percents) = (Folder::fixture("wine")?, [0, 10, 50]);
    let bounds = |column: usize| {
        let values = wine.points.iter().map(|row| row[column]);
        values.clone().fold(f32::MAX, f32::min)..values.fold(f32::MIN, f32::max)
    };
    let bounds: Vec<_> = (0..wine.points.columns()).map(bounds).collect();
    let columns = percents.map(|percent| format!("{percent}% noise"));
    let mut table = Table::new("JW-FCM on wine with noise", "Entropy", columns);
    for (label, method) in [("FCM", Method::Fcm), ("JW-FCM", Method::JwFcm)] {
        let mean_entropy = |percent: usize| {
            let entropy = |seed| {
                let count = (percent * wine.points.rows() + 50) / 100;
                let points = with_noise(&wine.points, &bounds, count, seed);
                wine.score(&from_class_means(method, &wine, &points)?, Index::Entropy)
            };
            Ok(mean(
                (0..NOISE_SAMPLES)
                    .map(entropy)
                    .collect::<Result<Vec<_>>>()?,
            ))
        };
        table.add(
            label,
            "",
            percents
                .into_iter()
                .map(mean_entropy)
                .collect::<Result<Vec<_>>>()?,
            2,
        );
    }
    Ok(table)
}

#[test]
fn jwfcm_leads_on_wine() {
    let table = jeffreys(&Folder(None)).unwrap();
    table.assert_near("wine", 0, &[0.702, 0.685, 0.708, 0.961, 0.882], 1e-3);
    let table = jeffreys_in_noise().unwrap();
    table.assert_near("FCM", 0, &[0.58, 0.58, 0.61], 0.05);
    table.assert_near("JW-FCM", 0, &[0.13, 0.16], 0.25);
}
