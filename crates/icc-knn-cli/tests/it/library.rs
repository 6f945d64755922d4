//! The Rust library, and its agreement with the command.

use std::ops::ControlFlow;

use icc_knn::{
    Column, DataOptions, Dataset, Error, Evaluator, FileFault, Method, Model, Monitor, Saved,
    Table, Trainer,
    cluster::{ClusterModel, Clusterer, Data},
};

use crate::support::Folder;

/// The numbers of a fixture, row after row, and its labels.
fn matrix(folder: &Folder, name: &str) -> (Vec<f64>, Vec<String>) {
    let (mut values, mut labels) = (Vec::new(), Vec::new());
    for line in folder.read(name).lines().skip(1) {
        let (cells, label) = line.rsplit_once(',').unwrap();
        values.extend(cells.split(',').map(|cell| cell.parse::<f64>().unwrap()));
        labels.push(label.to_owned());
    }
    (values, labels)
}

fn mixed_table() -> Table {
    Table::new(vec![
        Column::numbers("x", [0.0, 1.0, f64::NAN, 8.0, 9.0, 900.0]),
        Column::text("grade", ["1", "1", "2", "2", "", "2"]),
    ])
    .unwrap()
}

fn mixed_model() -> Model {
    let data = Dataset::new(mixed_table(), "aaabbb".chars(), None).unwrap();
    Trainer::new().train(&data).unwrap().model
}

#[test]
fn a_slice_trains_and_classifies_as_its_file_does() {
    let folder = Folder::new();
    folder.ok("train digits.csv -o model --max-prototypes 20");
    let from_file = Model::load(folder.path("model")).unwrap();
    let (values, labels) = matrix(&folder, "digits.csv");
    let data = Dataset::from_rows(&values, 64, &labels).unwrap();
    let from_slice = Trainer::new()
        .max_prototypes(20)
        .train(&data)
        .unwrap()
        .model;
    assert_eq!(
        (from_slice.features().len(), from_file.inputs().len()),
        (61, 64)
    );

    let doubled = values.repeat(2);
    let answers = from_slice.predict_rows(&doubled).unwrap();
    assert!(answers == from_file.predict_rows(&doubled).unwrap());
    assert!(
        answers
            == from_slice
                .predict(&Table::from_rows(&doubled, 64).unwrap())
                .unwrap()
    );
    for row in [0, 700, 2047, 2048, 3593] {
        let alone = from_slice.predict_rows(&doubled[row * 64..][..64]).unwrap();
        assert_eq!(alone.get(0), answers.get(row));
    }
    from_slice.save(folder.path("model")).unwrap();
    let lines: Vec<_> = values
        .chunks(64)
        .map(|row| format!("{row:?}").replace(['[', ']'], ""))
        .collect();
    let printed = folder
        .write("bare.csv", lines.join("\n"))
        .ok("classify model bare.csv")
        .column("prediction");
    assert_eq!(printed.len(), 1797);
    assert!(
        answers
            .iter()
            .zip(&printed)
            .all(|(answer, text)| answer.class == Some(text))
    );
    assert!(from_slice.predict_rows::<f32>(&[]).unwrap().is_empty());
    assert!(matches!(
        from_slice.predict_rows(&doubled[1..]),
        Err(Error::RowLength { columns: 64, .. })
    ));
}

#[test]
fn a_matrix_is_read_by_rows() {
    let rows = nalgebra::Matrix4x2::<f32>::new(0.0, 9.0, 1.0, 8.0, 9.0, 0.0, 8.0, 1.0);
    let data = Dataset::from_matrix(&rows, [10, 10, 9, 9]).unwrap();
    assert_eq!(data.classes(), ["9", "10"]);
    let model = Trainer::new().train(&data).unwrap().model;
    let answers = model.predict_matrix(&rows).unwrap();
    assert!(answers.iter().map(|answer| answer.index).eq([1, 1, 0, 0]));
    assert!(model.predict_matrix(&rows.transpose()).is_err());
}

