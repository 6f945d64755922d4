//! Models saved in a released format must go on opening, and giving the same answers.

use std::{fs, path::Path};

use crate::support::{Folder, column};

#[test]
fn format_1_models_give_their_recorded_answers() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/format-1");
    for name in ["classifier", "fcm", "gk", "dpc"] {
        let folder = Folder::new();
        folder.write(
            "model",
            fs::read(fixtures.join(format!("{name}.model"))).unwrap(),
        );
        folder.write("rows.csv", fs::read(fixtures.join("rows.csv")).unwrap());
        let expected = fs::read_to_string(fixtures.join(format!("{name}.csv"))).unwrap();
        let found = folder.ok("classify model rows.csv").stdout;
        assert_eq!(found.lines().next(), expected.lines().next());
        assert_eq!(found.lines().count(), expected.lines().count());
        for heading in expected.lines().next().unwrap().split(',') {
            for (found, expected) in column(&found, heading)
                .iter()
                .zip(column(&expected, heading))
            {
                // Processors round differently.
                let close = |(found, expected): (f64, f64)| (found - expected).abs() < 1e-4;
                let numbers = found.parse().ok().zip(expected.parse().ok());
                assert!(
                    numbers.map_or(*found == expected, close),
                    "{name}, {heading}: {found} is not {expected}"
                );
            }
        }
    }
}
