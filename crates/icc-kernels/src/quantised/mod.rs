//! Rows rounded to small integers, whose products take a half or a quarter of the time of `f32`'s.
//!
//! A *word* is 32 bits that hold two or four neighbouring integers. Words are stored as the bits of
//! an `f32`, so that blocks, tiles and their transposition serve for them too.

mod product;
#[cfg(target_arch = "x86_64")]
mod seven_bits;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

pub(crate) use self::product::{GROUP, multiply};
use crate::{
    Block, Stripe, TILE_ROWS, Tile,
    prefetch::Prefetcher,
    simd::{MOST_LANES, ROUNDER},
};

/// Two rows of integers that are no longer than this have a product below 2³¹.
const LONGEST_ROW: f32 = 46_000.0;
/// The squares of smaller steps would underflow.
const LEAST_STEP: f32 = 1e-22;

/// The integers that values are rounded to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Integer {
    /// Bytes of which four products fit in 16 bits.
    I7,
    I8,
    I16,
}

impl Integer {
    /// The quickest to multiply. Only AVX-512 multiplies whole bytes without saturating.
    #[inline(always)]
    pub(crate) fn quickest<S: Simd>() -> Self {
        match S::f32s::LEN {
            16 => Self::I8,
            8 => Self::I7,
            _ => Self::I16,
        }
    }

    /// What the integers of a tile exceed their values by, since one factor of bytes must be unsigned.
    #[inline(always)]
    fn offset(self) -> i32 {
        match self {
            Self::I16 => 0,
            bytes => bytes.largest() as i32 + 1,
        }
    }

    #[inline(always)]
    fn per_word(self) -> usize {
        match self {
            Self::I7 | Self::I8 => 4,
            Self::I16 => 2,
        }
    }

    #[inline(always)]
    fn largest(self) -> f32 {
        match self {
            Self::I7 => 63.0,
            Self::I8 => i8::MAX.into(),
            Self::I16 => i16::MAX.into(),
        }
    }
}

/// How one row was rounded.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rounding {
    /// The value of the integer one.
    pub step: f32,
    /// Of the row as it was.
    pub squared_norm: f32,
    /// The distance between the row and its rounded form.
    pub error: f32,
    /// Of the row as it is rounded; measured only for [`Integer::I16`].
    pub rounded_squared_norm: f32,
}

/// Rounded rows, each with a step of its own.
#[derive(Clone, Debug)]
pub(crate) struct Quantised {
    pub integer: Integer,
    /// Row after row, and then room for the last vector and for a last whole [`GROUP`].
    words: Vec<f32>,
    row_words: usize,
    pub roundings: Vec<Rounding>,
}

impl Quantised {
    fn with_room(integer: Integer, rows: usize, columns: usize) -> Self {
        let words = columns.div_ceil(integer.per_word());
        // Those of seven bits are multiplied two at a time.
        let row_words = words.next_multiple_of(1 + usize::from(integer == Integer::I7));
        Self {
            integer,
            words: vec![0.0; rows.next_multiple_of(GROUP) * row_words + 4 * MOST_LANES],
            row_words,
            roundings: Vec::with_capacity(rows),
        }
    }

    /// The words from the start of a row to the end of the storage.
    #[inline(always)]
    pub(crate) fn words_from(&self, row: usize) -> &[f32] {
        &self.words[row * self.row_words..]
    }

    #[inline(always)]
    fn load<S: Simd>(&mut self, simd: S, rows: Block<'_>, offset: i32) {
        match self.integer {
            Integer::I16 => round_rows::<S, false>(simd, self, rows, offset),
            _ => round_rows::<S, true>(simd, self, rows, offset),
        }
    }
}

/// Centres rounded once for many tiles.
#[derive(Clone, Debug)]
pub(crate) struct QuantisedCentres {
    pub rows: Quantised,
    /// What a tile's [offset](Integer::offset) adds to each centre's products.
    excesses: Vec<i32>,
}

impl QuantisedCentres {
    #[inline(always)]
    pub(crate) fn new<S: Simd>(simd: S, centres: Block<'_>, integer: Integer) -> Self {
        let mut rows = Quantised::with_room(integer, centres.rows(), centres.columns());
        rows.load(simd, centres, 0);
        let byte_sum = |word: &f32| word.to_le_bytes().map(|it| i32::from(it as i8)).into_iter();
        let excess = |words: &[f32]| match integer {
            Integer::I16 => 0,
            _ => (integer.offset()).wrapping_mul(words.iter().flat_map(byte_sum).sum()),
        };
        let excesses = rows.words.chunks(rows.row_words).map(excess).collect();
        Self { rows, excesses }
    }
}

/// Up to [`TILE_ROWS`] rounded rows, both as they lie and transposed.
pub(crate) struct QuantisedTile {
    pub rows: Quantised,
    transposed: Tile,
}

impl QuantisedTile {
    pub(crate) fn new(integer: Integer, columns: usize) -> Self {
        let rows = Quantised::with_room(integer, TILE_ROWS, columns);
        let transposed = Tile::new(rows.row_words);
        Self { rows, transposed }
    }

