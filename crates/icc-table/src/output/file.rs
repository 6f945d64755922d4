//! Where a result goes.

use std::{
    fs::{self, OpenOptions},
    io::{self, BufWriter, IsTerminal, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use crate::{Error, Result, input::display_name, terminal_safe};

/// Standard output, or a file that only takes the place of the old one on [`commit`](Self::commit).
///
/// Errors from writing keep their [`io::ErrorKind`], and name the file.
pub struct Output {
    name: String,
    target: Target,
}

enum Target {
    File(BufWriter<AtomicWriteFile>),
    Stream(BufWriter<Box<dyn Write + Send>>),
    /// Control characters in users' text are spelled out.
    Terminal(io::Stdout),
}

impl Output {
    /// Writes to `path`, or to standard output for `None` and `-`. Call it before any long work,
    /// so that a bad path is found early.
    ///
    /// # Errors
    /// If `path` cannot be written, or is one of `inputs` under any name or an image inside one.
    pub fn create(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        // `/dev/stdout` may lead to a file that the shell opened for appending.
        let Some(path) =
            path.filter(|&path| path != Path::new("-") && path != Path::new("/dev/stdout"))
        else {
            let stdout = io::stdout();
            return Ok(Self {
                name: "standard output".to_owned(),
                target: match stdout.is_terminal() {
                    true => Target::Terminal(stdout),
                    false => Target::Stream(BufWriter::new(Box::new(stdout))),
                },
            });
        };
        let name = display_name(path);
        // Through a link, it is the file that is replaced.
        let resolved = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let target = match fs::metadata(path) {
            Ok(existing) if !existing.is_file() => {
                let device = OpenOptions::new().write(true).open(path);
                Target::Stream(BufWriter::new(Box::new(device.map_err(Error::io(&name))?)))
            }
            Ok(_) if inputs.iter().any(|input| is_input(&resolved, input)) => {
                return Err(Error::WouldOverwrite { path: name });
            }
            _ => {
                let file = AtomicWriteFile::open(&resolved).map_err(Error::io(&name))?;
                Target::File(BufWriter::new(file))
            }
        };
        Ok(Self { name, target })
    }

    /// Finishes the output. Without this call, an existing file stays as it was.
    pub fn commit(self) -> Result<()> {
        let finished = match self.target {
            Target::File(file) => {
                let file = file.into_inner().map_err(io::IntoInnerError::into_error);
                file.and_then(AtomicWriteFile::commit)
            }
            Target::Stream(mut stream) => stream.flush(),
            Target::Terminal(mut terminal) => terminal.flush(),
        };
        finished.map_err(Error::io(&self.name))
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("{}: {error}", self.name))
    }
}

/// Whether the existing file `path` is `input`, or one of the images in the folder `input`.
fn is_input(path: &Path, input: &Path) -> bool {
    if input == Path::new("-") {
        return Handle::stdin()
            .is_ok_and(|stdin| Handle::from_path(path).is_ok_and(|file| file == stdin));
    }
    match fs::metadata(input) {
        Ok(found) if found.is_dir() => {
            let is_inside = fs::canonicalize(input).is_ok_and(|folder| path.starts_with(folder));
            is_inside && crate::formats::has_image_extension(path)
        }
        // Opening a named pipe to compare it would consume it.
        Ok(found) => found.is_file() && same_file::is_same_file(path, input).unwrap_or(false),
        Err(_) => false,
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = match &mut self.target {
            Target::File(file) => file.write(bytes),
            Target::Stream(stream) => stream.write(bytes),
            Target::Terminal(terminal) => {
                let text = String::from_utf8_lossy(bytes);
                let lines: Vec<_> = text.split('\n').map(terminal_safe).collect();
                terminal
                    .write_all(lines.join("\n").as_bytes())
                    .map(|()| bytes.len())
            }
        };
        written.map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = match &mut self.target {
            Target::File(file) => file.flush(),
            Target::Stream(stream) => stream.flush(),
            Target::Terminal(terminal) => terminal.flush(),
        };
        flushed.map_err(|error| self.named(error))
    }
}

impl std::fmt::Debug for Output {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Output");
        fields.field("name", &self.name).finish_non_exhaustive()
    }
}
