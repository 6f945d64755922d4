//! Saving and loading the kinds of model that a file can hold.

use std::{io::Read, path::Path};

use icc_format::{CLASSIFIER, Envelope, FileFault};
use icc_table::{Schema, Table};
use serde::Serialize;

use super::{ClusterInspection, Inspection, Model, Predictions, clustering, format};
use crate::{Result, cluster::ClusterModel, encoding::Encoding};

/// Whatever a model file holds.
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "a program holds one or two")]
pub enum Saved {
    /// What `icc-knn train` writes.
    Classifier(Model),
    /// What `icc-knn cluster --save` writes.
    Clustering(ClusterModel),
}

impl Saved {
    /// Reads a file.
    ///
    /// # Errors
    /// If it is unreadable, foreign, cut short, damaged or in a newer format.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let saved = Envelope::open(path).and_then(Self::unpack);
        Ok(saved.map_err(|fault| fault.at(Some(path)))?)
    }

    /// Reads the bytes of a file.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self> {
        Self::read(&mut bytes, None)
    }

    /// The same from a stream, which messages call `name`.
    pub fn read(input: &mut dyn Read, name: Option<&Path>) -> Result<Self> {
        let saved = Envelope::read(input).and_then(Self::unpack);
        Ok(saved.map_err(|fault| fault.at(name))?)
    }

    fn unpack(envelope: Envelope) -> Result<Self, FileFault> {
        match envelope.kind {
            CLASSIFIER => format::unpack(&envelope).map(Self::Classifier),
            _ => ClusterModel::unpack(&envelope).map(Self::Clustering),
        }
    }

    /// As [`Model::save`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        icc_format::write(path.as_ref(), &self.to_bytes()?)
    }

    /// As [`Model::to_bytes`].
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        match self {
            Self::Classifier(model) => model.to_bytes(),
            Self::Clustering(model) => Ok(model.to_bytes()?),
        }
    }

    /// As [`Model::inputs`].
    pub fn inputs(&self) -> &[String] {
        match self {
            Self::Classifier(model) => model.inputs(),
            Self::Clustering(model) => model.encoding().names(),
        }
    }

    /// What [`Reader::open_for`](icc_table::Reader::open_for) needs to find the model's columns.
    pub fn schema(&self) -> &Schema {
        match self {
            Self::Classifier(model) => model.schema(),
            Self::Clustering(model) => model.schema(),
        }
    }

    /// The names of the classes or clusters.
    pub fn classes(&self) -> Vec<String> {
        match self {
            Self::Classifier(model) => model.classes().to_vec(),
            Self::Clustering(model) => clustering::names(model),
        }
    }

    /// How rows become points.
    pub fn encoding(&self) -> &Encoding {
        match self {
            Self::Classifier(model) => model.encoding(),
            Self::Clustering(model) => model.encoding(),
        }
    }

    /// Classifies a table, as [`Model::predict`] does. A clustering answers with classes named
    /// `1`, `2`, …, and only a far-out value makes a row unfamiliar to it.
    ///
    /// # Errors
    /// If a feature is absent, or a numeric one holds other text.
    pub fn predict(&self, table: &Table) -> Result<Predictions> {
        match self {
            Self::Classifier(model) => model.predict(table),
            Self::Clustering(model) => clustering::predict(model, table),
        }
    }

    /// The same for rows that the [schema](Self::schema) has already [conformed](Schema::conform).
    #[doc(hidden)]
    pub fn predict_conformed(&self, table: &Table) -> Result<Predictions> {
        match self {
            Self::Classifier(model) => model.answer(table, &model.classes, &|votes| votes),
            Self::Clustering(model) => {
                Ok(clustering::predict_encoded(model, &model.encode(table)?))
            }
        }
    }

    /// As [`Model::predict_rows`].
    pub fn predict_rows<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Result<Predictions> {
        match self {
            Self::Classifier(model) => model.predict_rows(values),
            Self::Clustering(model) => clustering::predict_rows(model, values),
        }
    }

    /// Serialises as the [`Inspection`] or the [`ClusterInspection`] does.
    pub fn inspect(&self) -> impl Serialize + use<> {
        #[derive(Serialize)]
        #[serde(untagged)]
        enum Either {
            Classifier(Box<Inspection>),
            Clustering(Box<ClusterInspection>),
        }
        match self {
            Self::Classifier(model) => Either::Classifier(model.inspect().into()),
            Self::Clustering(model) => Either::Clustering(ClusterInspection::of(model).into()),
        }
    }

    /// The classifier that a file holds. `path` names the file if it holds a clustering.
    pub fn into_classifier(self, path: Option<&Path>) -> Result<Model> {
        match self {
            Self::Classifier(model) => Ok(model),
            Self::Clustering(_) => Err(FileFault::NotAClassifier.at(path).into()),
        }
    }
}

impl Model {
    /// Writes a model file. An older file at `path` is replaced in one step, or left whole.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        icc_format::write(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads a model file.
    ///
    /// # Errors
    /// As for [`Saved::load`], or if the file holds a clustering.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Saved::load(&path)?.into_classifier(Some(path.as_ref()))
    }

    /// The bytes of a model file.
    ///
    /// # Errors
    /// If they would pass 2 GiB.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(format::pack(self).map_err(|fault| fault.at(None))?)
    }

    /// Reads the bytes of a model file.
    ///
    /// # Errors
    /// As for [`load`](Self::load).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Saved::from_bytes(bytes)?.into_classifier(None)
    }
}
