//! Where a result goes.

use std::{
    io::{self, BufWriter, IsTerminal, Write},
    path::Path,
};

use atomic_write_file::AtomicWriteFile;

use super::destination::Destination;
use crate::{Error, Result, formats::has_extension, input::display_name, terminal_safe};

/// Standard output, or a file that only takes the place of the old one on [`commit`](Self::commit).
///
/// Errors from writing keep their [`io::ErrorKind`], and name the file.
pub struct Output {
    name: String,
    target: Target,
    is_stdout: bool,
    is_parquet: bool,
    outlasts_reader: bool,
}

pub(super) enum Target {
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
    /// If `path` cannot be written, or is one of `inputs` under any name or an image or part inside one.
    pub fn create(path: Option<&Path>, inputs: &[&Path]) -> Result<Self> {
        let destination = path
            .filter(|&path| path != Path::new("-"))
            .map(Destination::of);
        let (name, target) = match path.zip(destination.as_ref()) {
            None | Some((_, Destination::Stdout)) => {
                let stdout = io::stdout();
                let target = match stdout.is_terminal() {
                    true => Target::Terminal(stdout),
                    false => Target::stream(stdout),
                };
                ("standard output".to_owned(), target)
            }
            Some((path, destination)) => (display_name(path), destination.open(path, inputs)?),
        };
        let is_stdout = matches!(destination, None | Some(Destination::Stdout));
        Ok(Self {
            name,
            target,
            is_stdout,
            is_parquet: path.is_some_and(|path| has_extension(path, &["parquet"])),
            outlasts_reader: false,
        })
    }

    /// Whether this is standard output, under any name.
    pub fn is_stdout(&self) -> bool {
        self.is_stdout
    }

    /// Whether its name ends in `.parquet`.
    pub fn is_parquet(&self) -> bool {
        self.is_parquet
    }

    /// Whether what is written can be read before [`commit`](Self::commit).
    pub fn is_stream(&self) -> bool {
        !matches!(self.target, Target::File(_))
    }

    /// Discards what follows once a pipe is closed, so that a program can go on to other results.
    pub fn outlasting_its_reader(self) -> Self {
        Self {
            outlasts_reader: true,
            ..self
        }
    }

    /// Finishes the output. Without this call, an existing file stays as it was.
    pub fn commit(self) -> Result<()> {
        let finished = match self.target {
            Target::File(file) => {
                let file = file.into_inner().map_err(io::IntoInnerError::into_error);
                file.and_then(AtomicWriteFile::commit)
            }
            mut stream => stream.writer().flush(),
        };
        match finished {
            Err(error) if self.outlasts_reader && error.kind() == io::ErrorKind::BrokenPipe => {
                Ok(())
            }
            finished => finished.map_err(Error::io(&self.name)),
        }
    }

    /// Names the file in an error, or gives `discarded` for a closed pipe that it outlasts.
    fn settle<T>(&self, outcome: io::Result<T>, discarded: T) -> io::Result<T> {
        outcome.or_else(|error| match error.kind() {
            io::ErrorKind::BrokenPipe if self.outlasts_reader => Ok(discarded),
            kind => Err(io::Error::new(kind, format!("{}: {error}", self.name))),
        })
    }
}

impl Target {
    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::File(file) => file,
            Self::Stream(stream) => stream,
            Self::Terminal(terminal) => terminal,
        }
    }

    pub fn stream(stream: impl Write + Send + 'static) -> Self {
        Self::Stream(BufWriter::new(Box::new(stream)))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = match &mut self.target {
            Target::Terminal(terminal) => {
                let text = String::from_utf8_lossy(bytes);
                let lines: Vec<_> = text.split('\n').map(terminal_safe).collect();
                terminal
                    .write_all(lines.join("\n").as_bytes())
                    .map(|()| bytes.len())
            }
            other => other.writer().write(bytes),
        };
        self.settle(written, bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.target.writer().flush();
        self.settle(flushed, ())
    }
}

impl std::fmt::Debug for Output {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Output");
        fields.field("name", &self.name).finish_non_exhaustive()
    }
}
