//! New rows raise a warning or a flag only if training did not prepare the model for them.

use icc_kernels::Random;
use icc_knn::{Dataset, Drift, Model, Preset, Trainer};
use rand::RngExt;

use crate::generated::{Generated, Row, noise};

fn moved(model: &Model, rows: &Generated) -> Vec<String> {
    let mut drift = Drift::new(model);
    drift.add(&rows.features).unwrap();
    drift.columns().into_iter().map(str::to_owned).collect()
}

/// Rows from the `shops` that `draw` picks among.
fn shops(draw: impl Fn(&mut Random) -> usize) -> impl Fn(usize, &mut Random) -> Row {
    move |_, random| {
        let x = noise(1, random);
        let class = usize::from(x[0] > 0.0);
        (x, vec![format!("shop {}", draw(random))], class)
    }
}

fn quick() -> Trainer {
    Trainer::new().preset(Preset::Paper).clusters(1..=1)
}

#[test]
fn categories_that_training_happened_not_to_see_are_no_drift() {
    for (rows, count) in [(2000, 1000), (600, 60), (2000, 100), (300, 5000), (2000, 5)] {
        for power in [1, 3] {
            let draw =
                |random: &mut Random| (random.random::<f64>().powi(power) * count as f64) as usize;
            let model = Generated::new(rows, 0, shops(draw)).train(&quick());
            for (seed, new) in [(0, rows), (1, 20), (2, 100), (3, 1000), (4, 20_000)] {
                let found = moved(&model, &Generated::new(new, seed, shops(draw)));
                assert!(found.is_empty(), "{new} after {rows} rows of {count} shops");
            }
        }
    }
}

#[test]
fn other_categories_and_another_mix_of_them_are_drift() {
    for (known, new) in [
        (0..1000, 700..1700),
        (0..40, 0..20),
        (0..5, 0..6),
        (0..200, 0..20),
    ] {
        let among = |range: std::ops::Range<usize>| shops(move |it| it.random_range(range.clone()));
        let model = Generated::new(2000, 0, among(known.clone())).train(&quick());
        let found = moved(&model, &Generated::new(2000, 1, among(new)));
        assert_eq!(found, ["c0"], "{known:?}");
    }
}

#[test]
fn a_weighted_model_accepts_rows_as_they_were_and_as_their_weights_count_them() {
    let shifted = |shift: f64| {
        move |_, random: &mut Random| {
            let x = noise(2, random);
            (
                vec![x[0] + shift, x[1]],
                Vec::new(),
                usize::from(x[1] > 0.0),
            )
        }
    };
    let rows = Generated::new(4000, 0, shifted(0.0));
    // These weights shift a normal column by one deviation.
    let first = rows.features.columns()[0].values.as_numbers().unwrap();
    let weights = Vec::from_iter(first.iter().map(|x| x.exp()));
    let data = Dataset::new(rows.features.clone(), &rows.classes, Some(&weights)).unwrap();
    let model = quick().train(&data).unwrap().model;
    let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert!(moved(&model, &rows).is_empty());
    assert!(moved(&model, &Generated::new(4000, 1, shifted(1.0))).is_empty());
    assert_eq!(
        moved(&model, &Generated::new(4000, 1, shifted(-1.0))),
        ["x0"]
    );
}

#[test]
fn only_a_blank_that_training_hardly_had_makes_a_row_incomplete() {
    let gappy = |row: usize, random: &mut Random| {
        let mut x = noise(3, random);
        let class = usize::from(x[0] > 0.0);
        x[1] = if row.is_multiple_of(2) {
            f64::NAN
        } else {
            x[1]
        };
        x[2] = if row == 7 { f64::NAN } else { x[2] };
        (x, Vec::new(), class)
    };
    let (rows, blank) = (Generated::new(300, 0, gappy), f64::NAN);
    for trainer in [Trainer::new(), quick()] {
        let model = Model::from_bytes(&rows.train(&trainer).to_bytes().unwrap()).unwrap();
        let answers = rows.answers(&model);
        assert!((0..300).all(|row| answers.get(row).flags.incomplete == (row == 7)));
        let new = [[1.0, blank, 0.0], [blank, blank, 0.0], [blank; 3]];
        let answers = model.predict_rows(new.as_flattened()).unwrap();
        let found = answers
            .iter()
            .map(|it| (it.flags.incomplete, it.class.is_some()));
        assert!(found.eq([(false, true), (true, true), (true, false)]));
    }
}
