//! A clustering in a model file. Every format has the same records, but for the schema's. From
//! format 3 they are followed by whether blanks are filled, as the formats before always did.

use std::{path::Path, sync::Arc};

use fcm_core::parts;
use icc_format::{
    CLUSTERING, Envelope, FileFault,
    encoding::Encoding,
    record,
    record::{Open, Points, Store},
    schema::{Schema, SchemaV1, SchemaV2},
};
use serde::{Deserialize, Serialize};

use crate::{ClusterModel, Result};

impl ClusterModel {
    /// Writes a model file. An older file at `path` is replaced in one step, or left whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        icc_format::write(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads a model file.
    ///
    /// # Errors
    /// If it is unreadable, foreign, cut short, damaged, in a newer format or holds a classifier.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let model = Envelope::open(path.as_ref()).and_then(|it| Self::unpack(&it));
        Ok(model.map_err(|fault| fault.at(Some(path.as_ref())))?)
    }

    /// The bytes of a model file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let bytes = Envelope::seal(
            CLUSTERING,
            &(Clusters::<Schema>::store(self), self.fills_blanks),
        );
        Ok(bytes.map_err(|fault| fault.at(None))?)
    }

    /// Reads the bytes of a model file, and fails as [`load`](Self::load) does.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self> {
        let model = Envelope::read(&mut bytes).and_then(|it| Self::unpack(&it));
        Ok(model.map_err(|fault| fault.at(None))?)
    }

    /// Reads any format, and checks that the parts fit together.
    #[doc(hidden)]
    pub fn unpack(envelope: &Envelope) -> Result<Self, FileFault> {
        let model = match (envelope.kind, envelope.version) {
            (CLUSTERING, 1) => envelope.decode::<Clusters<SchemaV1>>()?.open(),
            (CLUSTERING, 2) => envelope.decode::<Clusters<SchemaV2>>()?.open(),
            (CLUSTERING, _) => {
                let (clusters, fills_blanks) = envelope.decode::<(Clusters<Schema>, bool)>()?;
                clusters.open().map(|model| Self {
                    fills_blanks,
                    ..model
                })
            }
            _ => return Err(FileFault::NotAClustering),
        };
        model.ok_or(FileFault::MISFIT)
    }
}

/// The payload, with the format's own record `S` of a schema.
#[derive(Serialize, Deserialize)]
struct Clusters<S> {
    schema: S,
    encoding: Encoding,
    clustering: Clustering,
    sizes: Vec<f64>,
    noise: f64,
}

impl<S: Open<icc_table::Schema>> Open<ClusterModel> for Clusters<S> {
    fn open(self) -> Option<ClusterModel> {
        let model = ClusterModel {
            schema: self.schema.open()?,
            encoding: self.encoding.open()?,
            clustering: self.clustering.open()?.into(),
            sizes: self.sizes,
            noise: self.noise,
            fills_blanks: true,
        };
        Some(model).filter(ClusterModel::is_valid)
    }
}

impl<S: Store<icc_table::Schema>> Store<ClusterModel> for Clusters<S> {
    fn store(model: &ClusterModel) -> Self {
        Self {
            schema: S::store(model.schema()),
            encoding: Encoding::store(model.encoding()),
            clustering: Clustering::store(&model.clustering().clone().into()),
            sizes: model.sizes().to_vec(),
            noise: model.noise(),
        }
    }
}

record!(struct Clustering for parts::Parts {
    method: Method,
    centres: Points,
    assigner: Assigner,
    attributes: Attributes,
    variance: f64,
    m: Option<f64>,
    iterations: usize,
    converged: bool,
    objective: f64,
    collapsed: bool,
});
record!(enum Method for fcm_core::Method {
    Fcm, KMeans, Fkcn, Gk, Gg, Pcm, Nc, Gnc, Fgnc, MFcm, JwFcm, Dpc,
    Agglomerative(linkage: Linkage),
    Divisive,
});
record!(enum Linkage for fcm_core::Linkage { Single, Complete, Average, Ward });
record!(enum Assigner for parts::Assigner {
    Euclidean(rule: Rule),
    Jeffreys { m: f64, columns: Vec<JeffreysColumn> },
    Ellipsoids(ellipsoids: Ellipsoids),
    NearestRow { tree: RowTree, labels: Vec<u32> },
});
record!(enum Rule for icc_kernels::Rule {
    Crisp,
    Fuzzy { m: f64 },
    Noise { m: f64, distance: f32 },
    Typical { m: f64, scales: Vec<f32>, shared: bool },
});
record!(struct JeffreysColumn for icc_kernels::JeffreysColumn { weight: f32, shift: f32 });
record!(struct Ellipsoids for icc_kernels::Ellipsoids {
    clusters: Vec<Ellipsoid>,
    logarithmic: bool,
    m: f64,
});
record!(struct Ellipsoid for icc_kernels::Ellipsoid {
    centre: Vec<f64>,
    whitening: Vec<f64>,
    offset: f64,
});
record!(enum Attributes for parts::Attributes {
    None,
    Covariances(matrices: Vec<Vec<f64>>),
    Cutoff(distance: f64),
    Hierarchy { merges: Vec<Merge>, leaf_clusters: Vec<u32> },
});
record!(struct Merge for fcm_core::Merge { left: usize, right: usize, height: f64, size: f64 });

/// The rows in the order of a k-d tree, and the column that splits each range.
#[derive(Serialize, Deserialize)]
pub struct RowTree(Points, Vec<u32>);

impl Open<Arc<parts::RowTree>> for RowTree {
    fn open(self) -> Option<Arc<parts::RowTree>> {
        Some(Arc::new(parts::RowTree::from_parts(self.0.open()?, self.1)))
    }
}

impl Store<Arc<parts::RowTree>> for RowTree {
    fn store(tree: &Arc<parts::RowTree>) -> Self {
        let (rows, axes) = tree.parts();
        Self(Points::store(rows), axes.to_vec())
    }
}
