//! No name is cut so that it cannot be told from another.

use icc_knn::{
    Trainer,
    cluster::{Clusterer, Method},
};
use icc_knn_words::all_shortened;

use crate::data::*;

#[test]
fn shortened_names_stay_distinct() {
    let around = |middle: &str| format!("{0}{middle}{0}", "mean of the measurement ".repeat(2));
    let long = ["left", "right", "right", &around("a"), &around("b")].map(around);
    let short = all_shortened(&long);
    assert!(short[0].contains("left") && short[1].contains("right") && short[1] == short[2]);
    assert!(short[3] != short[4] && short.iter().all(|name| name.chars().count() <= 36));

    let classes = ["left", "right"].map(around);
    let data = labelled(blobs(60, &names(2, |at| at.to_string()), 2), &classes);
    let page = evaluation(&data, quick());
    for title in ["Class by class", "What each class was taken for"] {
        let shown = section(&page, title).split("<span>").skip(1);
        let shown = String::from_iter(shown.map(|rest| rest.split_once('<').unwrap().0));
        assert!(shown.contains("left") && shown.contains("right"), "{shown}");
    }
}

#[test]
fn categories_are_written_out_beside_their_bars() {
    let answers = [
        "Somewhat satisfied",
        "Somewhat dissatisfied",
        "Month-to-month",
    ];
    let column = in_turn("answer", &answers.map(String::from), 90);
    let page = training(
        &labelled(vec![column], &names(3, |at| at.to_string())),
        &Trainer::new(),
    );
    let ticks = text(between(
        section(&page, "What each column does"),
        "ticks up\">",
        "</g>",
    ));
    for answer in answers {
        assert!(ticks.contains(&format!("{answer} (33%)")), "{ticks}");
    }
}

#[test]
fn names_that_differ_only_in_the_middle_show_it_wherever_they_stand() {
    let sides = ["north", "south"];
    let long = |what: &str| {
        sides.map(|side| format!("the {what} that was recorded at the {side} gate of the old town"))
    };
    let mut columns = blobs(80, &long("size"), 2);
    columns.push(in_turn("kind", &long("kind"), 80));
    let data = labelled(columns, &long("class"));
    let pages = [
        training(&data, &quick()),
        evaluation(&data, quick()),
        clustering(&data, Clusterer::new(Method::KMeans).clusters(2..=2)),
    ];
    for page in pages {
        let shown = text(between(&page, "<header>", "<footer>"));
        let cuts = Vec::from_iter(shown.split('…').skip(1));
        assert!(cuts.len() > 10);
        for after in cuts {
            // A name is cut before the word that tells it apart, and perhaps again after it.
            assert!(!after.starts_with("e old town"), "…{after}");
        }
        assert!(sides.iter().all(|side| shown.contains(side)));
    }
}
