//! Results reach the place that was named, and cost no other result or file.
#![cfg(unix)]

use std::{
    fs::{self, File, Permissions},
    io::pipe,
    os::unix::fs::{PermissionsExt, symlink},
};

use crate::support::{Folder, Run};

const TRAIN: &str = "train iris.csv --preset paper -q";

#[test]
fn a_closed_pipe_costs_no_other_result() {
    for (line, files) in [
        (
            "cluster digits.csv --clusters 2 --restarts 1 -o - --save model --report page.html",
            &["model", "page.html"][..],
        ),
        (
            "evaluate iris.csv --preset paper --no-baselines -o - --report page.html",
            &["page.html"],
        ),
    ] {
        let (folder, (_, closed)) = (Folder::new(), pipe().unwrap());
        assert_eq!(Run::of(folder.command(line).stdout(closed)).status, Some(0));
        assert!(files.iter().all(|file| !folder.bytes(file).is_empty()));
    }
}

#[test]
fn a_dangling_link_gets_its_target_with_ordinary_permissions() {
    let folder = Folder::new();
    symlink("target", folder.path("link")).unwrap();
    folder.ok(&format!("{TRAIN} -o link"));
    folder.ok(&format!("{TRAIN} -o plain"));
    let permissions = |name| fs::metadata(folder.path(name)).unwrap().permissions();
    assert!(folder.path("link").is_symlink());
    assert_eq!(permissions("target"), permissions("plain"));
    assert_eq!(folder.bytes("target"), folder.bytes("plain"));
}

#[test]
fn a_read_only_file_is_refused() {
    let folder = Folder::new();
    folder.write("model", "precious");
    fs::set_permissions(folder.path("model"), Permissions::from_mode(0o444)).unwrap();
    folder
        .fails(&format!("{TRAIN} -o model"))
        .says(&["read-only"]);
    assert_eq!(folder.read("model"), "precious");
}

#[test]
fn the_standard_streams_are_known_by_their_other_names() {
    let folder = Folder::new();
    folder
        .write("log", "earlier\n")
        .ok(&format!("{TRAIN} -o model"));
    let log = File::options()
        .append(true)
        .open(folder.path("log"))
        .unwrap();
    Run::of(
        folder
            .command("classify model iris.csv -q -o /dev/stderr")
            .stderr(log),
    );
    assert!(folder.read("log").starts_with("earlier\nprediction,"));
    for name in ["/dev/stdout", "/dev/fd/1"] {
        assert_eq!(
            folder.exits(2, &format!("{TRAIN} -o {name} --json")).stdout,
            ""
        );
    }
}

#[test]
fn a_formula_after_a_semicolon_is_quoted() {
    let folder = Folder::new();
    folder
        .write("known.csv", "x,class\n0,a\n1,a\n8,b\n9,b\n")
        .ok("train known.csv -o model");
    folder.write("new.csv", "note,x\na;=1+1;,1\nb;c,2\n");
    let output = folder
        .ok("classify model new.csv --keep note --delimiter ,")
        .stdout;
    assert!(
        output.contains("\n\"a;=1+1;\",") && output.contains("\nb;c,"),
        "{output}"
    );
}
