//! Points alone, against the maximum of the likelihood where that is known.

use fknn::{Curve, Labelled, Regression, posterior};
use icc_kernels::{Cells, Monitor, Points, random_stream};
use rand::RngExt;

use crate::normal_points;

const ROWS: usize = 20_000;

/// The true scores of a row: a line, a step, the effect of a category, and a sparse column.
fn scores(row: &[f32], classes: usize) -> Vec<f32> {
    let of_class = |class: usize| {
        let step = f32::from(row[1] > 0.0) - f32::from(row[2] as usize % 3 == class);
        class as f32 * (0.7 * row[0] + row[4]) + step * (class % 2) as f32
    };
    (0..classes).map(of_class).collect()
}

#[test]
fn it_recovers_the_chances_and_drops_a_column_of_noise() {
    for classes in [2, 3, 18] {
        let (mut rows, random) = (normal_points(ROWS, 5, 1e-3, 1), &mut random_stream(0, 0));
        for row in 0..ROWS {
            let own = rows.row_mut(row);
            own[2] = (row % 6) as f32;
            own[3] = random.random_range(..500_u32) as f32;
            own[4] = f32::from(row % 11 == 0) / classes as f32;
            own[0] /= classes as f32;
        }
        let truth = Points::new(
            rows.iter().flat_map(|row| scores(row, classes)).collect(),
            classes,
        );
        let (zeros, priors) = (vec![0.0; classes], vec![-(classes as f32).ln(); classes]);
        let truth = posterior(truth, &zeros);
        let draw = |chances: &[f32]| {
            let mut left: f32 = random.random();
            chances[1..]
                .iter()
                .position(|chance| {
                    left -= chance;
                    left < 0.0
                })
                .map_or(0, |at| at as u32 + 1)
        };
        let labels = Vec::from_iter(truth.iter().map(draw));

        let knots = Vec::from_iter((-20..=20).map(|knot| knot as f32 / 10.0));
        let curves = [
            Curve::number(0, knots.clone(), 1),
            Curve::number(1, knots, 1),
            Curve::category(2, 6, 1),
            Curve::category(3, 500, 1),
        ];
        let cells = Cells::split(rows, 4);
        let data = Labelled {
            cells: cells.block(),
            truth: fknn::Truth::Classes(&labels),
            rows: &Vec::from_iter(0..ROWS),
        };
        let fit = Regression::new(&curves, &[1], &priors)
            .fit(data, &Monitor::default())
            .unwrap();

        let found = posterior(fit.scores(cells.block()).unwrap(), &zeros);
        let pairs = truth.values().iter().zip(found.values());
        let divergence = pairs
            .map(|(truth, found)| truth * (truth / found).ln())
            .sum::<f32>()
            / ROWS as f32;
        assert!(
            divergence < 0.0015 * classes as f32,
            "{classes}: {divergence}"
        );
        // The intercepts have no penalty, so each class gets its own number of rows.
        for (class, mean) in (0..).zip(found.block().means()) {
            let share = labels.iter().filter(|&&it| it == class).count() as f64 / ROWS as f64;
            assert!((mean - share).abs() < 0.004, "{mean} for {share}");
        }
        let noise = fit.embedding().unwrap().curves()[3].table().clone();
        assert!(noise.values().iter().all(|&it| it == 0.0));
    }
}
