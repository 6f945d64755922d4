//! Trains on a table and prints the model's map as an SVG file. The README's picture is
//!
//! ```sh
//! cargo run -p icc-knn-report --example map -- fixtures/four-classes.csv > docs/map.svg
//! ```

use icc_knn::{DataOptions, Dataset, Trainer};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: map DATA")?;
    let data = Dataset::open(path, &DataOptions::default())?;
    let model = Trainer::new().train(&data)?.model;
    print!("{}", icc_knn_report::map_svg(&model, Some(&data))?);
    Ok(())
}
