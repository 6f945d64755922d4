//! Small inputs on which clustering libraries commonly go wrong.

use crate::{
    points::{blobs, centers, close, csv, uniform},
    support::{Folder, column},
};

#[test]
fn equidistant_points_keep_their_own_centres() {
    let identity = (0..20).map(|row| {
        (0..10)
            .map(|column| f64::from(column == row % 10))
            .collect()
    });
    let folder = Folder::new();
    let found = folder
        .write("a.csv", csv(identity))
        .ok("cluster a.csv --clusters 10 --json")
        .json();
    // In ascending order, the one moves from the last column to the first.
    for (cluster, centre) in centers(&found).iter().enumerate() {
        let expected = (0..10).map(|column| f64::from(column == 9 - cluster));
        assert!(
            centre
                .iter()
                .zip(expected)
                .all(|(found, expected)| (found - expected).abs() < 1e-5)
        );
    }
    assert_eq!(found["sizes"], serde_json::Value::from(vec![2.0; 10]));
}

#[test]
fn digits_collapse_only_at_an_explicit_m_and_the_advice_works() {
    let folder = Folder::new();
    let digits = "cluster digits.csv --restarts 2 --json --clusters";
    let is_sound = |options: &str| {
        let found = folder.ok(&format!("{digits} 10 {options}")).json();
        found["collapsed"] == false && found["indices"]["min_nmm_card"].as_f64().unwrap() > 20.0
    };
    assert!(is_sound(""));
    let run = folder.ok(&format!("{digits} 10 -m 2"));
    let advice = &run.json()["findings"][0]["working_m"];
    run.says(&[
        "collapsed at m = 2",
        "all centres coincide",
        &format!("m = {advice} works"),
    ]);
    assert!(is_sound(&format!("-m {advice}")));
    folder
        .fails(&format!("{digits} 8..10 -m 2"))
        .says(&["every count collapsed", "works"]);
}

#[test]
fn a_collapsed_count_never_wins() {
    // Each of the twelve points is a cluster, but with fewer centres the mean attracts them all.
    let identity = (0..12).map(|row| (0..12).map(|column| f64::from(column == row)).collect());
    let folder = Folder::new();
    folder.write("a.csv", csv(identity));
    // All silhouettes are zero, and a tie would go to the smallest count.
    let run = folder.ok("cluster a.csv --clusters 2..12 -m 1.5 --index silhouette --json");
    let found = run.says(&["collapsed"]).json();
    assert_eq!(
        (&found["sweep"][0]["collapsed"], &found["collapsed"]),
        (&true.into(), &false.into())
    );
}

#[test]
fn a_fuzzifier_near_one_works_and_one_is_refused() {
    let folder = Folder::new();
    folder.write("a.csv", "x\n0\n1\n10\n11\n");
    close(
        &centers(
            &folder
                .ok("cluster a.csv --clusters 2 -m 1.001 --json")
                .json(),
        )
        .concat(),
        &[0.5, 10.5],
    );
    for m in ["1", "0.5", "-2", "nan"] {
        folder
            .exits(2, &format!("cluster a.csv --clusters 2 -m {m}"))
            .says(&["above 1"]);
    }
}

#[test]
fn units_and_offsets_do_not_change_the_partition() {
    let folder = Folder::new();
    for (factor, offset) in [
        (1.0, 0.0),
        (1e-8, 0.0),
        (1e30, 0.0),
        (1e200, 0.0),
        (1.0, 1.7e9),
    ] {
        folder.write(
            "a.csv",
            csv([0.0, 1.0, 10.0, 11.0].map(|x| vec![x * factor + offset])),
        );
        let found = folder
            .ok("cluster a.csv --scale none -m 1.1 --json -o out.csv")
            .json();
        assert_eq!(
            column(&folder.read("out.csv"), "cluster"),
            ["1", "1", "2", "2"]
        );
        let centres: Vec<f64> = centers(&found)
            .iter()
            .map(|centre| (centre[0] - offset) / factor)
            .collect();
        close(&centres, &[0.5, 10.5]);
        if factor < 1e100 {
            close(
                &[found["indices"]["icc"].as_f64().unwrap()],
                &[250.0 * 2_f64.sqrt() * factor.powi(3)],
            );
        }
    }
}

