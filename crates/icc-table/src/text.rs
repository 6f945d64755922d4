//! A column of text that stores each distinct value once.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

#[cfg(feature = "parquet")]
use crate::arrow::stored::Stored;

/// Text cells, as codes into a list of distinct levels.
#[derive(Clone, Debug, Default)]
pub struct Text {
    codes: Vec<u32>,
    levels: Vec<String>,
    /// Each level's code and hash, so that growing need not visit the levels.
    lookup: HashTable<(u32, u32)>,
    hasher: RandomState,
    /// The typed cells that the text spells, if it was read verbatim from Parquet.
    #[cfg(feature = "parquet")]
    pub(crate) stored: Option<Box<Stored>>,
}

impl Text {
    /// The code of a missing cell.
    pub const MISSING: u32 = u32::MAX;

    /// One code per row: a position in [`levels`](Self::levels), or [`MISSING`](Self::MISSING).
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The distinct values in order of first appearance. Each occurs in some row.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    /// The text in a row, unless it is missing.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.level(self.codes[row])
    }

    /// The cells in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.codes.iter().map(|&code| self.level(code))
    }

    /// The row in which a level first occurs.
    pub(crate) fn first_row(&self, level: usize) -> usize {
        self.codes
            .iter()
            .take_while(|&&code| code as usize != level)
            .count()
    }

    pub(crate) fn push(&mut self, cell: Option<&str>) {
        let code = cell.map_or(Self::MISSING, |level| self.intern(level));
        self.codes.push(code);
    }

    /// A copy of the given rows. Levels that none of them holds are dropped, so codes may change.
    pub fn select(&self, rows: &[usize]) -> Self {
        let mut selected = Self::default();
        selected.extend_recoded(self, rows.iter().map(|&row| self.codes[row]));
        #[cfg(feature = "parquet")]
        if let Some(stored) = &self.stored {
            selected.stored = stored.select(rows).map(Box::new);
        }
        selected
    }

    /// Adds the rows of `other`. The codes of the rows already here stay as they are.
    pub fn append(&mut self, other: &Self) {
        #[cfg(feature = "parquet")]
        match (&mut self.stored, &other.stored) {
            _ if self.codes.is_empty() => self.stored.clone_from(&other.stored),
            (Some(stored), Some(more)) => stored.append(self.codes.len(), more),
            _ => self.stored = None,
        }
        self.extend_recoded(other, other.codes.iter().copied());
    }

    fn extend_recoded(&mut self, other: &Self, codes: impl ExactSizeIterator<Item = u32>) {
        let mut recoded = vec![None; other.levels.len()];
        self.codes.reserve(codes.len());
        for code in codes {
            let code = other.level(code).map_or(Self::MISSING, |level| {
                *recoded[code as usize].get_or_insert_with(|| self.intern(level))
            });
            self.codes.push(code);
        }
    }

    fn level(&self, code: u32) -> Option<&str> {
        self.levels.get(code as usize).map(String::as_str)
    }

    fn intern(&mut self, level: &str) -> u32 {
        // The table takes its positions from the low bits and its tags from the high ones.
        let widened = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = self.hasher.hash_one(level) as u32;
        let same =
            |&(code, known): &(u32, u32)| known == hash && self.levels[code as usize] == level;
        if let Some(&(code, _)) = self.lookup.find(widened(hash), same) {
            return code;
        }
        let code = self.levels.len() as u32;
        self.levels.push(level.to_owned());
        self.lookup
            .insert_unique(widened(hash), (code, hash), |&(_, hash)| widened(hash));
        code
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.codes == other.codes && self.levels == other.levels
    }
}

impl<S: AsRef<str>> FromIterator<Option<S>> for Text {
    fn from_iter<I: IntoIterator<Item = Option<S>>>(cells: I) -> Self {
        let mut text = Self::default();
        for cell in cells {
            text.push(cell.as_ref().map(AsRef::as_ref));
        }
        text
    }
}