#[test]
fn a_table_may_differ_from_training_as_a_file_may() {
    let model = mixed_model();
    let other = Table::new(vec![
        Column::numbers("Grade", [1.0, 1.0, 2.0, 2.0, f64::NAN, 2.0]),
        Column::text("x", ["0", "1", "NA", "8", "9", "900"]),
    ]);
    assert_eq!(
        model.predict(&other.unwrap()).unwrap(),
        model.predict(&mixed_table()).unwrap()
    );
    assert!(matches!(
        model.predict_rows(&[1.0, 1.0]),
        Err(Error::ColumnKind { .. })
    ));
}

#[test]
fn bad_data_has_typed_errors() {
    let rows = |values: &[f64], labels: &str| Dataset::from_rows(values, 1, labels.chars());
    assert!(matches!(
        rows(&[1.0, 2.0], "aa"),
        Err(Error::OneClass { .. })
    ));
    assert!(matches!(rows(&[1.0, 1.0], "ab"), Err(Error::AllConstant)));
    assert!(matches!(rows(&[], ""), Err(Error::NoRows(_))));
    assert!(matches!(
        rows(&[1.0, 2.0], "abc"),
        Err(Error::BadSetting { .. })
    ));
    assert!(matches!(
        rows(&[1.0, f64::INFINITY], "ab"),
        Err(Error::Table(_))
    ));
    let weights = [1.0, 1.0, f64::NAN, 1.0, 1.0, 1.0];
    assert!(matches!(
        Dataset::new(mixed_table(), 0..6, Some(&weights)),
        Err(Error::BadWeight { .. })
    ));
}

#[test]
fn a_monitor_cancels() {
    let data = Dataset::open(Folder::new().path("iris.csv"), &DataOptions::default()).unwrap();
    let trainer = Trainer::new().monitor(Monitor::new(|_| ControlFlow::Break(())));
    assert_eq!(trainer.train(&data).unwrap_err().to_string(), "cancelled");
    assert_eq!(
        Evaluator::new(trainer)
            .evaluate(&data)
            .unwrap_err()
            .to_string(),
        "cancelled"
    );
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

#[test]
fn every_cut_and_every_flipped_bit_is_noticed() {
    let model = mixed_model();
    let bytes = model.to_bytes().unwrap();
    assert_eq!(Model::from_bytes(&bytes).unwrap(), model);
    for length in 1..bytes.len() {
        let cut = Model::from_bytes(&bytes[..length]);
        assert!(matches!(
            cut,
            Err(Error::ModelFile {
                fault: FileFault::Truncated,
                ..
            })
        ));
    }
    for bit in 0..bytes.len() * 8 {
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(Model::from_bytes(&flipped).is_err(), "bit {bit}");
    }
}

/// The checksum is made right again, so that only the checks after decoding stand in the way.
#[test]
fn whatever_loads_is_safe_to_use() {
    let table = mixed_table();
    let clustering = Clusterer::new(Method::Fcm)
        .clusters(2..=2)
        .fit(&Data::from_table(table.clone()));
    let (mut loaded, mut refused) = (0, 0);
    for bytes in [mixed_model().to_bytes(), clustering.unwrap().to_bytes()].map(Result::unwrap) {
        for (at, byte) in
            (28..bytes.len()).flat_map(|at| [0, 1, 2, 0x7f, 0xff].map(|byte| (at, byte)))
        {
            let mut changed = bytes.clone();
            changed[at] = byte;
            let checksum = crc32fast::hash(&[&changed[..24], &changed[28..]].concat());
            changed[24..28].copy_from_slice(&checksum.to_le_bytes());
            let Ok(saved) = Saved::from_bytes(&changed) else {
                refused += 1;
                continue;
            };
            loaded += 1;
            let answers = saved.predict(&table).unwrap();
            let memberships = answers.memberships().values();
            assert!(
                memberships.iter().all(|share| (0.0..=1.0).contains(share)),
                "{byte} at {at}"
            );
            match saved {
                Saved::Classifier(model) => drop((model.inspect(), model.explain(&table).unwrap())),
                Saved::Clustering(model) => drop(model.inspect()),
            }
        }
    }
    assert!(
        loaded > 1000 && refused > 1000,
        "{loaded} loaded and {refused} refused"
    );
}
