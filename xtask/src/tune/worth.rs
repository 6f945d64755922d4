//! What each mechanism is worth: the loss and the time without it, over those with it.

use anyhow::Result;
use icc_knn::Design;

use super::{
    numbers,
    tables::{Outcome, Tables, measure},
};

/// The settings that switch a mechanism of the descent off.
const SWITCHES: [(&str, &str); 9] = [
    ("Points in the descent", "points_scale=0"),
    ("Gains", "gain_rate=0"),
    ("Fine knots", "fine_rate=0"),
    ("Dropout of prototypes", "dropout=0"),
    ("Dropout of cells", "cell_dropout=0"),
    ("Noise on numbers", "noise=0"),
    ("Label noise", "label_noise=1e-9"),
    ("A limit on errors", "largest_error=1e9"),
    ("Weaker regularisers for more rows", "relaxation=1"),
];

pub fn print(tables: &Tables, design: &Design, seeds: u64) -> Result<()> {
    let mut variants = vec![
        (
            "The fit of points alone".to_owned(),
            Design {
                has_regression: false,
                ..design.clone()
            },
        ),
        (
            "A second vote".to_owned(),
            Design {
                most_votes: 1,
                ..design.clone()
            },
        ),
    ];
    for (name, setting) in SWITCHES {
        let mut variant = design.clone();
        numbers::set(&mut variant.recipes, setting)?;
        // A number that is zero belongs to the other kind of target.
        let number = setting.split('=').next().unwrap_or_default();
        if numbers::of(design.recipes[0])?[number] > 0.0 {
            variants.push((name.to_owned(), variant));
        }
    }
    for place in 0..design.recipes.len() {
        let mut variant = design.clone();
        variant.recipes.remove(place);
        variants.push((format!("Recipe {place}"), variant));
    }

    let run = |design: &Design| {
        let of_table = |table| (0..seeds).map(move |seed| (design.clone(), table, seed));
        measure(&Vec::from_iter(tables.0.iter().flat_map(of_table)))
    };
    let with = run(design)?;
    println!("| Without | Loss | Median | Worst | Time of the search |\n|---|--:|--:|--:|--:|");
    for (name, variant) in variants {
        let without = run(&variant)?;
        let by_table = |figure: fn(&Outcome) -> f64| {
            let gaps = Vec::from_iter(
                without
                    .iter()
                    .zip(&with)
                    .map(|(a, b)| figure(a) - figure(b)),
            );
            let mut gaps = Vec::from_iter(gaps.chunks(seeds as usize).map(mean));
            gaps.sort_by(f64::total_cmp);
            gaps
        };
        let (losses, times) = (by_table(|it| it.loss), by_table(|it| it.time));
        let figures = [
            mean(&losses),
            losses[losses.len() / 2],
            losses[losses.len() - 1],
        ];
        let [all, median, worst] = figures.map(f64::exp);
        println!(
            "| {name} | {all:.3} | {median:.3} | {worst:.3} | {:.2} |",
            mean(&times).exp()
        );
    }
    Ok(())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
