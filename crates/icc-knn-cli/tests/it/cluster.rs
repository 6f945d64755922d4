//! `cluster`: its options, outputs and messages.

mod counts;
mod profiles;

use crate::{
    points::{blobs, centers, close, csv, uniform},
    support::{Folder, column},
};

#[test]
fn iris_gives_the_textbook_centres_and_indices() {
    let found = Folder::new()
        .ok("cluster iris.csv --clusters 3 --scale none --truth class --json")
        .json();
    let expected = [
        5.004, 3.414, 1.483, 0.2535, 5.889, 2.761, 4.364, 1.397, 6.775, 3.052, 5.647, 2.054,
    ];
    close(&centers(&found).concat(), &expected);
    let indices = ["icc", "efld", "xie_beni", "accuracy"]
        .map(|index| found["indices"][index].as_f64().unwrap());
    close(&indices, &[7.7183, 2.9010, 0.1369, 134.0 / 150.0]);
    close(&[found["objective"].as_f64().unwrap()], &[60.5057]);
    assert_eq!(
        (&found["m"], &found["converged"]),
        (&2.0.into(), &true.into())
    );
    assert_eq!(
        found["truth"]["counts"][0],
        serde_json::json!([50.0, 0.0, 0.0])
    );
}

#[test]
fn the_summary_names_the_runner_up_and_what_was_left_out() {
    let folder = Folder::new();
    let sweep = folder.ok("cluster iris.csv --json").json()["sweep"].take();
    let icc = |clusters: usize| sweep[clusters - 2]["indices"]["icc"].as_f64().unwrap();
    let second = (3..=10).max_by(|&a, &b| icc(a).total_cmp(&icc(b))).unwrap();
    let run = folder.ok("cluster iris.csv --index icc");
    run.says(&[
        &format!("2, the best of 2..10 by icc; runner-up {second}"),
        "class (label)",
        "2 clusters stand out clearly",
    ]);
    assert!(run.stdout.contains("silhouette") && run.stdout.contains("petal_width"));
    let run = folder.ok("cluster penguins.csv --ignore year,species,island,sex --clusters 3 -o -");
    run.says(&["island (ignored)", "skipped 2"]);
    let clusters = run.column("cluster");
    assert_eq!(
        (
            clusters.len(),
            clusters.iter().filter(|cluster| cluster.is_empty()).count()
        ),
        (344, 2)
    );
    let found = folder
        .ok("cluster penguins.csv --features island,body_mass_g --clusters 3 --json")
        .json();
    assert!(found["centers"][0][0]["category"].is_string());
}

#[test]
fn a_sweep_finds_many_clusters_and_says_when_its_range_is_too_short() {
    let folder = Folder::new();
    folder.write("a.csv", csv(blobs(16, 30, 1)));
    for index in [
        "auto",
        "icc",
        "silhouette",
        "xie_beni",
        "davies_bouldin",
        "calinski-harabasz",
    ] {
        let found = folder
            .ok(&format!(
                "cluster a.csv --clusters 12..20 --index {index} --json"
            ))
            .json();
        assert_eq!(
            (&found["clusters"], &found["findings"]),
            (&16.into(), &serde_json::json!([])),
            "{index}"
        );
    }
    folder
        .ok("cluster a.csv")
        .says(&["separate groups, and the range ends at 10"]);
    folder
        .ok("cluster a.csv --clusters 13..16")
        .says(&["16, is at the upper edge"]);
    folder
        .ok("cluster a.csv --clusters 16..19")
        .says(&["16, is at the lower edge"]);
}

#[test]
fn indices_that_cannot_choose_are_refused() {
    let folder = Folder::new();
    folder
        .exits(2, "cluster iris.csv --index gap")
        .says(&["silhouette"]);
    folder
        .exits(2, "cluster iris.csv --index ari")
        .says(&["--truth"]);
    folder
        .exits(2, "cluster iris.csv --index max_rf")
        .says(&["cannot choose"]);
    folder
        .exits(2, "cluster iris.csv --index nfi --method kmeans")
        .says(&["fuzziness"]);
    folder
        .exits(2, "cluster iris.csv --linkage single")
        .says(&["agglomerative"]);
    folder
        .fails("cluster iris.csv --index icc_det --clusters 2..4")
        .says(&["more clusters than columns"]);
    assert_eq!(
        folder
            .ok("cluster iris.csv --index ari --truth class --json")
            .json()["clusters"],
        3
    );
}

