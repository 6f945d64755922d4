//! An evolution strategy on the logarithms of one recipe's numbers.
//!
//! Each table is learnt twice with one seed, after a random change and after its opposite. The
//! difference estimates the slope along that change (Spall 1992).

use std::time::{Duration, Instant};

use anyhow::Result;
use icc_kernels::random_stream;
use icc_knn::{Dataset, DenseRecipe, Design};
use rand::RngExt;

use super::{
    numbers::{self, Numbers},
    tables::{Tables, measure},
};

/// A recipe is tuned on the tables where the logarithm of its loss is within this of the best one's.
const NEAR_BEST: f64 = 0.012;
/// Each logarithm is tried this far to either side.
const CHANGE: f64 = 0.3;
/// No table's difference counts for more than this.
const LARGEST_DIFFERENCE: f64 = 0.04;
/// How far a logarithm moves for a difference of one on one table. It falls to zero as time runs out.
const RATE: f64 = 1.2;
/// A place fills whole registers, so this stays as it is.
const FIXED: &str = "dimensions";

fn alone(recipe: DenseRecipe) -> Design {
    Design {
        recipes: vec![recipe],
        has_regression: true,
        most_votes: 1,
    }
}

/// For each recipe, the tables that it suits about best.
pub fn suited<'a>(tables: &'a Tables, design: &Design) -> Result<Vec<Vec<&'a Dataset>>> {
    let mut suited = vec![Vec::new(); design.recipes.len()];
    for table in &tables.0 {
        let outcomes = measure(&Vec::from_iter(
            design.recipes.iter().map(|&it| (alone(it), table, 0)),
        ))?;
        let least = outcomes
            .iter()
            .map(|it| it.loss)
            .fold(f64::INFINITY, f64::min);
        for (own, outcome) in suited.iter_mut().zip(outcomes) {
            own.extend((outcome.loss < least + NEAR_BEST).then_some(table));
        }
    }
    Ok(suited)
}

/// Searches for so much `time`. A halving of the time of a fit is worth the `price`.
pub fn tuned(
    mut recipe: DenseRecipe,
    tables: &[&Dataset],
    time: Duration,
    price: f64,
) -> Result<DenseRecipe> {
    let (start, random) = (Instant::now(), &mut random_stream(0, 0));
    while start.elapsed() < time && !tables.is_empty() {
        let (mut changes, mut jobs) = (Vec::new(), Vec::new());
        for _ in 0..2 * rayon::current_num_threads() {
            let mut change = numbers::of(recipe)?;
            change
                .values_mut()
                .for_each(|it| *it = if random.random() { 1.0 } else { -1.0 });
            let (table, seed) = (tables[random.random_range(..tables.len())], random.random());
            for side in [CHANGE, -CHANGE] {
                jobs.push((alone(moved(recipe, &change, side)?), table, seed));
            }
            changes.push(change);
        }
        let left = 1.0 - start.elapsed().div_duration_f64(time);
        for (change, pair) in changes.iter().zip(measure(&jobs)?.chunks(2)) {
            let loss = (pair[0].loss - pair[1].loss).clamp(-LARGEST_DIFFERENCE, LARGEST_DIFFERENCE);
            let difference = loss + price * (pair[0].time - pair[1].time) / 2_f64.ln();
            recipe = moved(recipe, change, -RATE * left * difference)?;
        }
    }
    Ok(recipe)
}

/// Moves each logarithm so many times its `change`. A share moves by its odds.
fn moved(recipe: DenseRecipe, change: &Numbers, times: f64) -> Result<DenseRecipe> {
    numbers::changed(recipe, |name, number| {
        let factor = (times * change[name]).exp();
        *number = match name {
            FIXED => *number,
            "dropout" => *number * factor / (1.0 - *number + *number * factor),
            _ => *number * factor,
        };
    })
}
