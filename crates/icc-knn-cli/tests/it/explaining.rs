//! `inspect` and `classify --explain` show the arithmetic that makes the predictions.

use serde_json::Value;

use crate::support::Folder;

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn prototypes_are_shown_in_the_files_units() {
    let folder = Folder::new();
    let rows = "100,red,2020-01-01,a\n102,red,2020-01-03,a\n900,blue,2024-06-01,b\n904,blue,2024-06-01,b\n905,blue,2024-06-01,b\n";
    folder.write("data.csv", format!("size,colour,day,class\n{rows}"));
    folder.ok("train data.csv -o model --preset paper --clusters 1");
    let shown = folder.ok("inspect model").stdout;
    for cells in [
        ["all", "101", "red", "2020-01-02"],
        ["all", "904", "blue", "2024-06-01"],
    ] {
        assert!(
            shown
                .lines()
                .any(|line| cells.iter().all(|cell| line.contains(cell))),
            "{shown}"
        );
    }
}

#[test]
fn vote_shares_add_up_to_the_memberships() {
    let folder = Folder::new();
    folder.ok("train iris.csv -o model");
    let rows = folder
        .ok("classify model iris.csv --explain --json")
        .json_lines();
    let texts = folder
        .ok("classify model iris.csv --explain")
        .column("prototypes");
    assert_eq!(rows.len(), 150);
    for (row, text) in rows.iter().zip(texts) {
        assert_ne!(row["prediction"], row["runner_up"]);
        for class in ["setosa", "versicolor", "virginica"] {
            let membership = figure(&row[format!("membership_{class}")]);
            let votes = items(&row["prototypes"])
                .iter()
                .filter(|vote| vote["class"] == class);
            assert!(
                (votes.map(|vote| figure(&vote["share"])).sum::<f64>() - membership).abs() < 1e-5
            );
            let parts = text.split("; ").filter(|part| part.contains(class));
            let shares = parts.map(|part| part.rsplit_once(' ').unwrap().1.parse::<f64>().unwrap());
            assert!((shares.sum::<f64>() - membership).abs() < 3e-4, "{text}");
        }
    }
}

#[test]
fn the_column_that_decides_is_named() {
    let row = |row: usize| {
        format!(
            "{},{},c{}\n",
            row * 37 % 101,
            row % 2 * 10 + row % 7,
            row % 2
        )
    };
    let folder = Folder::new();
    folder.write(
        "data.csv",
        format!(
            "noise,signal,class\n{}",
            (0..200).map(row).collect::<String>()
        ),
    );
    folder.ok("train data.csv -o model");
    let columns = folder
        .ok("classify model data.csv --explain")
        .column("columns");
    assert!(
        columns
            .iter()
            .filter(|text| text.starts_with("signal"))
            .count()
            >= 195
    );
    assert!(figure(&folder.ok("inspect model --json").json()["columns"][1]["importance"]) > 0.8);
}
