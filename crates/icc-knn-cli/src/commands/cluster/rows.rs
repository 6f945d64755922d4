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
    let memberships = Vec::from_iter(clusters.iter().map(|it| format!("membership_{it}")));
    let mut own = vec![("cluster", CellType::Text)];
    own.extend(
        memberships
            .iter()
            .map(|name| (name.as_str(), CellType::Fraction)),
    );
    let names = Vec::from_iter(carried.iter().map(|field| &field.name));
    let header = Header::new(&names, &own);
    let mut table = header.writer(output)?;

    let parts = Parts {
        reader,
        features: &model.schema().features,
        carried,
        values_per_row: own.len() + model.encoding().width(),
    };
    parts.for_each(monitor, "writing", |features, carried| {
        let assigned = model.assign(features)?;
        Ok(table.write(output, features.rows(), |row, line| {
            put_carried(line, carried, row);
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
