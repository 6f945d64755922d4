//! Shuffling, partial dependence and Shapley values against whole rows placed and voted on.

use fknn::{ABSENT, Additive, Classifier, Curve, Embedding, Shapley, Varied, log_loss};
use icc_kernels::{Block, Cells, Points, random_stream};

use crate::normal_points;

/// Two numbers with knots, one without, a category, and a column with no curve.
struct Model(Embedding, Classifier);

impl Additive for Model {
    fn width(&self) -> usize {
        16
    }

    fn is_used(&self, column: usize) -> bool {
        column < 4
    }

    fn add(&self, column: usize, cell: f32, factor: f32, sum: &mut [f32]) {
        if let Some(curve) = self.0.curves().get(column) {
            curve.add(cell, factor, sum);
        }
    }

    fn memberships(&self, sums: Block<'_>) -> Points {
        self.1.memberships(sums)
    }
}

impl Model {
    /// The last curve is multiplied by `scale`.
    fn new(scale: f32) -> Self {
        let knots = [
            Some(vec![-1.0, 0.0, 0.5]),
            Some(vec![0.0, 1.0, 2.0]),
            Some(vec![]),
            None,
        ];
        let curve = |(column, knots): (usize, Option<Vec<f32>>)| {
            let mut table = normal_points(
                2 + knots.as_ref().map_or(3, Vec::len),
                16,
                1e-6,
                column as u64,
            );
            (table.values_mut().iter_mut())
                .for_each(|it| *it *= if column == 3 { scale } else { 1.0 });
            Curve::from_table(column, knots, table)
        };
        let curves = knots.into_iter().enumerate().map(curve).collect();
        let classifier = Classifier::new(normal_points(9, 16, 1e-6, 9), [0, 1, 2].repeat(3), 3);
        let classifier = classifier.unwrap().with_vote(9, 1.2).unwrap();
        Self(Embedding::new(curves, 5).unwrap(), classifier)
    }

    fn answers(&self, cells: &Points) -> Points {
        self.1.memberships(self.0.places(cells.block()).block())
    }
}

fn rows(count: usize, seed: u64) -> Points {
    let mut rows = normal_points(count, 5, 1e-6, seed);
    for row in 0..count {
        rows.row_mut(row)[3] = [0.0, 1.0, 2.0, ABSENT, f32::NAN][row % 5];
        if row % 7 == 3 {
            rows.row_mut(row)[row % 3] = f32::NAN;
        }
    }
    rows
}

#[test]
fn cell_by_cell_gives_the_place_of_the_whole_row() {
    let (model, cells) = (Model::new(1.0), rows(200, 1));
    let (sums, places) = (
        model.sums(cells.block().into()),
        model.0.places(cells.block()),
    );
    for (sum, place) in sums.values().iter().zip(places.values()) {
        assert!((sum - place).abs() < 1e-4, "{sum} is not {place}");
    }
}

#[test]
fn shapley_values_add_up_and_are_near_those_of_all_coalitions() {
    let (model, background, cells) = (Model::new(1.0), rows(2000, 1), rows(5, 2));
    let shapley = Shapley::new(
        &model,
        background.block().into(),
        model.answers(&background),
    );
    for (row, memberships) in cells.iter().zip(model.answers(&cells).iter()) {
        let worth = |coalition: usize| {
            let mut mixed = background.clone();
            for (at, cell) in mixed.values_mut().iter_mut().enumerate() {
                *cell = if coalition >> (at % 5) & 1 == 1 {
                    row[at % 5]
                } else {
                    *cell
                };
            }
            model
                .answers(&mixed)
                .iter()
                .map(|it| f64::from(it[0]))
                .sum::<f64>()
                / 2000.0
        };
        let (worths, values) = (
            Vec::from_iter((0..32).map(worth)),
            shapley.values(
                &Vec::from_iter(row.iter().copied().enumerate()),
                memberships,
            ),
        );
        for column in 0..5 {
            let gain = |others: usize| {
                let ways = [5.0, 20.0, 30.0, 20.0, 5.0][others.count_ones() as usize];
                (worths[others | 1 << column] - worths[others]) / ways
            };
            let exact: f64 = (0..32).filter(|it| it >> column & 1 == 0).map(gain).sum();
            assert!(
                (values[3 * column] - exact).abs() < 0.01,
                "{values:?}: {exact}"
            );
        }
        assert_eq!(values[12..], [0.0; 3]);
        for (class, base) in shapley.base().into_iter().enumerate() {
            let sum: f64 = values.iter().skip(class).step_by(3).sum();
            assert!((base + sum - f64::from(memberships[class])).abs() < 1e-12);
        }
    }
}

