//! The hardware and versions that head the results.

use std::{env::consts, fs};

use anyhow::Result;
use icc_kernels::simd::level_name;
use serde_json::json;

use super::Bench;
use crate::shell::{command, read};

pub fn describe(Bench { programs, .. }: &Bench) -> Result<()> {
    let processor = system_fact("/proc/cpuinfo", "model name").unwrap_or(consts::ARCH.into());
    let memory = system_fact("/proc/meminfo", "MemTotal");
    let kibibytes = memory.and_then(|it| it.trim_end_matches(" kB").parse::<u64>().ok());
    let memory = kibibytes.map_or(String::new(), |it| {
        format!(", {} GiB", it.div_ceil(1 << 20))
    });
    let (threads, rustc) = (
        rayon::current_num_threads(),
        read(command("rustc").arg("-V"))?,
    );
    let peers: [Option<String>; 3] = [
        programs.peer(
            "versions.describe",
            json!([
                "scikit-learn",
                "scikit-fuzzy",
                "pandas",
                "pyarrow",
                "scipy",
                "catboost",
                "xgboost",
                "lightgbm"
            ]),
        )?,
        programs.fuzzy_c_means("versions.describe", json!(["fuzzy-c-means"]))?,
        programs.e1071(&[&"version"])?,
    ];
    println!("# Benchmarks\n");
    println!("- {processor}, {threads} threads{memory}, {}", consts::OS);
    println!(
        "- icc-knn {} on {}, {}",
        env!("CARGO_PKG_VERSION"),
        level_name(),
        rustc.trim()
    );
    peers.iter().flatten().for_each(|peer| println!("- {peer}"));
    println!(
        "\nA time is the best of several runs, or a single run if that takes over 0.6 s. Peers \
         may use every thread, and get the array layout and precision that they are fastest on. \
         Shapes are rows × columns × clusters. Targets stand in brackets."
    );
    Ok(())
}

fn system_fact(file: &str, key: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let line = text.lines().find(|line| line.starts_with(key))?;
    Some(line.split_once(':')?.1.trim().into())
}
