mod blanks;

use icc_encoding::{Cell, Scaling};
use icc_kernels::{random_stream, standard_normal};
use icc_table::{Column, Reader, Schema, Table};

use super::*;

/// Three blobs in two columns of unequal units, in turn.
fn blobs(rows: usize) -> Vec<f64> {
    let mut random = random_stream(1, 0);
    let means = [[20.0, 900.0], [40.0, 900.0], [30.0, 2500.0]];
    let row = |row: usize| {
        let mut noise = || standard_normal(&mut random);
        [
            means[row % 3][0] + noise(),
            means[row % 3][1] + 70.0 * noise(),
        ]
    };
    (0..rows).flat_map(row).collect()
}

fn numbers(centers: &[Vec<Cell>]) -> Vec<f64> {
    let number = |cell: &Cell| match cell {
        Cell::Number(number) => *number,
        Cell::Category { share, .. } => *share,
    };
    centers.iter().flatten().map(number).collect()
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!(
            (found - expected).abs() <= tolerance * expected.abs(),
            "{found} against {expected}"
        );
    }
}

#[test]
fn every_method_finds_the_blobs_and_reports_them_in_their_units() {
    let values = blobs(150);
    let truth = (0..150).map(|row| Some(["a", "b", "c"][row % 3])).collect();
    let data = Data::from_rows(&values, 2).unwrap().truth(truth);
    for method in Method::ALL {
        // Without scaling, ICC sees the second column alone and cannot find the count.
        let clusterer = Clusterer::new(method).clusters(if method == Method::JwFcm {
            3..=3
        } else {
            2..=4
        });
        let Analysis {
            model,
            summary,
            sample,
        } = clusterer.analyse(&data).unwrap();
        assert_eq!(summary.clusters, 3, "{method}");
        assert_close(
            &numbers(&summary.centers),
            &[20.0, 900.0, 30.0, 2500.0, 40.0, 900.0],
            0.05,
        );
        assert_eq!(summary.sizes.iter().sum::<f64>() + summary.noise, 150.0);
        let agreement = summary.truth.unwrap();
        assert_eq!(agreement.noise.iter().sum::<f64>(), summary.noise);
        assert_eq!(agreement.counts[2][1], summary.sizes[1], "{method}");
        assert_eq!(model.assign_rows(&values).unwrap(), sample.assignments);
        assert_eq!(model, clusterer.fit(&data).unwrap());
        assert!(model.is_valid());
    }
}

#[test]
fn objectives_are_in_the_users_units_without_scaling() {
    let values = blobs(90);
    let points = icc_kernels::Points::new(values.iter().map(|&value| value as f32).collect(), 2);
    let data = Data::from_rows(&values, 2).unwrap();
    for method in Method::ALL {
        let (mut ours, mut plain) = (Clusterer::new(method), fcm_core::Settings::new(method));
        if method.has_centres() {
            (ours, plain) = (
                ours.start(values[..6].to_vec()),
                plain.start(points.select(&[0, 1, 2])),
            );
        }
        let model = ours
            .clusters(3..=3)
            .scaling(Scaling::Centred)
            .fit(&data)
            .unwrap();
        assert_ne!(model.encoding().unit(), 1.0);
        assert_close(
            &[model.objective()],
            &[plain.fit(&points.block(), 3).unwrap().objective()],
            1e-3,
        );
    }
}

#[test]
fn a_streamed_file_clusters_as_it_does_in_memory() {
    const ROWS: usize = 400_000;
    let values = blobs(ROWS);
    let column = |first: usize| -> Vec<f64> {
        let cells = values.iter().skip(first).step_by(2).enumerate();
        cells
            .map(|(row, &value)| {
                if (row % 998, first) == (5, 0) {
                    f64::NAN
                } else {
                    value
                }
            })
            .collect()
    };
    let kinds = Column::text("kind", (0..ROWS).map(|row| ["p", "p", "q"][row % 3]));
    let table = Table::new(vec![
        Column::numbers("x", column(0)),
        Column::numbers("y", column(1)),
        kinds,
    ])
    .unwrap();
    let weights: Vec<f32> = (0..ROWS).map(|row| (row % 4) as f32).collect();
    let (schema, reader) = (Schema::of(&table), Reader::from_table(table.clone()));
    let [whole, streamed] =
        [Data::from_table(table), Data::streamed(&reader, schema)].map(|data| {
            let data = data.weights(weights.clone()).unwrap();
            Clusterer::new(Method::Fcm)
                .clusters(3..=3)
                .restarts(1)
                .analyse(&data)
                .unwrap()
                .summary
        });
    assert_eq!(
        (&streamed.input, &streamed.sizes),
        (&whole.input, &whole.sizes)
    );
    assert_eq!(
        (streamed.input.rows, streamed.sampled_rows),
        (300_000, Some(SAMPLE_ROWS))
    );
    assert_close(&numbers(&streamed.centers), &numbers(&whole.centers), 1e-4);
    for index in [Index::Icc, Index::Silhouette, Index::DaviesBouldin] {
        assert_close(
            &[streamed.indices.get(index).unwrap()],
            &[whole.indices.get(index).unwrap()],
            1e-3,
        );
    }
}

