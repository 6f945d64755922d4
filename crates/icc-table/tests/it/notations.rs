//! Amounts, times, codes, tick boxes and two-digit years, in files and in tables in memory alike.

use icc_table::{CellProblem, Column, Decimal, Error, Notation};

use crate::*;

fn text_of(cells: &[&str]) -> String {
    generated("x\tclass", cells.len(), |row| {
        format!("{}\t{}", cells[row], row % 2)
    })
}

/// The kind and the values of a column, which must be the same from a file and from memory.
#[track_caller]
fn read(cells: &[&str]) -> (Kind, String) {
    let reader = open(text_of(cells));
    let roles = reader.roles(&RoleOptions::default()).unwrap();
    let from_file = reader.read(&roles.schema.features).unwrap();
    let in_memory = Table::new(vec![Column::text("x", cells)]).unwrap();
    let in_memory = in_memory.interpret(&[]).unwrap();
    assert_eq!(shown(&in_memory), shown(&from_file));
    assert_eq!(
        in_memory.roles().unwrap().schema.features,
        roles.schema.features
    );
    assert_eq!(in_memory.roles().unwrap().notes, roles.notes);
    (roles.schema.features[0].kind, shown(&from_file))
}

#[test]
fn numbered_answers_are_categories() {
    let (kind, _) = read(&["1. White", "2. Black", "1. White", "3. Asian", "4. Other"]);
    assert_eq!(kind, Kind::Category);
    assert_eq!(read(&["1. Yes", "2. No", "1. Yes"]).0, Kind::Category);
}

#[test]
fn amounts_per_cents_and_times_are_numbers() {
    for (cells, values) in [
        (
            &["$12,290", "$5", "-$7", "($1,000)", "NA"][..],
            "12290 / 5 / -7 / -1000 / _",
        ),
        (
            &["12290 €", "3,5 €", "0", "1 200 €"],
            "12290 / 3.5 / 0 / 1200",
        ),
        (&["USD 5.5", "USD -2"], "5.5 / -2"),
        (&["12.5%", "50 %", "-25%"], "0.125 / 0.5 / -0.25"),
        (&["39.5 mm", "40mm", "-3 mm"], "39.5 / 40 / -3"),
        (&["36 months", "60 months", "36 months"], "36 / 60 / 36"),
        (
            &["06:00:00", "18:00", "12:00 AM", "3:00 pm"],
            "0.25 / 0.75 / 0 / 0.625",
        ),
        (
            &["36:00:00", "2 days 06:00:00", "-1 days +18:00:00"],
            "1.5 / 2.25 / -0.25",
        ),
    ] {
        assert_eq!(read(cells), (Kind::Number, values.to_owned()));
        assert_eq!(roles(text_of(cells)).notes.len(), 1, "{cells:?}");
    }
}

#[test]
fn a_few_values_with_letters_stay_categories() {
    for cells in [
        ["1st", "2nd", "3rd"],
        ["2WD", "4WD", "2WD"],
        ["1", "2", "2a"],
        ["Z1", "Z2", "Z1"],
    ] {
        assert_eq!(read(&cells.repeat(8)).0, Kind::Category, "{cells:?}");
    }
}

#[test]
fn mixed_units_are_an_error() {
    for (cells, culprit) in [
        (["$5", "$6", "€7"], "€7"),
        (["$5", "$6", "7"], "\"7\""),
        (["5", "6", "7%"], "7%"),
        (["5.5 kg", "6.5 kg", "7 lb"], "7 lb"),
        (["08:15", "09:30", "7"], "\"7\""),
    ] {
        assert_mentions(&refusal(text_of(&cells)), &["line 4", culprit]);
    }
}

#[test]
fn leading_zeros_make_codes_even_if_they_come_late() {
    assert_eq!(
        read(&["00501", "02134", "10115"]),
        (Kind::Category, "00501 / 02134 / 10115".into())
    );
    let kind = |cell: &dyn Fn(usize) -> String| {
        let text = generated("x,class", 3000, |row| format!("{},{}", cell(row), row % 2));
        roles(text).schema.features[0].kind
    };
    assert_eq!(
        kind(&|row| format!("{:05}", 99_000 - row / 30 * 950)),
        Kind::Category
    );
    let one_slip = |row: usize| {
        if row == 7 {
            "05".into()
        } else {
            (row % 150).to_string()
        }
    };
    assert_eq!(kind(&one_slip), Kind::Number);
}

