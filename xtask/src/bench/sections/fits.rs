//! The same whole fit through each of our three interfaces.

use anyhow::Result;
use fcm_core::{Method, Settings};
use icc_knn::{DataOptions, Dataset, Trainer};
use serde_json::json;

use crate::{
    bench::{
        Bench,
        inputs::{Shape, fixture, name},
        table::{cells, figure, heading, row, speedup, time},
    },
    shell::read,
};

pub fn run(bench: &Bench) -> Result<()> {
    let (inputs, programs, timer) = (&bench.inputs, &bench.programs, bench.timer);
    heading(
        "Whole FCM fits",
        "At m = 2, each to its own default tolerance: ten starts for us, one for the peers. The \
         command also starts up, reads the file and computes every index.",
        "Shape | Rust | Command | Python | scikit-fuzzy | fuzzy-c-means | e1071 | Python against the fastest",
    );
    for shape in [Shape(150, 4, 3), Shape(10_000, 8, 7), Shape(300_000, 4, 8)] {
        let blobs = inputs.blobs(shape)?;
        let (path, points, clusters) = (&blobs.path, blobs.points()?, blobs.clusters());
        let settings = Settings::new(Method::Fcm).m(2.0);
        let mut cli = programs.cli(&format!("cluster {{}} -m 2 --clusters {clusters}"), &[path])?;
        let ours = [
            timer.seconds(|| Ok(settings.fit(&points.block(), clusters)?))?,
            timer.seconds(|| read(&mut cli))?,
            programs.package("with_icc_knn.fcm", json!([path, clusters]))?,
        ];
        let peers = [
            programs.peer("with_skfuzzy.fit", json!([path, clusters]))?,
            programs.fuzzy_c_means("with_fcmeans.fit", json!([path, clusters, "FCM"]))?,
            programs.e1071_seconds("fit", &blobs, 2.0)?,
        ];
        row!(
            blobs.shape,
            cells(ours, time),
            cells(peers, time),
            speedup(ours[2], &peers, ..)
        );
    }

    heading(
        "Training through each interface",
        "On all rows. The command also starts up, reads the file and saves the model.",
        "Table | Rust | Command | Python",
    );
    let model = inputs.scratch()?;
    for (path, most) in [
        (fixture("iris"), Some(100.0)),
        (inputs.long_table(100_000)?, None),
    ] {
        let data = Dataset::open(&path, &DataOptions::default())?;
        let mut cli = programs.cli("train {} -o {}", &[&path, model.path()])?;
        let ours = [
            timer.seconds(|| Ok(Trainer::new().train(&data)?))?,
            timer.seconds(|| read(&mut cli))?,
            programs.package("with_icc_knn.train", json!([path]))?,
        ];
        let cell =
            |seconds| most.map_or(time(seconds), |most| figure(1e3 * seconds, " ms", ..=most));
        row!(name(&path), cells(ours, cell));
    }
    Ok(())
}
