//! Models saved in a released format must go on opening, and giving the same answers.

use std::{fs, path::Path};

use icc_knn::Saved;
use serde_json::Value;

use crate::support::{Folder, column};

fn fixture(name: &str) -> Vec<u8> {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    fs::read(fixtures.join(name)).unwrap()
}

const ROWS: &str = "format-1/rows.csv";
const FAR_ROWS: &str = "format-1/far-rows.csv";

/// Checks the model as it is, and again after it has been saved in today's format.
fn check(model: &str, rows: &str, answers: &str) {
    let released = fixture(&format!("{model}.model"));
    let resaved = Saved::from_bytes(&released).unwrap().to_bytes().unwrap();
    let expected = String::from_utf8(fixture(&format!("{answers}.csv"))).unwrap();
    for bytes in [released, resaved] {
        let folder = Folder::new();
        folder.write("model", bytes);
        folder.write("rows.csv", fixture(rows));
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

/// Checks each of some models in a `folder` against the answers of its own name.
fn check_all(folder: &str, models: &str, rows: &str) {
    for name in models.split(' ').map(|name| format!("{folder}/{name}")) {
        check(&name, rows, &name);
    }
}

#[test]
fn format_1_classifiers_give_their_recorded_answers() {
    check_all("format-1", "classifier", ROWS);
    check("format-1/classifier", FAR_ROWS, "format-1/classifier.far");
    check_all("format-1", "paper pca paper-pca", FAR_ROWS);
    check_all("format-1", "shops", "format-1/shop-rows.csv");
}

#[test]
fn format_1_clusterings_give_their_recorded_answers() {
    check_all("format-1", "fcm gk dpc", ROWS);
    let methods = "kmeans fkcn gg pcm nc gnc fgnc mfcm jwfcm ward single divisive";
    check_all("format-1", methods, FAR_ROWS);
    check_all("format-1", "shop-clusters", "format-1/shop-rows.csv");
}

#[test]
fn format_2_classifiers_give_their_recorded_answers() {
    let of_penguins = "classifier paper pca paper-pca threshold knn resaved";
    check_all("format-2", of_penguins, FAR_ROWS);
    check_all("format-2", "visits rounds", "format-2/visit-rows.csv");
    check_all("format-2", "sparse", "format-2/word-rows.txt");
}

#[test]
fn format_2_clusterings_give_their_recorded_answers() {
    let methods = "fcm kmeans fkcn gk gg pcm nc gnc fgnc mfcm jwfcm dpc ward divisive";
    check_all("format-2", methods, FAR_ROWS);
    check_all("format-2", "visit-clusters", "format-2/visit-rows.csv");
}

/// Checks that `found` has every key, and the first items of every list, that `recorded` has.
fn assert_holds(found: &Value, recorded: &Value) {
    match recorded {
        Value::Object(keys) => (keys.iter()).for_each(|(key, it)| assert_holds(&found[key], it)),
        Value::Array(items) => {
            (items.iter().zip(0..)).for_each(|(it, at)| assert_holds(&found[at], it))
        }
        Value::Number(number) => {
            let ratio = (found.as_f64().unwrap() + 1e-9) / (number.as_f64().unwrap() + 1e-9);
            assert!((ratio - 1.0).abs() < 1e-6, "{found} is not {number}");
        }
        _ => assert_eq!(found, recorded),
    }
}

#[test]
fn format_2_classifiers_keep_what_they_noted_in_training() {
    for name in ["visits", "sparse"] {
        let released = Saved::from_bytes(&fixture(&format!("format-2/{name}.model"))).unwrap();
        let resaved = Saved::from_bytes(&released.to_bytes().unwrap()).unwrap();
        assert_eq!(released, resaved);
        let recorded = serde_json::from_slice(&fixture(&format!("format-2/{name}.json")));
        let found = serde_json::to_value(released.inspect()).unwrap();
        assert_holds(&found, &recorded.unwrap());
    }
}