#[test]
fn varying_a_column_is_like_answering_changed_rows() {
    let (model, cells) = (Model::new(1.0), rows(100, 1));
    let answers = model.answers(&cells);
    let classes = Vec::from_iter(answers.iter().map(|it| fknn::winner(it) as u32));
    let loss = |answers: &Points| -> f64 {
        let rows = answers.iter().zip(&classes);
        rows.map(|(row, &class)| log_loss(row[class as usize]))
            .sum()
    };
    let varied = Varied::new(&model, cells.block().into());
    let increases = varied.loss_increases(
        cells.columns(),
        &|row, own| fknn::log_loss(own[classes[row] as usize]),
        200,
        &mut random_stream(0, 0),
    );
    for (column, increase) in increases.iter().map(|it| it.sum).enumerate() {
        let mut expected = 0.0;
        for donor in cells.iter() {
            let mut changed = cells.clone();
            (0..100).for_each(|row| changed.row_mut(row)[column] = donor[column]);
            let changed = model.answers(&changed);
            expected += (loss(&changed) - loss(&answers)) / 100.0;
            let mean = changed.iter().map(|it| it[1]).sum::<f32>() / 100.0;
            assert!((varied.mean_memberships(column, donor[column])[1] - mean).abs() < 1e-4);
        }
        assert!(
            (increase / 200.0 - expected).abs() <= 0.06 * expected,
            "{increase} {expected}"
        );
    }
}

/// Lines through zero, which take a column in the same way whether it is dense or sparse.
struct Lines(Points, Classifier);

impl Additive for Lines {
    fn width(&self) -> usize {
        16
    }

    fn is_used(&self, _: usize) -> bool {
        true
    }

    fn add(&self, column: usize, cell: f32, factor: f32, sum: &mut [f32]) {
        (sum.iter_mut().zip(self.0.row(column))).for_each(|(sum, it)| *sum += factor * cell * it);
    }

    fn memberships(&self, sums: Block<'_>) -> Points {
        self.1.memberships(sums)
    }
}

#[test]
fn sparse_columns_are_varied_as_their_dense_twins_are() {
    let model = Lines(
        Points::new((0..64).map(|at| (at as f32).sin()).collect(), 16),
        Model::new(1.0).1,
    );
    let cell = |at: usize| if at % 7 < 2 { (at as f32).cos() } else { 0.0 };
    let dense = Points::new((0..400).map(cell).collect(), 4);
    let answers = model.memberships(model.sums(dense.block().into()).block());
    let classes = Vec::from_iter(answers.iter().map(|it| fknn::winner(it) as u32));
    let figures = |dense_columns: usize| {
        let cells = Cells::split(dense.clone(), dense_columns);
        let varied = Varied::new(&model, cells.block());
        let increases = varied.loss_increases(
            cells.block().dense_columns() + cells.block().sparse_columns(),
            &|row, own| fknn::log_loss(own[classes[row] as usize]),
            400,
            &mut random_stream(0, 0),
        );
        let own = |at: usize| (increases[at].sum, varied.mean_memberships(at, 1.0)[0]);
        Vec::from_iter((0..4).map(own))
    };
    for dense_columns in [0, 2] {
        for (found, expected) in figures(dense_columns).into_iter().zip(figures(4)) {
            assert!(
                (found.0 / expected.0 - 1.0).abs() < 0.05,
                "{found:?} {expected:?}"
            );
            assert!((found.1 - expected.1).abs() < 1e-5);
        }
    }
}

#[test]
fn only_a_curve_that_moves_no_answer_is_dropped() {
    for (scale, kept) in [(1e-4, 3), (0.04, 4), (1.0, 4)] {
        let Model(embedding, classifier) = Model::new(scale);
        let fewer =
            embedding.without_negligible(&classifier.into(), rows(200, 1).block().into(), 0.005);
        assert_eq!(fewer.curves().len(), kept, "{scale}");
    }
}