#[test]
fn blank_or_not_is_variety() {
    assert_eq!(
        read(&["X", "", "NA", "X"]),
        (Kind::Tick, "X / (blank) / (blank) / X".into())
    );
    assert_eq!(read(&["1", "", "1"]), (Kind::Number, "1 / _ / 1".into()));
}

#[test]
fn thousands_of_postcodes_are_categories_and_an_identifier_is_not() {
    let text = generated("x,postcode,ticket,class", 60_000, |row| {
        format!("{},Z{},T{row},{}", row % 7, row % 25_000, row % 2)
    });
    let schema = roles(text).schema;
    assert_eq!(names(&schema.features), ["x", "postcode"]);
    assert_eq!(schema.identifier.unwrap().name, "ticket");
}

#[test]
fn two_digit_years_form_one_run_that_the_schema_keeps() {
    for (years, first, last) in [
        (["50", "69", "70", "89"], 1950, 1989),
        (["95", "99", "00", "05"], 1995, 2005),
    ] {
        let short = years.map(|year| format!("15-Mar-{year}"));
        let short = Vec::from_iter(short.iter().map(String::as_str));
        let full = |year: u32| format!("{year}-03-15");
        let (ends, expected) = (
            read(&[short[0], short[3]]),
            read(&[&full(first), &full(last)]),
        );
        assert_eq!(ends, expected);

        let trained = roles(text_of(&short));
        assert_mentions(&trained.notes[0], &[&format!("{first} to {last}")]);
        let alone = Table::new(vec![Column::text("x", [short[0]])]).unwrap();
        let alone = trained.schema.conform(&alone).unwrap();
        assert!(expected.1.starts_with(&format!("{} /", shown(&alone))));
    }
    let from_full_years = roles(text_of(&["1931-01-01", "1960-01-01"])).schema;
    assert_eq!(
        from_full_years.features[0].notation,
        Notation::YearsFrom(1896)
    );
}

#[test]
fn a_mark_that_may_be_the_other_decimal_mark_names_both_lines() {
    for (usual, odd) in [("6,81", "6.808"), ("6.81", "6,808")] {
        let mut cells = vec![usual; 3000];
        (cells[1], cells[1500]) = ("7", odd);
        assert_mentions(
            &refusal(text_of(&cells)),
            &["line 1502", odd, usual, "line 2 "],
        );
        let table = Table::new(vec![Column::text("x", &cells)]).unwrap();
        let error = table.interpret(&[]).unwrap_err();
        assert!(matches!(
            error,
            Error::Cell {
                problem: CellProblem::DoubtfulThousands { .. },
                ..
            }
        ));
    }
    assert_eq!(
        read(&["1.234,5", "6,81", "6.808"]).1,
        "1234.5 / 6.81 / 6808"
    );
    let stated = ReadOptions {
        decimal: Some(Decimal::Comma),
        ..ReadOptions::default()
    };
    let reader = Reader::open(file(text_of(&["6,81", "6.808"])), &stated).unwrap();
    assert_eq!(
        shown(&column(&reader, "x", Kind::Number).unwrap()),
        "6.81 / 6808"
    );
}

#[test]
fn a_failed_formula_is_no_category_but_may_stand_in_a_column_that_is_left_out() {
    assert_mentions(
        &refusal("x,class\n1,a\n2,#REF!\n3,b\n"),
        &["line 3", "spreadsheet's error"],
    );
    let note = |row| {
        if row == 5 {
            "#NAME?".to_owned()
        } else {
            format!("a remark of some length {row}")
        }
    };
    let text = generated("x,note,class", 40, |row| {
        format!("{},{},{}", row % 7, note(row), row % 2)
    });
    assert_eq!(training_table(&open(text)).unwrap().columns().len(), 2);
}

