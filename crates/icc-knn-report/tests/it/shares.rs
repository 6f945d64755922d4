//! Columns whose medians say little are shown as shares of the rows.

use icc_knn::{
    Column, Dataset, Scaling, Trainer,
    cluster::{Clusterer, Data, Method},
};
use icc_knn_words::typical::{Typical, shares_meaning};

use crate::data::*;

/// Two classes of 1,000 rows. `even` is 1 in 502 and 493 of them, `flag` in 340 and 110, and `fee`
/// is above 0 in 400 and 100.
fn flags() -> Dataset {
    let column = |name: &str, counts: [usize; 2], stride: usize, size: &dyn Fn(usize) -> f64| {
        let is_set = |row: usize| row / 2 * stride % 1000 < counts[row % 2];
        let value = |row: usize| if is_set(row) { size(row) } else { 0.0 };
        Column::numbers(name, Vec::from_iter((0..2000).map(value)))
    };
    let mut columns = vec![
        column("even", [502, 493], 1, &|_| 1.0),
        column("flag", [340, 110], 37, &|_| 1.0),
        column("fee", [400, 100], 171, &|row| 1.0 + (row % 90) as f64),
    ];
    let far = (0..2000).map(|row| f64::from(row % 2 * 100 + row % 7));
    columns.push(Column::numbers("far", Vec::from_iter(far)));
    labelled(columns, &["a", "b"].map(String::from))
}

#[test]
fn classes_show_shares_and_like_shares_get_no_tint() {
    let page = training(&flags(), &quick());
    let table = section(&page, "What each class is like");
    for cell in [
        "<td>50% are 1",
        "<td>49% are 1",
        "o1>34% are 1",
        "b1>11% are 1",
    ] {
        assert!(table.contains(cell), "{cell} is not in {table}");
    }
    assert!(table.contains(">40% above 0") && table.contains(">10% above 0"));
}

#[test]
fn the_effect_of_two_numbers_is_two_bars_that_follow_the_answers() {
    let data = flags();
    let data = labelled(data.features().columns()[1..2].to_vec(), data.classes());
    let model = Trainer::new().train(&data).unwrap().model;
    let page = icc_knn_report::training(&model, None, None).unwrap();
    let (chart, answers) = (
        section(&page, "What each column does"),
        model.predict_rows(&[0.0, 1.0]),
    );
    assert_eq!(chart.matches("line bar").count(), 2);
    for (value, (answer, share)) in answers.unwrap().iter().zip([77.5, 22.5]).enumerate() {
        let tip = between(chart, &format!("<title>{value} ("), "%</title>");
        let said = Vec::from_iter(tip.split("%): b ").map(|it| it.parse::<f32>().unwrap()));
        assert!((said[0] - share).abs() <= 0.5, "{tip}");
        assert!(
            (said[1] - 100.0 * answer.memberships[1]).abs() < 0.06,
            "{tip}"
        );
    }
}

#[test]
fn a_model_with_only_medians_claims_no_more_than_they_tell() {
    let mut view = quick().train(&flags()).unwrap().model.outline();
    (view.per_class.iter_mut()).for_each(|class| class.above_min.clear());
    let said = |class: usize| {
        let profile = Typical::of_class(&view.per_class[class]).unwrap();
        [0, 1, 2].map(|at| profile.text(&view.columns, at))
    };
    assert_eq!(said(0), ["≥50% are 1", "≤50% are 1", "0"]);
    assert_eq!(said(1), ["≤50% are 1", "≤50% are 1", "0"]);
    assert!(shares_meaning(&view).contains("train it again"));
}

#[test]
fn clusters_show_shares_and_like_centres_get_no_tint() {
    let rows = Data::from_table(flags().features().clone());
    let clusterer = Clusterer::new(Method::KMeans).scaling(Scaling::Centred);
    let page = icc_knn_report::clustering(&clusterer.clusters(2..=2).analyse(&rows).unwrap(), "");
    let profiles = cells(section(&page, "What sets each cluster apart"));
    for pair in [
        ["34.0% are 1", "22.5% are 1"],
        ["11.0% are 1", "22.5% are 1"],
        ["40.0% above 0", "25.0% above 0"],
    ] {
        assert!(profiles.chunks(2).any(|it| it == pair), "{profiles:?}");
    }
    let centres = section(&page, "Centres");
    assert!(
        centres.contains("<td>0.502") && centres.contains("<td>0.493"),
        "{centres}"
    );
}