#[test]
fn more_clusters_than_distinct_rows() {
    let folder = Folder::new();
    folder.write("a.csv", "x\n0\n0\n0\n5\n5\n5\n");
    folder
        .fails("cluster a.csv --clusters 3")
        .says(&["3 clusters", "distinct points is 2"]);
    let run = folder.ok("cluster a.csv --json");
    assert_eq!(
        run.says(&["stopped at 2"]).json()["sweep"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn clusters_with_one_mean_have_no_davies_bouldin_index() {
    let folder = Folder::new();
    let found = folder
        .write("a.csv", "x,part\n-1,a\n1,a\n-2,b\n2,b\n")
        .ok("score a.csv --partition part --json")
        .json();
    assert_eq!(
        found["indices"].get("davies_bouldin"),
        Some(&serde_json::Value::Null)
    );
    assert_eq!(found["indices"]["dunn"], 0.25);
}

#[test]
fn weight_zero_deletes_and_weight_two_repeats() {
    let folder = Folder::new();
    folder.write("a.csv", "x,w\n1,1\n5,1\n100,0\n");
    close(
        &centers(
            &folder
                .ok("cluster a.csv --clusters 2 --weight w --json")
                .json(),
        )
        .concat(),
        &[1.0, 5.0],
    );

    let rows = blobs(3, 20, 1);
    let weight = |row: usize| row % 4;
    let weighted = rows
        .iter()
        .enumerate()
        .map(|(row, point)| [point.clone(), vec![weight(row) as f64]].concat());
    let repeated = rows
        .iter()
        .enumerate()
        .flat_map(|(row, point)| vec![point.clone(); weight(row)]);
    folder
        .write("weighted.csv", csv(weighted))
        .write("repeated.csv", csv(repeated));
    let weighted = folder
        .ok("cluster weighted.csv --clusters 3 --weight 3 --json")
        .json();
    let repeated = folder.ok("cluster repeated.csv --clusters 3 --json").json();
    close(&centers(&weighted).concat(), &centers(&repeated).concat());
    for (index, expected) in repeated["indices"].as_object().unwrap() {
        let found = weighted["indices"][index].as_f64();
        close(found.as_slice(), expected.as_f64().as_slice());
    }
    folder
        .write("a.csv", "x,w\n1,1\n5,-1\n9,1\n")
        .fails("cluster a.csv --weight w")
        .says(&["line 3", "\"w\""]);
}

#[test]
fn an_unfinished_fit_predicts_its_own_memberships() {
    let folder = Folder::new();
    let run = folder
        .ok("cluster iris.csv --clusters 3 --max-iter 2 --tolerance 0 --save m -o out.csv --json");
    assert_eq!(
        (&run.json()["iterations"], &run.json()["converged"]),
        (&2.into(), &false.into())
    );
    run.says(&["limit of 2 iterations"]);
    let fitted = |name| column(&folder.read("out.csv"), name);
    for _ in 0..2 {
        let again = folder.ok("classify m iris.csv");
        assert_eq!(again.column("prediction"), fitted("cluster"));
        for name in ["membership_1", "membership_2", "membership_3"] {
            assert_eq!(again.column(name), fitted(name));
        }
    }
}

#[test]
fn only_uniform_points_show_no_evidence_of_clusters() {
    let folder = Folder::new();
    for (rows, columns) in [(200, 2), (1000, 5)] {
        let run = folder
            .write("a.csv", csv(uniform(rows, columns)))
            .ok("cluster a.csv --restarts 1 --quiet");
        run.says(&["no evidence of clusters"]);
    }
    // Far more clusters than the default range holds.
    let run = folder
        .write("a.csv", csv(blobs(30, 40, 2)))
        .ok("cluster a.csv --restarts 1");
    assert!(!run.stderr.contains("no evidence"), "{}", run.stderr);
}

#[test]
fn threads_change_no_byte_and_seeds_no_numbering() {
    let folder = Folder::new();
    folder.write("a.csv", csv(blobs(4, 9000, 3)));
    let run = |options: &str| {
        let run = folder.ok(&format!(
            "cluster a.csv --clusters 3..5 --restarts 2 --json -o out.csv --save m {options}"
        ));
        (run.stdout, folder.read("out.csv"), folder.bytes("m"))
    };
    let (one, two, other) = (
        run("--seed 7 --threads 1"),
        run("--seed 7 --threads 2"),
        run("--seed 8"),
    );
    assert!(one == two);
    assert!(column(&one.1, "cluster") == column(&other.1, "cluster"));
}
