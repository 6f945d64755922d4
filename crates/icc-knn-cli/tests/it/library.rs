//! The command's agreement with the Rust library.

use icc_knn::{
    DataOptions, Dataset, Method, Model, Trainer,
    cluster::{ClusterModel, Clusterer, Data},
};

use crate::support::Folder;

#[test]
fn the_command_trains_the_librarys_model() {
    let folder = Folder::new();
    folder.ok("train wine.csv -o model --max-prototypes 9");
    let data = Dataset::open(folder.path("wine.csv"), &DataOptions::default()).unwrap();
    let trained = Trainer::new().max_prototypes(9).train(&data).unwrap();
    assert!(trained.model == Model::load(folder.path("model")).unwrap());
}

#[test]
fn a_model_of_a_slice_classifies_a_file_without_a_header() {
    let (folder, rows) = (Folder::new(), [0.0, 9.0, 1.0, 8.0, 9.0, 0.0, 8.0, 1.0]);
    let data = Dataset::from_rows(&rows, 2, "aabb".chars()).unwrap();
    let model = Trainer::new().train(&data).unwrap().model;
    model.save(folder.path("model")).unwrap();
    let run = folder
        .write("bare.csv", "9, 1\n0, 8\n")
        .ok("classify model bare.csv");
    assert_eq!(run.column("prediction"), ["b", "a"]);
}

#[test]
fn a_saved_clustering_classifies_and_inspects() {
    let folder = Folder::new();
    let data = Data::from_rows(&[0.0, 1.0, 2.0, 50.0, 51.0, 52.0], 1).unwrap();
    let model = Clusterer::new(Method::Nc)
        .clusters(2..=2)
        .fit(&data)
        .unwrap();
    model.save(folder.path("model")).unwrap();
    assert_eq!(ClusterModel::load(folder.path("model")).unwrap(), model);
    let run = folder
        .write("new.csv", "1\n49\n400\n")
        .ok("classify model new.csv");
    assert_eq!(run.column("prediction"), ["1", "2", "noise"]);
    let shown = folder.ok("inspect model --json").json();
    assert!((shown["centers"][1][0].as_f64().unwrap() - 51.0).abs() < 0.1);
    assert!(folder.ok("inspect model").stdout.contains("nc, 2 clusters"));
    folder
        .fails("evaluate iris.csv --model model")
        .says(&["saved clustering"]);
    folder.exits(2, "classify model new.csv --explain");
}
