//! The pages say what the results hold.

use icc_kernels::random_stream;
use icc_knn::{
    Column, Dataset, Evaluator, Table, Trainer,
    cluster::{Clusterer, Data, Linkage, Method},
};
use icc_knn_words::{count, number, percent, typical::Typical};

use crate::data::*;

#[test]
fn a_training_page_shows_the_finding_every_row_and_every_prototype() {
    let iris = fixture("iris");
    let trained = Trainer::new().train(&iris).unwrap();
    let page =
        icc_knn_report::training(&trained.model, Some(&trained.summary), Some(&iris)).unwrap();
    let view = trained.model.inspect();
    let headline = between(&page, "<h1>", "</h1>");
    assert!(headline.starts_with("The model gets “class” right") && !headline.contains("better"));
    assert!(headline.contains(&percent(trained.summary.held_out.unwrap().accuracy)));
    assert_eq!(
        section(&page, "Map of the model").matches("<use").count(),
        150 + view.prototypes.len()
    );
    let table = cells(section(&page, "Prototypes"));
    let mut order = [0, 1, 2, 3];
    order.sort_by(|&a, &b| {
        view.columns[b]
            .importance
            .total_cmp(&view.columns[a].importance)
    });
    for prototype in &view.prototypes {
        let mut expected = vec![percent(prototype.purity.unwrap().into())];
        expected.extend(order.map(|at| Typical::of_prototype(prototype).text(&view.columns, at)));
        assert!(
            table.chunks(6).any(|row| row[1..] == expected),
            "{expected:?}"
        );
    }
    let setosa = order.map(|at| ["5", "3.4", "1.5", "0.2"][at]);
    assert_eq!(
        cells(section(&page, "What each class is like"))[1..5],
        setosa
    );
    let used = view.columns.iter().filter(|column| column.used).count();
    assert_eq!(
        section(&page, "What each column does")
            .matches("line c2")
            .count(),
        used
    );
    let outlined = section(&page, "Choosing k and m")
        .split("<tr>")
        .find(|row| row.contains("=chosen"));
    assert!(
        outlined
            .unwrap()
            .starts_with(&format!("<th>{}<", number(view.m)))
    );
    assert_eq!(
        section(&page, "How many prototypes")
            .matches("<h3>")
            .count(),
        3
    );
    assert_eq!(
        section(&page, "Choosing k and m")
            .matches("=chosen")
            .count(),
        1
    );
    assert!(
        page.contains("iris.csv") && !page.contains("fixtures"),
        "the folders stay private"
    );

    let alone = icc_knn_report::training(&trained.model, None, None).unwrap();
    assert_eq!(
        section(&alone, "Map of the model").matches("<use").count(),
        view.prototypes.len()
    );
}

#[test]
fn decision_regions_lie_under_their_own_rows() {
    // The first class is at low x and high y, which is the top left of the picture.
    let along = |row: usize| (row % 2 * 10) as f64 + (row as f64).sin();
    let x = Column::numbers("x", Vec::from_iter((0..60).map(along)));
    let y = Column::numbers(
        "y",
        Vec::from_iter((0..60).map(|row| (row as f64).cos() - along(row))),
    );
    let page = training(
        &labelled(vec![x, y], &names(2, |at| at.to_string())),
        &quick(),
    );
    let places = |class: &str| {
        let rows = between(&page, &format!("{class}\" fill-opacity"), "</g>");
        let place =
            |row| ["x=\"", "y=\""].map(|name| between(row, name, "%").parse::<f64>().unwrap());
        rows.split("<use").skip(1).map(place).collect::<Vec<_>>()
    };
    assert!(places("g0").iter().flatten().all(|&percent| percent < 50.0));
    assert!(places("g1").iter().flatten().all(|&percent| percent > 50.0));
    let outlines = |colour: &str| {
        page.split(&format!("{colour}\" d=\""))
            .skip(1)
            .map(|rest| rest[..5].to_owned())
            .collect::<Vec<_>>()
    };
    assert!(
        outlines("c0").contains(&"M0 0h".to_owned())
            && !outlines("c1").contains(&"M0 0h".to_owned())
    );
}

