//! What only a browser can check: layout, requests, and that markup in the data stays text.

use std::{env, fs, path::PathBuf, process::Command};

use icc_knn::{
    Trainer,
    cluster::{Clusterer, Linkage, Method},
};

use crate::data::*;

/// A page's name, its HTML, and text that it must show.
type Page = (&'static str, String, &'static [&'static str]);

/// One of each fault, to prove that the checks can fail.
const FAULTS: &str = "<section style='width:3000px'><p>under</p><p style='margin-top:-2.4em'>over</p>\
     <p style='margin-left:-9px'>cut</p><div class=scroll style='width:9px;height:9px'><p style='width:99px'>wide</div>\
     <img src='absent.png'><script>ran=1</script></section></main>";

fn pages() -> Vec<Page> {
    let (penguins, markup) = (fixture("penguins"), marked_up());
    let long = |at| format!("{at} WWW 漢字 {}", "Measurement_".repeat(at % 9));
    let crowded = labelled(blobs(800, &names(20, long), 40), &names(40, long));
    let flat = labelled(
        blobs(300, &names(2, |at| long(at + 7)), 12),
        &names(12, long),
    );
    let fcm = || Clusterer::new(Method::Fcm);
    let tree = Clusterer::new(Method::Agglomerative(Linkage::Ward)).clusters(2..=30);
    let worded = |at| long(at + 1).replace("WWW", "Somewhat dissatisfied");
    let wordy = labelled(
        vec![in_turn("answer", &names(8, worded), 96)],
        &names(2, long),
    );
    let plain = training(&penguins, &Trainer::new());
    vec![
        (
            "control",
            plain.replace("</main>", FAULTS),
            &["absent text"],
        ),
        ("penguins", plain, &["Gentoo", "Torgersen"]),
        (
            "penguins evaluated",
            evaluation(&penguins, quick()),
            &["Chinstrap"],
        ),
        ("markup", training(&markup, &quick()), &MARKUP),
        ("markup evaluated", evaluation(&markup, quick()), &MARKUP),
        ("markup clustered", clustering(&markup, fcm()), &MARKUP),
        ("crowded", training(&crowded, &quick().clusters(1..=2)), &[]),
        (
            "crowded evaluated",
            evaluation(&crowded, quick().clusters(1..=1)),
            &[],
        ),
        (
            "crowded clustered",
            clustering(&crowded, fcm().clusters(40..=40)),
            &[],
        ),
        (
            "wordy",
            training(&wordy, &quick().recall(long(1), 0.9)),
            &[],
        ),
        ("regions", training(&flat, &quick().clusters(2..=3)), &[]),
        ("tree", clustering(&flat, tree), &["Dendrogram"]),
    ]
}

fn chromium() -> Option<PathBuf> {
    let names = [
        "chromium",
        "chromium-browser",
        "google-chrome",
        "chrome.exe",
    ];
    let path = env::var_os("PATH")?;
    let mut candidates =
        env::split_paths(&path).flat_map(|folder| names.map(|name| folder.join(name)));
    candidates.find(|candidate| candidate.is_file())
}

/// The faults that `check.js` lists.
fn faults(chromium: PathBuf, pages: &[Page]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let pages = serde_json::to_string(pages)
        .unwrap()
        .replace('<', "\\u003c");
    let script = include_str!("check.js");
    let harness = folder.path().join("harness.html");
    let html = format!(
        "<!doctype html><meta charset=utf-8><body><pre id=faults></pre>\
         <script>{script}check({pages}, [320, 640, 1200])</script>"
    );
    fs::write(&harness, html).unwrap();

    let mut command = Command::new(chromium);
    command
        .args([
            "--headless",
            "--disable-gpu",
            "--no-first-run",
            "--disable-quic",
            "--disable-sync",
        ])
        .args([
            "--disable-background-networking",
            "--disable-component-update",
        ])
        .args([
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--virtual-time-budget=5000",
            "--dump-dom",
        ])
        .arg(format!(
            "--user-data-dir={}",
            folder.path().join("profile").display()
        ));
    // Chromium refuses to start as root with its sandbox on.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(&harness).unwrap()) == 0 {
        command.arg("--no-sandbox");
    }
    let output = command.arg(&harness).output().unwrap();
    let (dom, errors) = (
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    let listed = dom
        .split_once("<pre id=\"faults\">")
        .and_then(|(_, rest)| rest.split_once("all: checked\n</pre>"));
    let (listed, _) = listed.unwrap_or_else(|| panic!("the checks did not finish: {errors}"));
    listed.lines().map(String::from).collect()
}

#[test]
fn pages_are_legible_and_inert_on_phones_and_desktops() {
    let Some(chromium) = chromium() else {
        assert!(env::var_os("CI").is_none(), "CI needs chromium on PATH");
        // Not through eprintln!, which the test harness hides when a test passes.
        let notice = b"skipped the browser test: chromium is not on PATH\n";
        return std::io::Write::write_all(&mut std::io::stderr(), notice).unwrap();
    };
    let (control, real): (Vec<_>, Vec<_>) = faults(chromium, &pages())
        .into_iter()
        .partition(|fault| fault.starts_with("control: "));
    for fault in [
        "horizontal scroll",
        "overlap",
        "clipped",
        "columns cut",
        "rows cut",
        "blocked: img",
        "blocked: script",
        "not shown",
    ] {
        assert!(
            control.iter().any(|found| found.contains(fault)),
            "missed {fault}: {control:#?}"
        );
    }
    assert!(real.is_empty(), "{real:#?}");
}
