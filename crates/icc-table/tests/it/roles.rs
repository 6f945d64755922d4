//! Which column is the label, which the identifier, and which are left out.

use icc_table::{Error, LabelChoice, Reason, label_warnings};

use crate::*;

fn left_out(roles: &Roles) -> Vec<(&str, Reason)> {
    roles
        .left_out
        .iter()
        .map(|column| (column.name.as_str(), column.reason))
        .collect()
}

fn label(text: &str) -> String {
    roles(text).schema.label.unwrap().name
}

fn warnings(text: impl AsRef<[u8]>) -> Vec<String> {
    let mut table = training_table(&open(text)).unwrap();
    let labels = table.split_off(table.columns().len() - 1);
    let warnings = label_warnings(&table, &labels[0]);
    warnings.iter().map(|it| it.message().to_string()).collect()
}

#[test]
fn the_label_rules_apply_in_order() {
    assert_eq!(
        label("kind,x, Target \na,1.5,1\na,2.5,2\nb,3.5,1\n"),
        "Target"
    );
    assert_eq!(label("a,1.5,1\na,2.5,2\nb,3.5,1\n"), "column_3");
    assert_eq!(label("1,1.5,0.1\n1,2.5,0.2\n2,3.5,0.3\n"), "column_1");
    assert_eq!(label("x,kind,y\n1.5,a,0.1\n2.5,a,0.2\n3.5,b,0.3\n"), "kind");
    let penguins = Reader::open(fixture("penguins.csv"), &ReadOptions::default()).unwrap();
    match penguins.roles(&RoleOptions::default()) {
        Err(Error::LabelNeeded { candidates, .. }) => {
            assert_eq!(candidates, ["species", "island", "sex", "year"]);
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn identifiers_free_text_and_constants_are_left_out() {
    let line = |row: usize| {
        format!(
            "{},P{row},the plot number {row} was wet,7,,{row}.5,{}",
            900 - 3 * row,
            row % 2
        )
    };
    let roles = roles(generated("PlotId,code,note,seven,blank,x,class", 30, line));
    assert_eq!(names(&roles.schema.features), ["x"]);
    assert_eq!(roles.schema.identifier.as_ref().unwrap().name, "PlotId");
    let expected = [
        ("PlotId", Reason::Identifier),
        ("code", Reason::Identifier),
        ("note", Reason::FreeText),
        ("seven", Reason::Constant),
        ("blank", Reason::Empty),
    ];
    assert_eq!(left_out(&roles), expected);
    assert_mentions(
        &refusal("x,y,class\n1,2,a\n1,2,b\n"),
        &["constant", "\"x\", \"y\""],
    );
}

#[test]
fn distinct_measurements_are_not_identifiers() {
    let first_is_feature = |name: &str, value: fn(usize) -> usize| {
        let line = |row: usize| format!("{},0.{row},{}", value(row), row % 2);
        roles(generated(&format!("{name},y,class"), 50, line))
            .left_out
            .is_empty()
    };
    for name in ["x1", "V1", "x", "area", "acid", "humid", "refractive index"] {
        assert!(first_is_feature(name, |row| 1000 + 7 * row), "{name}");
    }
    assert!(first_is_feature("x1", |row| row + 1));
    assert!(first_is_feature("store_id", |row| row % 4));
    assert!(!first_is_feature("specimen", |row| row + 1));
}

#[test]
fn options_override_roles() {
    let reader = open(generated("id,a,b,c,w,kind", 12, |row| {
        format!("{row},{row}.5,{},1{row},2,{}", row % 3, row % 2)
    }));
    let options = RoleOptions {
        text: None,
        label: LabelChoice::Named("KIND".into()),
        features: strings(&["1-4"]),
        ignore: strings(&["4"]),
        categorical: strings(&["b"]),
        reserved: strings(&["w"]),
        numbers_only: false,
    };
    let roles = reader.roles(&options).unwrap();
    assert_eq!(names(&roles.schema.features), ["id", "a", "b"]);
    assert_eq!(roles.schema.features[2].kind, Kind::Category);
    assert_eq!(left_out(&roles), [("c", Reason::Ignored)]);
    let error = reader.field("kinds", Kind::Label).unwrap_err().to_string();
    assert_mentions(&error, &["\"kinds\"", "did you mean \"kind\""]);
    assert!(
        reader.fields(&["5..7"], Kind::Label).is_err() && reader.field("0", Kind::Label).is_err()
    );
}

#[test]
fn clustering_takes_numbers_and_no_label() {
    let options = RoleOptions {
        label: LabelChoice::None,
        numbers_only: true,
        ..RoleOptions::default()
    };
    let roles = open("x,colour,class\n1,red,1\n2,red,2\n4,blue,1\n")
        .roles(&options)
        .unwrap();
    assert_eq!(roles.schema.label, None);
    assert_eq!(
        left_out(&roles),
        [("colour", Reason::NotNumbers), ("class", Reason::Label)]
    );
}

#[test]
fn a_continuous_label_is_refused() {
    let table = |label: fn(usize) -> String| {
        generated("x,target", 400, |row| format!("0.{row},{}", label(row)))
    };
    assert_mentions(
        &refusal(table(|row| format!("{}.25", row % 50))),
        &["continuous"],
    );
    assert_mentions(
        &refusal(table(|row| (row * row % 397 / 2 + row / 3).to_string())),
        &["continuous"],
    );
    assert_eq!(label(&table(|row| (row % 100).to_string())), "target");
    assert_eq!(label(&table(|row| format!("{}.5", row % 4))), "target");
}

#[test]
fn a_column_that_gives_the_label_away_is_named() {
    let line = |row: usize| {
        let class = row % 2;
        format!(
            "{},{class}.{row},0.{},{class}",
            ["no", "yes"][class],
            row * 37 % 101
        )
    };
    let found = warnings(generated("alive,score,noise,class", 200, line));
    assert_eq!(found.len(), 1);
    assert_mentions(
        &found[0],
        &["\"alive\", \"score\" each alone", "leave it out"],
    );
    for honest in ["iris.csv", "wine.csv", "digits.csv"] {
        assert_eq!(warnings(std::fs::read(fixture(honest)).unwrap()), [""; 0]);
    }
}

#[test]
fn suspect_labels_are_named() {
    assert_mentions(
        &warnings("x,class\n1,NA\n2,b\n")[0],
        &["\"NA\"", "as missing"],
    );
    assert_mentions(
        &warnings("x,class\n1,Oak\n2,oak.\n")[0],
        &["\"Oak\"", "\"oak.\""],
    );
    assert_mentions(&warnings("x,class\n1,1\n2,1.0\n")[0], &["\"1\"", "\"1.0\""]);
    assert_eq!(
        warnings("x,class\n1,A\n2,a\n3,A-\n4,-1\n5,1\n6,0.5\n7,05\n"),
        [""; 0]
    );
}
