//! Tables that logistic regression or plain counting gets right.

use icc_kernels::Random;
use icc_knn::{Column, Dataset, Evaluator, Model, Table, Trainer, Value};
use rand::RngExt;

use crate::generated::{Generated, Row, noise};

fn chance(logit: f64, random: &mut Random) -> usize {
    usize::from(random.random::<f64>() < 1.0 / (1.0 + (-logit).exp()))
}

/// A model of so many rows, and its log-loss on others.
fn learnt(rows: usize, make: impl Fn(usize, &mut Random) -> Row) -> (Model, f64) {
    let model = Generated::new(rows, 0, &make).train(&Trainer::new());
    let loss = Generated::new(3000, 1, &make).score(&model).1;
    (model, loss)
}

#[test]
fn the_gap_between_two_like_columns_is_found() {
    let (_, loss) = learnt(1500, |_, random| {
        let (start, wait) = (
            2000.0 * random.random::<f64>(),
            random.random_range(0.0..14.0),
        );
        (
            vec![start, start + wait],
            Vec::new(),
            usize::from(wait > 9.0),
        )
    });
    assert!(loss < 0.1, "{loss}");
}

#[test]
fn random_codes_cost_next_to_nothing() {
    let make = |codes: usize| {
        move |_, random: &mut Random| {
            let numbers = noise(1, random);
            let class = chance(1.5 * numbers[0], random);
            let mut all =
                Vec::from_iter((0..2).map(|_| format!("c{}", random.random_range(..400_u32))));
            all.truncate(codes);
            (numbers, all, class)
        }
    };
    let [without, with] = [0, 2].map(|codes| learnt(2000, make(codes)).1);
    assert!(with < 1.015 * without, "{with} against {without}");
}

#[test]
fn a_number_past_the_training_range_acts_as_the_nearest_end() {
    let (model, _) = learnt(600, |row, _| {
        let amount = (row % 200) as f64;
        (vec![amount], Vec::new(), usize::from(amount > 180.0))
    });
    let answers = model.predict_rows(&[199.0, 250.0, 1e9, 0.0, -1e9]).unwrap();
    for (end, beyond) in [(0, 1), (0, 2), (3, 4)] {
        assert_eq!(
            answers.get(end).memberships,
            answers.get(beyond).memberships
        );
    }
    assert_eq!([0, 3].map(|row| answers.get(row).index), [1, 0]);
    assert_eq!(
        [1, 2].map(|row| answers.get(row).flags.unfamiliar),
        [false, true]
    );
}

/// The second column is the first with some error, and plays no part in the class.
fn with_proxy(blanks: usize) -> impl Fn(usize, &mut Random) -> Row {
    move |_, random| {
        let own = noise(3, random);
        let mut numbers = vec![own[0], own[0] + 0.4 * own[1], own[2]];
        numbers[..blanks].fill(f64::NAN);
        (
            numbers,
            Vec::new(),
            usize::from(3.0 * own[0] + own[2] > 0.0),
        )
    }
}

#[test]
fn a_blank_that_training_never_had_gives_honest_memberships() {
    let (model, _) = learnt(1500, with_proxy(0));
    for (blanks, most) in [(1, 0.3), (2, 0.69)] {
        let new = Generated::new(3000, 1, with_proxy(blanks));
        let ((accuracy, loss), answers) = (new.score(&model), new.answers(&model));
        let confidence = answers
            .iter()
            .map(|it| f64::from(it.confidence))
            .sum::<f64>()
            / 3000.0;
        assert!(loss < most, "{blanks}: {loss}");
        assert!(
            (confidence - accuracy).abs() < 0.05,
            "{confidence} at {accuracy}"
        );
    }
}

#[test]
fn an_estimated_cell_is_explained_and_has_its_true_effect() {
    let (model, _) = learnt(1500, with_proxy(0));
    let new = Generated::new(20, 1, with_proxy(1));
    let answers = new.answers(&model);
    for (why, answer) in model
        .explain(&new.features)
        .unwrap()
        .iter()
        .zip(answers.iter())
    {
        let total: f64 = why.columns.iter().map(|it| it.contribution).sum();
        assert!((why.base.unwrap() + total - f64::from(answer.confidence)).abs() < 1e-5);
        let own = why
            .prototypes
            .iter()
            .filter(|it| Some(it.class) == answer.class);
        assert!((own.map(|it| it.share).sum::<f32>() - answer.confidence).abs() < 1e-4);
    }
    let blank = model.effects(&[0])[0].pop().unwrap();
    let answers = Generated::new(3000, 2, with_proxy(1)).answers(&model);
    let mean = answers.iter().map(|it| it.memberships[1]).sum::<f32>() / 3000.0;
    assert!((blank.memberships[1] - mean).abs() < 0.03);
}

