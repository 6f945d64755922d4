//! The clusterers other than fuzzy c-means.

use anyhow::Result;
use fcm_core::{Linkage, Method, Settings};
use serde_json::json;

use super::fcm::HEADLINES;
use crate::bench::{
    Bench,
    inputs::Shape,
    table::{cells, count, figure, heading, row, speedup, time},
};

/// Every method and linkage, and whether its time is quadratic in the rows.
pub fn methods() -> impl Iterator<Item = (Method, bool)> {
    let single = Method::ALL
        .into_iter()
        .filter(|it| !matches!(it, Method::Agglomerative(_)));
    let all = single.chain(Linkage::ALL.map(Method::Agglomerative));
    all.map(|method| (method, !method.has_centres() && method != Method::Divisive))
}

/// A method's name, or its linkage's.
pub fn name(method: Method) -> &'static str {
    match method {
        Method::Agglomerative(linkage) => linkage.name(),
        method => method.name(),
    }
}

pub fn run(bench: &Bench) -> Result<()> {
    k_means(bench)?;
    ellipsoids(bench)?;
    whole_fits(bench)
}

fn k_means(bench: &Bench) -> Result<()> {
    let (inputs, programs, timer) = (&bench.inputs, &bench.programs, bench.timer);
    heading(
        "One k-means iteration",
        "Beside scikit-learn's two algorithms, from the same start.",
        "Shape | icc-knn | Lloyd | Elkan | Against the faster",
    );
    let odd = [
        Shape(1_000_000, 1, 2),
        Shape(10_000, 17, 500),
        Shape(10_000, 1000, 7),
    ];
    for shape in HEADLINES.map(|it| it.0).into_iter().chain(odd) {
        let (blobs, clusters) = (inputs.blobs(shape)?, shape.2);
        let ours = timer.iteration(Settings::new(Method::KMeans), &blobs.points()?, clusters)?;
        let peer = |name| {
            programs.peer(
                "with_sklearn.k_means_iteration",
                json!([blobs.path, clusters, name]),
            )
        };
        let peers = [peer("lloyd")?, peer("elkan")?];
        row!(
            blobs.shape,
            time(ours),
            cells(peers, time),
            speedup(ours, &peers, 1.0..)
        );
    }
    Ok(())
}

fn ellipsoids(bench: &Bench) -> Result<()> {
    let (inputs, programs, timer) = (&bench.inputs, &bench.programs, bench.timer);
    heading(
        "One Gustafson-Kessel or Gath-Geva iteration",
        "At m = 2. Our figure includes one iteration of the FCM stage that comes first.",
        "Method | Shape | icc-knn | fuzzy-c-means | Against it",
    );
    for (method, class) in [(Method::Gk, "GK"), (Method::Gg, "GG")] {
        for shape in [
            Shape(100_000, 4, 8),
            Shape(50_000, 17, 7),
            Shape(10_000, 64, 7),
        ] {
            let (blobs, clusters) = (inputs.blobs(shape)?, shape.2);
            let ours = timer.iteration(Settings::new(method).m(2.0), &blobs.points()?, clusters)?;
            let peer = programs.fuzzy_c_means(
                "with_fcmeans.iteration",
                json!([blobs.path, clusters, 2.0, class]),
            )?;
            row!(
                method,
                blobs.shape,
                time(ours),
                time(peer),
                speedup(ours, &[peer], 10.0..)
            );
        }
    }
    Ok(())
}

fn whole_fits(bench: &Bench) -> Result<()> {
    let (inputs, programs, timer) = (&bench.inputs, &bench.programs, bench.timer);
    heading(
        "Whole fits of every clusterer",
        "Default settings, 8 columns and 8 clusters. The peer is fuzzy-c-means, from one start, \
         for the fuzzy methods, and scikit-learn, from ten as we do, for the crisp ones.",
        "Method | Rows | icc-knn | Per row | Peer | Against it",
    );
    for (method, is_quadratic) in methods() {
        let blobs = inputs.blobs(Shape(if is_quadratic { 10_000 } else { 20_000 }, 8, 8))?;
        let (points, settings) = (
            blobs.points()?,
            Settings::new(method).shift_to_positive(true),
        );
        let ours = timer.seconds(|| Ok(settings.fit(&points.block(), 8)?))?;
        let peer = match method {
            Method::Fcm | Method::Gk | Method::Gg | Method::Pcm => {
                let class = method.name().to_uppercase();
                programs.fuzzy_c_means("with_fcmeans.fit", json!([blobs.path, 8, class]))?
            }
            Method::KMeans | Method::Divisive | Method::Agglomerative(_) => {
                programs.peer("with_sklearn.fit", json!([blobs.path, 8, name(method)]))?
            }
            _ => None,
        };
        let per_row = figure(1e6 * ours / points.rows() as f64, " µs", ..);
        row!(
            name(method),
            count(points.rows()),
            time(ours),
            per_row,
            time(peer),
            speedup(ours, &[peer], ..)
        );
    }
    Ok(())
}
