//! Sparse rows, from a matrix and from a LIBSVM file.

use std::fmt::Write;

use icc_kernels::random_stream;
use icc_knn::{DataOptions, Dataset, Model, SparseMatrix, Table, Trainer, Value};
use rand::RngExt;

const WORDS: usize = 1200;

/// Rows of a dozen words. The class is the remainder of most of their indices by three.
#[derive(Default)]
struct Texts {
    starts: Vec<usize>,
    indices: Vec<u32>,
    counts: Vec<f64>,
    classes: Vec<usize>,
}

impl Texts {
    fn new(rows: usize, seed: u64) -> Self {
        let (random, mut texts) = (&mut random_stream(seed, 0), Self::default());
        texts.starts.push(0);
        for class in (0..rows).map(|row| row % 3) {
            for first in (0..WORDS as u32).step_by(100) {
                let own = first.next_multiple_of(3) + 3 * random.random_range(..32_u32);
                let shift = if random.random_bool(0.5) {
                    class as u32
                } else {
                    random.random_range(..3)
                };
                texts.indices.push(own + shift);
                texts.counts.push(random.random_range(1..4).into());
            }
            texts.starts.push(texts.indices.len());
            texts.classes.push(class);
        }
        texts
    }

    fn matrix(&self) -> SparseMatrix<'_> {
        self.of_width(WORDS)
    }

    fn of_width(&self, columns: usize) -> SparseMatrix<'_> {
        SparseMatrix::new(&self.starts, &self.indices, &self.counts, columns).unwrap()
    }

    fn model(&self) -> Model {
        let data = Dataset::from_sparse(&self.matrix(), &self.classes).unwrap();
        Trainer::new().train(&data).unwrap().model
    }
}

#[test]
fn sparse_and_dense_rows_get_the_same_answers() {
    let (model, new) = (Texts::new(1500, 1).model(), Texts::new(600, 2));
    assert!(model.is_sparse());
    let answers = model.predict_sparse(&new.matrix()).unwrap();
    let hits = answers.iter().zip(&new.classes);
    assert!(
        hits.filter(|(answer, class)| answer.index == **class)
            .count()
            > 520
    );

    let mut dense = vec![0.0; 600 * WORDS];
    (new.matrix().cells()).for_each(|(row, column, count)| dense[row * WORDS + column] = count);
    assert_eq!(model.predict_rows(&dense).unwrap(), answers);
    let loaded = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!(loaded, model);
    assert_eq!(
        loaded.predict(&Table::from_sparse(&new.matrix())).unwrap(),
        answers
    );
}

#[test]
fn a_libsvm_file_gives_the_model_of_its_matrix() {
    let (texts, folder) = (Texts::new(1500, 1), tempfile::tempdir().unwrap());
    let mut lines = Vec::from_iter(texts.classes.iter().map(usize::to_string));
    for (row, column, count) in texts.matrix().cells() {
        write!(lines[row], " {}:{count}", column + 1).unwrap();
    }
    let path = folder.path().join("texts.svm");
    std::fs::write(&path, lines.join("\n")).unwrap();
    let data = Dataset::open(&path, &DataOptions::default()).unwrap();
    let (read, given) = (Trainer::new().train(&data).unwrap().model, texts.model());
    assert!(read.is_sparse());
    assert_eq!(
        (read.embedding(), read.classifier()),
        (given.embedding(), given.classifier())
    );

    lines[1200] += " 1300:x";
    std::fs::write(&path, lines.join("\n")).unwrap();
    let error = Dataset::open(&path, &DataOptions::default())
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("line 1201") && error.contains("feature_1300"),
        "{error}"
    );
}

#[test]
fn selecting_and_slicing_sparse_rows_matches_dense_ones() {
    let sparse = Table::from_sparse(&Texts::new(50, 3).matrix());
    let (dense, rows) = (sparse.to_dense().unwrap(), [7, 3, 7, 49, 0]);
    let mut joined = sparse.select(&rows);
    joined.append(&sparse.slice(10..30));
    let mut expected = dense.select(&rows);
    expected.append(&dense.slice(10..30));
    assert_eq!(joined.to_dense().unwrap().columns(), expected.columns());
}

#[test]
fn a_malformed_matrix_is_refused() {
    let refusal = |starts: &[usize], indices: &[u32]| {
        let matrix = SparseMatrix::new(starts, indices, &[1.0, 2.0], 4);
        matrix.unwrap_err().to_string()
    };
    assert!(refusal(&[0, 1], &[0, 1]).contains("must rise from 0 to its 2 values"));
    assert!(refusal(&[0, 0, 2], &[1, 1]).contains("row 2 has indices that do not rise"));
    assert!(refusal(&[0, 2], &[1, 4]).contains("row 1 has the index 4"));
}

/// A year beside 300 one-hot shops. The class is a band of years, which every other shop shifts.
fn visits(rows: usize, seed: u64) -> (Vec<f64>, Vec<usize>) {
    let (random, mut cells, mut classes) = (
        &mut random_stream(seed, 0),
        vec![0.0; rows * 301],
        Vec::new(),
    );
    for row in cells.chunks_mut(301) {
        let (shop, year) = (
            random.random_range(..300_usize),
            random.random_range(2000..2024_usize),
        );
        (row[shop], row[300]) = (1.0, year as f64);
        classes.push(usize::from((2006..2012 + 6 * (shop % 2)).contains(&year)));
    }
    (cells, classes)
}

#[test]
fn a_column_that_is_mostly_filled_is_an_ordinary_number() {
    let sparse = |cells: &[f64]| {
        let mut texts = Texts::default();
        texts.starts.push(0);
        for row in cells.chunks(301) {
            for (column, &cell) in (0..).zip(row).filter(|it| *it.1 != 0.0) {
                texts.indices.push(column);
                texts.counts.push(cell);
            }
            texts.starts.push(texts.indices.len());
        }
        texts
    };
    let ((cells, classes), (new, truth)) = (visits(9000, 1), visits(1000, 2));
    let (known, tested) = (sparse(&cells), sparse(&new));
    let data = Dataset::from_sparse(&known.of_width(301), classes).unwrap();
    let model = Trainer::new().train(&data).unwrap().model;
    let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert!(model.is_sparse() && model.features()[0] == "column_301");
    assert!(model.importance()[0] > 0.5);

    let answers = model.predict_sparse(&tested.of_width(301)).unwrap();
    let hits = answers
        .iter()
        .zip(&truth)
        .filter(|(it, class)| it.index == **class);
    let hits = hits.count();
    assert!(hits > 950, "{hits}");
    assert_eq!(answers, model.predict_rows(&new).unwrap());
    let table = Table::from_sparse(&tested.of_width(301));
    assert_eq!(answers, model.predict(&table).unwrap());

    for (why, answer) in model
        .explain(&table.slice(0..20))
        .unwrap()
        .iter()
        .zip(answers.iter())
    {
        assert_eq!(why.columns.len(), 2);
        let total: f64 = why.columns.iter().map(|it| it.contribution).sum();
        assert!((why.base.unwrap() + total - f64::from(answer.confidence)).abs() < 1e-5);
    }
    for point in &model.effects(&[0])[0] {
        if let Value::Number(year) = point.value {
            let expected = [0.0, 1.0, 0.5, 0.0][(year as usize - 2000) / 6];
            assert!((point.memberships[1] - expected).abs() < 0.15, "{point:?}");
        }
    }
}