#[test]
fn an_evaluation_page_has_the_confusion_matrix_and_honours_weights() {
    let iris = fixture("iris");
    let labels = iris
        .labels()
        .iter()
        .map(|&class| &iris.classes()[class as usize]);
    let weights: Vec<f64> = (0..150)
        .map(|row| if row < 50 { 1.0 } else { 7.0 })
        .collect();
    let data = Dataset::new(iris.features().clone(), labels, Some(&weights)).unwrap();
    let found = Evaluator::new(quick()).evaluate(&data).unwrap();
    let page = icc_knn_report::evaluation(&found, &data);
    let accuracy = percent(found.scores.accuracy);
    assert!(found.scores.accuracy < 1.0 && between(&page, "<h1>", "</h1>").contains(&accuracy));
    let count = |&rows: &f64| {
        if rows == 0.0 {
            "·".to_owned()
        } else {
            number(rows)
        }
    };
    let counts: Vec<_> = found.scores.confusion.iter().flatten().map(count).collect();
    assert_eq!(
        cells(section(&page, "What each class was taken for")),
        counts
    );
    assert!(page.contains(&format!("100.0% answered, {accuracy} right")));
    assert_eq!(cells(between(&page, "<th>all", "</table>"))[0], accuracy);
    assert!(section(&page, "Against baselines").contains("the 5 most similar rows"));
}

#[test]
fn the_map_of_a_clustering_is_on_the_principal_axes() {
    // scikit-learn's PCA of standardised iris explains 0.7296 and 0.2285.
    let page = clustering(&fixture("iris"), Clusterer::new(Method::Fcm));
    assert!(page.contains("Axis 1 (73.0% of the variance)") && page.contains("Axis 2 (22.9% of"));
    assert!(between(&page, "<h1>", "</h1>").contains("150 rows fall best into 2 clusters"));
    assert!(page.contains("2 clusters stand out clearly"));
}

#[test]
fn every_method_has_a_page_and_hierarchies_have_a_tree() {
    let iris = fixture("iris");
    for method in Method::ALL {
        let page = clustering(&iris, Clusterer::new(method).clusters(3..=3));
        let is_hierarchy = matches!(method, Method::Agglomerative(_) | Method::Divisive);
        assert_eq!(page.contains("<h2>Dendrogram"), is_hierarchy, "{method}");
        assert!(
            page.contains("<h2>Silhouettes") && !page.contains("NaN"),
            "{method}"
        );
    }
    let page = clustering(
        &iris,
        Clusterer::new(Method::Agglomerative(Linkage::Ward)).clusters(3..=3),
    );
    // Two merges join the three clusters, and only one of their four stems spans two.
    assert_eq!(section(&page, "Dendrogram").matches("thin grey").count(), 1);
}

#[test]
fn uniform_rows_are_not_called_clusters() {
    let mut random = random_stream(0, 0);
    let values: Vec<f64> = (0..1000)
        .map(|_| rand::RngExt::random(&mut random))
        .collect();
    let data = Data::from_table(Table::from_rows(&values, 2).unwrap());
    let analysis = Clusterer::new(Method::KMeans)
        .clusters(2..=4)
        .analyse(&data)
        .unwrap();
    let page = icc_knn_report::clustering(&analysis, "");
    assert!(between(&page, "<h1>", "</h1>").starts_with("There is no evidence of clusters"));
}

#[test]
fn fragments_and_pictures_escape_text_and_fragments_style_only_themselves() {
    let data = marked_up();
    let model = quick().train(&data).unwrap().model;
    let rows = Data::from_table(data.features().clone());
    let clusters = Clusterer::new(Method::Fcm).fit(&rows).unwrap();
    let fragments = [
        icc_knn_report::model_fragment(&model),
        icc_knn_report::clustering_fragment(&clusters),
    ];
    let pictures = [
        icc_knn_report::map_svg(&model, Some(&data)).unwrap(),
        icc_knn_report::explanation_svg(&model, data.features(), 0).unwrap(),
    ];
    assert!(icc_knn_report::explanation_svg(&model, data.features(), data.rows()).is_err());
    for markup in fragments.iter().chain(&pictures) {
        assert!(
            markup.contains("&lt;script&gt;") && MARKUP.iter().all(|raw| !markup.contains(raw))
        );
    }
    for fragment in fragments {
        let rules = between(&fragment, "<style>", "</style>")
            .trim()
            .split_terminator('}');
        assert!(
            rules
                .into_iter()
                .all(|rule| rule.trim().starts_with(".icc-knn"))
        );
        assert!(fragment.len() < 20_000);
    }
}

#[test]
fn counts_are_grouped_in_thousands() {
    assert_eq!(
        [0, 999, 1_000, 12_034_005].map(|rows| count(rows, "row")),
        ["0 rows", "999 rows", "1,000 rows", "12,034,005 rows"]
    );
}
