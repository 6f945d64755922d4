//! The library's messages, which are written for the command line, in the terms of Python.

use icc_table::Remedy;
use pyo3::prelude::*;

/// How a message starts, and the parameter that it means.
const SETTINGS: &[(&str, &str)] = &[
    ("the most prototypes is ", "max_prototypes is "),
    ("the number of prototypes per class is ", "n_clusters is "),
    ("the number of clusters is ", "n_clusters is "),
    ("the number of restarts is ", "n_init is "),
    ("the iteration limit is ", "max_iter is "),
    ("the tolerance is ", "tol is "),
    ("the scaling is ", "scale is "),
    ("the PCA size is ", "pca is "),
    ("the class weight is ", "class_weight is "),
    ("the noise distance is ", "noise_distance is "),
    (
        "the shape of the start centres is ",
        "the shape of init is ",
    ),
    (
        "the number of column weights is ",
        "the length of feature_weights is ",
    ),
    ("a column weight is ", "a value in feature_weights is "),
    ("k is ", "a value in k_grid is "),
    ("k must ", "n_neighbors must "),
];

/// Remedies that name an option, and what a program can do instead. The longer come first.
const REMEDIES: &[(&str, &str)] = &[
    (
        "list it in --missing, or train with the column in --categorical or --ignore",
        "make it NaN, or fit with the column categorical or dropped",
    ),
    (
        "train with the column in --categorical or --ignore",
        "fit with the column categorical or dropped",
    ),
    ("list it in --missing", "make it NaN"),
    ("leave it out with --ignore", "drop it"),
    (
        "say which with --dates day-first or --dates month-first",
        "convert the column to dates",
    ),
    (
        "say which with --decimal comma or --decimal point",
        "convert the column to numbers",
    ),
    ("pass --decimal comma", "convert the column to numbers"),
    ("pass --decimal point", "convert the column to numbers"),
    ("add --shift", "set shift=True"),
    ("name their column with --truth", "give them as truth"),
    ("; `score` tests external ones", ""),
    ("try --scale robust", "try scale=\"robust\""),
    ("or --class-weight balanced", "or class_weight=\"balanced\""),
    (
        "a list such as sick=5,well=1",
        "a dict such as {\"sick\": 5, \"well\": 1}",
    ),
    (
        "keep them together with --group",
        "keep them together with scikit-learn's GroupKFold",
    ),
    ("(the file has ", "(X has "),
];

/// A remedy as a program applies it.
pub fn as_python(remedy: Remedy) -> Option<&'static str> {
    Some(match remedy {
        Remedy::MarkMissing => "make it NaN",
        Remedy::Ignore => "drop it",
        Remedy::Categorical => "give the column a categorical type",
        Remedy::Decimal(_) => "convert the column to numbers",
        Remedy::DateOrder => "convert the column to dates",
        Remedy::RobustScaling => "try scale=\"robust\"",
        Remedy::BalanceClasses => "try class_weight=\"balanced\"",
        Remedy::Group => "keep them together with groups=",
        Remedy::NameTruth => "give them as truth",
        Remedy::Shift => "set shift=True",
        _ => return None,
    })
}

#[pyfunction]
pub fn in_python_terms(message: &str) -> String {
    let renamed = |(setting, parameter): &(&str, &str)| {
        Some(format!("{parameter}{}", message.strip_prefix(setting)?))
    };
    let message = SETTINGS.iter().find_map(renamed).unwrap_or(message.into());
    let replaced = |message: String, (remedy, own): &(&str, &str)| message.replace(remedy, own);
    REMEDIES.iter().fold(message, replaced)
}