    /// Replaces the contents by `rows`.
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&mut self, simd: S, rows: Block<'_>) {
        self.rows.load(simd, rows, self.rows.integer.offset());
        let row_words = self.rows.row_words;
        let words = Block::new(&self.rows.words[..rows.rows() * row_words], row_words);
        self.transposed.load_last_columns(simd, words);
    }

    /// One fact about each row's rounding; zero for the unused rows.
    #[inline(always)]
    pub(crate) fn stripe(&self, fact: impl Fn(&Rounding) -> f32) -> Stripe {
        let mut stripe = Stripe::ZERO;
        for (slot, rounding) in stripe.iter_mut().zip(&self.rows.roundings) {
            *slot = fact(rounding);
        }
        stripe
    }

    /// [Multiplies](multiply) the [`GROUP`] of centres from `first` by the rows.
    #[inline(always)]
    pub(crate) fn multiply<S: Simd>(
        &self,
        simd: S,
        centres: &QuantisedCentres,
        first: usize,
        ahead: &mut Prefetcher,
        take: impl FnMut(usize, usize, S::f32s),
    ) {
        let (words, tile) = (centres.rows.words_from(first), &self.transposed[..]);
        match self.rows.integer {
            Integer::I7 | Integer::I8 if Integer::quickest::<S>() != Integer::I16 => {
                let excesses = centres.excesses[first..][..GROUP].try_into().unwrap();
                multiply::<S, true>(
                    simd,
                    words,
                    self.rows.row_words,
                    tile,
                    excesses,
                    ahead,
                    take,
                );
            }
            _ => multiply::<S, false>(
                simd,
                words,
                self.rows.row_words,
                tile,
                &[0; GROUP],
                ahead,
                take,
            ),
        }
    }

    /// The steps that [`multiply`](Self::multiply) takes for this many centres.
    pub(crate) fn steps(&self, centres: usize) -> usize {
        centres.div_ceil(GROUP) * self.rows.row_words
    }
}

#[simd]
fn round_rows<S: Simd, const BYTES: bool>(
    simd: S,
    out: &mut Quantised,
    rows: Block<'_>,
    offset: i32,
) {
    let integer = if BYTES {
        Integer::quickest::<S>()
    } else {
        Integer::I16
    };
    let (lanes, zero) = (S::f32s::LEN, S::f32s::splat(simd, 0.0));
    // Rounding lengthens a row by at most half a step in each column.
    let longest = LONGEST_ROW - 0.5 * (rows.columns() as f32).sqrt();
    let mut tail = [0.0; 4 * MOST_LANES];
    out.roundings.clear();
    // Two sweeps, so that no row's rounding waits for its own square root and division.
    for row in rows.iter() {
        let (mut peaks, mut squares) = ([zero; 4], [zero; 4]);
        for values in padded_chunks(row, 4 * lanes, &mut tail) {
            for index in 0..4 {
                let values = S::f32s::from_slice(simd, &values[index * lanes..][..lanes]);
                peaks[index] = peaks[index].max(values.abs());
                squares[index] = values.mul_add(values, squares[index]);
            }
        }
        let peak = (peaks[0].max(peaks[1]).max(peaks[2].max(peaks[3]))).reduce_max();
        let squared_norm = ((squares[0] + squares[1]) + (squares[2] + squares[3])).reduce_sum();
        let step = (peak / integer.largest()).max(squared_norm.sqrt() / longest);
        out.roundings.push(Rounding {
            step: step.max(LEAST_STEP),
            squared_norm,
            ..Rounding::default()
        });
    }
    let (rounder, words) = (ROUNDER + offset as f32, 4 * lanes / integer.per_word());
    for (number, (row, rounding)) in rows.iter().zip(&mut out.roundings).enumerate() {
        let inverse = S::f32s::splat(simd, rounding.step.recip());
        let (mut errors, mut squares) = ([zero; 4], [zero; 4]);
        // The words beyond the row's end are overwritten by the next row.
        let slots = out.words[number * out.row_words..].chunks_exact_mut(words);
        for (values, slots) in padded_chunks(row, 4 * lanes, &mut tail).zip(slots) {
            let mut bits = [zero.bitcast::<S::i32s>(); 4];
            for index in 0..4 {
                let values = S::f32s::from_slice(simd, &values[index * lanes..][..lanes]);
                let shifted = values.mul_add(inverse, rounder);
                let rounded = shifted - rounder;
                let error = values.mul_add(inverse, -rounded);
                errors[index] = error.mul_add(error, errors[index]);
                if !BYTES {
                    squares[index] = rounded.mul_add(rounded, squares[index]);
                }
                bits[index] = shifted.bitcast();
            }
            let (low, high) = (bits[0].narrow(bits[1]), bits[2].narrow(bits[3]));
            if BYTES {
                low.narrow(high).bitcast::<S::f32s>().store_slice(slots);
            } else {
                low.bitcast::<S::f32s>().store_slice(&mut slots[..lanes]);
                high.bitcast::<S::f32s>().store_slice(&mut slots[lanes..]);
            }
        }
        let errors = ((errors[0] + errors[1]) + (errors[2] + errors[3])).reduce_sum();
        let squares = ((squares[0] + squares[1]) + (squares[2] + squares[3])).reduce_sum();
        rounding.error = errors.sqrt() * rounding.step;
        rounding.rounded_squared_norm = squares * rounding.step * rounding.step;
    }
}

/// The chunks of `row`. A short last one is copied to the front of `tail`, whose rest is zero.
#[inline(always)]
fn padded_chunks<'a>(
    row: &'a [f32],
    length: usize,
    tail: &'a mut [f32],
) -> impl Iterator<Item = &'a [f32]> {
    let rest = row.chunks_exact(length).remainder();
    if !rest.is_empty() {
        tail[..rest.len()].copy_from_slice(rest);
    }
    let tail = &tail[..length];
    row.chunks(length)
        .map(move |chunk| chunk.get(..length).unwrap_or(tail))
}
