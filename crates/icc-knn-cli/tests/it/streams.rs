//! Files, pipes and the shape of `classify`'s output.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    process::Stdio,
};

use crate::support::{Folder, Run};

fn with_model() -> Folder {
    let folder = Folder::new();
    folder.ok("train iris.csv -o model --max-prototypes 6");
    folder
}

#[test]
fn the_identifier_and_kept_columns_lead_the_answers() {
    let folder = Folder::new();
    folder.write("known.csv", "id,x,class\nr1,0,a\nr2,1,a\nr3,8,b\nr4,9,b\n");
    folder.write("new.csv", "x,flag,id\n8.50,007,n1\n");
    folder
        .ok("train known.csv -o model")
        .says(&["id (identifier)"]);
    let output = folder.ok("classify model new.csv --keep x,id,flag").stdout;
    let start =
        "id,x,input_flag,prediction,confidence,flag,membership_a,membership_b\nn1,8.50,007,b,";
    assert!(output.starts_with(start), "{output}");
}

#[test]
fn a_renamed_column_takes_a_name_of_its_own() {
    let folder = with_model();
    let header = "sepal_length,sepal_width,petal_length,petal_width,flag,input_flag";
    folder.write("new.csv", format!("{header}\n5,3,1,0,later,earlier\n"));
    let run = folder.ok("classify model new.csv --keep flag,input_flag");
    assert_eq!(run.column("input_input_flag"), ["later"]);
    assert_eq!(run.column("input_flag"), ["earlier"]);
    // Without rows there is still a header.
    let run = folder.write("new.csv", header).ok("classify model new.csv");
    assert!(run.stdout.starts_with("prediction,") && run.stdout.lines().count() == 1);
}

#[test]
fn a_long_file_gives_one_row_per_row_in_order() {
    let folder = with_model();
    let iris = folder.read("iris.csv");
    folder.write(
        "long.csv",
        iris.clone() + &iris.split_once('\n').unwrap().1.repeat(1499),
    );
    let (short, long) = (
        folder.ok("classify model iris.csv"),
        folder.ok("classify model long.csv"),
    );
    let expected = short.stdout.lines().skip(1).cycle().take(225_000);
    assert!(long.stdout.lines().skip(1).eq(expected));

    let mut command = folder.command("classify model long.csv");
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.take().unwrap())
        .lines()
        .next()
        .unwrap()
        .unwrap();
    let closed = child.wait_with_output().unwrap();
    assert!(
        closed.status.success() && closed.stderr.is_empty(),
        "a closed pipe ends quietly"
    );
}

#[test]
fn standard_input_reads_as_a_file_does() {
    let folder = with_model();
    let piped = |line: &str| {
        Run::of(
            folder
                .command(line)
                .stdin(File::open(folder.path("iris.csv")).unwrap()),
        )
    };
    assert_eq!(piped("train - -o piped --max-prototypes 6").status, Some(0));
    assert_eq!(folder.bytes("piped"), folder.bytes("model"));
    assert_eq!(
        piped("classify model -").stdout,
        folder.ok("classify model iris.csv").stdout
    );
}

#[test]
fn no_input_is_overwritten() {
    let folder = with_model();
    let before = (folder.bytes("iris.csv"), folder.bytes("model"));
    for line in [
        "train iris.csv -o ./iris.csv",
        "classify model iris.csv -o iris.csv",
        "classify model iris.csv -o model",
        "evaluate iris.csv -o iris.csv",
        "evaluate iris.csv --model model -o model",
    ] {
        folder.fails(line).says(&["overwritten"]);
    }
    assert!(before == (folder.bytes("iris.csv"), folder.bytes("model")));
}

#[test]
fn a_bad_model_file_is_refused_with_its_cause() {
    let folder = with_model();
    let model = folder.bytes("model");
    let changed = |at: usize, byte: u8| [&model[..at], &[byte], &model[at + 1..]].concat();
    for (bytes, cause) in [
        (Vec::new(), "not an icc-knn model"),
        (folder.bytes("iris.csv"), "not an icc-knn model"),
        (model[..20].to_vec(), "cut short"),
        (model[..model.len() - 1].to_vec(), "cut short"),
        (changed(19, 0x7f), "cut short"),
        (changed(23, 0x7f), "damaged"),
        (changed(100, !model[100]), "checksum"),
        ([&model[..], b"\n"].concat(), "damaged"),
        (changed(8, 99), "upgrade"),
    ] {
        folder.write("bad", bytes);
        folder.fails("classify bad iris.csv").says(&["bad:", cause]);
    }
    folder.fails("inspect absent").says(&["absent"]);
}
