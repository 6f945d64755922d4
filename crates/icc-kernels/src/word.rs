//! A word among numbers, such as `<5`, travels as a NaN that carries the word's place in its column's
//! list. Whatever has no use for words takes it for a blank.

/// A quiet NaN with a mark that no arithmetic makes, and room below it for the place.
const MARK: u32 = 0x7FD5_AA00;
/// The same in the leading bits of a double.
const WIDE_MARK: u64 = 0x7FFA_B540_0000_0000;

/// A type of number that can hold a word.
pub trait Word: Copy {
    /// The word at a place from 0.
    fn of_word(place: u8) -> Self;

    /// The place of the word, if this is one.
    fn word(self) -> Option<u8>;
}

impl Word for f32 {
    fn of_word(place: u8) -> Self {
        Self::from_bits(MARK | u32::from(place))
    }

    #[inline(always)]
    fn word(self) -> Option<u8> {
        (self.to_bits() ^ MARK).try_into().ok()
    }
}

impl Word for f64 {
    fn of_word(place: u8) -> Self {
        Self::from_bits(WIDE_MARK | u64::from(place))
    }

    #[inline(always)]
    fn word(self) -> Option<u8> {
        (self.to_bits() ^ WIDE_MARK).try_into().ok()
    }
}

/// Whether a cell is a NaN that holds no word.
#[inline(always)]
pub fn is_blank(cell: f32) -> bool {
    cell.is_nan() && cell.word().is_none()
}
