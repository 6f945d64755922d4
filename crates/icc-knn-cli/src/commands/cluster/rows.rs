//! The CSV of each row's cluster and memberships, written a batch at a time.

use std::io::Write;

use anyhow::Result;
use icc_knn::{Monitor, cluster::ClusterModel};
use icc_table::{Field, Reader, write_csv};

use crate::answers::{VALUES_IN_FLIGHT, carried_name, parts, put_carried};

pub fn write(
    output: &mut dyn Write,
    reader: &Reader,
    model: &ClusterModel,
    carried: Vec<Field>,
    monitor: &Monitor,
) -> Result<()> {
    let memberships = (1..=model.sizes().len()).map(|cluster| format!("membership_{cluster}"));
    let own: Vec<String> = ["cluster".to_owned()]
        .into_iter()
        .chain(memberships)
        .collect();
    let header = carried
        .iter()
        .map(|field| carried_name(&field.name, &own))
        .chain(own.clone());
    write_csv(output, 1, |_, line| {
        header.clone().for_each(|name| line.text(&name))
    })?;

    let features = &model.schema().features;
    let fields = [features.as_slice(), &carried].concat();
    let most_rows = VALUES_IN_FLIGHT.div_ceil(own.len() + model.encoding().width());
    let mut batches = reader.batches(&fields);
    while let Some(batch) = batches.next() {
        for mut part in parts(batch?, most_rows) {
            let carried = part.split_off(features.len());
            let assigned = model.assign(&part)?;
            write_csv(output, part.rows(), |row, line| {
                put_carried(line, &carried, row);
                match assigned.labels[row] {
                    Some(cluster) => line.integer(cluster + 1),
                    None if assigned.empty[row] => line.text(""),
                    None => line.text("noise"),
                }
                assigned
                    .memberships
                    .row(row)
                    .iter()
                    .for_each(|&share| line.fraction(share));
            })?;
        }
        monitor.report("writing", (batches.progress() * 100.0) as u64, 100)?;
    }
    Ok(())
}
