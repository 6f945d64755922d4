//! The envelope of a model file. This is the only module that knows of bincode.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

use icc_table::{Output, terminal_safe};
use serde::{Serialize, de::DeserializeOwned};

/// The line end shows when a transfer has treated the file as text.
const MAGIC: &[u8; 8] = b"ICCKNN\r\n";

/// The format that this version writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 3;

/// The kind of model that `icc-knn train` writes.
pub const CLASSIFIER: u32 = 1;
/// The kind that `icc-knn cluster --save` writes.
pub const CLUSTERING: u32 = 2;

/// Magic, version, kind, length and checksum.
const HEADER_BYTES: usize = 28;
const CHECKSUM_AT: usize = 24;

/// The decoder allocates what a length field asks for, up to a limit that must be a constant.
/// Small files get the small one.
const SMALL_PAYLOAD: usize = 16 << 20;
const LARGEST_PAYLOAD: usize = 2 << 30;

/// Why some bytes are not a usable model.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FileFault {
    /// They could not be read.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// They do not start as a model does.
    #[error("this is not an icc-knn model file; training makes one")]
    Foreign,
    /// They are in a later format, which is given.
    #[error(
        "the model is in format {0}, and this version of icc-knn reads up to format \
         {FORMAT_VERSION}; upgrade icc-knn"
    )]
    Newer(u32),
    /// They end early.
    #[error("the model file is cut short; copy it again or train again")]
    Truncated,
    /// They fail the checksum, or hold impossible values.
    #[error("the model file is damaged ({0}); copy it again or train again")]
    Damaged(&'static str),
    /// They hold a clustering.
    #[error("this is a saved clustering, and a classifier is needed")]
    NotAClassifier,
    /// They hold a classifier.
    #[error("this is a classifier, and a saved clustering is needed")]
    NotAClustering,
    /// The model passes the limit on the size of a file.
    #[error("the model is larger than the limit of 2 GiB")]
    TooLarge,
}

/// A fault, and the file that has it.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {fault}")]
pub struct FileError {
    /// The file as messages name it.
    pub file: String,
    /// What is wrong with it.
    pub fault: FileFault,
}

impl FileFault {
    /// The fault of records that decode, and yet make no model.
    pub const MISFIT: Self = Self::Damaged("its parts do not fit together");

    /// Names the file, if there is one.
    pub fn at(self, path: Option<&Path>) -> FileError {
        let file = path.map_or("the model's bytes".into(), Path::to_string_lossy);
        FileError {
            file: terminal_safe(&file).into_owned(),
            fault: self,
        }
    }
}

/// A payload that has passed its checksum.
pub struct Envelope {
    /// The format of the records.
    pub version: u32,
    /// [`CLASSIFIER`] or [`CLUSTERING`].
    pub kind: u32,
    payload: Vec<u8>,
}

impl Envelope {
    /// The bytes of a file that holds `value`.
    pub fn seal(kind: u32, value: &impl Serialize) -> Result<Vec<u8>, FileFault> {
        let payload = bincode::serde::encode_to_vec(value, bincode::config::legacy());
        let payload = payload.expect("every sequence in a model knows its length");
        if payload.len() > LARGEST_PAYLOAD {
            return Err(FileFault::TooLarge);
        }
        let mut bytes = MAGIC.to_vec();
        bytes.extend(FORMAT_VERSION.to_le_bytes());
        bytes.extend(kind.to_le_bytes());
        bytes.extend((payload.len() as u64).to_le_bytes());
        bytes.extend(checksum(&bytes, &payload).to_le_bytes());
        bytes.extend(payload);
        Ok(bytes)
    }

    /// Reads a file.
    pub fn open(path: &Path) -> Result<Self, FileFault> {
        Self::read(&mut File::open(path)?)
    }

    /// Memory grows only with the bytes that `input` really holds.
    pub fn read(input: &mut dyn Read) -> Result<Self, FileFault> {
        let mut header = Vec::new();
        input.take(HEADER_BYTES as u64).read_to_end(&mut header)?;
        if header.is_empty()
            || header
                .iter()
                .zip(MAGIC)
                .any(|(found, wanted)| found != wanted)
        {
            return Err(FileFault::Foreign);
        }
        if header.len() < HEADER_BYTES {
            return Err(FileFault::Truncated);
        }
        let word = |at: usize| u32::from_le_bytes(std::array::from_fn(|byte| header[at + byte]));
        let (version, kind) = (word(8), word(12));
        let length = u64::from(word(16)) | u64::from(word(20)) << 32;
        if version > FORMAT_VERSION {
            return Err(FileFault::Newer(version));
        }
        if version == 0 || length > LARGEST_PAYLOAD as u64 {
            return Err(FileFault::Damaged("its header is impossible"));
        }
        let mut payload = Vec::new();
        input.take(length + 1).read_to_end(&mut payload)?;
        if (payload.len() as u64) < length {
            return Err(FileFault::Truncated);
        }
        if checksum(&header, &payload) != word(CHECKSUM_AT) {
            return Err(FileFault::Damaged("its checksum does not match"));
        }
        if ![CLASSIFIER, CLUSTERING].contains(&kind) {
            return Err(FileFault::Damaged("it holds an unknown kind of model"));
        }
        Ok(Self {
            version,
            kind,
            payload,
        })
    }

    /// The caller must still check that the parts of the value fit together.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, FileFault> {
        use bincode::{config::legacy, serde::decode_from_slice};
        let decoded = if self.payload.len() <= SMALL_PAYLOAD {
            decode_from_slice(&self.payload, legacy().with_limit::<SMALL_PAYLOAD>())
        } else {
            decode_from_slice(&self.payload, legacy().with_limit::<LARGEST_PAYLOAD>())
        };
        match decoded {
            Ok((value, used)) if used == self.payload.len() => Ok(value),
            _ => Err(FileFault::Damaged("its contents cannot be decoded")),
        }
    }
}

fn checksum(header: &[u8], payload: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&header[..CHECKSUM_AT]);
    hasher.update(payload);
    hasher.finalize()
}

/// Replaces the file at `path` in one step, or leaves it as it was.
pub fn write<E: From<FileError> + From<icc_table::Error>>(
    path: &Path,
    bytes: &[u8],
) -> Result<(), E> {
    let mut output = Output::create(Some(path), &[])?;
    output
        .write_all(bytes)
        .map_err(|error| FileFault::Io(error).at(Some(path)))?;
    Ok(output.commit()?)
}
