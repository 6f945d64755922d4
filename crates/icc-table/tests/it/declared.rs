//! What a format, or the user, states about a file is believed before anything is guessed.

use crate::*;

fn arff(attributes: &[&str], rows: &str) -> String {
    let lines = attributes
        .iter()
        .map(|attribute| format!("@attribute {attribute}\n"));
    format!(
        "@relation r\n{}@attribute class {{a,b}}\n@data\n{rows}",
        String::from_iter(lines)
    )
}

fn read(text: String) -> String {
    shown(&training_table(&open(text)).unwrap())
}

#[test]
fn arff_is_read_as_weka_defines_it() {
    let numbers = |rows| arff(&["x numeric", "s string"], rows);
    let expected = "1 5% off a / 2 full b";
    assert_eq!(
        read(numbers("1,'5% off',a % checked, twice\n2,full,b%\n")),
        expected
    );
    assert_eq!(
        read(numbers("% first\n1\t'5% off'\ta\n2 full  b % ok\n")),
        expected
    );
    assert_mentions(
        &refusal(numbers("1,u,a,{2}\n2,v,b,{3}\n")),
        &["line 6", "weights"],
    );
    assert_eq!(
        read(arff(&["region {NA,EU}"], "NA,a\nEU,b\n?,a\n")),
        "NA a / EU b / _ a"
    );
}

#[test]
fn arff_dates_follow_their_format() {
    for (format, dates, days) in [
        ("\"MM.dd.yyyy\"", ["01.02.1970", "02.01.1970"], "1 a / 31 b"),
        (
            "dd/MM/yyyy % a remark",
            ["01/02/1970", "02/01/1970"],
            "31 a / 1 b",
        ),
        (
            "\"yyyyMMdd'T'hh a\"",
            ["19700101T06 PM", "19700102T12 AM"],
            "0.75 a / 1 b",
        ),
        ("yyyy", ["1970", "1971"], "0 a / 365 b"),
        (
            "",
            ["1970-01-01T12:00:00", "1970-01-03T00:00:00"],
            "0.5 a / 2 b",
        ),
    ] {
        let rows = format!("'{}',a\n'{}',b\n", dates[0], dates[1]);
        assert_eq!(read(arff(&[&format!("d date {format}")], &rows)), days);
    }
    let broken = arff(&["d date dd/MM/yyyy"], "01/13/1970,a\n");
    assert_mentions(
        &refusal(broken),
        &["line 5", "format that the file declares"],
    );
}

#[test]
fn an_index_that_repeats_is_still_the_identifier() {
    for name in ["", "Unnamed: 0"] {
        let text = generated(&format!("{name},x,target"), 60, |row| {
            format!("{},{},{}", row % 20, row % 7, row / 20)
        });
        let schema = roles(text).schema;
        assert_eq!(names(&schema.features), ["x"]);
        assert_eq!(schema.identifier.unwrap().index, 0);
    }
}

#[test]
fn libsvm_asks_for_its_base_where_a_model_leaves_it_open() {
    let schema = roles("a,b,c,class\n0,1,2,x\n0,3,4,y\n").schema;
    let read = |text: &str, index_base| {
        let options = ReadOptions {
            index_base,
            ..ReadOptions::default()
        };
        let (reader, located) = Reader::open_for(&schema, &[file(text)], &options)?;
        Result::<_>::Ok(shown(&reader.read(&located.features)?))
    };
    assert_mentions(
        &read("1 1:5 2:6\n", None).unwrap_err().to_string(),
        &["index base"],
    );
    for (text, base) in [
        ("1 1:5 2:6\n", Some(0)),
        ("1 0:1 1:5 2:6\n", None),
        ("1 2:5 3:6\n", None),
    ] {
        assert_eq!(read(text, base).unwrap(), "5 6");
    }
    assert_eq!(read("1 1:5 2:6\n", Some(1)).unwrap(), "6 0");
}

#[test]
fn a_named_encoding_is_used_and_none_is_guessed() {
    let bytes = b"caf\xe9,class\n5 \x80,\xe9t\xe9\n6 \x80,b\n";
    assert_mentions(&refusal(bytes), &["not UTF-8", "encoding"]);
    let named = |name: &str| ReadOptions {
        encoding: Some(name.to_owned()),
        ..ReadOptions::default()
    };
    let reader = Reader::open(file(bytes), &named("windows-1252")).unwrap();
    assert_eq!(reader.column_names()[0], "café");
    assert_eq!(shown(&training_table(&reader).unwrap()), "5 été / 6 b");
    assert!(Reader::open(file(bytes), &named("klingon")).is_err());
    assert!(Reader::open(fixture("formats/rows-f4.npy"), &named("latin1")).is_ok());
}

#[cfg(feature = "images")]
#[test]
fn a_tiff_that_would_be_misread_is_refused_by_name() {
    // An image of 8 × 1 pixels, with one tag set.
    let tiff = |changed: (u16, u32)| {
        let mut tags = [
            (256, 8),
            (257, 1),
            (258, 1),
            (259, 1),
            (262, 1),
            (266, 1),
            (273, 8),
            (277, 1),
            (278, 1),
            (279, 8),
        ];
        tags.iter_mut().find(|tag| tag.0 == changed.0).unwrap().1 = changed.1;
        let mut bytes = b"II*\0\x10\0\0\0\x3c\0\0\0\0\0\0\0\x0a\0".to_vec();
        for (tag, value) in tags {
            bytes.extend(
                [
                    &tag.to_le_bytes()[..],
                    &[3, 0, 1, 0, 0, 0],
                    &value.to_le_bytes(),
                ]
                .concat(),
            );
        }
        file([&bytes[..], &[0; 4]].concat())
    };
    let open = |changed| Reader::open(tiff(changed), &ReadOptions::default());
    open((266, 1)).unwrap();
    for (changed, feature) in [
        ((266, 2), "FillOrder"),
        ((259, 3), "Group 3"),
        ((258, 4), "bits"),
        ((277, 2), "transparency"),
    ] {
        assert_mentions(
            &open(changed).unwrap_err().to_string(),
            &[feature, "decoder lacks"],
        );
    }
}
