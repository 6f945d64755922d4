//! Opens what the path of a result leads to, unless that would lose data.

use std::{
    fs::{self, OpenOptions},
    io::{self, BufWriter},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use super::file::Target;
use crate::{
    Error, Result,
    formats::{has_extension, has_image_extension},
    input::display_name,
};

/// Where a path leads, through any symbolic links.
pub(super) enum Destination {
    Stdout,
    Stderr,
    /// Another stream that the shell has opened, perhaps for appending.
    Descriptor,
    /// It need not exist yet.
    Path(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> Self {
        const MOST_LINKS: usize = 40;
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            let folder = path.parent().unwrap_or(Path::new(""));
            let real_folder = fs::canonicalize(folder).ok();
            if real_folder.is_some() && real_folder == fs::canonicalize("/dev/fd").ok() {
                return match path.file_name().and_then(|number| number.to_str()) {
                    Some("1") => Self::Stdout,
                    Some("2") => Self::Stderr,
                    _ => Self::Descriptor,
                };
            }
            match fs::read_link(&path) {
                Ok(target) => path = folder.join(target),
                Err(_) => break,
            }
        }
        Self::Path(fs::canonicalize(&path).unwrap_or(path))
    }

    pub fn open(&self, path: &Path, inputs: &[&Path]) -> Result<Target> {
        let name = display_name(path);
        let opened = match (self, fs::metadata(path)) {
            (Self::Stderr, _) => Ok(Target::stream(io::stderr())),
            (Self::Path(file), Ok(found)) if found.is_file() => {
                if inputs.iter().any(|input| is_input(file, input)) {
                    return Err(Error::WouldOverwrite { path: name });
                }
                if found.permissions().readonly() {
                    let problem =
                        "the file is read-only; choose another output file, or make it writable";
                    return Err(Error::content(name, problem));
                }
                // Replacing a file needs only the folder's permission, so the file's is tried.
                OpenOptions::new()
                    .write(true)
                    .open(file)
                    .and_then(|_| replacement(file))
            }
            (Self::Path(file), Err(absent)) if absent.kind() == io::ErrorKind::NotFound => {
                replacement(file)
            }
            _ => OpenOptions::new()
                .append(true)
                .open(path)
                .map(Target::stream),
        };
        opened.map_err(Error::io(&name))
    }
}

fn replacement(file: &Path) -> io::Result<Target> {
    Ok(Target::File(BufWriter::new(AtomicWriteFile::open(file)?)))
}

/// Whether the existing file `path` is `input`, or one of the images or parts in the folder `input`.
fn is_input(path: &Path, input: &Path) -> bool {
    if input == Path::new("-") {
        return Handle::stdin()
            .is_ok_and(|stdin| Handle::from_path(path).is_ok_and(|file| file == stdin));
    }
    match fs::metadata(input) {
        Ok(found) if found.is_dir() => {
            let is_inside = fs::canonicalize(input).is_ok_and(|folder| path.starts_with(folder));
            is_inside && (has_extension(path, &["parquet"]) || has_image_extension(path))
        }
        // Opening a named pipe to compare it would consume it.
        Ok(found) => found.is_file() && same_file::is_same_file(path, input).unwrap_or(false),
        Err(_) => false,
    }
}
