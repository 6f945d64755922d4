//! `score`: partitions made elsewhere.

use crate::{points::close, support::Folder};

#[test]
fn the_species_of_iris_score_as_in_scikit_learn() {
    let folder = Folder::new();
    let found = folder
        .ok("score iris.csv --partition class --scale none --json")
        .json();
    let names = [
        "icc",
        "davies_bouldin",
        "davies_bouldin_squared",
        "calinski_harabasz",
        "silhouette",
        "dunn",
        "hubert_gamma",
    ];
    close(
        &names.map(|index| found["indices"][index].as_f64().unwrap()),
        &[11.0788, 0.7514, 0.7052, 487.331, 0.5035, 0.05848, 8.1685],
    );
    assert!(found["indices"].get("ari").is_none());
    let run = folder.ok("score iris.csv --partition class --index silhouette");
    assert!(
        run.stdout.contains("0.3811") && !run.stdout.contains("dunn"),
        "{}",
        run.stdout
    );
}

#[test]
fn standardised_wine_scores_as_in_scikit_learn() {
    let found = Folder::new()
        .ok("score wine.csv --partition class --json")
        .json();
    let names = ["silhouette", "davies_bouldin", "calinski_harabasz"];
    close(
        &names.map(|index| found["indices"][index].as_f64().unwrap()),
        &[0.279_780, 1.406_587, 68.251_927],
    );
}

#[test]
fn known_classes_give_external_indices_and_p_values() {
    let folder = Folder::new();
    folder.write(
        "a.csv",
        "x,known,found\n.5,1,2\n2,1,1\n3,2,3\n4,2,3\n5,3,2\n6,3,1\n7,4,2\n8,4,2\n",
    );
    let found = folder
        .ok("score a.csv --partition found --truth known --json --null-test 19")
        .json();
    let names = ["nmi", "ari", "jaccard", "accuracy", "entropy"];
    close(
        &names.map(|index| found["indices"][index].as_f64().unwrap()),
        &[0.5714, 0.1765, 0.2, 0.625, 0.5],
    );
    assert_eq!(
        found["null_tests"][0]["null_scores"]
            .as_array()
            .unwrap()
            .len(),
        19
    );
}

#[test]
fn rows_without_a_cluster_are_left_out_of_scaling_too() {
    let folder = Folder::new();
    let rows = "x,y,part\n0,1,a\n1,0,a\n7,5,b\n9,4,b\n";
    folder
        .write("a.csv", rows)
        .write("b.csv", format!("{rows}900,3,\n"));
    let indices = |file| {
        folder
            .ok(&format!("score {file} --partition part --json"))
            .json()["indices"]
            .clone()
    };
    assert_eq!(indices("a.csv"), indices("b.csv"));
}

#[test]
fn memberships_score_as_the_clustering_that_wrote_them() {
    let folder = Folder::new();
    let fitted = folder
        .ok("cluster iris.csv --clusters 3 -m 1.5 --keep 1-4 -o out.csv --json")
        .json();
    let scored = folder
        .ok("score out.csv --memberships 6-8 -m 1.5 --json")
        .json();
    assert_eq!(scored["features"], fitted["features"]);
    for (index, expected) in fitted["indices"].as_object().unwrap() {
        close(
            scored["indices"][index].as_f64().as_slice(),
            expected.as_f64().as_slice(),
        );
    }
}

#[test]
fn columns_that_are_no_partition_are_refused() {
    let folder = Folder::new();
    folder
        .fails("score iris.csv --partition clas")
        .says(&["class"]);
    let rows: String = (0..6000)
        .map(|row| format!("{},r{row}\n", row % 7))
        .collect();
    folder
        .write("a.csv", format!("x,name\n{rows}"))
        .fails("score a.csv --partition name")
        .says(&["\"name\"", "5000"]);
    folder
        .write("a.csv", "x,u,v\n1,0.5,0.5\n2,-0.1,1\n")
        .fails("score a.csv --memberships u,v")
        .says(&["line 3", "\"u\""]);
    folder
        .write("a.csv", "x,part\n1,a\n2,a\n")
        .ok("score a.csv --partition part")
        .says(&["one cluster"]);
}
