//! Numbers, dates, categories and missing values.

use icc_table::DateOrder;

use crate::*;

/// Reads `cells` as a column of a tab-separated file.
fn read_with(options: &ReadOptions, kind: Kind, cells: &[&str]) -> Result<String> {
    let text = generated("x\tn", cells.len(), |row| format!("{}\t{row}", cells[row]));
    Ok(shown(&column(
        &Reader::open(file(text), options)?,
        "x",
        kind,
    )?))
}

fn read(kind: Kind, cells: &[&str]) -> String {
    read_with(&ReadOptions::default(), kind, cells).unwrap_or_else(|error| error.to_string())
}

#[test]
fn numbers_are_read_exactly() {
    let cells = [
        ".5",
        "+1e3",
        "1,234,567.5",
        "0.1",
        "NA",
        "?",
        "",
        "nan",
        "None",
    ];
    assert_eq!(
        read(Kind::Number, &cells),
        "0.5 / 1000 / 1234567.5 / 0.1 / _ / _ / _ / _ / _"
    );
}

#[test]
fn doubtful_numbers_are_errors() {
    assert_mentions(
        &read(Kind::Number, &["1,234", "12"]),
        &["line 2", "state the decimal mark"],
    );
    assert_mentions(
        &read(Kind::Number, &["1.5", "2.5", "3,5"]),
        &["line 4", "decimal point"],
    );
    assert_mentions(
        &read(Kind::Number, &["1,5", "2,5", "3.5"]),
        &["line 4", "decimal comma"],
    );
    for cell in [
        "inf", "1e999", "12,5x", "1,23,4", "--1", "5-", "0x10", "1 2", "#DIV/0!", "５",
    ] {
        assert_mentions(
            &read(Kind::Number, &["1.5", cell]),
            &["line 3", "column \"x\"", cell],
        );
    }
}

#[test]
fn measurements_never_silently_become_categories() {
    let table = |cell: &dyn Fn(usize) -> String| {
        generated("x,class", 60, |row| format!("{},{}", cell(row), row % 2))
    };
    assert_mentions(
        &refusal(table(&|row| {
            format!("{}.5 {}", row % 9, ["mm", "cm"][row / 50])
        })),
        &["unit"],
    );
    let seldom_known = |row| {
        if row % 3 == 0 {
            format!("{row}.5")
        } else {
            "unknown".into()
        }
    };
    let field = roles(table(&seldom_known)).schema.features.remove(0);
    assert_eq!(
        (field.kind, field.words),
        (Kind::Number, strings(&["unknown"]))
    );
    let mixed = roles(table(&|row| ["2", "4", "more"][row % 3].into()));
    assert_eq!(mixed.schema.features[0].kind, Kind::Category);
    assert_mentions(
        &mixed.warnings[0].message().to_string(),
        &["\"more\"", "categories"],
    );
}

#[test]
fn dates_become_days() {
    for day in [
        "1970-02-13",
        "1970/2/13",
        "13.02.1970",
        "13 Feb 1970",
        "February 13, 1970",
        "13/02/1970",
        "2/13/70",
    ] {
        assert_eq!(read(Kind::Date, &[day]), "43", "{day}");
    }
    for noon in [
        "T12:00:00Z",
        " 12:00",
        "T12:00:00+05:30",
        " 12:00:00.000-0500",
        " 12:00+01",
        " 12:00 PM",
    ] {
        assert_eq!(
            read(Kind::Date, &[&format!("1970-01-02{noon}")]),
            "1.5",
            "{noon}"
        );
    }
    assert_mentions(
        &read(Kind::Date, &["2023-02-28", "2023-02-29"]),
        &["line 3", "not a date"],
    );
    let schema = roles("day,class\n2024-01-01,a\n2024-01-02,b\n").schema;
    assert_eq!(schema.features[0].kind, Kind::Date);
}

#[test]
fn the_order_of_day_and_month_is_proven_or_asked_for() {
    assert_eq!(read(Kind::Date, &["01/02/1970", "13/01/1970"]), "31 / 12");
    assert_eq!(read(Kind::Date, &["01/02/1970", "01/13/1970"]), "1 / 12");
    assert_mentions(
        &read(Kind::Date, &["01/02/1970"]),
        &["01/02/1970", "order of day and month"],
    );
    let options = ReadOptions {
        date_order: Some(DateOrder::DayFirst),
        ..ReadOptions::default()
    };
    assert_eq!(
        read_with(&options, Kind::Date, &["01/02/1970"]).unwrap(),
        "31"
    );
}

#[test]
fn labels_stay_as_written_and_categories_get_one_spelling() {
    let cells = ["NA", "None", "007", "-1", "TRUE", "2.0", " a ", ""];
    assert_eq!(
        read(Kind::Label, &cells),
        "NA / None / 007 / -1 / TRUE / 2.0 / a / _"
    );
    assert_eq!(
        read(Kind::Category, &cells),
        "_ / None / 007 / -1 / true / 2 / a / _"
    );
    assert_eq!(read(Kind::Label, &["e\u{301}", "é"]), "é / é");
}

#[test]
fn the_users_markers_are_missing_everywhere_but_in_kept_text() {
    let options = ReadOptions {
        missing: strings(&["-999", "NA"]),
        ..ReadOptions::default()
    };
    let read = |kind| read_with(&options, kind, &["1", "-999", "-999.0", "NA"]).unwrap();
    assert_eq!(read(Kind::Number), "1 / _ / _ / _");
    assert_eq!(read(Kind::Label), "1 / _ / _ / _");
    assert_eq!(read(Kind::Verbatim), "1 / -999 / -999.0 / NA");
}
