//! The parts of a table in a folder, as Spark, Dask and PyArrow write it.

use std::{
    ffi::OsStr,
    fs::{self, DirEntry, File},
    io::Read,
    path::{Path, PathBuf},
};

use percent_encoding::percent_decode_str;

use crate::{
    Error, Result,
    formats::{entries, has_extension, has_image_extension},
    input::display_name,
};

/// The files at and below `paths`, with part 2 before part 10, if they hold Parquet and no images.
pub(in crate::formats) fn parts(paths: &[&Path]) -> Result<Option<Vec<PathBuf>>> {
    let mut files = Vec::new();
    for path in paths {
        refuse_enclosing_table(path)?;
        add_files(path, 0, &mut files)?;
    }
    let is_named = |path: &PathBuf| has_extension(path, &["parquet"]);
    if files.iter().any(|path| has_image_extension(path)) {
        return Ok(None);
    } else if files.iter().any(is_named) {
        files.retain(|path| is_named(path) || has_magic(path));
    } else if !files.first().is_some_and(|path| has_magic(path)) {
        return Ok(None);
    }
    Ok(Some(files))
}

/// The columns and cells that the folders above a part stand for, such as `year=2024`.
pub(super) fn partitions(part: &Path, roots: &[&Path]) -> Vec<(String, String)> {
    let inside = roots
        .iter()
        .find_map(|root| part.strip_prefix(root).ok()?.parent());
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let cell = |folder: &OsStr| match folder.to_str()?.split_once('=')? {
        (column, "__HIVE_DEFAULT_PARTITION__") => Some((decoded(column), String::new())),
        (column, cell) => Some((decoded(column), decoded(cell))),
    };
    inside.into_iter().flatten().filter_map(cell).collect()
}

fn has_magic(path: &Path) -> bool {
    let mut magic = [0; 4];
    let read = |mut file: File| file.read_exact(&mut magic);
    path.is_file() && File::open(path).and_then(read).is_ok() && magic == *b"PAR1"
}

fn add_files(path: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    let mut entries = entries(path, depth)?;
    entries.sort_by_cached_key(|entry| natural_order(&entry.file_name()));
    refuse_table(path, &entries)?;
    for entry in entries {
        match entry.file_name().to_string_lossy() {
            // `_SUCCESS`, `_metadata` and checksums.
            hidden if hidden.starts_with(['.', '_']) && !hidden.contains('=') => {}
            _ => add_files(&entry.path(), depth + 1, files)?,
        }
    }
    Ok(())
}

/// The data folder or a partition of such a table keeps deleted rows too.
fn refuse_enclosing_table(path: &Path) -> Result<()> {
    let is_inner = |folder: &&Path| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        folder.is_dir() && (name == "data" || name.contains('=') || name.starts_with("bucket-"))
    };
    let real = fs::canonicalize(path).unwrap_or_default();
    let mut outer = real
        .ancestors()
        .take_while(is_inner)
        .filter_map(Path::parent);
    outer.try_for_each(|folder| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        refuse_table(folder, &Vec::from_iter(entries))
    })
}

/// In a table format, a log and not the files that are there says which rows the table has.
fn refuse_table(folder: &Path, entries: &[DirEntry]) -> Result<()> {
    let format = |entry: &DirEntry| {
        let holds = |part: &str| {
            let mut inner = fs::read_dir(entry.path()).into_iter().flatten().flatten();
            inner.any(|file| file.file_name().to_string_lossy().contains(part))
        };
        match entry.file_name().to_str()? {
            "_delta_log" => Some("a Delta"),
            ".hoodie" => Some("a Hudi"),
            "metadata" if holds(".metadata.json") => Some("an Iceberg"),
            "snapshot" if holds("snapshot-") && folder.join("manifest").is_dir() => {
                Some("a Paimon")
            }
            name if name.starts_with("ducklake-") && name.ends_with(".parquet") => {
                Some("a DuckLake")
            }
            name if is_hive_transaction(name) => Some("a transactional Hive"),
            _ => None,
        }
    };
    entries.iter().find_map(format).map_or(Ok(()), |format| {
        let problem = format!(
            "this is {format} table, which is not read, since its files may hold deleted rows; \
             save it as plain Parquet"
        );
        Err(Error::content(display_name(folder), problem))
    })
}

/// Hive names such folders as in `base_0000005` and `delta_0000006_0000006_0000`.
fn is_hive_transaction(name: &str) -> bool {
    let mut words = name.split('_');
    let is_number = |word: &str| word.len() == 7 && word.bytes().all(|it| it.is_ascii_digit());
    matches!(words.next(), Some("base" | "delta")) && words.next().is_some_and(is_number)
}

/// Runs of digits compare by their length first.
fn natural_order(name: &OsStr) -> Vec<(usize, Vec<u8>)> {
    let runs = name
        .as_encoded_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key = |run: &[u8]| {
        (
            usize::from(run[0].is_ascii_digit()) * run.len(),
            run.to_vec(),
        )
    };
    runs.map(key).collect()
}
