//! Many columns and many clusters, beside scikit-learn and faiss.

use anyhow::Result;
use serde_json::{Value, json};

use crate::bench::{
    Bench,
    inputs::Shape,
    table::{cells, heading, percent, row, speedup, time},
};

const SHAPES: [Shape; 2] = [Shape(100_000, 128, 1024), Shape(50_000, 768, 256)];
/// As `xtask/bench/embeddings.py` names them.
const KINDS: [&str; 2] = ["topics", "blobs"];
const METHODS: [&str; 2] = ["kmeans", "fcm"];

pub fn run(bench: &Bench) -> Result<()> {
    let shrink = |Shape(rows, columns, clusters)| {
        let kept = bench.inputs.rows(rows);
        Shape(kept, columns, clusters.min(kept / 8))
    };
    let cases = SHAPES.map(|shape| KINDS.map(|kind| (kind, shrink(shape))));
    ten_iterations(bench, cases.as_flattened())?;
    whole_fits(bench, cases.as_flattened())
}

fn arguments(name: &str, (kind, Shape(rows, columns, clusters)): (&str, Shape)) -> Value {
    json!([name, kind, rows, columns, clusters])
}

fn ten_iterations(bench: &Bench, cases: &[(&str, Shape)]) -> Result<()> {
    heading(
        "Ten iterations on embeddings",
        "The whole call through Python, on `float32` rows and from the same centres. FCM chooses \
         its m. If scikit-learn converges sooner, as it does on blobs, all stop there.",
        "Rows | Shape | k-means | FCM | scikit-learn | faiss | k-means against the faster | FCM against it",
    );
    let (programs, function) = (&bench.programs, "embeddings.ten_iterations");
    for &case in cases {
        let [k_means, fcm] =
            METHODS.map(|it| programs.package::<f64>(function, arguments(it, case)));
        let [scikit_learn, faiss] =
            ["scikit-learn", "faiss"].map(|it| programs.peer(function, arguments(it, case)));
        let (ours, peers) = ([k_means?, fcm?], [scikit_learn?, faiss?]);
        row!(
            case.0,
            case.1,
            cells(ours, time),
            cells(peers, time),
            speedup(ours[0], &peers, 2.0..),
            speedup(ours[1], &peers, 1.0..)
        );
    }
    Ok(())
}

fn whole_fits(bench: &Bench, cases: &[(&str, Shape)]) -> Result<()> {
    heading(
        "Default fits on embeddings",
        "Through Python, with unscaled columns. The error is the sum of squared distances to the \
         nearest centre, which k-means minimises and FCM does not.",
        "Rows | Shape | Method | icc-knn | scikit-learn | Against it | Error over scikit-learn's",
    );
    let (programs, function) = (&bench.programs, "embeddings.whole_fit");
    for &case in cases {
        let peer: Option<(f64, f64)> = programs.peer(function, arguments("scikit-learn", case))?;
        let (peer_seconds, peer_error) = peer.unzip();
        for method in METHODS {
            let (seconds, error): (f64, f64) =
                programs.package(function, arguments(method, case))?;
            let share = peer_error.map(|peer| error / peer);
            row!(
                case.0,
                case.1,
                method,
                time(seconds),
                time(peer_seconds),
                speedup(seconds, &[peer_seconds], 1.0..),
                match method {
                    "kmeans" => percent(share, ..=100.0),
                    _ => percent(share, ..),
                }
            );
        }
    }
    Ok(())
}