#[test]
fn a_streamed_file_has_its_noise_muted_and_its_profiles_sampled() {
    const ROWS: usize = 200_000;
    let mut random = random_stream(2, 0);
    let cell = |at: usize| {
        let (home, column) = (at / 7 % 9, at % 7);
        let mean = [home % 3, home / 3].get(column).map_or(0, |step| 10 * step);
        mean as f64 + standard_normal(&mut random)
    };
    let table = Table::from_rows(&Vec::from_iter((0..7 * ROWS).map(cell)), 7).unwrap();
    let (schema, reader) = (Schema::of(&table), Reader::from_table(table.clone()));
    let clusterer = Clusterer::new(Method::KMeans).clusters(8..=10).restarts(2);
    let [whole, streamed] = [Data::from_table(table), Data::streamed(&reader, schema)]
        .map(|data| clusterer.analyse(&data).unwrap().summary);
    assert_eq!((whole.clusters, whole.input.noise_features.len()), (9, 5));
    assert_eq!(streamed.input, whole.input);
    assert_eq!(streamed.sizes, whole.sizes);
    assert_eq!(whole.profiled_rows, None);
    assert!(streamed.profiled_rows.unwrap() < ROWS);
    let median = |profile: &Profile| {
        let first = profile.columns.iter().find(|column| column.position == 0);
        match first.unwrap().typical {
            Some(Typical::Numbers { median, .. }) => median.round(),
            _ => f64::NAN,
        }
    };
    let medians = Vec::from_iter(streamed.profiles.iter().map(median));
    assert_eq!(medians, [0.0, 0.0, 0.0, 10.0, 10.0, 10.0, 20.0, 20.0, 20.0]);
}

#[test]
fn a_streamed_file_of_amounts_is_measured_in_logarithms() {
    let mut random = random_stream(4, 0);
    let amount = |row: usize| (4.0 * (row % 3) as f64 + 0.5 * standard_normal(&mut random)).exp();
    let table = Table::from_rows(&Vec::from_iter((0..6000).map(amount)), 1).unwrap();
    let (schema, reader) = (Schema::of(&table), Reader::from_table(table));
    let data = Data::streamed(&reader, schema);
    let model = Clusterer::new(Method::Fcm)
        .clusters(2..=5)
        .fit(&data)
        .unwrap();
    assert_close(model.sizes(), &[2000.0; 3], 0.002);
    assert_close(
        &numbers(&model.centers()),
        &[0.0, 4.0, 8.0].map(f64::exp),
        0.05,
    );
}

#[test]
fn lists_of_the_wrong_length_are_refused() {
    let table = Table::from_rows(&blobs(9), 2).unwrap();
    let (schema, reader) = (Schema::of(&table), Reader::from_table(table.clone()));
    for length in [8, 10] {
        for data in [
            Data::from_table(table.clone()),
            Data::streamed(&reader, schema.clone()),
        ] {
            let error = Clusterer::new(Method::Fcm).fit(&data.weights(vec![1.0; length]).unwrap());
            assert!(error.unwrap_err().to_string().contains("9 rows"));
        }
        let labels = (0..length).map(|row| Some(["a", "b"][row % 2])).collect();
        let data = Data::from_table(table.clone());
        assert!(
            Rater::default()
                .rate(&data, &Given::labels(&labels))
                .is_err()
        );
        assert!(
            Clusterer::new(Method::Fcm)
                .fit(&data.truth(labels))
                .is_err()
        );
    }
}

#[test]
fn rating_a_clusterings_own_memberships_gives_its_indices() {
    let values = blobs(120);
    let data = Data::from_rows(&values, 2).unwrap();
    let analysis = Clusterer::new(Method::Fcm)
        .clusters(4..=4)
        .analyse(&data)
        .unwrap();
    let memberships =
        Table::from_rows(analysis.sample.assignments.memberships.values(), 4).unwrap();
    let rating = Rater::default()
        .rate(&data, &Given::memberships(&memberships).unwrap())
        .unwrap();
    assert_eq!(
        (rating.indices, rating.sizes),
        (analysis.summary.indices, analysis.summary.sizes)
    );
}

