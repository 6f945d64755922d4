//! Columns of text.

use icc_kernels::{Random, log_loss, random_stream};
use icc_knn::{
    Column, DataOptions, Dataset, Model, Preset, Table, Trainer, Value, encoding::Derived,
};
use rand::RngExt;

fn filler(words: usize, random: &mut Random) -> String {
    let word = |_| {
        let number = random
            .random_range(..300_u32)
            .min(random.random_range(..300_u32));
        String::from_iter([number / 26, number % 26, 23].map(|it| char::from(b'a' + it as u8)))
    };
    Vec::from_iter((0..words).map(word)).join(" ")
}

/// A note, a number and a class for each row.
fn table(rows: usize, seed: u64, make: impl Fn(&mut Random) -> (String, f64, bool)) -> Table {
    let random = &mut random_stream(seed, 0);
    let (notes, (sizes, classes)): (Vec<_>, (Vec<_>, Vec<_>)) = (0..rows)
        .map(|_| make(random))
        .map(|(note, size, is)| (note, (size, ["other", "complaint"][usize::from(is)])))
        .unzip();
    Table::new(vec![
        Column::text("note", notes),
        Column::numbers("size", sizes),
        Column::text("class", classes),
    ])
    .unwrap()
}

fn mail(random: &mut Random) -> (String, f64, bool) {
    let (has_word, size) = (random.random_bool(0.25), random.random::<f64>());
    let word = if has_word {
        ["Refund,", "refund"][random.random_range(..2_usize)]
    } else {
        ""
    };
    (
        format!(
            "{} {word} {}",
            filler(random.random_range(1..6), random),
            filler(random.random_range(1..6), random)
        ),
        size,
        has_word || size > 0.8,
    )
}

fn train(table: &Table, options: &DataOptions) -> Model {
    let data = Dataset::from_table(table.clone(), options).unwrap();
    Model::from_bytes(
        &Trainer::new()
            .train(&data)
            .unwrap()
            .model
            .to_bytes()
            .unwrap(),
    )
    .unwrap()
}

fn loss(model: &Model, table: &Table) -> f64 {
    let (answers, classes) = (
        model.predict(table).unwrap(),
        table.column("class").unwrap().values.as_text().unwrap(),
    );
    let losses = answers
        .iter()
        .zip(classes.iter())
        .map(|(it, class)| log_loss(it.memberships[usize::from(class == Some("other"))]));
    losses.sum::<f64>() / table.rows() as f64
}

#[test]
fn a_word_is_learnt_beside_a_number_and_is_named() {
    let (model, new) = (
        train(&table(2000, 0, mail), &DataOptions::default()),
        table(500, 1, mail),
    );
    assert!(loss(&model, &new) < 0.06, "{}", loss(&model, &new));
    assert!(model.importance().iter().all(|&share| share > 0.2) && model.importance().len() == 2);

    let row = Table::new(vec![
        Column::text("note", ["aax REFUND bax"]),
        Column::numbers("size", [0.1]),
    ])
    .unwrap();
    let (why, answers) = (
        &model.explain(&row).unwrap()[0],
        model.predict(&row).unwrap(),
    );
    assert_eq!(
        (why.prediction, why.columns[0].terms[0].of),
        (Some("complaint"), Derived::Word("refund"))
    );
    let total: f64 = why.columns.iter().map(|it| it.contribution).sum();
    assert!((why.base.unwrap() + total - f64::from(answers.get(0).confidence)).abs() < 1e-5);
    assert!((model.shapley_values(&row).unwrap()[0][0] - why.columns[0].contribution).abs() < 1e-9);
    assert!(!answers.get(0).flags.incomplete);

    let words = &model.part_effects(0)[0].effect;
    // As a whole text, a pair that holds the word is at least as strong as the word alone.
    assert!(matches!(&words[0].value, Value::Category(word) if word.contains("refund")));
    for point in &words[..4] {
        let Value::Category(word) = &point.value else {
            panic!()
        };
        let all = Table::new(vec![
            Column::text("note", vec![word; 500]),
            new.columns()[1].clone(),
        ])
        .unwrap();
        let mean = model
            .predict(&all)
            .unwrap()
            .iter()
            .map(|it| it.memberships[0])
            .sum::<f32>()
            / 500.0;
        assert!((mean - point.memberships[0]).abs() < 0.06, "{word}: {mean}");
    }
}

