//! The CSV of each row's cluster and memberships, written a batch at a time.

use anyhow::Result;
use icc_knn::{Monitor, cluster::ClusterModel};
use icc_table::{Field, Output, Reader, write_csv};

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
    let memberships = (1..=model.sizes().len()).map(|cluster| format!("membership_{cluster}"));
    let own: Vec<String> = ["cluster".to_owned()]
        .into_iter()
        .chain(memberships)
        .collect();
    let names = Vec::from_iter(carried.iter().map(|field| &field.name));
    Header::new(&names, &own).write(output)?;

    let parts = Parts {
        reader,
        features: &model.schema().features,
        carried,
        values_per_row: own.len() + model.encoding().width(),
    };
    parts.for_each(monitor, "writing", |features, carried| {
        let assigned = model.assign(features)?;
        Ok(write_csv(output, features.rows(), |row, line| {
            put_carried(line, carried, row);
            match assigned.labels[row] {
                Some(cluster) => line.integer(cluster + 1),
                None if assigned.empty[row] => line.text(""),
                None => line.text("noise"),
            }
            for &share in assigned.memberships.row(row) {
                line.fraction(share);
            }
        })?)
    })
}
