//! The records of a classifier in each format, and the choice among them.

mod description;
mod v1;
mod v2;
mod v3;

use icc_format::{
    CLASSIFIER, Envelope, FileFault,
    record::{Open, Store},
};

use super::{Model, Saved};
use crate::cluster::ClusterModel;

/// Reads any format, and checks that the parts fit together.
pub(super) fn unpack(envelope: Envelope) -> Result<Saved, FileFault> {
    let parts = match (envelope.kind, envelope.version) {
        (CLASSIFIER, 1) => envelope.decode::<v1::Classifier>()?.open(),
        (CLASSIFIER, 2) => envelope.decode::<v2::Classifier>()?.open(),
        (CLASSIFIER, _) => envelope.decode::<v3::Classifier>()?.open(),
        _ => return ClusterModel::unpack(&envelope).map(Saved::Clustering),
    };
    let model = parts.and_then(Model::new).ok_or(FileFault::MISFIT)?;
    Ok(Saved::Classifier(model))
}

pub(super) fn pack(model: &Model) -> Result<Vec<u8>, FileFault> {
    Envelope::seal(CLASSIFIER, &v3::Classifier::store(&model.parts))
}
