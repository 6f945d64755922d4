//! Input past each stated limit.

use icc_table::limits;

use crate::*;

#[test]
fn too_many_columns_are_refused() {
    assert_mentions(
        &refusal("1,".repeat(100_000) + "1\n"),
        &["columns", "limit"],
    );
    assert_mentions(&refusal("1 1:1 4000000000:1\n"), &["line 1", "limit"]);
}

#[test]
fn too_many_classes_or_categories_are_refused() {
    let classes = generated("x,class", 3 * limits::CLASSES + 3, |row| {
        format!("{row}.5,c{}", row / 3)
    });
    assert_mentions(&refusal(classes), &["classes", "limit"]);
    let line = |row| format!("c{},{}", row / 3, row % 2);
    let categories = generated("x,class", 3 * limits::CATEGORIES + 3, line);
    assert_mentions(&refusal(&categories), &["free text: \"x\""]);
    let chosen = RoleOptions {
        features: strings(&["x"]),
        ..RoleOptions::default()
    };
    let error = open(categories).roles(&chosen).unwrap_err();
    assert_mentions(&error.to_string(), &["\"x\"", "categories", "limit"]);
}

#[test]
fn endless_cells_and_rows_are_refused() {
    let long_cell = format!("x,class\n1,a\n2,{}\n", "b".repeat((1 << 20) + 1));
    let message = refusal(long_cell);
    assert_mentions(&message, &["line 3", "limit"]);
    assert!(message.len() < 300);
    let rows = "1.5,a\n2.5,b\n";
    let unclosed = format!(
        "x,class\n{}3,\"a\n{}",
        rows.repeat(10),
        rows.repeat((16 << 20) / 10)
    );
    assert_mentions(&refusal(unclosed), &["line 22", "never closed"]);
}

#[test]
fn a_sparse_file_that_would_fill_memory_is_refused() {
    assert_mentions(&refusal("1 99999:1\n".repeat(1000)), &["expands", "limit"]);
}
