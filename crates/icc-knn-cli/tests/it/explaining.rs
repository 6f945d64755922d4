//! `inspect` and `classify --explain` show the arithmetic that makes the predictions.

use serde_json::Value;

use crate::support::{Folder, column};

fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn encode(column: &Value, cell: &str) -> Vec<f64> {
    if let Some(code) = column.get("number") {
        let [median, centre, factor] = ["median", "centre", "factor"].map(|key| figure(&code[key]));
        let value = cell.parse().unwrap_or(median);
        let bent = code["tail"]
            .as_f64()
            .map_or(value, |tail| ((value - median) / tail).asinh());
        return vec![(bent - centre) * factor];
    }
    let code = &column["category"];
    let is_known = items(&code["categories"]).iter().any(|name| name == cell);
    let factor = if is_known {
        figure(&code["factor"])
    } else {
        0.0
    };
    let indicators = items(&code["categories"])
        .iter()
        .zip(items(&code["shares"]));
    indicators
        .map(|(name, share)| (f64::from(name == cell) - figure(share)) * factor)
        .collect()
}

/// What one curve adds to the place of a row with this cell.
fn along(curve: &Value, column: &Value, cell: &str) -> Vec<f64> {
    let vector = |value: &Value| Vec::from_iter(items(value).iter().map(figure));
    if cell == "NA" {
        return vector(&curve["blank"]);
    }
    let Some(knots) = curve["knots"].as_array() else {
        let names = items(&column["category"]["categories"]);
        return vector(&curve["vectors"][names.iter().position(|name| name == cell).unwrap()]);
    };
    let (scaled, knots) = (
        encode(column, cell)[0],
        Vec::from_iter(knots.iter().map(figure)),
    );
    let mut sum = Vec::from_iter(vector(&curve["line"]).iter().map(|unit| scaled * unit));
    for (at, knot) in knots.iter().enumerate() {
        let other = if scaled < *knot {
            at.wrapping_sub(1)
        } else {
            at + 1
        };
        let nearness = knots
            .get(other)
            .map_or(1.0, |other| (other - scaled) / (other - knot));
        let parts = sum.iter_mut().zip(vector(&curve["vectors"][at]));
        parts.for_each(|(sum, part)| *sum += nearness.max(0.0) * part);
    }
    sum
}

fn place(model: &Value, cells: &[&str]) -> Vec<f64> {
    let columns = items(&model["columns"]);
    let Some(curves) = model["curves"].as_array() else {
        return (columns.iter().zip(cells))
            .flat_map(|(own, cell)| encode(own, cell))
            .collect();
    };
    let part = |curve: &Value| {
        let at = columns
            .iter()
            .position(|own| own["name"] == curve["column"])
            .unwrap();
        along(curve, &columns[at], cells[at])
    };
    let add = |a: Vec<f64>, b: Vec<f64>| a.iter().zip(b).map(|(a, b)| a + b).collect();
    curves.iter().map(part).reduce(add).unwrap()
}

fn memberships(model: &Value, point: &[f64]) -> Vec<f64> {
    let squared_distance = |prototype: &Value| -> f64 {
        let pairs = point.iter().zip(items(&prototype["point"]));
        pairs.map(|(x, v)| (x - figure(v)).powi(2)).sum()
    };
    let mut voters: Vec<_> = items(&model["prototypes"])
        .iter()
        .map(|voter| (squared_distance(voter), voter))
        .collect();
    voters.sort_by(|a, b| a.0.total_cmp(&b.0));
    voters.truncate(figure(&model["k"]) as usize);
    let power = -1.0 / (figure(&model["m"]) - 1.0);
    let strength = |(distance, voter): &(f64, &Value)| {
        figure(&voter["log_weight"]).exp() * distance.powf(power)
    };
    let total: f64 = voters.iter().map(strength).sum();
    let of = |class: &Value| {
        voters
            .iter()
            .filter(|voter| voter.1["class"] == *class)
            .map(strength)
            .sum::<f64>()
            / total
    };
    items(&model["classes"]).iter().map(of).collect()
}

#[test]
fn the_json_of_inspect_is_enough_to_predict() {
    let folder = Folder::new();
    // A heavy tail joins the categories and the missing cells.
    let penguins = folder
        .read("penguins.csv")
        .replacen(",3750,", ",375000,", 1);
    folder.write("penguins.csv", &penguins);
    for options in ["", "--pca 4", "--preset paper", "--preset paper --pca 3"] {
        folder.ok(&format!(
            "train penguins.csv -o model --label species {options}"
        ));
        let model = folder.ok("inspect model --json").json();
        let columns = items(&model["columns"]);
        let has_tail = columns
            .iter()
            .any(|column| column["number"]["tail"].is_number());
        assert_eq!(has_tail, !options.contains("paper"));
        let cells: Vec<_> = columns
            .iter()
            .map(|own| column(&penguins, own["name"].as_str().unwrap()))
            .collect();
        for (row, answer) in folder
            .ok("classify model penguins.csv --json")
            .json_lines()
            .iter()
            .enumerate()
        {
            let point = place(
                &model,
                &Vec::from_iter(cells.iter().map(|cells| &*cells[row])),
            );
            for (class, expected) in ["Adelie", "Chinstrap", "Gentoo"]
                .iter()
                .zip(memberships(&model, &point))
            {
                let found = figure(&answer[format!("membership_{class}")]);
                assert!(
                    (found - expected).abs() < 1e-4,
                    "{options} row {row}: {found}, {expected}"
                );
            }
        }
    }
}

#[test]
fn prototypes_are_shown_in_the_files_units() {
    let folder = Folder::new();
    let rows = "100,red,2020-01-01,a\n102,red,2020-01-03,a\n900,blue,2024-06-01,b\n904,blue,2024-06-01,b\n905,blue,2024-06-01,b\n";
    folder.write("data.csv", format!("size,colour,day,class\n{rows}"));
    folder.ok("train data.csv -o model --preset paper --clusters 1");
    let shown = folder.ok("inspect model").stdout;
    for cells in [
        ["40.0%", "101", "red", "2020-01-02"],
        ["60.0%", "903", "blue", "2024-06-01"],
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
