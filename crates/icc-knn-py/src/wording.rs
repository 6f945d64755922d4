//! The library's errors and remedies in the terms of Python.

use icc_knn::Error;
use icc_table::{Remedy, Terms};

pub const TERMS: Terms = Terms(as_python);

/// The message of an error, which calls a bad setting by its parameter.
pub fn describe(error: &Error) -> String {
    match error {
        Error::BadSetting {
            name,
            value,
            expected,
        }
        | Error::Clustering(fcm_core::Error::BadSetting {
            name,
            value,
            expected,
        }) => {
            format!("{} is {value}, but must be {expected}", parameter(name))
        }
        Error::Classifier(fknn::Error::NoNeighbours) => "n_neighbors must be at least 1".to_owned(),
        other => other.message().worded(TERMS),
    }
}

fn parameter(setting: &str) -> &str {
    match setting {
        "the most prototypes" => "max_prototypes",
        "the number of prototypes per class" | "the number of clusters" => "n_clusters",
        "the number of restarts" => "n_init",
        "the iteration limit" => "max_iter",
        "the tolerance" => "tol",
        "the scaling" => "scale",
        "the PCA size" => "pca",
        "the class weight" => "class_weight",
        "the noise distance" => "noise_distance",
        "the shape of the start centres" => "the shape of init",
        "the number of column weights" => "the length of feature_weights",
        "a column weight" => "a value in feature_weights",
        "the threshold" => "threshold",
        "the recall" => "recall",
        "k" => "a value in k_grid",
        same => same,
    }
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
        Remedy::Shift => "set shift=True",
        _ => return None,
    })
}
