//! Seeded random streams that do not depend on the platform or on thread scheduling.

use rand::{RngExt, SeedableRng};

/// The project's one generator.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// The generator for task number `stream` of a run with this `seed`.
pub fn random_stream(seed: u64, stream: u64) -> Random {
    Random::seed_from_u64(Random::seed_from_u64(seed).random::<u64>() ^ stream)
}

/// A draw from the standard normal distribution (Box and Muller).
pub fn standard_normal(random: &mut Random) -> f64 {
    let radius = (-2.0 * (1.0 - random.random::<f64>()).ln()).sqrt();
    radius * (std::f64::consts::TAU * random.random::<f64>()).cos()
}
