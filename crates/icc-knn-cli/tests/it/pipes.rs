//! `classify` behind a pipe that stays open.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Stdio},
    sync::mpsc::{Receiver, channel},
    thread,
    time::Duration,
};

use crate::support::Folder;

/// Only a command that would wait for ever takes this long.
const HUNG: Duration = Duration::from_secs(120);

struct Running {
    child: Child,
    lines: Receiver<String>,
}

impl Running {
    fn new(folder: &Folder, line: &str) -> Self {
        let mut command = folder.command(line);
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        thread::spawn(move || {
            stdout
                .lines()
                .try_for_each(|line| sender.send(line.unwrap()))
        });
        Self { child, lines }
    }

    fn send(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        (self.child.stdin.as_mut().unwrap().write_all(text.as_ref())).unwrap();
        self
    }

    fn answer(&self) -> String {
        self.lines.recv_timeout(HUNG).unwrap()
    }

    /// The exit status, the answers that are left, and standard error.
    fn close(self) -> (Option<i32>, Vec<String>, String) {
        let output = self.child.wait_with_output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        let stderr = Vec::from_iter(stderr.split_whitespace()).join(" ");
        (output.status.code(), self.lines.iter().collect(), stderr)
    }
}

fn with_model(data: &str) -> Folder {
    let folder = Folder::new();
    folder.ok(&format!("train {data} -o model --max-prototypes 6"));
    folder
}

#[test]
fn each_row_is_answered_before_the_next_as_from_a_file() {
    let folder = with_model("penguins.csv --label species");
    let (rows, expected) = (
        folder.read("penguins.csv"),
        folder.ok("classify model penguins.csv"),
    );
    let (mut rows, mut expected) = (rows.split_inclusive('\n'), expected.stdout.lines());
    let mut running = Running::new(&folder, "classify model -");
    running.send(rows.next().unwrap());
    // So that the header arrives alone.
    thread::sleep(Duration::from_millis(300));
    assert_eq!(
        running.send(rows.next().unwrap()).answer(),
        expected.next().unwrap()
    );
    assert_eq!(running.answer(), expected.next().unwrap());
    for (row, answer) in rows.zip(expected) {
        let (start, end) = row.split_at(5);
        assert_eq!(running.send(start).send(end).answer(), answer);
    }
    let (status, rest, stderr) = running.close();
    assert_eq!((status, rest.len()), (Some(0), 0));
    assert!(stderr.contains("344 rows"), "{stderr}");
}

#[test]
fn quoted_line_ends_a_footer_and_a_long_body_read_as_from_a_file() {
    let folder = with_model("iris.csv");
    let first = "sepal_length;sepal_width;petal_length;petal_width;note\r\n5,1;3,5;1,4;0,2;a\r\n";
    let row = |at: usize| format!("6,{at};3;4,5;1,5;\"one\r\ntwo; {at}\"\r\n");
    let rest = String::from_iter((0..60_000).map(row)) + "Total;1;2;3;\r\n";
    folder.write("new.csv", format!("{first}{rest}"));
    let mut running = Running::new(&folder, "classify model - --json --keep note");
    let first = running.send(first).answer();
    running.send(rest);
    let (status, answers, stderr) = running.close();
    assert_eq!(status, Some(0), "{stderr}");
    assert!(stderr.contains("skipped the last row"), "{stderr}");
    let expected = folder
        .ok("classify model new.csv --json --keep note")
        .stdout;
    assert!([first].iter().chain(&answers).eq(expected.lines()));
}

