//! What a descent learns, and how it fails.

use fknn::{Classifier, Curve, Descent, Embedding, Error, Hyperparameters, Labelled};
use icc_kernels::{Monitor, Points, random_stream};

use crate::normal_points;

const SETTINGS: Hyperparameters = Hyperparameters {
    line_rate: 0.005,
    coarse_rate: 1.0,
    fine_rate: 0.2,
    category_rate: 2.0,
    gain_rate: 0.05,
    prototype_rate: 0.01,
    weight_rate: 0.08,
    line_decay: 2.0,
    coarse_decay: 10.0,
    fine_decay: 20.0,
    category_decay: 20.0,
    prototype_decay: 5.0,
    sparse_rate: 0.0,
    sparse_space_rate: 1.0,
    sparse_decay: 0.0,
    points_scale: 0.0,
    gain_penalty: 0.002,
    dropout: 0.4,
    noise: 0.02,
    cell_dropout: 0.01,
    most_exponent: 8.0,
    value_rate: 0.0,
    largest_error: 0.0,
    label_noise: 0.01,
};

/// The class is whether the first column is in a band, flipped by every other of the second
/// column's 40 categories. The third column is noise.
fn rows() -> (Points, Vec<u32>) {
    let mut cells = normal_points(2000, 3, 1e-3, 5);
    (0..2000).for_each(|row| cells.row_mut(row)[1] = (row % 40) as f32);
    let class = |row: &[f32]| u32::from((row[0].abs() > 0.7) != (row[1] % 2.0 == 0.0));
    let classes = cells.iter().map(class).collect();
    (cells, classes)
}

fn descend(hyperparameters: Hyperparameters) -> Result<(Embedding, Classifier), Error> {
    let (cells, classes) = rows();
    let knots = Vec::from_iter((-10..=10).map(|knot| knot as f32 / 5.0));
    let mut curves = vec![
        Curve::number(0, knots.clone(), 16),
        Curve::category(1, 40, 16),
        Curve::number(2, knots, 16),
    ];
    let draws = normal_points(42, 16, 1e-3, 6);
    let mut draws = draws.values().iter().map(|draw| draw / 4.0);
    for at in [0, 2] {
        curves[at].line_mut().fill_with(|| draws.next().unwrap());
    }
    (0..40).for_each(|at| curves[1].value_mut(at).fill_with(|| draws.next().unwrap()));
    let embedding = Embedding::new(curves, 3)?;
    let places = embedding.places(cells.block().slice(0..60));
    let start = Classifier::new(places, classes[..60].to_vec(), 2)?.with_vote(1, 1.3)?;
    let descent = Descent {
        data: Labelled {
            cells: cells.block().into(),
            truth: fknn::Truth::Classes(&classes),
            rows: &Vec::from_iter(0..1500),
        },
        hyperparameters,
        directions: &[],
        column_rates: &[],
        steps: 800,
        monitor: &Monitor::default(),
    };
    descent.run((embedding, &start), 0.0..1.0, &mut random_stream(0, 0))
}

#[test]
fn curves_learn_a_band_and_categories_and_let_noise_go() {
    let ((cells, classes), (embedding, classifier)) = (rows(), descend(SETTINGS).unwrap());
    let places = embedding.places(cells.block().slice(1500..2000));
    let grid = classifier.grid(places.block(), &classes[1500..], &[60], &[classifier.m()]);
    assert!(grid.unwrap()[0].hits > 480.0);
    let size = |at: usize| -> f32 {
        let values = embedding.curves()[at].table().values();
        values.iter().map(|value| value * value).sum()
    };
    assert!(size(2) < 0.1 * size(0), "{} and {}", size(2), size(0));
    for (at, row) in cells.block().slice(1500..1600).chunks(1).enumerate() {
        assert_eq!(embedding.places(row).values(), places.row(at));
    }
}

#[test]
fn a_descent_that_diverges_is_reported() {
    let reckless = Hyperparameters {
        line_rate: 1e30,
        ..SETTINGS
    };
    assert!(matches!(descend(reckless), Err(Error::Diverged)));
}
