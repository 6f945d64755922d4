//! Rows with blanks are measured by the cells that they have.

use rand::RngExt;

use super::*;

/// Three far-apart blobs along the diagonal of three columns, in turn. Each cell is blank with the
/// chance that its blob and column have.
fn blanked(rows: usize, seed: u64, chance: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    let (mut noise, mut holes) = (random_stream(seed, 0), random_stream(seed, 1));
    let cell = |at: usize| {
        let (blob, column) = (at / 3 % 3, at % 3);
        let value = 20.0 + 15.0 * blob as f64 + standard_normal(&mut noise);
        if holes.random_bool(chance(blob, column)) {
            f64::NAN
        } else {
            value
        }
    };
    (0..3 * rows).map(cell).collect()
}

fn classes(rows: usize) -> icc_table::Text {
    (0..rows)
        .map(|row| Some(["a", "b", "c"][row % 3]))
        .collect()
}

#[track_caller]
fn assert_three_blobs(clusterer: Clusterer, data: Data<'_>, rows: usize) -> Analysis {
    let analysis = clusterer.analyse(&data.truth(classes(rows))).unwrap();
    let summary = &analysis.summary;
    assert_eq!((summary.clusters, summary.certainty), (3, Certainty::Clear));
    assert_eq!(
        summary.indices.get(Index::Ari),
        Some(1.0),
        "{}",
        summary.method
    );
    analysis
}

#[test]
fn blanks_make_no_cluster_of_their_own() {
    let chances: [fn(usize, usize) -> f64; 6] = [
        |_, column| [0.05, 0.0, 0.0][column],
        |_, column| [0.2, 0.0, 0.0][column],
        |_, column| [0.9, 0.0, 0.0][column],
        |_, _| 0.25,
        |blob, column| 0.5 * f64::from((blob, column) == (2, 0)),
        |blob, column| f64::from((blob, column) == (1, 0)),
    ];
    for (seed, chance) in (0..).zip(chances) {
        let data = Data::from_rows(&blanked(450, seed, chance), 3).unwrap();
        assert_three_blobs(Clusterer::new(Method::Fcm).restarts(3), data, 450);
    }
}

#[test]
fn one_cloud_with_blanks_is_no_evidence() {
    for (seed, chance) in (0..).zip([0.2, 0.5, 0.9]) {
        let values = blanked(1500, seed, |_, column| [chance, 0.1, 0.0][column]);
        let first_blob = Vec::from_iter(values.chunks(9).flat_map(|rows| &rows[..3]).copied());
        let data = Data::from_rows(&first_blob, 3).unwrap();
        let analysis = Clusterer::new(Method::Fcm).restarts(2).analyse(&data);
        assert_eq!(analysis.unwrap().summary.certainty, Certainty::NoEvidence);
    }
}

#[test]
fn every_method_centres_and_assigns_rows_by_the_cells_that_they_have() {
    let values = blanked(300, 0, |_, column| [0.3, 0.2, 0.0][column]);
    let data = Data::from_rows(&values, 3).unwrap();
    for method in Method::ALL {
        let clusterer = Clusterer::new(method).clusters(3..=3);
        let (model, labels) = clusterer.fit_labelled(&data).unwrap();
        let centres = [20.0, 35.0, 50.0].map(|mean| [mean; 3]);
        assert_close(&numbers(&model.centers()), centres.as_flattened(), 0.04);
        let saved = ClusterModel::from_bytes(&model.to_bytes().unwrap()).unwrap();
        let assigned = saved.assign_rows(&values).unwrap().labels;
        for (row, (&label, assigned)) in labels.iter().zip(assigned).enumerate() {
            assert_eq!(label, crate::rows::number(&assigned), "{method}");
            assert!(
                assigned.map_or(method.marks_noise(), |it| it == row % 3),
                "{method}"
            );
        }
    }
}

#[test]
fn memberships_are_those_of_the_partial_distances() {
    let data = Data::from_rows(&blanked(90, 0, |_, _| 0.0), 3).unwrap();
    let clusterer = Clusterer::new(Method::Fcm).clusters(3..=3).m(2.0);
    let model = clusterer.scaling(Scaling::Centred).fit(&data).unwrap();
    let row = [f64::NAN, 24.0, 31.0];
    let square = |centre: &[f64]| (row[1] - centre[1]).powi(2) + (row[2] - centre[2]).powi(2);
    let squares = Vec::from_iter(numbers(&model.centers()).chunks(3).map(square));
    let total: f64 = squares.iter().map(|it| it.recip()).sum();
    let found = model.assign_rows(&row).unwrap().memberships;
    assert_close(
        &Vec::from_iter(found.values().iter().map(|&it| f64::from(it))),
        &Vec::from_iter(squares.iter().map(|it| it.recip() / total)),
        1e-4,
    );
    assert_close(
        &model
            .distances(&Table::from_rows(&row, 3).unwrap())
            .unwrap(),
        &Vec::from_iter(squares.iter().map(|it| it.sqrt())),
        1e-4,
    );
}

#[test]
fn blank_categories_and_streamed_files_make_no_cluster_either() {
    const ROWS: usize = 6000;
    let values = blanked(ROWS, 1, |_, column| [0.2, 0.0, 0.0][column]);
    let column = |at: usize| Vec::from_iter(values.iter().skip(at).step_by(3).copied());
    let kind = |row: usize| {
        if row % 7 > 1 {
            ["p", "q", "r"][row % 3]
        } else {
            ""
        }
    };
    let table = Table::new(vec![
        Column::numbers("x", column(0)),
        Column::numbers("y", column(1)),
        Column::text("kind", (0..ROWS).map(kind)),
    ])
    .unwrap();
    let (schema, reader) = (Schema::of(&table), Reader::from_table(table));
    let clusterer = Clusterer::new(Method::Fcm).clusters(2..=6).restarts(2);
    let found = assert_three_blobs(clusterer, Data::streamed(&reader, schema), ROWS);
    let centres = [20.0, 20.0, 1.0, 35.0, 35.0, 1.0, 50.0, 50.0, 1.0];
    assert_close(&numbers(&found.summary.centers), &centres, 0.01);
}

#[test]
fn a_partition_with_blanks_rates_as_it_would_without() {
    // Only the column with the blanks tells the clusters apart.
    let rate = |chance: f64| {
        let mut values = blanked(900, 2, |_, column| [chance, 0.0, 0.0][column]);
        for (row, cells) in values.chunks_mut(3).enumerate() {
            cells[1..]
                .iter_mut()
                .for_each(|it| *it -= 15.0 * (row % 3) as f64);
        }
        let data = Data::from_rows(&values, 3).unwrap();
        let rating = Rater::default().rate(&data, &Given::labels(&classes(900)));
        let indices = rating.unwrap().indices;
        [Index::Silhouette, Index::DaviesBouldin, Index::Icc].map(|it| indices.get(it).unwrap())
    };
    assert_close(&rate(0.3), &rate(0.0), 0.05);
}
