//! Reads the commonest numbers, such as `-12.345`, eight bytes at once and without the branches
//! on sign and length that a general parser mispredicts.

const ONES: u64 = u64::from_ne_bytes([1; 8]);
/// By sign, and by the number of decimals.
static DIVISORS: [[f64; 8]; 2] = [
    [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7],
    [-1.0, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7],
];

/// The number that starts `bytes` and its length, if it has at most eight characters and no
/// exponent. One exact division rounds it correctly.
#[inline(always)]
pub(super) fn short_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    let bytes = bytes.first_chunk::<9>()?;
    let word = |at: usize| Some(u64::from_le_bytes(*bytes[at..].first_chunk()?));
    // The next cell waits for this one's length, so that is found first, from one load: it ends at
    // the first byte outside `.`, `/` and the digits.
    let tail = word(1)?;
    let from = |least: u8| tail.wrapping_add(ONES * u64::from(0x80 - least));
    let ends = (!from(b'.') | from(b'9' + 1) | tail) & (ONES * 0x80);
    let length = 1 + ends.trailing_zeros() as usize / 8;
    let sign = usize::from(bytes[0] == b'-');
    if bytes.get(length)?.is_ascii_alphabetic() || !bytes[sign].is_ascii_digit() {
        return None;
    }
    // The last digit goes to the top byte. A point becomes 0x1e, and a slash 0x1f.
    let digits = (word(sign)? ^ (ONES * 0x30)) << (8 * (8 + sign - length));
    let point = (digits >> 4) & ONES;
    let has_slash_or_two_points = point & (digits | point.wrapping_sub(1)) != 0;
    if has_slash_or_two_points {
        return None;
    }
    // Move the whole digits over the point, and add up by halves.
    let whole = digits & point.saturating_sub(1);
    let mut value = digits - point * 0x1e - whole + (whole << 8);
    value = (value * 10 + (value >> 8)) & 0x00ff_00ff_00ff_00ff;
    value = (value * 100 + (value >> 16)) & 0x0000_ffff_0000_ffff;
    value = (value * 10_000 + (value >> 32)) & 0xffff_ffff;
    let decimals = point.leading_zeros() as usize / 8 % 8;
    Some((f64::from(value as u32) / DIVISORS[sign][decimals], length))
}

#[test]
fn it_agrees_with_the_general_parser_or_declines() {
    let (mut state, mut taken) = (1u64, 0);
    for _ in 0..200_000 {
        let text: [u8; 10] = std::array::from_fn(|_| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            b"0123456789905..-,,e/:\xb3\xff"[(state >> 33) as usize % 23]
        });
        if let Some((number, length)) = short_decimal(&text) {
            let (expected, end) = fast_float2::parse_partial::<f64, _>(text).unwrap();
            assert_eq!(
                (number.to_bits(), length),
                (expected.to_bits(), end),
                "{text:?}"
            );
            taken += 1;
        }
    }
    assert!(taken > 40_000);
}