#[test]
fn counts_as_weights_act_as_repeated_rows() {
    let shops = ["north", "north", "south", "south", "west", "west"];
    let (classes, counts) = (
        [0, 1, 0, 1, 0, 1],
        [900.0, 100.0, 120.0, 480.0, 260.0, 140.0],
    );
    let table = Table::new(vec![Column::text("shop", shops)]).unwrap();
    let data = Dataset::new(table.clone(), classes, Some(&counts)).unwrap();
    let trained = Trainer::new().train(&data).unwrap();
    let answers = trained.model.predict(&table).unwrap();
    for (row, share) in [(0, 0.9), (2, 0.2), (4, 0.65)] {
        assert!((answers.get(row).memberships[0] - share).abs() < 0.02);
    }
    let evaluation = Evaluator::new(Trainer::new())
        .baselines(false)
        .evaluate(&data)
        .unwrap();
    for accuracy in [
        trained.summary.held_out.unwrap().accuracy,
        evaluation.scores.accuracy,
    ] {
        assert!((accuracy - 0.82).abs() < 0.01, "{accuracy}");
    }
    let weights = evaluation
        .out_of_fold
        .iter()
        .flat_map(|it| it.weights.clone().unwrap());
    assert_eq!(weights.sum::<f64>(), 2000.0);
}

#[test]
fn whole_weights_on_distinct_rows_do_not_flatter_the_estimate() {
    let rows = Generated::new(400, 0, |_, random| {
        (noise(4, random), Vec::new(), chance(0.0, random))
    });
    let data = Dataset::new(rows.features, &rows.classes, Some(&[3.0, 9.0].repeat(200))).unwrap();
    let held_out = Trainer::new()
        .train(&data)
        .unwrap()
        .summary
        .held_out
        .unwrap();
    assert!(held_out.accuracy < 0.6, "{}", held_out.accuracy);
}

#[test]
fn the_printed_accuracy_describes_the_saved_model_of_a_hard_table() {
    let make = |_, random: &mut Random| {
        let numbers = noise(14, random);
        let class = usize::from(numbers[0] * numbers[1] * numbers[2] > 0.0);
        (numbers, Vec::new(), class)
    };
    let (known, new) = (Generated::new(900, 0, make), Generated::new(3000, 1, make));
    for seed in 0..3 {
        let trained = Trainer::new().seed(seed).train(&known.dataset()).unwrap();
        let (printed, found) = (
            trained.summary.held_out.unwrap().accuracy,
            new.score(&trained.model).0,
        );
        assert!(found > printed - 0.04, "{found} for {printed}");
    }
}

#[test]
fn each_word_among_numbers_has_its_own_answer() {
    let cell = |row: usize| match row % 8 {
        0 => "<5".to_owned(),
        1 => "refused".to_owned(),
        2 => String::new(),
        _ => format!("{}.5", 5 + row % 61),
    };
    let classes = Vec::from_iter((0..800).map(|row| (row % 8).min(3)));
    let table = Table::new(vec![Column::text("dose", (0..800).map(cell))]).unwrap();
    let other = Column::numbers(
        "x",
        Vec::from_iter((0..800).map(|row| f64::from(row * 7 % 13))),
    );
    let table = Table::new([table.into_columns(), vec![other]].concat()).unwrap();
    let data = Dataset::new(table.clone().interpret(&[]).unwrap(), &classes, None).unwrap();
    let model = Model::from_bytes(
        &Trainer::new()
            .train(&data)
            .unwrap()
            .model
            .to_bytes()
            .unwrap(),
    )
    .unwrap();
    let first = table.slice(0..4);
    let answers = model.predict(&first).unwrap();
    assert_eq!([0, 1, 2, 3].map(|row| answers.get(row).index), [0, 1, 2, 3]);
    assert!(answers.iter().all(|it| !it.flags.incomplete));
    assert_eq!(
        model.explain(&first).unwrap()[0].columns[0].value,
        Value::Category("<5".into())
    );
}

#[test]
fn a_short_table_can_still_show_that_the_vote_is_right() {
    let (_, loss) = learnt(40, |row, random| {
        let (corner, blur) = ([row % 2, row / 2 % 2], noise(2, random));
        let numbers = corner
            .iter()
            .zip(blur)
            .map(|(&at, blur)| at as f64 + 0.1 * blur);
        (numbers.collect(), Vec::new(), corner[0] ^ corner[1])
    });
    assert!(loss < 0.15, "{loss}");
}
