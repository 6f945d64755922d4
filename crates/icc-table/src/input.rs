//! The bytes of a file, unpacked and readable at any offset.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
    sync::{Mutex, PoisonError},
};

use encoding_rs::{DecoderResult, Encoding};
use flate2::read::MultiGzDecoder;

use crate::{
    Error, Message, ReadOptions, Remedy, Result, formats::lines::lines, limits, quoted,
    terminal_safe,
};

const CHUNK_BYTES: usize = 1 << 18;

/// A path as messages show it.
pub(crate) fn display_name(path: &Path) -> String {
    terminal_safe(&path.to_string_lossy()).into_owned()
}

pub(crate) fn encoding_named(name: &str) -> Result<&'static Encoding, String> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or_else(|| {
        let name = quoted(name);
        format!("there is no encoding {name}; give one such as windows-1252, latin1, macintosh, shift_jis or gbk")
    })
}

/// What messages call `-`.
pub(crate) const STDIN: &str = "standard input";

/// The stream that the caller gave for `path`, if that is `-`.
pub(crate) fn stdin_for(path: &Path, options: &ReadOptions) -> Result<Option<File>> {
    let stdin = options.stdin.as_ref().filter(|_| path == Path::new("-"));
    (stdin.map(|file| file.try_clone()).transpose()).map_err(Error::io(STDIN))
}

/// A regular file, or some rows in memory. Pipes and packed files are first copied to a temporary
/// file.
pub(crate) struct Input {
    pub name: String,
    pub len: u64,
    store: Store,
}