#[test]
fn random_words_cost_next_to_nothing() {
    let make = |random: &mut Random| {
        let size = random.random::<f64>();
        (filler(12, random), size, random.random_bool(size))
    };
    let (known, new) = (table(2000, 0, make), table(4000, 1, make));
    let [with, without] = [vec![], vec!["note".to_owned()]].map(|ignore| {
        loss(
            &train(
                &known,
                &DataOptions {
                    ignore,
                    ..DataOptions::default()
                },
            ),
            &new,
        )
    });
    assert!(with < 1.01 * without, "{with} against {without}");
}

#[test]
fn a_name_counts_as_a_whole_and_by_its_words() {
    let make = |random: &mut Random| {
        let [first, second] = [0, 1].map(|_| random.random_range(..6_usize));
        let towns = ["Oslo", "Lima", "Rome", "Pune", "Baku", "Nice"];
        let kind = ["flight", "ferry"][usize::from(random.random_bool(0.2))];
        (
            format!("{} to {} {kind}", towns[first], towns[second]),
            random.random(),
            kind == "ferry" || first < second,
        )
    };
    let model = train(&table(3000, 0, make), &DataOptions::default());
    assert!(loss(&model, &table(500, 1, make)) < 0.05);
    let new = Table::new(vec![
        Column::text("note", ["Riga to Kiel ferry"]),
        Column::numbers("size", [0.5]),
    ])
    .unwrap();
    assert!(model.predict(&new).unwrap().get(0).memberships[0] > 0.6);
}

#[test]
fn a_script_without_spaces_has_words() {
    let make = |random: &mut Random| {
        let mut sign = |_| char::from_u32(0x4e00 + random.random_range(..60_u32)).unwrap();
        let [before, after] = [0, 1].map(|_| String::from_iter((0..5).map(&mut sign)));
        let is = random.random_bool(0.4);
        (
            format!("{before}{}{after}", if is { "退款" } else { "款退" }),
            random.random(),
            is,
        )
    };
    assert!(
        loss(
            &train(&table(1000, 0, make), &DataOptions::default()),
            &table(300, 1, make)
        ) < 0.05
    );
}

#[test]
fn no_word_of_fewer_than_five_rows_is_stored() {
    let mut known = table(600, 0, mail).into_columns();
    let notes =
        known[0]
            .values
            .as_text()
            .unwrap()
            .iter()
            .enumerate()
            .map(|(row, note)| match row {
                0..4 => "Call Zebedee, Zebedee, Zebedee today".to_owned(),
                4..9 => format!("{} Quixote", note.unwrap()),
                _ => note.unwrap().to_owned(),
            });
    known[0] = Column::text("note", Vec::from_iter(notes));
    let data = Dataset::from_table(Table::new(known).unwrap(), &DataOptions::default()).unwrap();
    for preset in [Preset::Default, Preset::Paper] {
        let bytes = Trainer::new()
            .preset(preset)
            .train(&data)
            .unwrap()
            .model
            .to_bytes()
            .unwrap();
        let stored = String::from_utf8_lossy(&bytes).to_lowercase();
        assert!(!stored.contains("zebedee"));
        assert_eq!(stored.contains("quixote"), preset == Preset::Default);
    }
}

#[test]
fn the_rounds_over_all_rows_learn_words_too() {
    let make = |random: &mut Random| {
        let note = filler(6, random);
        let sum: i32 = note
            .split(' ')
            .map(|word| i32::from(word.as_bytes()[1] % 2) * 2 - 1)
            .sum();
        (
            note,
            random.random(),
            random.random_bool(1.0 / (1.0 + f64::from(-sum).exp())),
        )
    };
    let (known, new) = (table(30_000, 0, make), table(3000, 1, make));
    let all = train(
        &known,
        &DataOptions {
            max_rows: Some(2000),
            ..DataOptions::default()
        },
    );
    let few = train(&known.slice(0..2000), &DataOptions::default());
    assert!(
        loss(&all, &new) < 0.92 * loss(&few, &new),
        "{} {}",
        loss(&all, &new),
        loss(&few, &new)
    );
}
