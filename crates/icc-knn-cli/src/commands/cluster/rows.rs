//! The table of each row's cluster and memberships, written a batch at a time.

use anyhow::Result;
use icc_knn::{Monitor, cluster::ClusterModel};
use icc_table::{CellType, Field, Output, Reader};

use crate::{
    answers::{Header, put_carried},
    parts::Parts,
};

pub fn write(
    output: &mut Output,
    reader: &Reader,
    model: &ClusterModel,
    carried: &[Field],
    monitor: &Monitor,
) -> Result<()> {
    // They are text, since `noise` stands among them.
    let clusters = Vec::from_iter((1..=model.sizes().len()).map(|number| number.to_string()));
    let names = carried.iter().map(|field| &field.name);
    let header = Header::new(names, &[("cluster", CellType::Text)], &clusters, &[]);
    let mut table = header.writer(output)?;

    let parts = Parts {
        reader,
        features: &model.schema().features,
        carried,
        values_per_row: 1 + clusters.len() + model.encoding().width(),
    };
    parts.for_each(monitor, "writing", |part| {
        let assigned = model.assign(&part.features)?;
        Ok(table.write(output, part.features.rows(), |row, line| {
            put_carried(line, &part.carried, row);
            match assigned.labels[row] {
                Some(cluster) => line.text(&clusters[cluster]),
                None if assigned.empty[row] => line.text(""),
                None => line.text("noise"),
            }
            for &share in assigned.memberships.row(row) {
                line.fraction(share);
            }
        })?)
    })?;
    Ok(table.finish(output)?)
}
