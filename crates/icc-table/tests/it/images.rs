//! Folders of scanned characters.

use std::fs;

use icc_table::FrontEnd;
use image::{GrayImage, Luma};

use crate::*;

fn features(path: &Path, front_end: FrontEnd) -> Vec<Vec<f64>> {
    let options = ReadOptions {
        front_end: Some(front_end),
        ..ReadOptions::default()
    };
    let reader = Reader::open(path, &options).unwrap();
    let all = format!("2-{}", reader.column_names().len());
    let table = reader
        .read(&reader.fields(&[all], Kind::Number).unwrap())
        .unwrap();
    let row = |row: usize| {
        let columns = table.columns().iter();
        columns
            .map(|column| column.values.as_numbers().unwrap()[row])
            .collect()
    };
    (0..table.rows()).map(row).collect()
}

/// Black on white. `is_ink` takes coordinates from -1 to 1.
fn draw(path: &Path, size: u32, is_ink: impl Fn(f64, f64) -> bool) {
    let unit = |pixel: u32| (2.0 * f64::from(pixel) + 1.0) / f64::from(size) - 1.0;
    let grey = |x, y| Luma([if is_ink(unit(x), unit(y)) { 0 } else { 255 }]);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    GrayImage::from_fn(size, size, grey).save(path).unwrap();
}

fn ring(x: f64, y: f64) -> bool {
    (0.4..0.6).contains(&x.hypot(y))
}

fn cross(x: f64, y: f64) -> bool {
    x.abs().min(y.abs()) < 0.1 && x.abs().max(y.abs()) < 0.6
}

#[test]
fn a_bar_thins_to_a_line_however_it_was_saved() {
    let bars = features(&fixture("formats/bars"), FrontEnd::Octagon);
    assert_eq!((bars.len(), bars[0].len()), (5, 122));
    for bar in bars {
        assert!((bar.iter().sum::<f64>() - 81.1152).abs() < 1e-4);
        assert_eq!(bar[120..], [1.0 / 18.0, 0.5]);
    }
}

#[test]
fn size_position_and_slant_hardly_move_the_pixels() {
    let folder = tempfile::tempdir().unwrap();
    draw(&folder.path().join("1.png"), 40, cross);
    draw(&folder.path().join("2.tif"), 600, |x, y| {
        cross(1.5 * x + 0.4 * y - 0.3, 1.5 * y)
    });
    draw(&folder.path().join("3.png"), 40, ring);
    let rows = features(folder.path(), FrontEnd::Pixels);
    let distance = |to: &[f64]| {
        rows[0]
            .iter()
            .zip(to)
            .map(|(a, b)| (a - b).powi(2))
            .sum::<f64>()
    };
    assert!(distance(&rows[1]) * 20.0 < distance(&rows[2]));
}

#[test]
fn subfolders_are_classes_and_the_schema_remembers_the_front_end() {
    let folder = tempfile::tempdir().unwrap();
    let [ring_file, cross_file] = ["o/a.png", "x/deep/b.tif"].map(|name| folder.path().join(name));
    draw(&ring_file, 30, ring);
    draw(&cross_file, 30, cross);
    fs::write(folder.path().join("o/notes.txt"), "").unwrap();
    fs::write(folder.path().join("o/._a.png"), "").unwrap();
    let options = ReadOptions {
        front_end: Some(FrontEnd::Octagon),
        ..ReadOptions::default()
    };
    let reader = Reader::open(folder.path(), &options).unwrap();
    assert_mentions(&reader.notes()[1], &["notes.txt"]);
    assert_eq!(
        shown(&column(&reader, "class", Kind::Label).unwrap()),
        "o / x"
    );
    let schema = reader.roles(&RoleOptions::default()).unwrap().schema;
    let (new, found) =
        Reader::open_for(&schema, &[ring_file, cross_file], &ReadOptions::default()).unwrap();
    assert_eq!(
        new.read(&found.features).unwrap().columns(),
        reader.read(&schema.features).unwrap().columns()
    );
    assert_eq!(found.identifier.unwrap().name, "file");
}

#[test]
fn blank_damaged_and_huge_images_are_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a/scan.png");
    let refusal = || {
        Reader::open(folder.path(), &ReadOptions::default())
            .unwrap_err()
            .to_string()
    };
    assert_mentions(&refusal(), &["no TIFF or PNG"]);
    draw(&path, 8, |_, _| false);
    assert_mentions(&refusal(), &["scan.png", "blank"]);
    fs::write(&path, &fs::read(&path).unwrap()[..40]).unwrap();
    assert_mentions(&refusal(), &["scan.png", "not a readable"]);
    GrayImage::new(4001, 4000).save(&path).unwrap();
    assert_mentions(&refusal(), &["scan.png", "limit"]);
}