/// The field of a column whose cells `cell` gives, the same from a file and from memory, and its
/// first three values.
#[track_caller]
fn field_of(rows: usize, cell: impl Fn(usize) -> String) -> (Field, String) {
    let cells = Vec::from_iter((0..rows).map(cell));
    let cells = Vec::from_iter(cells.iter().map(String::as_str));
    let values = Vec::from_iter(read(&cells).1.split(" / ").take(3).map(str::to_owned));
    (
        roles(text_of(&cells)).schema.features.remove(0),
        values.join(" "),
    )
}

#[test]
fn repeated_words_and_symbols_among_values_are_kept_and_named_by_the_field() {
    type Value = fn(usize) -> String;
    let cases: [(Value, &[&str], usize, Kind); 8] = [
        (
            |row| format!("{}.5", row % 40),
            &["-", "T"],
            3,
            Kind::Number,
        ),
        (
            |row| (18 + row % 31).to_string(),
            &["50plus"],
            5,
            Kind::Number,
        ),
        (|row| (row % 5).to_string(), &["--"], 3, Kind::Number),
        (|row| (row % 7).to_string(), &["T"], 3, Kind::Number),
        (|row| format!("0.{}", row % 40), &["<0.01"], 9, Kind::Number),
        (
            |row| format!("${}", row % 91),
            &["-", "free"],
            2,
            Kind::Number,
        ),
        (
            |row| format!("2024-03-{:02}", 1 + row % 29),
            &["pending"],
            2,
            Kind::Date,
        ),
        (|row| format!("{}.5", row % 40), &["*"], 1000, Kind::Number),
    ];
    for (value, words, period, kind) in cases {
        let cell = |row: usize| match row % period {
            1 => words[row / period % words.len()].to_owned(),
            _ => value(row),
        };
        let (field, values) = field_of(300, cell);
        assert_eq!((field.kind, field.words), (kind, strings(words)));
        assert_eq!(values.split(' ').nth(1), Some("word"));
    }
    assert_eq!(
        read(&["1.5", "FALSE", "2.5", "False", "4"]).1,
        "1.5 / word / 2.5 / word / 4"
    );
    let trained = roles(text_of(&["1.5", "T", "2.5", "T", "4"]));
    assert_eq!(trained.notes, ["read \"T\" in \"x\" as no number"]);
    let conformed = |cells: [&str; 2]| {
        let table = Table::new(vec![Column::text("x", cells)]).unwrap();
        trained.schema.conform(&table).map(|table| shown(&table))
    };
    assert_eq!(conformed(["T", "-"]).unwrap(), "word / _");
    assert!(conformed(["T", "U"]).is_err());
}

#[test]
fn codes_with_letters_are_categories_even_among_decimals() {
    let kind = |cell: &dyn Fn(usize) -> String| field_of(900, cell).0.kind;
    for codes in [5, 11, 40] {
        let diagnosis = |row: usize| match row % 10 {
            1 => format!("V{}", 10 + row / 10 % codes),
            _ => format!("{}.{}", 250 + row % 37, row % 3),
        };
        assert_eq!(kind(&diagnosis), Kind::Category);
    }
    let measurement = |row: usize| match row % 10 {
        1 => format!("E{}", row / 10 % 5),
        _ => format!("{row}.5"),
    };
    assert_eq!(kind(&measurement), Kind::Number);
    let seat = |row: usize| format!("{}{}", 1 + row % 31, ["A", "B", "C", "D"][row % 4]);
    assert_eq!(kind(&seat), Kind::Category);
    let amounts = generated("x,class", 900, |row| {
        format!("{}{},{}", 1 + row % 31, ["K", "M", "B"][row % 3], row % 2)
    });
    assert_mentions(&refusal(amounts), &["the sign or unit of its column"]);
}

#[test]
fn a_value_in_another_form_is_no_word_however_often_it_comes() {
    for odd in ["$7", "7%", "2024-01-31", "#REF!", "08:15"] {
        let cells = [&["1.5", "2.5", "3.5"].repeat(9)[..], &[odd, odd]].concat();
        assert_mentions(&refusal(text_of(&cells)), &["line 29", odd]);
    }
    assert_eq!(read(&["<0.5", ">2.5"].repeat(9)).0, Kind::Category);
    assert_eq!(read(&["0", "+", "-"].repeat(9)).0, Kind::Category);
}

