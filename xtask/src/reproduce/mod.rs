//! `cargo xtask reproduce`: reruns the published experiments, and prints their figures beside ours.

mod blobs;
mod classifiers;
mod data;
mod distances;
mod generators;
mod noise;
mod table;

use std::{fs, path::PathBuf};

use anyhow::{Result, ensure};

use self::data::Folder;
use crate::shell::root;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with semeion.csv, glass.csv, pima.csv, thyroid.csv, d31.csv, s1.csv and spiral.csv,
    /// each with its label in a last column named class. Those that are missing are skipped
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Write fixtures/four-classes.csv anew instead
    #[arg(long, conflicts_with = "data")]
    write_fixture: bool,
}

pub fn run(args: Args) -> Result<()> {
    if args.write_fixture {
        return Ok(fs::write(fixture_path(), four_classes_csv())?);
    }
    if let Some(data) = &args.data {
        ensure!(data.is_dir(), "{} is not a folder", data.display());
    }
    let folder = Folder(args.data);
    println!("Where a figure was published, a cell reads published / measured.\n");
    println!("{}", blobs::three()?);
    println!("{}", blobs::five()?);
    println!("{}", blobs::five_overlapping()?);
    println!("{}", classifiers::four_classes()?);
    if let Some(table) = classifiers::digits(&folder)? {
        println!("{table}");
    }
    println!("{}", noise::twelve_points()?);
    println!("{}", noise::noisy_sets()?);
    println!("{}", distances::mahalanobis(&folder)?);
    println!("{}", distances::jeffreys(&folder)?);
    print!("{}", distances::jeffreys_in_noise()?);
    Ok(())
}

fn fixture_path() -> PathBuf {
    root().join("fixtures/four-classes.csv")
}

fn four_classes_csv() -> String {
    let set = generators::four_classes(0);
    let line = |(row, &class): (&[f32], &u32)| {
        let name = generators::FOUR_CLASSES[class as usize];
        format!("{:.2},{:.2},{name}\n", row[0], row[1])
    };
    let lines: String = set.points.iter().zip(&set.classes).map(line).collect();
    format!("x,y,class\n{lines}")
}

#[test]
fn the_fixture_is_what_the_generator_gives() {
    let stored = fs::read_to_string(fixture_path()).unwrap();
    assert!(stored.lines().eq(four_classes_csv().lines()));
}