#[test]
fn pairwise_indices_are_sampled_unless_exact() {
    let folder = Folder::new();
    folder.write("a.csv", csv(blobs(2, 3000, 1)));
    let sampled = folder.ok("cluster a.csv --clusters 2 --json");
    let exact = folder
        .ok("cluster a.csv --clusters 2 --json --exact -o out.csv --keep x1,x2")
        .json();
    assert_eq!(sampled.json()["sampled_rows"], 5000);
    assert!(exact["sampled_rows"].is_null());
    folder
        .ok("cluster a.csv --clusters 2")
        .says(&["sample of 5,000 rows"]);
    let scored = folder.ok("score out.csv --partition cluster --json").json();
    assert_eq!(
        scored["indices"]["silhouette"],
        exact["indices"]["silhouette"]
    );
    assert_ne!(
        scored["indices"]["silhouette"],
        sampled.json()["indices"]["silhouette"]
    );
}

#[test]
fn the_null_test_sets_iris_apart_from_uniform_points() {
    let run =
        Folder::new().ok("cluster iris.csv --clusters 3 --scale none --restarts 1 --null-test");
    run.says(&["p = 0.01: icc is 7.718, against a mean of 2."]);
}

#[test]
fn the_null_sets_share_the_scaling_and_fuzzifier_of_the_rows() {
    let folder = Folder::new();
    let p_value = |file: &str| {
        let run = folder.ok(&format!(
            "cluster {file} --restarts 1 --null-test 19 --json"
        ));
        run.json()["null_test"]["p_value"].as_f64().unwrap()
    };
    assert_eq!(p_value("wine.csv"), 0.05);
    folder.write("a.csv", csv(uniform(178, 13)));
    assert!(p_value("a.csv") > 0.05);
}

#[test]
fn methods_say_when_clusters_merge_or_most_rows_are_noise() {
    let folder = Folder::new();
    folder
        .ok("cluster iris.csv --method pcm --clusters 3")
        .says(&["clusters 2, 3 share centres"]);
    folder
        .ok("cluster iris.csv --method nc --clusters 3 --noise-distance 0.3")
        .says(&["of the rows are marked as noise"]);
    folder
        .exits(
            2,
            "cluster iris.csv --method nc --scale none --noise-distance -3",
        )
        .says(&["distance is -3,"]);
}

#[test]
fn output_carries_identifiers_and_marks_noise() {
    let folder = Folder::new();
    let mut text = "id,x,y,note\n".to_owned();
    for (row, point) in blobs(2, 30, 1).iter().chain([&vec![5.0, 25.0]]).enumerate() {
        text += &format!("r{row},{},{},=1+2\n", point[0], point[1]);
    }
    folder
        .write("a.csv", text)
        .ok("cluster a.csv --method nc --scale none --clusters 2 --keep note -o out.csv");
    let output = folder.read("out.csv");
    assert!(
        output.starts_with("id,note,cluster,membership_1,membership_2\nr0,'=1+2,"),
        "{output}"
    );
    assert_eq!(column(&output, "cluster")[58..], ["1", "2", "noise"]);
    let again =
        folder.ok("cluster out.csv --features membership_1 --clusters 2 --keep cluster -o -");
    assert!(again.stdout.starts_with("id,input_cluster,cluster,"));
}

#[test]
fn jwfcm_names_a_column_that_is_not_positive() {
    let folder = Folder::new();
    folder.write("a.csv", "size,balance\n1,-250\n2,-240\n8,300\n9,310\n");
    folder
        .fails("cluster a.csv --method jwfcm --clusters 2")
        .says(&["\"balance\"", "-250", "--shift"]);
    let run = folder.ok("cluster a.csv --method jwfcm --clusters 2 --shift -o -");
    assert_eq!(run.column("cluster"), ["1", "1", "2", "2"]);
}

#[test]
fn every_method_is_saved_and_served() {
    let folder = Folder::new();
    for method in icc_knn::cluster::Method::ALL {
        folder.ok(&format!(
            "cluster iris.csv --method {method} --clusters 3 --restarts 2 --save m -o out.csv"
        ));
        let fitted = column(&folder.read("out.csv"), "cluster");
        assert_eq!(
            folder.ok("classify m iris.csv").column("prediction"),
            fitted,
            "{method}"
        );
        assert!(folder.ok("inspect m").stdout.contains("petal_width"));
    }
}

#[test]
fn outputs_never_replace_the_input_or_each_other() {
    let folder = Folder::new();
    let before = folder.read("iris.csv");
    folder.fails("cluster iris.csv -o iris.csv");
    folder.fails("cluster iris.csv --save ./iris.csv");
    folder.exits(2, "cluster iris.csv -o both --save ./both");
    folder
        .write("old.csv", "kept")
        .fails("cluster iris.csv --clusters 200 -o old.csv");
    assert_eq!(
        (folder.read("iris.csv"), folder.read("old.csv")),
        (before, "kept".to_owned())
    );
}
