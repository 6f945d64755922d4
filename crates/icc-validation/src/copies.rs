//! Rows that are copies of each other, within one table or across its parts.
//!
//! Rows that are equal by chance, as in a table of a few categories, are not copies: new rows will
//! equal them too, so holding them out together would understate a model.

use std::iter::StepBy;
use std::ops::Range;

use foldhash::HashMap;
use icc_kernels::Word;
use icc_table::{Table, Values};
use rayon::prelude::*;

/// Equal rows are copies if they are this many times as frequent as chance would make them.
const BEYOND_CHANCE: f64 = 10.0;
/// How common a value is comes from this many rows.
const FREQUENCY_ROWS: usize = 8192;
/// Rows that one thread takes at a time.
const PIECE_ROWS: usize = 4096;

/// A hash of each row's cells. It is the same on any machine and in any table of the same columns,
/// sparse or dense.
pub fn fingerprints(features: &Table) -> Vec<u64> {
    let mut sums = vec![0u64; features.rows()];
    let add = |sum: &mut u64, bits: u64, salt: u64| {
        // A zero adds nothing, so that a sparse column need not visit it.
        *sum = sum.wrapping_add(if bits == 0 { 0 } else { mixed(bits ^ salt) });
    };
    let mut dense = Vec::new();
    for (column, salt) in features.columns().iter().zip((1..).map(mixed)) {
        match &column.values {
            Values::Sparse(numbers) => (numbers.iter())
                .for_each(|(row, number)| add(&mut sums[row], number_bits(number), salt)),
            values => {
                let levels = values.as_text().map_or(&[][..], |text| text.levels());
                let levels = Vec::from_iter(levels.iter().map(|level| text_bits(level)));
                dense.push((values, levels, salt));
            }
        }
    }
    let pieces = sums.par_chunks_mut(PIECE_ROWS).enumerate();
    pieces.for_each(|(piece, sums)| {
        for (values, levels, salt) in &dense {
            for (sum, row) in sums.iter_mut().zip(piece * PIECE_ROWS..) {
                let bits = match values {
                    Values::Text(_) => *levels.get(bits(values, row) as usize).unwrap_or(&0),
                    _ => bits(values, row),
                };
                add(sum, bits, *salt);
            }
        }
    });
    sums
}

/// Per row, the first row that it is a copy of, or else itself.
pub(crate) fn originals(features: &Table) -> Vec<usize> {
    let mut rows = Vec::from_iter(fingerprints(features).into_iter().zip(0..));
    rows.par_sort_unstable();
    let (mut chance, mut originals) = (Chance::new(features), Vec::from_iter(0..rows.len()));
    for equal in rows.chunk_by(|a, b| a.0 == b.0) {
        let first = equal[0].1;
        if equal.len() > 1 && !chance.explains(first, equal.len()) {
            equal.iter().for_each(|&(_, row)| originals[row] = first);
        }
    }
    originals
}

/// How often each row of a table would occur if its columns were independent.
pub(crate) struct Chance<'a> {
    /// Per row, by its sparse columns alone, in which chance decides only which cells are zero.
    log_counts: Vec<f64>,
    dense: Vec<&'a Values>,
    sample: StepBy<Range<usize>>,
    /// Per dense column that has been looked at, how often the sample has each value.
    counts: Vec<HashMap<u64, f64>>,
}

impl<'a> Chance<'a> {
    pub fn new(features: &'a Table) -> Self {
        let (rows, mut dense) = (features.rows(), Vec::new());
        let (mut log_counts, mut of_zeros) = (vec![0.0; rows], (rows as f64).ln());
        for column in features.columns() {
            let Some(numbers) = column.values.as_sparse() else {
                dense.push(&column.values);
                continue;
            };
            let share = numbers.stored() as f64 / (rows + 1) as f64;
            let (if_stored, if_zero) = (share.ln(), (1.0 - share).ln());
            of_zeros += if_zero;
            (numbers.iter()).for_each(|(row, _)| log_counts[row] += if_stored - if_zero);
        }
        log_counts.iter_mut().for_each(|own| *own += of_zeros);
        Self {
            log_counts,
            dense,
            sample: (0..rows).step_by(rows.div_ceil(FREQUENCY_ROWS).max(1)),
            counts: Vec::new(),
        }
    }

    /// Whether chance accounts for a `row` that occurs `count` times.
    pub fn explains(&mut self, row: usize, count: usize) -> bool {
        let is_enough = |expected: f64| expected * BEYOND_CHANCE >= count as f64;
        let mut expected = self.log_counts[row].exp();
        is_enough(expected)
            && self.dense.iter().enumerate().all(|(at, values)| {
                if at == self.counts.len() {
                    self.counts.push(HashMap::default());
                    for row in self.sample.clone() {
                        *self.counts[at].entry(bits(values, row)).or_default() += 1.0;
                    }
                }
                let own = self.counts[at].get(&bits(values, row));
                expected *= own.unwrap_or(&1.0) / self.sample.len() as f64;
                is_enough(expected)
            })
    }
}

/// The last step of SplitMix64, in which every bit depends on all.
pub(crate) fn mixed(bits: u64) -> u64 {
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

fn text_bits(text: &str) -> u64 {
    (text.bytes()).fold(1, |hash, byte| mixed(hash ^ u64::from(byte) << 32))
}

fn number_bits(number: f64) -> u64 {
    match number.is_nan() {
        true => number.word().map_or(u64::MAX, |_| number.to_bits()),
        false => (number + 0.0).to_bits(),
    }
}

/// Tells the cells of one column apart.
fn bits(values: &Values, row: usize) -> u64 {
    match values {
        Values::Numbers(numbers) => number_bits(numbers[row]),
        Values::Sparse(numbers) => number_bits(numbers.get(row)),
        Values::Text(text) => text.codes()[row].into(),
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use icc_table::Column;

    use super::*;

    pub fn table(rows: Range<usize>, cell: fn(usize, usize) -> usize) -> Table {
        let values = |column| Vec::from_iter(rows.clone().map(|row| cell(row, column) as f64));
        let column = |column| Column::numbers(format!("x{column}"), values(column));
        Table::new((0..2).map(column).collect()).unwrap()
    }

    #[test]
    fn rows_that_are_equal_by_chance_are_not_copies() {
        let thrice = table(0..600, |row, column| row % 200 * (column + 1));
        let firsts = (0..600).map(|row| row % 200);
        assert!(originals(&thrice).into_iter().eq(firsts));
        let few_values = table(0..600, |row, column| row % (2 + column));
        assert!(originals(&few_values).into_iter().eq(0..600));
    }

    #[test]
    fn a_fingerprint_follows_the_cells_and_not_their_table() {
        let of = |first: [&str; 2], second: [&str; 2]| {
            let columns = vec![Column::text("a", first), Column::text("b", second)];
            fingerprints(&Table::new(columns).unwrap())
        };
        let (one, other) = (of(["p", "q"], ["q", "p"]), of(["q", "r"], ["p", "p"]));
        assert_eq!(one[1], other[0]);
        assert!(one[0] != one[1] && other[0] != other[1]);
    }
}
