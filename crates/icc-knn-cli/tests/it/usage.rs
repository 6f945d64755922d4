//! Help, exit statuses and completions.

use crate::support::Folder;

#[test]
fn bad_usage_exits_with_two() {
    let folder = Folder::new();
    folder.exits(2, "");
    folder.exits(2, "trian iris.csv").says(&["train"]);
    folder.exits(2, "train iris.csv").says(&["--output"]);
    for options in [
        "--threads 0",
        "-k 0",
        "-m 1",
        "-m nan",
        "--clusters 5..2",
        "--pca 1.5",
        "--max-prototypes 2",
        "--index ari",
        "--method best",
    ] {
        folder.exits(2, &format!("train iris.csv -o model {options}"));
    }
    folder.exits(2, "train iris.csv -o - --json");
    assert!(!folder.path("model").exists());
}

#[test]
fn help_has_examples() {
    for command in ["", "train", "classify", "evaluate", "inspect"] {
        let help = Folder::new().ok(&format!("{command} --help")).stdout;
        assert!(
            help.contains(&format!("Examples:\n  icc-knn {command}")),
            "{help}"
        );
    }
}

#[test]
fn completions_cover_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::new().ok(&format!("completions {shell}")).stdout;
        assert!(
            script.contains("max-prototypes") && script.contains("kmeans"),
            "{shell}"
        );
    }
}
