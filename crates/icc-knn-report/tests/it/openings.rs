//! A page opens with what was asked for, and answers the questions that it poses.

use icc_kernels::{random_stream, standard_normal};
use icc_knn::{
    ClassWeight, Column, Dataset, Evaluator, Model, Table, Trainer,
    cluster::{Certainty, Clusterer, Data, Method},
};
use icc_knn_words::percent;

use crate::data::*;

fn opening(page: &str) -> [&str; 2] {
    [
        between(page, "<h1>", "</h1>"),
        between(page, "detail\">", "</p>"),
    ]
}

fn judged(model: &Model, data: &Dataset) -> String {
    icc_knn_report::evaluation(&model.evaluate(data).unwrap(), data)
}

#[test]
fn the_verdict_says_which_baselines_are_beaten() {
    let evaluator = Evaluator::new(quick()).folds(2).baselines(false);
    let mut found = evaluator.evaluate(&fixture("iris")).unwrap();
    (found.scores.accuracy, found.scores.accuracy_interval) = (0.8, [0.75, 0.85]);
    for (majority, knn, expected) in [
        (0.5, 0.7, "beats all 2 baselines"),
        (0.5, 0.78, "similar rows (78.0%), but within the margin"),
        (0.5, 0.82, "(50.0%). It does not beat a vote"),
        (0.8, 0.7, "does not beat always naming the commonest class"),
    ] {
        (found.baselines.majority, found.baselines.knn) = (Some(majority), Some(knn));
        let verdict = icc_knn_words::evaluation::verdict(&found);
        assert!(verdict.contains(expected), "{verdict}");
    }
}

#[test]
fn a_training_page_says_when_the_model_does_not_beat_guessing() {
    let x = Column::numbers("x", Vec::from_iter((0..460).map(|row| f64::from(row % 5))));
    let labels = (0..460).map(|row| if row % 23 == 0 { "rare" } else { "usual" });
    let data = Dataset::new(Table::new(vec![x]).unwrap(), labels, None).unwrap();
    let page = training(&data, &Trainer::new());
    assert!(
        between(&page, "<h1>", "</h1>")
            .ends_with("no better than always naming the commonest class.")
    );
}

#[test]
fn a_recall_leads_and_is_that_of_the_answers() {
    let (known, new) = (risks(2000, 1), risks(4000, 2));
    let trainer = Trainer::new().recall("lost", 0.8);
    let trained = trainer.train(&known).unwrap();
    let (model, summary) = (&trained.model, &trained.summary);
    let held_out = summary.held_out.unwrap();
    assert!(held_out.accuracy < held_out.majority);

    let answers = model.predict(new.features()).unwrap();
    let named = Vec::from_iter((0..4000).filter(|&row| answers.get(row).class == Some("lost")));
    let right = named.iter().filter(|&&row| new.labels()[row] == 1).count() as f64;
    let recall = right / new.labels().iter().sum::<u32>() as f64;
    let precision = right / named.len() as f64;
    let finding = |rows: &str, recall: f64, precision: f64| {
        let [recall, precision] = [recall, precision].map(percent);
        format!(
            "The model finds {recall} of “lost” among {rows} rows (recall), and {precision} of its \
             “lost” answers are right (precision)."
        )
    };
    let threshold = format!("at least {}", model.threshold().unwrap().membership);
    let page = judged(model, &new);
    let [headline, detail] = opening(&page);
    assert_eq!(headline, finding("test", recall, precision));
    assert!(detail.contains(&threshold), "{detail}");

    let page = icc_knn_report::training(model, Some(summary), None).unwrap();
    let ([headline, detail], lost) = (opening(&page), &summary.per_class[1]);
    let said = [lost.held_out_recall, lost.held_out_precision].map(Option::unwrap);
    assert_eq!(headline, finding("held-out", said[0], said[1]));
    // Three standard errors of a recall of 0.8, on the rows of the class that either figure has.
    let rows = [
        held_out.rows as f64 * (1.0 - held_out.majority),
        right / recall,
    ];
    let margin = 3.0 * (0.8 * 0.2 * (1.0 / rows[0] + 1.0 / rows[1])).sqrt();
    assert!((said[0] - recall).abs() < margin && (said[1] - precision).abs() < 0.05);
    assert!(detail.contains(&format!(
        "{threshold}, which was chosen for a recall of 80.0%"
    )));
    assert!(!detail.contains("commonest class"), "{detail}");

    let page = evaluation(&known, trainer);
    assert!(opening(&page)[1].contains("each fold chose for a recall of 80.0%"));
}

