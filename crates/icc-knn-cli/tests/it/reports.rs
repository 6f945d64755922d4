//! `--report`: where the page goes, what it may never replace, and that the terminal agrees with it.

use serde_json::json;

use crate::{describing::loans, support::Folder};

const COMMANDS: [(&str, &str); 3] = [
    ("train iris.csv -o result", "Training report · iris.csv"),
    (
        "evaluate iris.csv --preset paper -o result",
        "Evaluation report · iris.csv",
    ),
    ("cluster iris.csv -o result", "Clustering report · iris.csv"),
];

#[test]
fn each_command_writes_the_same_page_at_any_number_of_threads() {
    let folder = Folder::new();
    for (command, title) in COMMANDS {
        folder
            .ok(&format!("{command} --report a.html --threads 1"))
            .says(&["Report a.html"]);
        folder
            .ok(&format!("{command} --report b.html --threads 3 --json"))
            .json();
        assert!(folder.read("a.html").contains(title));
        assert!(folder.read("a.html") == folder.read("b.html"));
    }
}

#[test]
fn a_report_replaces_neither_an_input_nor_another_result() {
    let folder = Folder::new();
    let iris = folder.read("iris.csv");
    std::fs::create_dir(folder.path("sub")).unwrap();
    for (command, _) in COMMANDS {
        folder.fails(&format!("{command} --report ./iris.csv"));
        folder
            .fails(&format!("{command} --report absent/page.html"))
            .says(&["absent"]);
        folder
            .exits(2, &format!("{command} --report sub/../result"))
            .says(&["of its own"]);
        folder.exits(2, &format!("{command} --report -"));
    }
    folder.exits(2, "cluster iris.csv --save result --report result");
    assert!(folder.read("iris.csv") == iris && !folder.path("result").exists());

    folder.ok("train iris.csv -o iris.model --preset paper");
    folder.fails("evaluate iris.csv --model iris.model --report iris.model");
    folder.ok("evaluate iris.csv --model iris.model --report page.html");
}

#[test]
fn a_failed_run_leaves_the_old_report() {
    let folder = Folder::new();
    folder.write("page.html", "old");
    for (command, _) in COMMANDS {
        folder.fails(&format!("{command} --ignore absent --report page.html"));
        assert_eq!(folder.read("page.html"), "old");
    }
}

#[test]
fn the_terminal_and_json_say_what_was_asked_for() {
    let folder = Folder::new();
    folder.write("a.csv", loans(600, 1));
    let options = "a.csv --recall bad=0.8 --class-weight bad=5";
    let trained = folder
        .ok(&format!("train {options} -o model --json"))
        .json();
    assert_eq!(trained["threshold"]["recall"], 0.8);
    folder
        .ok(&format!("train {options} -o model"))
        .says(&["chosen for a recall of 80.0%", "Found The model finds 8"]);

    let evaluate = format!("evaluate {options} --folds 2 --no-baselines");
    let found = folder.ok(&format!("{evaluate} --json")).json();
    assert_eq!(found["threshold"]["recall"], 0.8);
    assert_eq!(found["class_weight"], json!([["bad", 5.0]]));
    let printed = folder.ok(&evaluate).stdout;
    let top = printed.split_once("\nAccuracy").unwrap().0;
    assert!(top.contains("\nThreshold") && top.contains("“bad” ×5") && top.contains("(recall)"));
    assert!(printed.contains("as a chance? No."), "{printed}");
}

#[test]
fn inspect_shows_two_numbers_as_shares_in_dense_and_in_sparse_models() {
    let folder = Folder::new();
    let (mut dense, mut sparse) = ("flag,class\n".to_owned(), String::new());
    for row in 0..400 {
        let (class, is_set) = (row % 2, row / 4 < [34, 11][row % 2]);
        dense += &format!("{},{class}\n", 3 + u8::from(is_set));
        let flag = if is_set { "1:4 " } else { "" };
        sparse += &format!("{class} {flag}{}:1\n", 2 + row * 37 % 3000);
    }
    folder.write("a.csv", dense).write("a.libsvm", sparse);
    for file in ["a.csv", "a.libsvm"] {
        folder.ok(&format!("train {file} -o model"));
        let model = folder.ok("inspect model --json").json();
        assert_eq!(model["columns"][0]["is_two_valued"], true);
        let shares = [0, 1].map(|class| &model["per_class"][class]["above_min"][0]);
        assert_eq!(shares, [0.34, 0.11]);
        let printed = folder.ok("inspect model").stdout;
        assert!(
            printed.contains("34% are 4") && printed.contains("11% are 4"),
            "{printed}"
        );
    }
}