#[test]
fn json_lines_may_leave_a_key_out_of_the_first_row() {
    let folder = with_model("iris.csv");
    let rows = [
        r#"{"id": 7, "sepal_length": 5.0, "sepal_width": 3.4, "petal_length": 1.5}"#,
        r#"{"petal_width": 2.4, "sepal_length": 6.3, "sepal_width": null, "petal_length": 6}"#,
        r#"{"petal_width": 1.3, "sepal_length": 6, "sepal_width": 3, "petal_length": 4, "a": []}"#,
    ];
    let expected = folder
        .write("new.jsonl", rows.join("\n"))
        .ok("classify model new.jsonl --json");
    let mut running = Running::new(&folder, "classify model - --json");
    let answers = rows.map(|row| running.send(row).send("\n").answer());
    assert!(answers.iter().eq(expected.stdout.lines()));
    assert!(answers[0].contains("setosa") && answers[0].contains("incomplete"));
    for bad in ["\n{\"petal_width\": \"wide\"}\n", "{\"petal_width\": 1\n"] {
        assert!(running.send(bad).answer().contains("unreadable"));
    }
    assert_eq!(running.send(rows[0]).send("\n").answer(), answers[0]);
    let (status, _, stderr) = running.close();
    assert_eq!(status, Some(0));
    assert!(
        stderr.contains("standard input, line 5")
            && stderr.contains("wide")
            && !stderr.contains("no row has"),
        "{stderr}"
    );
}

#[test]
fn a_pipe_outlives_unreadable_rows_unless_most_are() {
    let folder = with_model("iris.csv");
    let mut running = Running::new(&folder, "classify model - --json");
    running.send("sepal_length,sepal_width,petal_length,petal_width\n");
    for bad in ["5,wide,1.4,0.2\n", "5,3\n"] {
        assert!(running.send(bad).answer().contains("unreadable"));
        assert!(running.send("5,3.4,1.4,0.2\n").answer().contains("setosa"));
    }
    let ended = running
        .send("5,wide,1.4,0.2\n".repeat(30))
        .lines
        .recv_timeout(HUNG);
    assert_eq!(ended, Err(std::sync::mpsc::RecvTimeoutError::Disconnected));
    assert_eq!(running.close().0, Some(1));
}

#[test]
fn no_row_of_the_models_width_is_taken_for_a_title() {
    let folder = with_model("penguins.csv --label species");
    let rest = "Dream,39.5,17.4,186,3800,female,2007\nBiscoe,46.1,13.2,211,4500,male,2008\n";
    for first in [
        "Torgersen,,,,,,\n",
        "Torgersen,NA,NA,NA,NA,male,NA\n",
        ",,,,,,2007\n",
    ] {
        let expected = folder
            .write("new.csv", format!("{first}{rest}"))
            .ok("classify model new.csv --json");
        assert_eq!(expected.json_lines().len(), 3);
        let mut running = Running::new(&folder, "classify model - --json");
        let answers = [
            running.send(first).answer(),
            running.send(rest).answer(),
            running.answer(),
        ];
        assert!(answers.iter().eq(expected.stdout.lines()), "{answers:?}");
    }
}

#[test]
fn a_misspelt_column_is_refused_while_the_pipe_is_open() {
    let folder = with_model("iris.csv");
    for start in [
        "sepal_length,sepal_width,petal_length,petal_widht\n5,3,1,0.2\n",
        "{\"sepal_length\":5,\"sepal_width\":3,\"petal_length\":1,\"petal_widht\":0.2}\n",
    ] {
        let mut running = Running::new(&folder, "classify model -");
        let ended = running.send(start).lines.recv_timeout(HUNG);
        assert_eq!(ended, Err(std::sync::mpsc::RecvTimeoutError::Disconnected));
        let (status, _, stderr) = running.close();
        assert!(
            status == Some(1) && stderr.contains("petal_widht"),
            "{stderr}"
        );
    }
}

#[test]
fn text_in_utf_16_is_read_whole() {
    let folder = with_model("iris.csv");
    let text = format!("\u{feff}{}", folder.read("iris.csv"));
    let mut running = Running::new(&folder, "classify model -");
    running.send(Vec::from_iter(
        text.encode_utf16().flat_map(u16::to_le_bytes),
    ));
    thread::sleep(Duration::from_millis(300));
    let expected = folder.ok("classify model iris.csv").stdout;
    assert!(running.close().1.iter().eq(expected.lines()));
}
