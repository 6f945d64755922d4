//! Prints an SVG picture of a model's main columns, and of why it answers one row as it does.
//! The README's is row 38 of `fixtures/penguins.csv`, by a model that was trained on it with `--label species`.

use icc_knn::{
    Model,
    table::{ReadOptions, Reader},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [model, data, row] = &Vec::from_iter(std::env::args().skip(1))[..] else {
        return Err("usage: explanation MODEL DATA ROW".into());
    };
    let model = Model::load(model)?;
    let (reader, schema) = Reader::open_for(model.schema(), &[data], &ReadOptions::default())?;
    let table = reader.read(&schema.features)?;
    let row = row
        .parse::<usize>()?
        .checked_sub(1)
        .ok_or("ROW counts from 1")?;
    print!("{}", icc_knn_report::explanation_svg(&model, &table, row)?);
    Ok(())
}
