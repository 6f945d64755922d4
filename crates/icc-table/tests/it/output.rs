//! Safe files and safe text.

use std::{fs, io::Write};

use icc_table::{CsvLine, Error, Output, terminal_safe, write_csv};

use crate::*;

fn csv(rows: usize, format: impl Fn(usize, &mut CsvLine) + Sync) -> String {
    let mut bytes = Vec::new();
    write_csv(&mut bytes, rows, format).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn only_what_a_spreadsheet_would_run_gets_an_apostrophe() {
    let cells = [
        "=1+2", "@a", "-a", "+1+1", "-1", "+1", "-", "-1e3", "<script>", "=a,\"b\"",
    ];
    assert_eq!(
        csv(1, |_, line| cells.iter().for_each(|cell| line.text(cell))),
        "'=1+2,'@a,'-a,'+1+1,-1,+1,-,-1e3,<script>,\"'=a,\"\"b\"\"\"\n"
    );
    assert_eq!(csv(2, |_, line| line.text("")), "\"\"\n\"\"\n");
}

#[test]
fn numbers_match_the_standard_library_in_row_order() {
    let fraction = |row: usize| row as f32 / 99_999.0;
    let written = csv(100_000, |row, line| {
        line.integer(row);
        line.fraction(fraction(row));
        line.fraction(f32::NAN);
    });
    assert_eq!(written.lines().count(), 100_000);
    for (row, line) in written.lines().enumerate() {
        assert_eq!(line, format!("{row},{:.6},", fraction(row)));
    }
}

#[test]
fn a_file_changes_only_on_commit_and_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("result.csv");
    fs::write(&path, "old").unwrap();
    let start = || {
        let mut output = Output::create(Some(&path), &[]).unwrap();
        output
            .write_all(b"new")
            .and_then(|()| output.flush())
            .unwrap();
        output
    };
    drop(start());
    assert_eq!(fs::read(&path).unwrap(), b"old");
    start().commit().unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn an_input_is_refused_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let [input, link, scan] =
        ["data.csv", "link.csv", "scan.png"].map(|name| folder.path().join(name));
    fs::write(&input, "").unwrap();
    fs::write(&scan, "").unwrap();
    fs::hard_link(&input, &link).unwrap();
    let is_refused = |path: &Path, input: &Path| {
        matches!(
            Output::create(Some(path), &[input]),
            Err(Error::WouldOverwrite { .. })
        )
    };
    assert!(is_refused(&folder.path().join("./data.csv"), &input) && is_refused(&link, &input));
    assert!(is_refused(&scan, folder.path()) && !is_refused(&input, folder.path()));
}

#[test]
fn control_characters_never_reach_a_terminal() {
    assert_eq!(
        terminal_safe("é\u{1b}[31m\n\u{202e}"),
        "é\\u{1b}[31m\\n\\u{202e}"
    );
    assert!(!refusal("x,class\n1,a\n2,b\n\u{1b}[2J,a\n").contains('\u{1b}'));
}
