//! Memberships can be read as chances.

use icc_kernels::Random;
use icc_knn::{ClassWeight, Trainer};
use rand::RngExt;

use crate::generated::{Generated, noise};

#[test]
fn a_blank_is_answered_from_the_other_columns() {
    let data = Generated::new(100, 0, |row, random| {
        let class = usize::from(row >= 70);
        let numbers = noise(2, random).into_iter();
        (
            numbers.map(|it| it + 10.0 * class as f64).collect(),
            Vec::new(),
            class,
        )
    });
    for seed in 0..4 {
        let model = data.train(&Trainer::new().seed(seed));
        let answers = model
            .predict_rows(&[f64::NAN, 10.0, 0.0, f64::NAN])
            .unwrap();
        assert_eq!([0, 1].map(|row| answers.get(row).index), [1, 0]);
    }
}

#[test]
fn a_point_with_two_labels_is_a_toss_up() {
    let data = Generated::new(60, 0, |row, _| {
        (vec![[1.0, 1.0, 2.0][row % 3]], Vec::new(), row % 3 % 2)
    });
    for seed in 0..6 {
        let answers = data
            .train(&Trainer::new().seed(seed))
            .predict_rows(&[1.0, 2.0])
            .unwrap();
        let [first, second] = [0, 1].map(|row| answers.get(row).memberships[0]);
        assert!(
            (first - 0.5).abs() < 0.1 && second > 0.8,
            "{first}, {second}"
        );
    }
}

#[test]
fn no_class_is_ever_impossible() {
    let data = Generated::new(300, 0, |row, random| {
        (
            vec![noise(1, random)[0] + 50.0 * (row % 3) as f64],
            Vec::new(),
            row % 3,
        )
    });
    for trainer in [Trainer::new(), Trainer::new().k_grid(vec![1])] {
        let answers = data.answers(&data.train(&trainer));
        assert!(answers.memberships().values().iter().all(|&it| it >= 1e-6));
    }
}

#[test]
fn many_rare_classes_get_their_share() {
    let make = |row: usize, random: &mut Random| {
        let class = if row.is_multiple_of(10) {
            1 + row / 10 % 100
        } else {
            0
        };
        (noise(4, random), Vec::new(), class)
    };
    let model = Generated::new(10_000, 0, make).train(&Trainer::new());
    let answers = Generated::new(2000, 1, make).answers(&model);
    let rare = 1.0 - answers.iter().map(|it| it.memberships[0]).sum::<f32>() / 2000.0;
    assert!((0.085..0.115).contains(&rare), "{rare}");
}

#[test]
fn a_rare_class_in_a_long_noisy_table_gets_its_true_chances() {
    let make = |_, random: &mut Random| {
        let (mut numbers, class) = (noise(3, random), random.random_bool(0.01));
        numbers[0] += 1.5 * f64::from(class);
        (numbers, Vec::new(), class.into())
    };
    let model = Generated::new(150_000, 0, make).train(&Trainer::new());
    // 1,500 rows of the class cannot pin a chance down at one point, so compare over ranges.
    let new = Generated::new(20_000, 1, make);
    let (answers, xs) = (
        new.answers(&model),
        new.features.columns()[0].values.as_numbers(),
    );
    for range in [-9.0..0.5, 0.5..1.5, 1.5..9.0] {
        let (mut found, mut expected) = (0.0, 0.0);
        for (answer, x) in answers
            .iter()
            .zip(xs.unwrap())
            .filter(|it| range.contains(it.1))
        {
            let odds = f64::exp(1.5 * x - 1.125) / 99.0;
            found += f64::from(answer.memberships[1]);
            expected += odds / (1.0 + odds);
        }
        assert!(
            (0.7..1.4).contains(&(found / expected)),
            "{range:?}: {found}, {expected}"
        );
    }
}

#[test]
fn the_training_rows_are_familiar() {
    let combinations = Generated::new(300, 0, |_, random| {
        let (shape, colour) = (random.random_range(0..3), random.random_range(0..2));
        let class = ((shape + colour) % 2) ^ usize::from(random.random_bool(0.1));
        (
            Vec::new(),
            vec![format!("s{shape}"), format!("c{colour}")],
            class,
        )
    });
    let words = Generated::new(300, 0, |row, random| {
        let mut counts = vec![0.0; 400];
        for _ in 0..8 {
            counts[row % 2 * 100 + random.random_range(0..300)] = random.random();
        }
        (counts, Vec::new(), row % 2)
    });
    for data in [combinations, words] {
        let model = data.train(&Trainer::new());
        let unfamiliar = data
            .answers(&model)
            .iter()
            .filter(|it| it.flags.unfamiliar)
            .count();
        assert!(unfamiliar <= 9, "{unfamiliar}");
        assert!(data.score(&model).0 > 0.85);
    }
}

#[test]
fn copies_of_rows_with_random_labels_teach_nothing() {
    let make = |row: usize, _: &mut Random| {
        let random = &mut icc_kernels::random_stream(row as u64 / 5, 1);
        (noise(6, random), Vec::new(), random.random_range(0..2))
    };
    let trained = Trainer::new()
        .train(&Generated::new(1500, 0, make).dataset())
        .unwrap();
    let estimate = trained.summary.held_out.unwrap().accuracy;
    assert!((0.4..0.6).contains(&estimate), "{estimate}");
    let new = Generated::new(2000, 0, |row, random| make(1500 + 5 * row, random));
    let (_, loss) = new.score(&trained.model);
    assert!(loss < 0.8, "{loss}");
}

#[test]
fn a_model_records_its_class_weights() {
    let data = Generated::new(100, 0, |row, random| {
        (noise(2, random), Vec::new(), usize::from(row < 20))
    });
    let model = data.train(&Trainer::new().class_weight(ClassWeight::Balanced));
    let model = icc_knn::Model::from_bytes(&model.to_bytes().unwrap()).unwrap();
    assert_eq!(model.inspect().class_weights, Some(vec![0.625, 2.5]));
}
