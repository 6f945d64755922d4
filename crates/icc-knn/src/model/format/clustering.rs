//! The records of a clustering, which every format shares.

use serde::{Deserialize, Serialize};

use super::{
    encoding::Encoding,
    record::{Open, Store},
};
use crate::cluster::ClusterModel;

/// The payload, with the format's own record `S` of a schema.
#[derive(Serialize, Deserialize)]
pub(super) struct Clusters<S>(S, Encoding, fcm_core::Clustering, Vec<f64>, f64);

impl<S: Open<icc_table::Schema>> Open<ClusterModel> for Clusters<S> {
    fn open(self) -> Option<ClusterModel> {
        let parts = (self.0.open()?, self.1.open()?, self.2, self.3, self.4);
        let layout = bincode::config::legacy();
        let bytes = bincode::serde::encode_to_vec(parts, layout).ok()?;
        Some(bincode::serde::decode_from_slice(&bytes, layout).ok()?.0)
    }
}

impl<S: Store<icc_table::Schema>> Store<ClusterModel> for Clusters<S> {
    fn store(model: &ClusterModel) -> Self {
        let (schema, encoding) = (S::store(model.schema()), Encoding::store(model.encoding()));
        let (clustering, sizes) = (model.clustering().clone(), model.sizes().to_vec());
        Self(schema, encoding, clustering, sizes, model.noise())
    }
}
