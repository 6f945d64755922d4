//! Training that goes on from a sample to all rows.

use icc_kernels::{Random, random_stream, standard_normal};
use icc_knn::{Column, DataOptions, Dataset, Table, Trained, Trainer};
use rand::RngExt;

use crate::generated::{Generated, Row, noise};

const ROWS: usize = 40_000;
const SAMPLE_ROWS: usize = 2000;

/// Each of 1,000 postcodes has its own effect, which a small sample cannot show.
fn shop(_: usize, random: &mut Random) -> Row {
    let (x, postcode) = (noise(2, random), random.random_range(..1000_u64));
    let logit = x[0] * x[1] + 1.5 * standard_normal(&mut random_stream(7, postcode));
    let class = random.random_bool(1.0 / (1.0 + (-logit).exp()));
    (x, vec![format!("P{postcode}")], class.into())
}

/// Trains on a table that is sorted by class, in which class 1 has this `weight`.
fn train(rows: &Generated, weight: f64, threads: usize) -> Trained {
    let mut columns = rows.features.columns().to_vec();
    let weights = rows
        .classes
        .iter()
        .map(|&class| [1.0, weight][class] * 1e60);
    columns.push(Column::numbers("weight", Vec::from_iter(weights)));
    let labels = rows.classes.iter().map(usize::to_string);
    columns.push(Column::text("class", labels));
    let mut order = Vec::from_iter(0..rows.classes.len());
    order.sort_by_key(|&row| rows.classes[row]);
    let options = DataOptions {
        label: Some("class".into()),
        categorical: vec!["c0".into()],
        weight: Some("weight".into()),
        max_rows: Some(SAMPLE_ROWS),
        ..DataOptions::default()
    };
    let table = Table::new(columns).unwrap().select(&order);
    let data = Dataset::from_table(table, &options).unwrap();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.unwrap()
        .install(|| Trainer::new().train(&data).unwrap())
}

#[test]
fn all_rows_beat_the_sample_with_the_same_bytes_at_any_thread_count() {
    let (rows, test) = (Generated::new(ROWS, 1, shop), Generated::new(5000, 2, shop));
    let Trained { model, summary } = train(&rows, 1.0, 1);
    assert!(summary.all_rows.unwrap().helped);
    let loss = |model| test.score(model).1;
    let of_sample = Generated::new(SAMPLE_ROWS, 1, shop).train(&Trainer::new());
    assert!(loss(&model) < 0.9 * loss(&of_sample));
    let in_memory = rows.train(&Trainer::new());
    assert!(loss(&model) < 1.02 * loss(&in_memory));
    // The sample lacks an eighth of the postcodes.
    assert!(test.answers(&model).iter().all(|it| !it.flags.incomplete));
    let on_three = train(&rows, 1.0, 3).model;
    assert_eq!(model.to_bytes().unwrap(), on_three.to_bytes().unwrap());
}

#[test]
fn the_vote_follows_the_weights_of_all_rows() {
    let rows = Generated::new(ROWS, 1, shop);
    let Trained { model, summary } = train(&rows, 4.0, 2);
    assert!(summary.all_rows.unwrap().helped);
    let (mut found, mut wanted) = (0.0, 0.0);
    for (answer, &class) in rows.answers(&model).iter().zip(&rows.classes) {
        found += [1.0, 4.0][class] * f64::from(answer.memberships[1]);
        wanted += [0.0, 4.0][class];
    }
    assert!((found / wanted - 1.0).abs() < 0.02, "{found} for {wanted}");
}

#[test]
fn held_out_rows_are_not_learnt_and_reject_a_model_that_recalls_noise() {
    let own_category = |row: usize, random: &mut Random| {
        let class = random.random_range(..2_usize);
        (noise(1, random), vec![format!("P{row}")], class)
    };
    let summary = train(&Generated::new(8000, 1, own_category), 1.0, 2).summary;
    let all_rows = summary.all_rows.unwrap();
    assert!(all_rows.log_loss > 0.68, "{all_rows:?}");
    assert!(summary.held_out.unwrap().log_loss < 0.71, "{all_rows:?}");
}
