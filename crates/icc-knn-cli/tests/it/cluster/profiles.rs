//! What `cluster` says of each cluster's own rows.

use serde_json::{Value, json};

use crate::support::Folder;

/// Two segments that differ in `spend` and `plan`, with columns that are awkward to describe.
fn customers() -> String {
    let mut text = "id,spend,plan,age,joined,remark,weight,class\n".to_owned();
    for row in 0..60 {
        let (spend, plan) = [(10, "basic"), (500, "<b>pro")][usize::from(row >= 40)];
        let (spend, age, day) = (spend + row % 5, 20 + row * 7 % 30, 1 + row % 3);
        let weight = if row == 50 {
            "12,5x".to_owned()
        } else {
            format!("{row}.5")
        };
        let class = row / 40;
        text += &format!(
            "c{row},{spend},{plan},{age},2024-05-0{day},note {row},\"{weight}\",{class}\n"
        );
    }
    text
}

fn column<'a>(found: &'a Value, cluster: usize, name: &str) -> &'a Value {
    let mut columns = found["profiles"][cluster]["columns"]
        .as_array()
        .unwrap()
        .iter();
    columns
        .find(|it| it["column"] == name)
        .unwrap_or(&Value::Null)
}

#[test]
fn profiles_are_those_of_the_rows_and_cover_columns_that_were_left_out() {
    let folder = Folder::new();
    folder.write("a.csv", customers());
    let found = folder
        .ok("cluster a.csv --features spend --clusters 2 --json")
        .json();
    assert_eq!(found["features"], json!(["spend"]));
    let spend = column(&found, 1, "spend");
    assert_eq!(
        [
            &spend["median"],
            &spend["quartiles"],
            &spend["overall_median"]
        ],
        [&json!(502.0), &json!([501.0, 503.0]), &json!(13.0)]
    );
    assert_eq!(
        column(&found, 1, "plan")["categories"],
        json!([{"category": "<b>pro", "share": 1.0, "overall_share": 1.0 / 3.0}])
    );
    assert_eq!(column(&found, 0, "joined")["is_date"], true);
    assert_eq!(column(&found, 0, "class")["contrast"], 1.0);
    for name in ["id", "remark", "weight"] {
        assert!(column(&found, 0, name).is_null(), "{name}");
    }
    let columns = found["profiles"][0]["columns"].as_array().unwrap();
    assert_eq!(
        (&columns[0]["column"], &columns[4]["column"]),
        (&json!("spend"), &json!("joined"))
    );
}

#[test]
fn the_page_describes_the_clusters_and_says_how_sure_they_are() {
    let folder = Folder::new();
    folder.write("a.csv", customers());
    let sure = "2 clusters stand out clearly";
    folder
        .ok("cluster a.csv --ignore weight,age,joined --report a.html")
        .says(&[sure]);
    let page = folder.read("a.html");
    for text in [
        sure,
        "What sets each cluster apart",
        "&lt;b&gt;pro 100.0%",
        "501 to 503",
    ] {
        assert!(page.contains(text), "{text}");
    }
    assert!(!page.contains("Hopkins"));
}

#[test]
fn a_column_that_was_left_out_is_not_said_to_have_shaped_the_clusters() {
    let folder = Folder::new();
    folder.write("a.csv", customers());
    let printed = folder.ok("cluster a.csv --features spend --clusters 2 --report a.html");
    let table = printed.stdout.split_once("set apart by").unwrap().1;
    assert!(table.contains("plan (took no part)") && !table.contains("spend (took"));
    assert!(!table.contains("joined"), "{table}");
    let page = folder.read("a.html");
    assert!(page.contains("described by “plan”, “age”, “joined”, “class”, which took no part"));
    assert_eq!(page.matches("<small>took no part").count(), 2 * 4);
}

#[test]
fn a_tiny_far_cluster_does_not_flatten_the_chart_of_centres() {
    let mut text = "x,y\n900,900\n".to_owned();
    for row in 0..4000 {
        text += &format!("{},{}\n", row % 2 * 20 + row % 7, row % 2 * 20 + row % 5);
    }
    let folder = Folder::new();
    folder
        .write("a.csv", text)
        .ok("cluster a.csv --clusters 3 --method kmeans --report a.html");
    let page = folder.read("a.html");
    let chart = &page[page.find("<h2>Centre profiles").unwrap()..];
    let start = |line: &str| {
        line[line.find("points=\"").unwrap() + 8..]
            .split(',')
            .next()?
            .parse()
            .ok()
    };
    let starts: Vec<f64> = chart
        .split("line thin")
        .skip(1)
        .take(2)
        .filter_map(start)
        .collect();
    assert!(starts[1] - starts[0] > 30.0, "{starts:?}");
}

#[test]
fn one_picture_is_pointed_to_the_recipe_for_pixels() {
    let folder = Folder::new();
    folder.write("picture.png", PICTURE);
    folder
        .fails("cluster picture.png")
        .says(&["takes tables", "Segmenting a picture"]);
}

/// A chequerboard of four grey pixels.
const PICTURE: &[u8] = &[
    137, 80, 78, 71, 13, 10, 26, 10, 0, 0, 0, 13, 73, 72, 68, 82, 0, 0, 0, 2, 0, 0, 0, 2, 8, 0, 0,
    0, 0, 87, 221, 82, 248, 0, 0, 0, 12, 73, 68, 65, 84, 120, 156, 99, 96, 248, 15, 132, 0, 6, 0,
    1, 255, 147, 209, 228, 137, 0, 0, 0, 0, 73, 69, 78, 68, 174, 66, 96, 130,
];
