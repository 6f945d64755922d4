//! `cargo xtask tune`: finds the recipes' numbers again on a folder of tables, and prints what each
//! mechanism of the default preset is worth.

mod numbers;
mod search;
mod tables;
mod worth;

use std::{path::PathBuf, time::Duration};

use anyhow::Result;
use icc_knn::Design;

use self::tables::Tables;

#[derive(clap::Args)]
pub struct Args {
    /// Folders of CSV files, each with its label in the last column
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The name of their column of amounts, to tune the recipes for amounts
    #[arg(long, value_name = "COL")]
    target: Option<String>,
    /// How long to search for each recipe's numbers. With 0 they stay as they are
    #[arg(long, default_value_t = 600)]
    seconds: u64,
    /// The recipes to tune, by their places from 0 [default: all]
    #[arg(long, value_delimiter = ',', value_name = "PLACES")]
    recipes: Vec<usize>,
    /// Start from other numbers, such as dropout=0.5 for all recipes or 2.dropout=0.5 for one
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// The share of the loss that half the training time is worth
    #[arg(long, default_value_t = 0.007)]
    price: f64,
    /// The seeds on which each mechanism is measured. With 0 none is
    #[arg(long, default_value_t = 3)]
    seeds: u64,
}

pub fn run(args: Args) -> Result<()> {
    let (tables, mut design) = (
        Tables::open(&args.folders, &args.target)?,
        Design::usual(args.target.is_some()),
    );
    for setting in &args.set {
        numbers::set(&mut design.recipes, setting)?;
    }
    if args.seconds > 0 {
        let suited = search::suited(&tables, &design)?;
        for (place, suited) in suited.iter().enumerate() {
            if args.recipes.is_empty() || args.recipes.contains(&place) {
                let (start, time) = (design.recipes[place], Duration::from_secs(args.seconds));
                design.recipes[place] = search::tuned(start, suited, time, args.price)?;
                eprintln!("Tuned recipe {place} on {} tables", suited.len());
            }
        }
        println!("{}", numbers::table(&design.recipes)?);
    }
    if args.seeds > 0 {
        worth::print(&tables, &design, args.seeds)?;
    }
    Ok(())
}