#[test]
fn compact_dates_times_and_durations_are_read_if_every_cell_is_one() {
    type Cell = fn(usize) -> String;
    let cases: [(Cell, Kind, &str); 10] = [
        (
            |row| format!("197002{:02}.0", 1 + row % 28),
            Kind::Date,
            "31 32 33",
        ),
        (
            |row| format!("{:02}Feb1970", 1 + row % 28),
            Kind::Date,
            "31 32 33",
        ),
        (
            |row| format!("{:02}JAN1970:06:00:00", 1 + row % 28),
            Kind::Date,
            "0.25 1.25 2.25",
        ),
        (
            |row| format!("197002{:02}T120000", 1 + row % 28),
            Kind::Date,
            "31.5 32.5 33.5",
        ),
        (
            |row| format!("197002{:02}", 1 + row % 28),
            Kind::Date,
            "31 32 33",
        ),
        (
            |row| format!("197002{:02}1800", 1 + row % 28),
            Kind::Date,
            "31.75 32.75 33.75",
        ),
        (
            |row| format!("{:02}{:02}", row * 6 % 24, row / 4 % 60),
            Kind::Number,
            "0 0.25 0.5",
        ),
        (
            |row| format!("{:02}{:02}00", row * 6 % 24, row / 4 % 60),
            Kind::Number,
            "0 0.25 0.5",
        ),
        (
            |row| format!("PT{}S", 21_600 * row),
            Kind::Number,
            "0 0.25 0.5",
        ),
        (
            |row| format!("P{row}DT1H30M"),
            Kind::Number,
            "0.0625 1.0625 2.0625",
        ),
    ];
    for (cell, kind, expected) in cases {
        let (field, values) = field_of(240, cell);
        assert_eq!((field.kind, &*values), (kind, expected));
        // One cell that is not valid makes codes or plain numbers of them all.
        let spoilt = |row: usize| match row {
            239 => cell(0).replace(['0', '1', '2'], "7").replace('P', "Q"),
            _ => cell(row % 60),
        };
        let (field, _) = field_of(240, spoilt);
        assert!(
            field.kind != Kind::Date && field.notation == Notation::Plain,
            "{field:?}"
        );
    }
}

#[test]
fn integers_and_codes_are_not_taken_for_dates_or_times() {
    type Cell = fn(usize) -> String;
    let cases: [(Cell, Kind); 6] = [
        (|row| (1900 + row % 60).to_string(), Kind::Number),
        (|row| (20_200_101 + row % 90).to_string(), Kind::Number),
        (|row| (10_100_101 + row % 20).to_string(), Kind::Number),
        (|row| format!("{:04}", 1 + row % 59), Kind::Category),
        (
            |row| format!("{:02}{:02}", 1 + row % 12, 1 + row % 31),
            Kind::Category,
        ),
        (
            |row| format!("{:02}{:02}", row % 23, 1 + row % 4),
            Kind::Category,
        ),
    ];
    for (cell, kind) in cases {
        let (field, _) = field_of(800, cell);
        assert_eq!(
            (field.kind, field.notation),
            (kind, Notation::Plain),
            "{}",
            cell(0)
        );
    }
}

#[test]
fn times_in_digits_are_found_again_without_their_zeros_or_with_colons() {
    let line = |row: usize| format!("{:02}{:02},{}", row % 24, row % 59, row % 2);
    let schema = roles(generated("x,class", 200, line)).schema;
    for column in [
        Column::text("x", ["600", "18:00"]),
        Column::numbers("x", [600.0, 1800.0]),
        Column::numbers("x", [0.25, 0.75]),
    ] {
        assert_eq!(
            shown(&schema.conform(&Table::new(vec![column]).unwrap()).unwrap()),
            "0.25 / 0.75"
        );
    }
}

#[test]
fn one_code_among_names_gets_no_note() {
    let cells = [&["Leeds", "York", "Hull"].repeat(9)[..], &["02861"]].concat();
    assert_eq!(roles(text_of(&cells)).notes, [""; 0]);
}
