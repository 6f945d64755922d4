//! Scanned characters as a table: the file, its features, and its class if it is in a subfolder.

mod ink;
mod octagon;
mod pixels;
mod thinning;

use std::{
    fs,
    path::{Path, PathBuf},
};

use ink::Ink;
use rayon::prelude::*;

use super::{Hints, Opened, entries, has_image_extension, memory, name_of};
use crate::{Column, Error, FrontEnd, Result, Table, error::listed, input::Input};

/// Images decoded before the next look for errors.
const WAVE: usize = 1024;

/// The images that were found, and the other files beside them.
#[derive(Default)]
struct Listing {
    images: Vec<PathBuf>,
    classes: Vec<String>,
    others: Vec<String>,
}

/// `only` is the one image, if it has already been opened.
pub(super) fn open(paths: &[&Path], only: Option<Input>, hints: &Hints) -> Result<Opened> {
    let name = name_of(paths);
    let front_end = match hints.trained_on {
        None => hints.options.front_end.unwrap_or_default(),
        Some(schema) => schema.front_end.ok_or_else(|| {
            let problem =
                "the model was trained on a table, not on images, and takes one table: a file, or Parquet parts";
            Error::content(&name, problem)
        })?,
    };
    let mut listing = Listing::default();
    for path in paths {
        match path.is_dir() {
            true => listing.add_folder(path, None, 0)?,
            false => listing.add_image(path.to_path_buf(), None),
        }
    }
    if listing.images.is_empty() {
        return Err(Error::content(
            name,
            "the folder holds no TIFF or PNG images, and no Parquet files",
        ));
    }

    let (feature_names, extract): (_, fn(&Ink) -> Vec<f64>) = match front_end {
        FrontEnd::Octagon => (octagon::names(), octagon::features),
        FrontEnd::Pixels => (pixels::names(), pixels::features),
    };
    let mut features = vec![Vec::with_capacity(listing.images.len()); feature_names.len()];
    let mut add_row = |row: Vec<f64>| {
        features
            .iter_mut()
            .zip(row)
            .for_each(|(column, value)| column.push(value));
    };
    let describe = |input: Input| Ok(extract(&Ink::read(input)?));
    match only {
        Some(input) => add_row(describe(input)?),
        None => {
            for wave in listing.images.chunks(WAVE) {
                let rows = wave.par_iter().map(|path| describe(Input::open(path)?));
                for row in rows.collect::<Vec<Result<_>>>() {
                    add_row(row?);
                }
            }
        }
    }

    let files = listing.images.iter().map(|path| path.to_string_lossy());
    let mut columns = vec![Column::text("file", files)];
    columns.extend(
        feature_names
            .into_iter()
            .zip(features)
            .map(|(name, values)| Column::numbers(name, values)),
    );
    let has_classes = listing.classes.iter().any(|class| !class.is_empty());
    let label = has_classes.then_some(columns.len());
    if has_classes {
        columns.push(Column::text("class", &listing.classes));
    }
    let mut opened = memory::open(Table::new(columns)?);
    opened.name = name;
    opened.spelling = hints.spelling();
    opened.header.index = vec![0];
    opened.header.label = label;
    opened.header.front_end = Some(front_end);
    opened.notes.push(match front_end {
        FrontEnd::Octagon => "images, as octagon profiles of their thinned strokes".to_owned(),
        FrontEnd::Pixels => "images, as normalised pixels".to_owned(),
    });
    if !listing.others.is_empty() {
        let others = listed(&listing.others);
        opened
            .notes
            .push(format!("skipped files that are not TIFF or PNG: {others}"));
    }
    Ok(opened)
}

impl Listing {
    fn add_image(&mut self, path: PathBuf, class: Option<&str>) {
        self.images.push(path);
        self.classes.push(class.unwrap_or_default().to_owned());
    }

    /// Adds images in order of name. The class of each is the topmost subfolder above it.
    fn add_folder(&mut self, folder: &Path, class: Option<&str>, depth: usize) -> Result<()> {
        let mut entries = entries(folder, depth)?;
        entries.sort_by_cached_key(fs::DirEntry::file_name);
        for entry in entries {
            let (path, file_name) = (entry.path(), entry.file_name());
            let file_name = file_name.to_string_lossy();
            if file_name.starts_with('.') || matches!(&*file_name, "__MACOSX" | "Thumbs.db") {
                continue;
            } else if path.is_dir() {
                self.add_folder(&path, class.or(Some(&file_name)), depth + 1)?;
            } else if has_image_extension(&path) {
                self.add_image(path, class);
            } else {
                self.others.push(file_name.into_owned());
            }
        }
        Ok(())
    }
}