#[test]
fn class_weights_are_stated_at_the_top_and_their_scores_are_no_chances() {
    let (known, new) = (risks(1500, 1), risks(4000, 2));
    let answer = |page: &str| text(section(page, "Can a score be read as a chance?"));
    let plain = judged(&Trainer::new().train(&known).unwrap().model, &new);
    assert!(
        answer(&plain).starts_with("Yes. The score for “lost”"),
        "{}",
        answer(&plain)
    );

    let weights = ClassWeight::Given(vec![("lost".into(), 6.0)]);
    let model = Trainer::new()
        .class_weight(weights)
        .train(&known)
        .unwrap()
        .model;
    let page = judged(&model, &new);
    let [headline, detail] = opening(&page);
    assert!(
        headline.starts_with("With its classes weighted"),
        "{headline}"
    );
    assert!(detail.starts_with("Classes were weighted in training (“kept” ×1, “lost” ×6)"));
    assert!(
        answer(&page).starts_with("No. The score for “lost”"),
        "{}",
        answer(&page)
    );
}

#[test]
fn the_class_that_is_missed_most_is_named() {
    // One class in twenty hides within another, which leaves the accuracy high.
    let x = (0..400).map(|row| f64::from(row % 2 * 10 + row / 20 % 3));
    let table = Table::new(vec![Column::numbers("x", Vec::from_iter(x))]).unwrap();
    let label = |row: usize| {
        if row.is_multiple_of(20) {
            "hidden"
        } else {
            ["low", "high"][row % 2]
        }
    };
    let data = Dataset::new(table, (0..400).map(label), None).unwrap();
    let model = Trainer::new().train(&data).unwrap().model;
    let answers = model.predict(data.features()).unwrap();
    assert!(answers.iter().all(|it| it.class != Some("hidden")));
    let page = judged(&model, &data);
    assert!(opening(&page)[0].ends_with("95.0% of training rows, but finds no row of “hidden”."));
    assert!(opening(&page)[1].contains("It finds no row of “hidden”."));

    let page = evaluation(&fixture("iris"), quick());
    let weakest = text(between(section(&page, "Class by class"), "<tbody>", "<td"));
    assert!(opening(&page)[1].contains(&format!("It misses “{weakest}” most")));
}

#[test]
fn a_stable_split_of_one_cloud_is_said_to_be_no_evidence() {
    let mut random = random_stream(4, 0);
    let mut row = |_| {
        let along = standard_normal(&mut random);
        [along, along + 0.5 * standard_normal(&mut random)]
    };
    let values = Vec::from_iter((0..800).flat_map(&mut row));
    let data = Data::from_rows(&values, 2).unwrap();
    let analysis = Clusterer::new(Method::Fcm).analyse(&data).unwrap();
    let found = &analysis.summary;
    assert!(found.certainty == Certainty::NoEvidence && found.stability > Some(0.9));
    let page = icc_knn_report::clustering(&analysis, "");
    assert!(opening(&page)[1].contains("A stable split is no evidence of clusters"));

    let page = clustering(&fixture("iris"), Clusterer::new(Method::Fcm));
    assert!(!page.contains("no evidence"));
}

#[test]
fn a_column_of_noise_is_said_to_have_taken_no_part() {
    let data = Data::from_table(fixture("iris").features().clone());
    let mut analysis = Clusterer::new(Method::KMeans).analyse(&data).unwrap();
    analysis.summary.input.noise_features = vec!["sepal_width".into()];
    let page = icc_knn_report::clustering(&analysis, "");
    assert!(opening(&page)[1].contains("left out “sepal_width” as unrelated noise"));
    let profiles = text(section(&page, "What sets each cluster apart"));
    let marks = ["took no part", "sepal_widthtook no part"].map(|it| profiles.matches(it).count());
    assert_eq!(marks, [analysis.summary.clusters; 2]);
    assert!(!section(&page, "Centre profiles").contains("sepal_width"));
}

#[test]
fn training_rows_are_not_called_test_rows() {
    let data = fixture("iris");
    let model = quick().train(&data).unwrap().model;
    assert!(opening(&judged(&model, &data))[0].contains("% of training rows"));
    assert!(opening(&evaluation(&data, quick()))[0].contains("% of test rows"));
}

#[test]
fn centre_profiles_name_the_columns_that_are_drawn_as_logarithms() {
    let profiles = |shape: fn(f64) -> f64| {
        let mut random = random_stream(4, 0);
        let columns = ["spend", "tips"].map(|name| {
            let tier = |row: u32| f64::from(row % 3 * 6) + standard_normal(&mut random);
            Column::numbers(name, Vec::from_iter((0..600).map(tier).map(shape)))
        });
        let data = Data::from_table(Table::new(columns.into()).unwrap());
        let analysis = Clusterer::new(Method::KMeans).analyse(&data).unwrap();
        text(section(
            &icc_knn_report::clustering(&analysis, ""),
            "Centre profiles",
        ))
    };
    let amounts = profiles(|it| (3.0 + 0.4 * it).exp());
    let named = between(&amounts, "Logarithms are drawn for ", ".");
    assert!(named.contains("spend") && named.contains("tips"));
    assert!(!profiles(|it| it + 10.0).contains("Logarithms"));
}
