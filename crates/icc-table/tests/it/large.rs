//! Files of many batches, and surprises late in them.

use icc_table::Reason;

use crate::*;

const ROWS: usize = 70_000;

#[test]
fn pieces_and_batches_join_up_whatever_the_quotes_and_line_ends() {
    let note = |row: usize| match row * 2_654_435_761 % 1009 % 6 {
        0 => (
            format!("\"{row},\r\n\"\"x\"\"\n9,9\""),
            format!("{row},\r\n\"x\"\n9,9"),
            2,
        ),
        1 => (format!("{row}\" nail"), format!("{row}\" nail"), 0),
        2 => (format!(" \"\n{row}\" "), row.to_string(), 1),
        _ => ("\"\"\"\"".to_owned(), "\"".to_owned(), 0),
    };
    for line_end in ["\n", "\r\n", "\r"] {
        let rows = (0..ROWS).map(|row| format!("{row}.5,{}{line_end}", note(row).0));
        let reader = open(format!("x,note{line_end}{}", rows.collect::<String>()));
        let fields = [
            ("note", Kind::Verbatim),
            ("x", Kind::Number),
            ("x", Kind::Verbatim),
        ];
        let fields = fields.map(|(name, kind)| reader.field(name, kind).unwrap());
        let whole = reader.read(&fields).unwrap();
        assert_eq!(whole.rows(), ROWS);
        let (mut line, [notes, numbers, _]) = (2, whole.columns().as_array().unwrap());
        for row in 0..ROWS {
            let (_, text, extra_lines) = note(row);
            assert_eq!(notes.values.as_text().unwrap().get(row), Some(&*text));
            assert_eq!(numbers.values.as_numbers().unwrap()[row], row as f64 + 0.5);
            assert!(whole.place(row).ends_with(&format!("line {line}")));
            line += 1 + extra_lines;
        }
        let (mut joined, mut batches) = (Table::default(), 0);
        for batch in reader.batches(&fields) {
            joined.append(&batch.unwrap());
            batches += 1;
        }
        assert!(batches > 2 && joined.columns() == whole.columns());
    }
}

#[test]
fn a_late_word_among_numbers_is_an_error() {
    for bad_row in [4_000, ROWS - 1] {
        let cell = |row| {
            if row == bad_row {
                "\"12,5x\"".into()
            } else {
                format!("{row}.5")
            }
        };
        let text = generated("x,class", ROWS, |row| format!("{},{}", cell(row), row % 2));
        let line = format!("line {},", bad_row + 2);
        assert_mentions(&refusal(text), &[&line, "column \"x\"", "\"12,5x\""]);
    }
}

#[test]
fn roles_hold_to_the_end_of_the_file() {
    let line = |row: usize| {
        let is_late = row >= ROWS - 30;
        let (word, colour) = if is_late {
            (["u", "v"][row % 2], "green")
        } else {
            ("", ["red", "blue"][row % 2])
        };
        format!(
            "{},{word},{colour},3,{}",
            u8::from(row == ROWS / 2),
            row % 2
        )
    };
    let reader = open(generated("rare,late,colour,three,class", ROWS, line));
    let roles = reader.roles(&RoleOptions::default()).unwrap();
    let kinds: Vec<_> = roles
        .schema
        .features
        .iter()
        .map(|field| field.kind)
        .collect();
    assert_eq!(kinds, [Kind::Number, Kind::Category, Kind::Category]);
    assert_eq!(roles.left_out[0].reason, Reason::Constant);
    let table = reader.read(&roles.schema.features).unwrap();
    assert_eq!(
        table.columns()[2].values.as_text().unwrap().levels(),
        ["red", "blue", "green"]
    );
}

#[test]
fn a_sorted_label_is_found_and_a_slow_count_is_not_taken_for_one() {
    let line = |row: usize| format!("{},{}", row / (ROWS - 5), row / 3000);
    assert_eq!(
        roles(generated("kind,week", ROWS, line))
            .schema
            .label
            .unwrap()
            .name,
        "kind"
    );
}

#[test]
fn a_large_array_reads_the_same_in_both_orders() {
    let value = |row: usize, column: usize| (row * 3 + column) as f64;
    for fortran in [false, true] {
        let order = if fortran { "True" } else { "False" };
        let header =
            format!("{{'descr': '<f8', 'fortran_order': {order}, 'shape': ({ROWS}, 3), }}\n");
        let mut bytes = [
            b"\x93NUMPY\x01\0",
            &[header.len() as u8, 0][..],
            header.as_bytes(),
        ]
        .concat();
        let place = |at: usize| {
            if fortran {
                (at % ROWS, at / ROWS)
            } else {
                (at / 3, at % 3)
            }
        };
        bytes.extend(
            (0..3 * ROWS)
                .map(place)
                .flat_map(|(row, column)| value(row, column).to_le_bytes()),
        );
        let table = column(&open(&bytes), "2", Kind::Number).unwrap();
        let expected: Vec<_> = (0..ROWS).map(|row| value(row, 1)).collect();
        assert_eq!(table.columns()[0].values.as_numbers().unwrap(), expected);
        assert_mentions(&refusal(&bytes[..bytes.len() - 1]), &["cut short"]);
    }
}
