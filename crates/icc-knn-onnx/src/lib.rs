//! Exports a model to ONNX, with standard operators only.
//!
//! The graph has one input per feature, named after it, of shape \[rows, 1\]: doubles for a number
//! or a date, with NaN for a blank, and strings for a category, with "" for a blank. A text's input
//! has the shape \[rows, words\], and takes its [words](icc_table::for_each_word), padded with "". Its outputs are
//! `label` and `probabilities`, in the order of [`Model::classes`], or for an amount `prediction`, `low` and `high`.
//!
//! ```
//! use icc_knn::{Dataset, Trainer};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("heights.onnx");
//! let heights = Vec::from_iter((0..30).chain(50..80).map(f64::from));
//! let labels = heights.iter().map(|&it| if it < 40.0 { "low" } else { "high" });
//! let data = Dataset::from_rows(&heights, 1, labels)?;
//! let model = Trainer::new().train(&data)?.model;
//! icc_knn_onnx::export(&model, &path)?;
//! assert_eq!(std::fs::read(path)?, icc_knn_onnx::to_bytes(&model)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod amount;
mod categories;
mod dates;
mod graph;
mod metadata;
mod numbers;
mod place;
mod proto;
mod text;
mod vote;

use std::{collections::HashSet, io::Write, path::Path};

use icc_knn::{Model, USUAL_LEVEL};
use icc_table::{Field, Kind, Output};
use prost::Message;

use crate::{
    graph::{Graph, ML_DOMAIN},
    proto::DataType,
};

/// The versions of ONNX 1.12, which runtimes have read since 2022.
const IR_VERSION: i64 = 8;
const OPERATOR_SETS: [(&str, i64); 2] = [("", 17), (ML_DOMAIN, 2)];

const LABEL: &str = "label";
const PROBABILITIES: &str = "probabilities";

/// Why a model was not exported.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Protobuf's limit was passed.
    #[error("the graph is larger than ONNX's limit of 2 GiB; train on fewer columns or rows")]
    TooLarge,
    /// The model was trained on sparse rows.
    #[error(
        "a model of sparse rows cannot be exported, as the graph would need an input for each of \
         its {0} columns; classify with the model file, or read its lines from its JSON form"
    )]
    Sparse(usize),
    /// The file cannot be created.
    #[error(transparent)]
    Table(#[from] icc_table::Error),
    /// The level of the intervals is out of range, or the model holds a category that no file could.
    #[error(transparent)]
    Model(#[from] icc_knn::Error),
    /// The file cannot be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// Writes `model` as an ONNX file, whole or not at all.
pub fn export(model: &Model, path: impl AsRef<Path>) -> Result<(), Error> {
    let mut output = Output::create(Some(path.as_ref()), &[])?;
    output.write_all(&to_bytes(model)?)?;
    Ok(output.commit()?)
}

/// The bytes of that file.
pub fn to_bytes(model: &Model) -> Result<Vec<u8>, Error> {
    to_bytes_at_level(model, USUAL_LEVEL)
}

/// The same with intervals, if the model has any, that hold this share of the true amounts.
pub fn to_bytes_at_level(model: &Model, level: f64) -> Result<Vec<u8>, Error> {
    let operator_set = |(domain, version): (&str, i64)| proto::OperatorSet {
        domain: domain.into(),
        version,
    };
    let file = proto::Model {
        ir_version: IR_VERSION,
        producer_name: "icc-knn".into(),
        producer_version: env!("CARGO_PKG_VERSION").into(),
        graph: Some(build(model, level)?),
        opset_import: OPERATOR_SETS.map(operator_set).into(),
        metadata_props: metadata::entries(model),
    };
    i32::try_from(file.encoded_len()).map_err(|_| Error::TooLarge)?;
    Ok(file.encode_to_vec())
}

/// The name of each feature's input. It is the feature's own, with `input_` in front if that is
/// blank or an output has it.
pub fn input_names(model: &Model) -> Vec<String> {
    let features: HashSet<&String> = model.features().iter().collect();
    let outputs = model
        .amount_scale()
        .map_or(&[LABEL, PROBABILITIES][..], |_| &amount::OUTPUTS);
    let mut taken =
        HashSet::<String>::from_iter(outputs.iter().chain(&[""]).map(|&it| it.to_owned()));
    let unique = |own: &String| {
        let mut name = own.clone();
        while (name != *own && features.contains(&name)) || !taken.insert(name.clone()) {
            name.insert_str(0, "input_");
        }
        name
    };
    model.features().iter().map(unique).collect()
}

fn build(model: &Model, level: f64) -> Result<proto::Graph, Error> {
    if model.is_sparse() {
        return Err(Error::Sparse(model.features().len()));
    }
    let (names, classifier) = (input_names(model), model.classifier());
    let graph = Graph::new("icc-knn", &names);
    let fields = names.iter().zip(&model.schema().features);
    let inputs = Vec::from_iter(fields.map(|(name, field)| {
        let (data_type, doc) = describe(field);
        graph.input(
            name,
            data_type,
            &[None, Some(1).filter(|_| field.kind != Kind::Text)],
            doc,
        )
    }));

    if let Some((embedding, scale)) = model.embedding().zip(model.amount_scale()) {
        let sums = place::along_curves(&graph, model, embedding, &inputs)?;
        for (name, value) in amount::OUTPUTS.into_iter().zip(amount::with_interval(
            sums,
            model.blend(),
            scale,
            scale.ratios(level)?,
        )) {
            graph.output(Some(name), value.squeezed(), DataType::Double, &[None]);
        }
        return Ok(graph.finish());
    }
    let memberships = match model.embedding() {
        Some(embedding) => vote::blended(
            place::along_curves(&graph, model, embedding, &inputs)?,
            model.blend(),
        ),
        None => {
            let (places, prototypes) = (
                place::encoded(&graph, model, &inputs)?,
                classifier.prototypes(),
            );
            let distances = match classifier.k() < prototypes.rows() {
                true => vote::distances_by_coordinate(places, prototypes),
                false => vote::distances_by_product(places, prototypes),
            };
            vote::memberships(distances, classifier)
        }
    };
    let labels = vote::labels(memberships, model);

    graph.output(Some(LABEL), labels, DataType::String, &[None]);
    let shape = [None, Some(classifier.class_count())];
    graph.output(Some(PROBABILITIES), memberships, DataType::Float, &shape);
    Ok(graph.finish())
}

fn describe(field: &Field) -> (DataType, &'static str) {
    match field.kind {
        Kind::Number => (DataType::Double, "A number, or NaN for a blank"),
        Kind::Date => (DataType::Double, "Days since 1970, or NaN for a blank"),
        Kind::Text => (DataType::String, "The words of a text, padded with \"\""),
        _ => (DataType::String, "A category, or \"\" for a blank"),
    }
}
