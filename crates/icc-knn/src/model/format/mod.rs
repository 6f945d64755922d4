//! The model file: an envelope around plain records, which stand apart from the working types.
//!
//! bincode stores no names, so the order and types of a record's fields are the format. A released
//! record never changes. When a working type does, write its conversion by hand, and give the
//! newest format a record of its own.

#[macro_use]
mod record;

mod clustering;
mod description;
mod encoding;
mod envelope;
mod schema;
mod v1;
mod v2;

pub(super) use self::description::widened;
pub(super) use self::envelope::{Envelope, write};
pub use self::envelope::{FORMAT_VERSION, FileFault};
use self::record::{Open, Store};
use super::{Model, Saved};
use crate::cluster::ClusterModel;

const CLASSIFIER: u32 = 1;
const CLUSTERING: u32 = 2;

/// Reads any format, and checks that the parts fit together.
pub(super) fn unpack(envelope: Envelope) -> Result<Saved, FileFault> {
    let classifier = |parts: Option<_>| parts.and_then(Model::new).map(Saved::Classifier);
    let clustering = |model: Option<_>| model.map(Saved::Clustering);
    let saved = match (envelope.version, envelope.kind) {
        (1, CLASSIFIER) => classifier(envelope.decode::<v1::Classifier>()?.open()),
        (1, CLUSTERING) => clustering(envelope.decode::<v1::Clusters>()?.open()),
        (_, CLASSIFIER) => classifier(envelope.decode::<v2::Classifier>()?.open()),
        (_, CLUSTERING) => clustering(envelope.decode::<v2::Clusters>()?.open()),
        _ => return Err(FileFault::Damaged("it holds an unknown kind of model")),
    };
    saved.ok_or(FileFault::Damaged("its parts do not fit together"))
}

pub(super) fn pack_classifier(model: &Model) -> Result<Vec<u8>, FileFault> {
    Envelope::seal(CLASSIFIER, &v2::Classifier::store(&model.parts))
}

pub(super) fn pack_clustering(model: &ClusterModel) -> Result<Vec<u8>, FileFault> {
    Envelope::seal(CLUSTERING, &v2::Clusters::store(model))
}
