//! `--report`: where the page goes, and what it may never replace.

use crate::support::Folder;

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
