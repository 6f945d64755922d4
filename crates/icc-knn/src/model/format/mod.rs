//! The records of a classifier in each format, and the choice among them.

mod description;
mod v1;
mod v2;
mod v3;

use icc_format::{
    CLASSIFIER, Envelope, FileFault,
    record::{Open, Store},
};

use super::Model;

/// Reads a classifier in any format, and checks that its parts fit together.
pub(super) fn unpack(envelope: &Envelope) -> Result<Model, FileFault> {
    let parts = match envelope.version {
        1 => envelope.decode::<v1::Classifier>()?.open(),
        2 => envelope.decode::<v2::Classifier>()?.open(),
        _ => envelope.decode::<v3::Classifier>()?.open(),
    };
    parts.and_then(Model::new).ok_or(FileFault::MISFIT)
}

pub(super) fn pack(model: &Model) -> Result<Vec<u8>, FileFault> {
    Envelope::seal(CLASSIFIER, &v3::Classifier::store(&model.parts))
}
