//! The kernels against plain `f64` versions, at awkward sizes and on every instruction set.

mod pass;
mod vector;
mod wide;

use icc_kernels::{Points, random_stream, simd, standard_normal};

fn normal_points(rows: usize, columns: usize, seed: u64) -> Points {
    let mut random = random_stream(seed, 0);
    Points::new(
        (0..rows * columns)
            .map(|_| standard_normal(&mut random) as f32)
            .collect(),
        columns,
    )
}

fn plain_distance(a: &[f32], b: &[f32]) -> f64 {
    a.iter()
        .zip(b)
        .map(|(&a, &b)| (f64::from(a) - f64::from(b)).powi(2))
        .sum()
}

/// The instruction set is fixed for a process, so the suite runs itself again for each.
#[test]
fn every_instruction_set_passes() {
    if let Ok(name) = std::env::var("ICC_KNN_SIMD") {
        return assert_eq!(simd::level_name(), name);
    }
    for (name, _) in simd::levels() {
        let suite = std::env::current_exe().unwrap();
        let run = std::process::Command::new(suite)
            .env("ICC_KNN_SIMD", name)
            .output()
            .unwrap();
        assert!(
            run.status.success(),
            "{name}: {}",
            String::from_utf8_lossy(&run.stdout)
        );
    }
}
