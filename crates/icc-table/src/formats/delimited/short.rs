//! Reads the commonest numbers, such as `-12.345`, eight bytes at once and without the branches
//! on sign and length that a general parser mispredicts.

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const POWERS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

/// The number that starts `bytes` and its length, if it has at most seven digits and points after
/// its sign, and no exponent. One exact division rounds it correctly.
#[inline(always)]
pub(super) fn short_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    let bytes = bytes.first_chunk::<9>()?;
    let sign = usize::from(bytes[0] == b'-');
    let text = bytes[sign..].first_chunk::<8>()?;
    let digits = u64::from_le_bytes(*text) ^ (ONES * 0x30);
    // The top bit of each byte that is no digit.
    let others = (((digits & (ONES * 0x7f)) + ONES * 0x76) | digits) & (ONES * 0x80);
    let whole = others.trailing_zeros() as usize / 8;
    let point = usize::from(*text.get(whole)? == b'.');
    let length = (others & others.wrapping_sub(point as u64)).trailing_zeros() as usize / 8;
    if whole == 0 || text.get(length)?.is_ascii_alphabetic() {
        return None;
    }
    // Close the gap of the point, drop what follows the number, and add up by halves.
    let before = (1 << (8 * whole)) - 1;
    let mut value = ((digits & before) | ((digits >> 8) & !before)) << (8 * (8 + point - length));
    value = (value * 10 + (value >> 8)) & 0x00ff_00ff_00ff_00ff;
    value = (value * 100 + (value >> 16)) & 0x0000_ffff_0000_ffff;
    value = (value * 10_000 + (value >> 32)) & 0xffff_ffff;
    let size = f64::from(value as u32) / POWERS[(length - point - whole) % 8];
    Some((
        f64::from_bits(size.to_bits() | (sign as u64) << 63),
        sign + length,
    ))
}

#[test]
fn it_agrees_with_the_general_parser_or_declines() {
    let (mut state, mut taken) = (1u64, 0);
    for _ in 0..200_000 {
        let text: [u8; 10] = std::array::from_fn(|_| {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            b"0123456789905..-,,e/:\xb3"[(state >> 33) as usize % 22]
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
    assert!(taken > 50_000);
}
