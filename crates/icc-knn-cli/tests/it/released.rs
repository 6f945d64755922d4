//! Models saved in a released format must go on opening, and giving the same answers.

use std::{fs, path::Path};

use icc_knn::Saved;

use crate::support::{Folder, column};

fn fixture(name: &str) -> Vec<u8> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/format-1");
    fs::read(fixtures.join(name)).unwrap()
}

/// Checks the model as it is, and again after it has been saved in today's format.
fn check(model: &str, rows: &str, answers: &str) {
    let released = fixture(&format!("{model}.model"));
    let resaved = Saved::from_bytes(&released).unwrap().to_bytes().unwrap();
    let expected = String::from_utf8(fixture(&format!("{answers}.csv"))).unwrap();
    for bytes in [released, resaved] {
        let folder = Folder::new();
        folder.write("model", bytes);
        folder.write("rows.csv", fixture(&format!("{rows}.csv")));
        let found = folder.ok("classify model rows.csv").stdout;
        assert_eq!(found.lines().next(), expected.lines().next());
        assert_eq!(found.lines().count(), expected.lines().count());
        for heading in expected.lines().next().unwrap().split(',') {
            let pairs = column(&found, heading).into_iter();
            for (row, (found, expected)) in pairs.zip(column(&expected, heading)).enumerate() {
                // Processors round differently.
                let close = |(found, expected): (f64, f64)| (found - expected).abs() < 1e-4;
                let numbers = found.parse().ok().zip(expected.parse().ok());
                assert!(
                    numbers.map_or(found == expected, close),
                    "{answers}, row {row}, {heading}: {found} is not {expected}"
                );
            }
        }
    }
}

#[test]
fn format_1_classifiers_give_their_recorded_answers() {
    check("classifier", "rows", "classifier");
    check("classifier", "far-rows", "classifier.far");
    for name in ["paper", "pca", "paper-pca"] {
        check(name, "far-rows", name);
    }
    check("shops", "shop-rows", "shops");
}

#[test]
fn format_1_clusterings_give_their_recorded_answers() {
    for name in ["fcm", "gk", "dpc"] {
        check(name, "rows", name);
    }
    for name in "kmeans fkcn gg pcm nc gnc fgnc mfcm jwfcm ward single divisive".split(' ') {
        check(name, "far-rows", name);
    }
    check("shop-clusters", "shop-rows", "shop-clusters");
}
