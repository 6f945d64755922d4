//! The library's errors and remedies in the terms of Python.

use icc_knn::{Error, Setting};
use icc_table::{Remedy, Terms};

pub const TERMS: Terms = Terms::new(as_python);

/// A fitted model needs its columns as they were, so none can be dropped or given another type.
pub fn terms_of_a_model() -> Terms {
    TERMS.only(|remedy, _| !matches!(remedy, Remedy::Ignore | Remedy::Categorical))
}

/// The message of an error, which calls a bad setting by its parameter.
pub fn describe(error: &Error, terms: Terms) -> String {
    match error {
        Error::BadSetting(bad) => {
            parameter(bad.setting).map_or_else(|| bad.to_string(), |name| bad.calling_it(name))
        }
        Error::Classifier(icc_knn::ClassifierError::NoNeighbours) => {
            "n_neighbors must be at least 1".to_owned()
        }
        other => other.message().worded(terms),
    }
}

fn parameter(setting: Setting) -> Option<&'static str> {
    Some(match setting {
        Setting::MaxPrototypes => "max_prototypes",
        Setting::PrototypesPerClass | Setting::Clusters => "n_clusters",
        Setting::Restarts => "n_init",
        Setting::MaxIterations => "max_iter",
        Setting::Tolerance => "tol",
        Setting::ClusterFuzzifier => "cluster_m",
        Setting::Index => "index",
        Setting::Preset => "preset",
        Setting::Scaling => "scale",
        Setting::Pca => "pca",
        Setting::ClassWeight => "class_weight",
        Setting::WeightedClass => "a key of class_weight",
        Setting::ClassFactor => "a value in class_weight",
        Setting::NoiseDistance => "noise_distance",
        Setting::StartShape => "the shape of init",
        Setting::StartCoordinate => "a value in init",
        Setting::ColumnWeightCount => "the length of feature_weights",
        Setting::ColumnWeight => "a value in feature_weights",
        Setting::Threshold => "threshold",
        Setting::Recall => "recall",
        Setting::GridNeighbours => "a value in k_grid",
        Setting::GridFuzzifier => "a value in m_grid",
        Setting::Direction => "a column in monotonic_cst",
        Setting::Positive => "positive",
        Setting::Level => "level",
        Setting::Folds => "folds",
        Setting::Repeats => "repeats",
        _ => return None,
    })
}

/// A remedy as a program applies it.
fn as_python(remedy: Remedy) -> Option<&'static str> {
    Some(match remedy {
        Remedy::MarkMissing => "make it NaN",
        Remedy::Ignore => "drop it",
        Remedy::Categorical => "give the column a categorical type",
        Remedy::Decimal(_) => "convert the column to numbers",
        Remedy::DateOrder => "convert the column to dates",
        Remedy::RobustScaling => "try scale=\"robust\"",
        Remedy::Threshold => "set a threshold with recall={label: 0.8} or threshold={label: p}",
        Remedy::NameTruth => "give them as truth",
        Remedy::NameTime => "judge by the latest rows with time=",
        Remedy::NameTarget => "predict it with ICCKNNRegressor",
        Remedy::Shift => "set shift=True",
        _ => return None,
    })
}
