//! Format 2, which this version writes.

use super::{
    clustering,
    encoding::Encoding,
    record::{Open, Points, Store},
    schema::Schema,
};

pub(super) type Clusters = clustering::Clusters<Schema>;

record!(struct Classifier for crate::model::Parts {
    schema: Schema,
    inputs: Vec<String>,
    classes: Vec<String>,
    encoding: Encoding,
    classifier: Vote,
    reach: Reach,
    shares: Vec<f32>,
    preset: Preset,
    rows: usize,
    held_out_accuracy: Option<f64>,
});
record!(enum Preset for crate::Preset { Default, Paper });
record!(struct Reach for fknn::Reach { mapped: f32, plain: f32 });
record!(struct Vote for fknn::Parameters {
    prototypes: Points,
    classes: Vec<u32>,
    class_count: usize,
    map: Option<Points>,
    log_weights: Vec<f32>,
    k: usize,
    m: f64,
});

impl Open<fknn::Classifier> for Vote {
    fn open(self) -> Option<fknn::Classifier> {
        Open::<fknn::Parameters>::open(self)?.try_into().ok()
    }
}

impl Store<fknn::Classifier> for Vote {
    fn store(classifier: &fknn::Classifier) -> Self {
        Self::store(&fknn::Parameters::from(classifier.clone()))
    }
}
