//! One thread against two.

use std::path::Path;

use anyhow::Result;
use fcm_core::{Linkage, Method, Settings};
use icc::{Index, Partition};
use rayon::ThreadPoolBuilder;

use super::{classify, clusterers::name, fcm::HEADLINES, sweep};
use crate::bench::{
    Bench,
    inputs::{Shape, read_table},
    table::{figure, heading, row, time},
};

pub fn run(bench: &Bench) -> Result<()> {
    let (inputs, programs, timer) = (&bench.inputs, &bench.programs, bench.timer);
    let (model, output) = (classify::model(bench)?, inputs.scratch()?);
    heading(
        "One thread against two",
        "The commands run on a million rows.",
        "Work | One | Two | Gain",
    );
    let compare = |work: &str, seconds: &(dyn Fn() -> Result<f64> + Sync)| {
        let on = |threads| {
            ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()?
                .install(seconds)
        };
        print(work, on(1)?, on(2)?);
        anyhow::Ok(())
    };
    let fcm = HEADLINES.map(|(shape, _)| (Method::Fcm, shape));
    let others = [
        (Method::KMeans, HEADLINES[1].0),
        (Method::Gk, Shape(50_000, 17, 7)),
    ];
    for (method, shape) in fcm.into_iter().chain(others) {
        let blobs = inputs.blobs(shape)?;
        let points = blobs.points()?;
        compare(&format!("{method} iteration, {}", blobs.shape), &|| {
            timer.iteration(Settings::new(method).m(2.0), &points, shape.2)
        })?;
    }
    for (method, rows) in [
        (Method::Divisive, 1_000_000),
        (Method::Dpc, 30_000),
        (Method::Agglomerative(Linkage::Single), 100_000),
        (Method::Agglomerative(Linkage::Ward), 100_000),
        (Method::Agglomerative(Linkage::Average), 20_000),
    ] {
        let blobs = inputs.blobs(Shape(rows, 8, 8))?;
        let points = blobs.points()?;
        compare(&format!("{} fit, {}", name(method), blobs.shape), &|| {
            timer.seconds(|| Ok(Settings::new(method).fit(&points.block(), 8)?))
        })?;
    }
    let blobs = inputs.blobs(Shape(20_000, 16, 8))?;
    let points = blobs.points()?;
    let labels: Vec<u32> = (0..8).cycle().take(points.rows()).collect();
    compare(&format!("silhouette, {}", blobs.shape), &|| {
        timer.seconds(|| Ok(Partition::crisp(&points.block(), &labels)?.score(Index::Silhouette)?))
    })?;
    let table = inputs.long_table(1_000_000)?;
    compare("reading CSV", &|| timer.seconds(|| read_table(&table)))?;

    let command = |work, words, paths: &[&Path]| {
        let on = |threads| programs.measure_cli(&format!("{words} --threads {threads}"), paths);
        print(work, on(1)?.seconds, on(2)?.seconds);
        anyhow::Ok(())
    };
    command(
        "`cluster`",
        "cluster {}",
        &[&inputs.blobs(sweep::SHAPE)?.path],
    )?;
    command("`train`", "train {} -o {}", &[&table, output.path()])?;
    command(
        "`classify`",
        classify::COMMAND,
        &[model.path(), &table, output.path()],
    )
}

fn print(work: &str, one: f64, two: f64) {
    row!(work, time(one), time(two), figure(one / two, "×", 1.7..));
}
