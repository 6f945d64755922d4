//! Column weights that minimise `Φ(w) = Σ w_l · D_l / geometric_mean(w)`, `D_l` being the
//! distortion in column `l`.

use icc_kernels::{Random, standard_normal};
use rand::RngExt;

use crate::seeding::lowest;

/// A distortion counts as at least this share of the largest, so that no weight is infinite.
const LEAST_DISTORTION: f64 = 1e-12;
const POPULATION: usize = 30;
const GENERATIONS: usize = 200;
const CROSSOVER_CHANCE: f64 = 0.8;
const MUTATION_CHANCE: f64 = 0.1;
const MUTATION_DEVIATION: f64 = 0.5;

/// Φ.
pub(super) fn cost(weights: &[f64], distortions: &[f64]) -> f64 {
    let terms = weights.iter().zip(floored(distortions));
    let total: f64 = terms.map(|(weight, distortion)| weight * distortion).sum();
    let logarithms: f64 = weights.iter().map(|weight| weight.ln()).sum();
    total / (logarithms / weights.len() as f64).exp()
}

/// The minimum itself: `w_l ∝ 1 / D_l`.
pub(super) fn exact(distortions: &[f64]) -> Vec<f64> {
    normalised(floored(distortions).map(f64::recip).collect())
}

/// A genetic search with one elite, two-way tournaments, blending and log-normal mutation.
pub(super) fn genetic(distortions: &[f64], random: &mut Random) -> Vec<f64> {
    let genes = distortions.len();
    let mut population = vec![normalised(vec![1.0; genes])];
    population.resize_with(POPULATION, || {
        normalised((0..genes).map(|_| 1.0 - random.random::<f64>()).collect())
    });
    let costs = |population: &[Vec<f64>]| -> Vec<f64> {
        population
            .iter()
            .map(|weights| cost(weights, distortions))
            .collect()
    };
    for _ in 0..GENERATIONS {
        let costs = costs(&population);
        let mut next = vec![population[lowest(costs.iter().copied())].clone()];
        next.resize_with(POPULATION, || {
            let [mother, father] = [(); 2].map(|()| &population[tournament(&costs, random)]);
            child(mother, father, random)
        });
        population = next;
    }
    population.swap_remove(lowest(costs(&population)))
}

fn tournament(costs: &[f64], random: &mut Random) -> usize {
    let [a, b] = [(); 2].map(|()| random.random_range(0..costs.len()));
    if costs[b] < costs[a] { b } else { a }
}

fn child(mother: &[f64], father: &[f64], random: &mut Random) -> Vec<f64> {
    let mut genes = mother.to_vec();
    let blends = random.random_bool(CROSSOVER_CHANCE);
    for (gene, other) in genes.iter_mut().zip(father) {
        if blends {
            *gene += random.random::<f64>() * (other - *gene);
        }
        if random.random_bool(MUTATION_CHANCE) {
            *gene *= (MUTATION_DEVIATION * standard_normal(random)).exp();
        }
    }
    normalised(genes)
}

fn floored(distortions: &[f64]) -> impl Iterator<Item = f64> {
    let largest = distortions
        .iter()
        .copied()
        .fold(f32::MIN_POSITIVE.into(), f64::max);
    distortions
        .iter()
        .map(move |distortion| distortion.max(LEAST_DISTORTION * largest))
}

fn normalised(mut weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.iter_mut().for_each(|weight| *weight /= total);
    weights
}