enum Store {
    File(Mutex<File>),
    Memory(Vec<u8>),
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let name = display_name(path);
        Self::of_file(&name, File::open(path).map_err(Error::io(&name))?)
    }

    /// A file from where it stands, which is copied unless it can be read in place.
    pub fn of_file(name: &str, mut file: File) -> Result<Self> {
        let is_file = file.metadata().is_ok_and(|found| found.is_file());
        let input = match is_file && file.stream_position().is_ok_and(|at| at == 0) {
            true => Self::new(name, file)?,
            false => Self::spool(name, file)?,
        };
        input.unzipped()
    }

    pub fn new(name: &str, file: File) -> Result<Self> {
        Ok(Self {
            name: name.to_owned(),
            len: file.metadata().map_err(Error::io(name))?.len(),
            store: Store::File(Mutex::new(file)),
        })
    }

    pub fn in_memory(name: &str, bytes: Vec<u8>) -> Self {
        Self {
            name: name.to_owned(),
            len: bytes.len() as u64,
            store: Store::Memory(bytes),
        }
    }

    /// Gives up the memory of rows that were held there, emptied for others.
    pub fn take_buffer(&mut self) -> Vec<u8> {
        let Store::Memory(bytes) = &mut self.store else {
            return Vec::new();
        };
        self.len = 0;
        bytes.clear();
        std::mem::take(bytes)
    }

    /// A nameless file that vanishes when it is closed.
    pub fn scratch_file(name: &str) -> Result<File> {
        tempfile::tempfile().map_err(Error::io(&format!("a temporary copy of {name}")))
    }

    fn spool(name: &str, source: impl Read) -> Result<Self> {
        let mut file = Self::scratch_file(name)?;
        let mut source = io::BufReader::with_capacity(1 << 18, source);
        io::copy(&mut source, &mut file).map_err(Error::io(name))?;
        Self::new(name, file)
    }

    pub fn unzipped(self) -> Result<Self> {
        if self.read_at(0, 2)? != [0x1f, 0x8b] {
            return Ok(self);
        }
        let (name, packed) = (self.name.clone(), self.len);
        let most = limits::most_expanded(packed);
        let decoder = MultiGzDecoder::new(self.into_file()?);
        let unzipped = Self::spool(&name, decoder.take(most.saturating_add(1)));
        let unzipped = unzipped.map_err(|error| match error {
            Error::Io { cause, .. } if cause.raw_os_error().is_none() => Error::content(
                &name,
                format!("the gzip file is cut short or damaged ({cause})"),
            ),
            other => other,
        })?;
        limits::check_expansion(&name, packed, unzipped.len, "unpack it first")?;
        Ok(unzipped)
    }

    /// Text as UTF-8, from the encoding of its byte-order mark or else the one that is named.
    pub fn transcoded(self, encoding: Option<&str>) -> Result<Self> {
        let encoding = encoding.map(encoding_named).transpose();
        let encoding = encoding.map_err(|problem| Error::content(&self.name, problem))?;
        let marked = Encoding::for_bom(&self.read_at(0, 3)?).map(|(marked, _)| marked);
        // The readers check UTF-8 themselves, and can name the cell at fault.
        let Some(encoding) = marked.or(encoding).filter(|&it| it != encoding_rs::UTF_8) else {
            return Ok(self);
        };
        let (mut decoder, mut file) = (encoding.new_decoder(), Self::scratch_file(&self.name)?);
        // No byte becomes more than three, so each chunk is decoded in one call.
        let mut text = vec![0; 4 * CHUNK_BYTES];
        for offset in (0..self.len).step_by(CHUNK_BYTES) {
            let is_last = offset + CHUNK_BYTES as u64 >= self.len;
            let bytes = self.read_at(offset, CHUNK_BYTES)?;
            let (result, _, length) =
                decoder.decode_to_utf8_without_replacement(&bytes, &mut text, is_last);
            file.write_all(&text[..length])
                .map_err(Error::io(&self.name))?;
            if result != DecoderResult::InputEmpty {
                return Err(Self::new(&self.name, file)?.invalid_at_end(encoding)?);
            }
        }
        Self::new(&self.name, file)
    }

    /// The error for bytes that follow this text and are not in `encoding`.
    fn invalid_at_end(&self, encoding: &'static Encoding) -> Result<Error> {
        let (mut line, mut previous) = (1, 0);
        for offset in (0..self.len).step_by(CHUNK_BYTES) {
            for byte in self.read_at(offset, CHUNK_BYTES)? {
                line += u64::from(byte == b'\r' || (byte == b'\n' && previous != b'\r'));
                previous = byte;
            }
        }
        let end = self.read_at(self.len.saturating_sub(30), 30)?;
        let before = lines(&end)
            .last()
            .filter(|_| !matches!(previous, b'\r' | b'\n'));
        let place = before.map_or("that start the line".to_owned(), |before| {
            format!("after {}", quoted(&String::from_utf8_lossy(before)))
        });
        let problem = format!("the bytes {place} are not valid {}", encoding.name());
        let problem = Message::new(
            problem,
            &[Remedy::Encoding, Remedy::Edit("save the file as UTF-8")],
        );
        Ok(Error::content(
            format!("{}, line {line}", self.name),
            problem,
        ))
    }

    /// Up to `count` bytes from `offset`; fewer only at the end of the file.
    pub fn read_at(&self, offset: u64, count: usize) -> Result<Vec<u8>> {
        let count = self.len.saturating_sub(offset).min(count as u64);
        let file = match &self.store {
            Store::File(file) => file,
            Store::Memory(bytes) => {
                return Ok(bytes[offset.min(self.len) as usize..][..count as usize].to_vec());
            }
        };
        // Unlike `read_exact`, `read_to_end` needs no pass that zeroes the buffer.
        let mut bytes = Vec::with_capacity(count as usize);
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        let read = (file.seek(SeekFrom::Start(offset)))
            .and_then(|_| (&*file).take(count).read_to_end(&mut bytes));
        if (read.map_err(Error::io(&self.name))? as u64) < count {
            let problem = "the file became shorter while it was being read";
            return Err(Error::content(&self.name, problem));
        }
        Ok(bytes)
    }

    /// The file, at its start.
    pub fn into_file(self) -> Result<File> {
        let mut file = match self.store {
            Store::File(file) => file.into_inner().unwrap_or_else(PoisonError::into_inner),
            Store::Memory(bytes) => return Self::spool(&self.name, &bytes[..])?.into_file(),
        };
        file.rewind().map_err(Error::io(&self.name))?;
        Ok(file)
    }
}