#[test]
fn labels_from_fitting_are_those_that_assigning_gives() {
    let mut values = blobs(20_000);
    values[20..22].fill(f64::NAN);
    values[39_000] = 1e3;
    let weights = (0..20_000).map(|row| (row % 7) as f32).collect();
    let data = Data::from_rows(&values, 2)
        .unwrap()
        .weights(weights)
        .unwrap();
    let clusterer = Clusterer::new(Method::Nc).clusters(3..=3).restarts(1);
    let (model, labels) = clusterer.fit_labelled(&data).unwrap();
    assert_eq!([labels[10], labels[19_500]], [icc::LEFT_OUT; 2]);
    let label = |label| (label != icc::LEFT_OUT).then_some(label as usize);
    assert!(
        labels
            .into_iter()
            .map(label)
            .eq(model.assign_rows(&values).unwrap().labels)
    );
}

#[test]
fn categories_with_stray_spaces_encode_as_they_did_in_fitting() {
    let table = Table::new(vec![Column::text("kind", ["p ", " q", "p ", " q"])]).unwrap();
    let clusterer = Clusterer::new(Method::Fcm).clusters(2..=2);
    let model = clusterer.fit(&Data::from_table(table.clone())).unwrap();
    assert_eq!(model.assign(&table).unwrap().labels, [1, 0, 1, 0].map(Some));
    let points = model.encoding.encode(&table).unwrap().points;
    let encoder = crate::remote::Encoder {
        donors: crate::donors::Donors::draw(&points.block(), &model.encoding, &[]).unwrap(),
        encoding: model.encoding,
    };
    assert_eq!(encoder.encode(&table).unwrap().1, [true; 4]);
}

#[test]
fn a_matrix_of_memberships_rates_as_its_table_does() {
    let data = Data::from_rows(&[0.0, 1.0, 5.0, 9.0, 10.0], 1).unwrap();
    let mut shares = vec![0.9, 0.1, 0.5, 0.5, f32::NAN, f32::NAN, 0.2, 0.8, 0.0, 1.0];
    let rate = |given| Rater::default().rate(&data, &given).unwrap();
    let matrix = |shares: &[f32]| Given::from_matrix(icc_kernels::Points::new(shares.to_vec(), 2));
    let of_table = rate(Given::memberships(&Table::from_rows(&shares, 2).unwrap()).unwrap());
    let of_matrix = rate(matrix(&shares).unwrap());
    assert_eq!(
        (of_matrix.indices, of_matrix.sizes),
        (of_table.indices, vec![2.0, 2.0])
    );
    shares[4] = 0.5;
    assert!(matrix(&shares).is_err());
}

#[test]
fn only_pairwise_indices_of_a_rating_are_sampled() {
    let data = Data::from_rows(&blobs(3000), 2).unwrap();
    let clusters = (0..3000).map(|row| ["a", "b", "c"].get(row % 3).filter(|_| row >= 30));
    let given = Given::labels(&clusters.collect());
    let rate = |sample_rows| {
        Rater {
            sample_rows,
            ..Rater::default()
        }
        .rate(&data, &given)
        .unwrap()
    };
    let (exact, sampled) = (rate(None), rate(Some(600)));
    assert_eq!(rate(Some(2970)), exact);
    assert_eq!(
        (exact.sampled_rows, sampled.sampled_rows),
        (None, Some(600))
    );
    assert_eq!(sampled.silhouette.unwrap().rows.len(), 600);
    let of = |index| [&sampled.indices, &exact.indices].map(|all| all.get(index).unwrap());
    let ([icc, exact_icc], [found, expected]) = (of(Index::Icc), of(Index::Silhouette));
    assert_eq!(icc, exact_icc);
    assert_close(&[found], &[expected], 0.02);
}

#[test]
fn the_winner_of_screened_counts_is_fitted_from_all_starts() {
    use rand::RngExt;
    let mut random = random_stream(3, 0);
    let column = |column: usize| {
        let cell = |row: usize| match random.random_bool(0.7) {
            true => ((row % 5 + column) % 8).to_string(),
            false => random.random_range(0..8).to_string(),
        };
        Column::text(
            format!("c{column}"),
            Vec::from_iter((0..SAMPLE_ROWS + 500).map(cell)),
        )
    };
    let data = Data::from_table(Table::new((0..6).map(column).collect()).unwrap());
    let clusterer = Clusterer::new(Method::KMeans).clusters(4..=7);
    let [screened, thorough] =
        [None, Some(10)].map(|starts| clusterer.clone().restarts(starts).analyse(&data).unwrap());
    assert_eq!(screened.summary.clusters, 5);
    assert_eq!(screened.model, thorough.model);
    assert_eq!(screened.summary.indices, thorough.summary.indices);
    assert_ne!(screened.summary.sweep, thorough.summary.sweep);
    assert_eq!(clusterer.fit(&data).unwrap(), screened.model);
}
