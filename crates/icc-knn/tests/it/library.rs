//! Slices, matrices and tables in, typed errors out, and model files that are safe to load.

use std::{fs, ops::ControlFlow};

use icc_knn::{
    Column, DataOptions, Dataset, Error, Evaluator, FileFault, Method, Model, Monitor, Saved,
    Table, Trainer,
    cluster::{Clusterer, Data},
    encoding,
};

const DIGITS: &str = "../../fixtures/digits.csv";

/// The numbers of a fixture, row after row, and its labels.
fn matrix(path: &str) -> (Vec<f64>, Vec<String>) {
    let (mut values, mut labels) = (Vec::new(), Vec::new());
    for line in fs::read_to_string(path).unwrap().lines().skip(1) {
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
    let file = Dataset::open(DIGITS, &DataOptions::default()).unwrap();
    let from_file = Trainer::new()
        .max_prototypes(20)
        .train(&file)
        .unwrap()
        .model;
    let (values, labels) = matrix(DIGITS);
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
    assert!(from_slice.predict_rows::<f32>(&[]).unwrap().is_empty());
    assert!(matches!(
        from_slice.predict_rows(&doubled[1..]),
        Err(Error::Encoding(encoding::Error::RowLength {
            columns: 64,
            ..
        }))
    ));
}

#[test]
fn a_matrix_is_read_by_rows() {
    let rows = icc_knn::nalgebra::Matrix4x2::<f32>::new(0.0, 9.0, 1.0, 8.0, 9.0, 0.0, 8.0, 1.0);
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
        Err(Error::Encoding(encoding::Error::ColumnKind { .. }))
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
    let data = Dataset::open("../../fixtures/iris.csv", &DataOptions::default()).unwrap();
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
    for bytes in [
        mixed_model().to_bytes(),
        Saved::Clustering(clustering.unwrap()).to_bytes(),
    ]
    .map(Result::unwrap)
    {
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
                Saved::Clustering(_) => drop(saved.inspect()),
            }
        }
    }
    assert!(
        loaded > 1000 && refused > 1000,
        "{loaded} loaded and {refused} refused"
    );
}

#[test]
fn the_principal_axes_of_iris_have_its_known_eigenvalues() {
    use icc_kernels::{Points, random_stream};
    use icc_knn::encoding::pca::{Pca, principal_axes};

    let lines = include_str!("../../../../fixtures/iris.csv")
        .lines()
        .skip(1);
    let cells = lines.flat_map(|line| line.split(',').take(4));
    let iris = Points::new(cells.map(|cell| cell.parse().unwrap()).collect(), 4);
    let axes = |size| principal_axes(iris.block(), size, &mut random_stream(0, 0)).unwrap();
    let scores = iris
        .block()
        .mapped(axes(Pca::Components(9)).block())
        .transposed();
    assert_eq!(scores.rows(), 4);
    for (scores, expected) in scores.iter().zip([4.2282, 0.2427, 0.0782, 0.0238]) {
        let mean = scores.iter().sum::<f32>() / 150.0;
        let variance = scores.iter().map(|it| (it - mean).powi(2)).sum::<f32>() / 149.0;
        assert!((variance - expected).abs() < 1e-4);
    }
    assert_eq!(axes(Pca::Variance(0.95)).rows(), 2);
}
