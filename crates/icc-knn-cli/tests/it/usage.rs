//! Help, exit statuses and completions.

use crate::support::Folder;

#[test]
fn bad_usage_exits_with_two() {
    let folder = Folder::new();
    folder.exits(2, "");
    folder.exits(2, "completion bash").says(&["completions"]);
    folder.exits(2, "completions bash --threads 0");
}

#[test]
fn completions_cover_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Folder::new().ok(&format!("completions {shell}")).stdout;
        assert!(script.contains("threads"), "{shell}");
    }
}
