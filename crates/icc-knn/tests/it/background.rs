//! Effects and the base of contributions, beside the same means over real rows.

use icc_kernels::Random;
use icc_knn::{Column, Model, Preset, Table, Trainer, Value};
use rand::RngExt;

use crate::generated::{Generated, Row, noise};

fn mean_memberships(model: &Model, table: &Table) -> Vec<f64> {
    model.predict(table).unwrap().memberships().block().means()
}

fn check(make: impl Fn(usize, &mut Random) -> Row, preset: Preset) {
    let rows = Generated::new(4000, 1, make);
    let model = rows.train(&Trainer::new().preset(preset));
    let model = Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    let means = mean_memberships(&model, &rows.features);
    for (base, mean) in model.shapley_base().into_iter().zip(means) {
        assert!((base / mean - 1.0).abs() < 0.1, "{base} for {mean}");
    }
    let mut errors = Vec::new();
    for (at, effect) in model.effects(&[0, 1, 2]).into_iter().enumerate() {
        for point in effect.iter().step_by(4) {
            let Value::Number(value) = point.value else {
                continue;
            };
            let mut columns = rows.features.columns().to_vec();
            columns[at] = Column::numbers(format!("x{at}"), vec![value; 4000]);
            let real = mean_memberships(&model, &Table::new(columns).unwrap());
            errors.push((f64::from(point.memberships[1]) - real[1]).abs());
        }
    }
    let mean = errors.iter().sum::<f64>() / errors.len() as f64;
    assert!(mean < 0.015, "{mean} from {errors:?}");
}

/// Twelve numbers that share a factor with this `loading`, and whose sum makes 6% positive.
fn sum(loading: f64) -> impl Fn(usize, &mut Random) -> Row {
    move |_, random| {
        let mut x = noise(13, random);
        let factor = x.pop().unwrap();
        x.iter_mut().for_each(|it| *it += loading * factor);
        let deviation = (12.0 + 144.0 * loading * loading).sqrt();
        let class = usize::from(x.iter().sum::<f64>() > 1.555 * deviation);
        (x, Vec::new(), class)
    }
}

#[test]
fn independent_columns_stay_independent() {
    check(sum(0.0), Preset::Default);
    check(sum(0.0), Preset::Paper);
}

#[test]
fn correlated_columns_stay_correlated() {
    check(sum(2.0), Preset::Default);
}

#[test]
fn many_classes_and_a_rare_one_each_have_their_base() {
    let make = |_, random: &mut Random| {
        let class = random.random_range(1..1000_usize).div_ceil(111)
            * usize::from(random.random_bool(0.99));
        let mut x = noise(70, random);
        x[class] += 4.0;
        (x, vec![format!("v{}", class / 4)], class)
    };
    check(make, Preset::Default);
}

#[test]
fn a_column_that_is_mostly_zero_has_an_effect_among_its_other_values() {
    let gains = |row: usize, random: &mut Random| {
        let gain = if row.is_multiple_of(20) {
            random.random_range(1.0..100.0)
        } else {
            0.0
        };
        (vec![gain], Vec::new(), usize::from(gain > 50.0))
    };
    let model = Generated::new(2000, 1, gains).train(&Trainer::new().preset(Preset::Paper));
    let points = &model.effects(&[0])[0];
    assert!(points.len() > 25, "{points:?}");
    assert!((points[0].share.unwrap() - 0.95).abs() < 1e-6);
}
