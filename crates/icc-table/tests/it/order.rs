//! The order of the rows decides no column's kind or role.

use std::hash::{DefaultHasher, Hash, Hasher};

use icc_table::{DateOrder, Decimal, LeftOut, Notation};

use crate::*;

/// A seeded number for whatever `key` is.
fn lot(key: impl Hash) -> usize {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    hasher.finish() as usize >> 8
}

/// Ways to write a cell, given a random number.
const CELLS: [fn(usize) -> String; 20] = [
    |n| (n % 4).to_string(),
    |n| (18 + n % 32).to_string(),
    |n| (n % 1_000_000).to_string(),
    |n| format!("{}.{}", n % 90, n % 7),
    |n| format!("{:05}", n % 3000),
    |n| (10_000 + n % 50).to_string(),
    |n| format!("{:02}{:02}", n % 24, n / 24 % 60),
    |n| format!("2020{:02}{:02}", 1 + n % 12, 1 + n / 12 % 28),
    |n| format!("2021-{:02}-{:02}", 1 + n % 12, 1 + n / 12 % 28),
    |n| format!("{:02}Nov2014", 1 + n % 30),
    |n| format!("PT{}S", n % 5000),
    |n| format!("${}", n % 500),
    |n| format!("{} kg", n % 40),
    |n| ["red", "green", "blue"][n % 3].to_owned(),
    |n| format!("ticket{n}"),
    |n| format!("town {}", n % 300),
    |n| ["-", "T"][n % 2].to_owned(),
    |n| ["", "NA", "None"][n % 3].to_owned(),
    |_| "50plus".to_owned(),
    |_| "0".to_owned(),
];

/// What is decided of a file, and whether it can be read. The century in a date's notation is left
/// out, since it only says how to read the two-digit years of later files.
fn decided(header: &str, rows: &[String]) -> (Vec<Field>, Option<Field>, Vec<LeftOut>, bool) {
    let reader = open(format!("{header}\n{}\n", rows.join("\n")));
    let work = |roles: &Roles| Result::<_>::Ok(reader.read(&roles.schema.features).is_ok());
    let (mut roles, is_read) = reader.with_roles(&RoleOptions::default(), work).unwrap();
    assert_eq!(reader.roles(&RoleOptions::default()).unwrap(), roles);
    for field in roles
        .schema
        .features
        .iter_mut()
        .filter(|it| it.kind == Kind::Date)
    {
        field.notation = Notation::Plain;
    }
    (
        roles.schema.features,
        roles.schema.identifier,
        roles.left_out,
        is_read,
    )
}

#[test]
fn shuffling_the_rows_changes_no_kind_or_role() {
    let header = "x,a,b,c,d,e,shop_id,class";
    for seed in 0..45 {
        let length = if seed % 20 == 0 {
            24_000
        } else {
            [60, 400, 3000][seed % 3]
        };
        // Each column is of one sort up to some row, and of another from there on.
        let cell = |row: usize, column: usize| {
            let tail = [1, 2, 3, length / 50, length / 8, length / 2][lot((seed, column)) % 6];
            let sort = lot((seed, column, row + tail >= length)) % CELLS.len();
            CELLS[sort](lot((seed, column, row)))
        };
        let line = |row: usize| {
            let cells = Vec::from_iter((0..6).map(|column| cell(row, column)));
            format!("0.{},{},{}", lot(row) % 97, cells.join(","), row % 2)
        };
        let mut rows = Vec::from_iter((0..length).map(line));
        let expected = decided(header, &rows);
        rows.reverse();
        assert_eq!(decided(header, &rows), expected, "seed {seed}, reversed");
        rows.sort_by_cached_key(|row| lot((seed, row)));
        assert_eq!(decided(header, &rows), expected, "seed {seed}, shuffled");
    }
}

#[test]
fn one_cell_anywhere_proves_the_decimal_mark_and_the_order_of_dates() {
    for proof in [0, 1234, 5000, 9999] {
        let text = generated("grouped\tprice\tday\tclass", 10_000, |row| {
            match row == proof {
                true => format!("7\t12,5\t13/01/1970\t{}", row % 2),
                false => format!(
                    "1,{:03}\t{}\t0{}/02/1970\t{}",
                    row % 500,
                    row % 70,
                    1 + row % 9,
                    row % 2
                ),
            }
        });
        let reader = open(text);
        let spelling = reader
            .roles(&RoleOptions::default())
            .unwrap()
            .schema
            .spelling;
        assert_eq!(
            (spelling.decimal, spelling.date_order),
            (Some(Decimal::Comma), Some(DateOrder::DayFirst))
        );
        assert_eq!(
            shown(&training_table(&reader).unwrap().slice(1..2)),
            "1.001 1 32 1"
        );
    }
}

#[test]
fn work_is_repeated_only_if_late_rows_prove_the_guess_wrong() {
    for (late, expected_runs) in [("21", 1), ("50plus", 2)] {
        let reader = open(generated("id,age,colour,class", 30_000, |row| {
            let age = if row < 29_950 {
                (18 + row % 32).to_string()
            } else {
                late.to_owned()
            };
            format!(
                "{},{age},{},{}",
                90_000 - row,
                ["red", "blue"][row % 2],
                row % 3
            )
        }));
        let mut runs = 0;
        let table = reader.with_roles(&RoleOptions::default(), |roles| {
            runs += 1;
            reader.read(&roles.schema.features)
        });
        assert_eq!((table.unwrap().1.rows(), runs), (30_000, expected_runs));
    }
}

#[test]
fn rising_numbers_name_rows_if_their_name_says_so() {
    let is_identifier = |name: &str, number: fn(usize) -> usize| {
        let line = |row: usize| format!("0.{},{},{}", row % 7, number(row), row % 2);
        roles(generated(&format!("x,{name},class"), 60, line))
            .schema
            .identifier
            .is_some()
    };
    for name in [
        "EmployeeNumber",
        "invoice_no",
        "Order #",
        "CustNo.",
        "SERIAL",
        "orderNR",
    ] {
        assert!(is_identifier(name, |row| 3 + row * 5 / 3), "{name}");
        assert!(!is_identifier(name, |row| row * 37 % 61), "{name}");
    }
    for name in ["number_of_rooms", "casino", "Turkey", "income"] {
        assert!(!is_identifier(name, |row| 3 + row * 5 / 3), "{name}");
    }
}
