//! Very large, very small and degenerate results still give sound pages under 2 MB.

use icc_knn::{
    Column, Trainer,
    cluster::{Clusterer, Linkage, Method},
};

use crate::data::*;

#[track_caller]
fn assert_sound(page: &str) {
    assert!(page.len() < 2_000_000, "{} bytes", page.len());
    for broken in ["NaN", "inf%", "inf,", ">inf<", ">inf ", "\"inf"] {
        let context = page
            .find(broken)
            .map(|at| &page.as_bytes()[at - 80..at + 10]);
        assert_eq!(context.map(String::from_utf8_lossy), None);
    }
    assert!(page.contains("<h1>"));
}

fn numbered(count: usize) -> Vec<String> {
    names(count, |at| format!("n{at}"))
}

#[test]
fn a_million_rows_are_sampled_without_losing_a_rare_class() {
    let rows = 1_000_000;
    let large = labelled(blobs(rows, &numbered(2), 2), &numbered(2));
    let small = labelled(blobs(90, &numbered(2), 3), &numbered(3));
    let model = quick().clusters(2..=2).train(&small).unwrap().model;
    assert_sound(&icc_knn_report::evaluation(
        &model.evaluate(&large).unwrap(),
        &large,
    ));

    let mut classes = vec!["n0".to_owned(); rows];
    classes[7] = "n2".to_owned();
    let lopsided = labelled(large.features().columns().to_vec(), &classes);
    let page = icc_knn_report::training(&model, None, Some(&lopsided)).unwrap();
    assert_sound(&page);
    assert!(page.contains("of the 1,000,000 rows") && page.contains("g2\" fill-opacity"));
}

#[test]
fn thousands_of_prototypes_with_the_longest_escapes_fit() {
    let long = |at| format!("{}{at}", "\"".repeat(300));
    let (classes, rows) = (names(300, long), 3_000);
    let mut columns = blobs(rows, &names(2, long), 1);
    let trainer = quick().clusters(9..=9).k_grid(vec![1]).m_grid(vec![2.0]);
    let flat = labelled(columns.clone(), &classes);
    assert_sound(&training(&flat, &trainer));
    columns.extend((2..18).map(|at| in_turn(&long(at), &names(2, long), rows)));
    let data = labelled(columns, &classes);
    let page = training(&data, &trainer);
    assert_sound(&page);
    assert!(page.contains("of 2,700 prototypes"));
    assert_sound(&evaluation(&flat, quick().clusters(1..=1)));
    assert_sound(&clustering(
        &flat,
        Clusterer::new(Method::KMeans).clusters(500..=500),
    ));
}

#[test]
fn more_classes_than_a_map_has_rows_still_fill_it() {
    let data = labelled(blobs(2_000, &numbered(3), 1_000), &numbered(1_000));
    let trainer = quick().clusters(1..=1).k_grid(vec![1]).m_grid(vec![2.0]);
    let model = trainer.train(&data).unwrap().model;
    let picture = icc_knn_report::map_svg(&model, Some(&data)).unwrap();
    assert!(picture.contains("800 of the 2,000 rows"));
}

#[test]
fn a_thousand_columns_show_their_most_important() {
    let data = labelled(blobs(60, &numbered(1_000), 3), &numbered(3));
    let tree = Clusterer::new(Method::Agglomerative(Linkage::Average)).clusters(3..=3);
    for page in [
        training(&data, &quick().clusters(2..=2)),
        clustering(&data, tree),
    ] {
        assert_sound(&page);
        assert!(page.contains("the 16 most important of 1,000 columns"));
    }
}

#[test]
fn degenerate_tables_have_pages() {
    let ramp = |name: &str, offset: f64, step: f64| {
        Column::numbers(
            name,
            Vec::from_iter((0..12).map(|row| offset + step * f64::from(row))),
        )
    };
    let tables = [
        vec![ramp("one column", 0.0, 1.0)],
        vec![in_turn("one category", &numbered(2), 12)],
        vec![
            ramp("a", 0.0, 1.0),
            ramp("on", 0.0, 2.0),
            ramp("line", 5.0, -1.0),
        ],
        vec![ramp("huge", 1e100, 1e99), ramp("tiny", 0.0, 1e-100)],
        vec![ramp("offset", 1e15, 1.0), ramp("plain", 0.0, 1.0)],
        vec![Column::numbers("two rows", [0.0, 1.0])],
    ];
    for columns in tables {
        let data = labelled(columns, &numbered(2));
        assert_sound(&training(&data, &Trainer::new()));
        for method in [
            Method::Fcm,
            Method::Divisive,
            Method::Agglomerative(Linkage::Single),
        ] {
            assert_sound(&clustering(&data, Clusterer::new(method).clusters(2..=2)));
        }
        if data.rows() > 2 {
            assert_sound(&evaluation(&data, quick()));
            assert_sound(&clustering(
                &data,
                Clusterer::new(Method::KMeans).clusters(1..=4),
            ));
        }
    }
}
