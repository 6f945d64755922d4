//! Held-out rows give honest figures, and a warning says when they cannot.

use icc_kernels::{Random, random_stream};
use icc_knn::{Column, DataOptions, Dataset, Table, Trainer, Warning, table::Text};
use rand::RngExt;

use crate::generated::{Generated, Row, noise};

fn sampled(rows: &Generated, max_rows: usize) -> Dataset {
    let mut columns = rows.features.columns().to_vec();
    columns.push(Column::text(
        "class",
        rows.classes.iter().map(usize::to_string),
    ));
    let options = DataOptions {
        max_rows: Some(max_rows),
        ..DataOptions::default()
    };
    Dataset::from_table(Table::new(columns).unwrap(), &options).unwrap()
}

#[test]
fn copies_beyond_a_sample_do_not_give_its_held_out_rows_away() {
    for (numbers, categories, max_rows) in [(0, 4, 3000), (0, 4, 600), (3, 1, 8000)] {
        let repeated_noise = |row: usize, _: &mut Random| {
            let random = &mut random_stream(5, row as u64 % 1200);
            let names = (0..categories).map(|_| format!("v{}", random.random_range(..40_u32)));
            let names = names.collect();
            (
                noise(numbers, random),
                names,
                random.random_range(..2_usize),
            )
        };
        let data = sampled(&Generated::new(24_000, 0, repeated_noise), max_rows);
        let summary = Trainer::new().train(&data).unwrap().summary;
        assert!(summary.all_rows.unwrap().log_loss > 0.66, "{max_rows}");
        assert!(summary.held_out.unwrap().accuracy < 0.6, "{max_rows}");
    }
}

#[test]
fn repeated_noise_gives_memberships_near_the_shares_of_the_classes() {
    let noise_of = |distinct: u64, seed: u64| {
        move |row: usize, _: &mut Random| {
            let random = &mut random_stream(seed, row as u64 % distinct);
            let names = (0..5).map(|_| format!("v{}", random.random_range(..70_u32)));
            (Vec::new(), names.collect(), random.random_range(..2_usize))
        }
    };
    let (rows, new) = (
        Generated::new(25_000, 0, noise_of(1000, 5)),
        Generated::new(4000, 0, noise_of(4000, 6)),
    );
    for data in [rows.dataset(), sampled(&rows, 12_000)] {
        let (_, loss) = new.score(&Trainer::new().train(&data).unwrap().model);
        assert!(loss < 0.71, "{loss}");
    }
}

#[test]
fn rows_that_are_equal_by_chance_are_still_learnt_from() {
    let parity = |_, random: &mut Random| {
        let [a, b] = [(); 2].map(|()| random.random_range(..4_usize));
        let class = usize::from(random.random_bool(0.1)) ^ ((a + b) % 2);
        (Vec::new(), vec![format!("a{a}"), format!("b{b}")], class)
    };
    let data = sampled(&Generated::new(20_000, 0, parity), 2000);
    let all_rows = Trainer::new().train(&data).unwrap().summary.all_rows;
    assert!(all_rows.unwrap().log_loss < 0.4, "{all_rows:?}");
}

/// One row in 400 is positive, and lies three deviations off.
fn rare(row: usize, random: &mut Random) -> Row {
    let (mut x, class) = (noise(3, random), usize::from(row.is_multiple_of(400)));
    x[0] += 3.0 * class as f64;
    (x, Vec::new(), class)
}

#[test]
fn every_row_of_a_rare_class_is_held_out_to_set_its_threshold() {
    let (rows, test) = (
        Generated::new(15_000, 1, rare),
        Generated::new(80_000, 2, rare),
    );
    for data in [rows.dataset(), sampled(&rows, 4000)] {
        let trained = Trainer::new().recall("1", 0.8).train(&data).unwrap();
        assert_eq!(trained.summary.held_out.unwrap().rows, data.rows());
        let answers = test.answers(&trained.model);
        let flagged = Vec::from_iter((0..answers.len()).filter(|&at| answers.get(at).index == 1));
        let found = flagged.iter().filter(|&&at| test.classes[at] == 1).count();
        assert!(flagged.len() < 8000, "{} flagged", flagged.len());
        assert!((120..=192).contains(&found), "{found} of 200");
    }
}

fn plain(_: usize, random: &mut Random) -> Row {
    let x = noise(3, random);
    let class = usize::from(x[0] + x[1] > 0.0);
    (x, Vec::new(), class)
}

#[test]
fn blank_groups_are_counted_in_a_warning() {
    let rows = Generated::new(60, 1, plain);
    let grouped = |is_named: fn(usize) -> bool| {
        let groups: Text = (0..60)
            .map(|row| is_named(row).then(|| format!("g{}", row / 3)))
            .collect();
        let data = rows.dataset().with_groups(&groups).unwrap();
        data.summary().warnings.to_vec()
    };
    let (blank, rows) = (30, 60);
    assert_eq!(
        grouped(|row| row < 30),
        [Warning::BlankGroups { blank, rows }]
    );
    assert_eq!(grouped(|_| true), []);
}

#[test]
fn a_model_knows_when_it_is_judged_on_its_training_rows() {
    for size in [40, 2000] {
        let model = Generated::new(size, 1, plain).train(&Trainer::new());
        let model = icc_knn::Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
        let seen = |rows: usize, seed: u64| {
            let evaluation = model.evaluate(&Generated::new(rows, seed, plain).dataset());
            (evaluation.unwrap().data.warnings.iter()).find_map(|warning| match warning {
                Warning::SeenInTraining { share } => Some(*share),
                _ => None,
            })
        };
        assert_eq!((seen(size, 1), seen(size, 2)), (Some(1.0), None));
        if size > 1000 {
            // The whole file, of which training took four fifths.
            assert!((seen(size * 5 / 4, 1).unwrap() - 0.8).abs() < 0.15);
        }
    }
}
