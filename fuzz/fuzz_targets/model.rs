//! Any bytes as a model file. Whatever loads must also predict and describe itself.
#![no_main]

use icc_knn::{ClusterInspection, Saved};
use icc_table::{Column, Kind, Table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    drop(Saved::from_bytes(bytes));
    let Some(Ok(saved)) = resealed(bytes).map(|bytes| Saved::from_bytes(&bytes)) else {
        return;
    };
    let columns = saved
        .schema()
        .features
        .iter()
        .map(|field| match field.kind {
            Kind::Number | Kind::Date => Column::numbers(&field.name, [1.0, -1e9, f64::NAN]),
            _ => Column::text(&field.name, ["red", "new", ""]),
        });
    let table = Table::new(columns.collect()).unwrap();
    if let Ok(predictions) = saved.predict(&table) {
        for answer in predictions.iter().filter(|answer| answer.class.is_some()) {
            assert!(answer.confidence.is_finite());
        }
    }
    match saved {
        Saved::Classifier(model) => drop((model.inspect(), model.explain(&table))),
        Saved::Clustering(model) => drop(ClusterInspection::of(&model)),
    }
});

/// The file with a true length and checksum, so that mutations reach the decoder.
fn resealed(bytes: &[u8]) -> Option<Vec<u8>> {
    let (start, payload) = (bytes.get(..16)?, bytes.get(28..)?);
    let header = [start, &(payload.len() as u64).to_le_bytes()].concat();
    let checksum = crc32fast::hash(&[&header, payload].concat());
    Some([&header, &checksum.to_le_bytes()[..], payload].concat())
}
