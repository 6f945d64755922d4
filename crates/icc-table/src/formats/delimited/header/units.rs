//! Knows a unit of measurement in the row below a header.

/// A word in brackets or, `over_values`, a symbol or the name of a common unit.
pub(super) fn looks_like_unit(word: &str, over_values: bool) -> bool {
    const NAMES: &str = "sec min hrs day days week weeks month months yrs year years hour hours minutes seconds \
        deg rad mol mmol mmhg kpa hpa mpa psi bar ppm ppb bpm rpm kwh khz mhz kcal lbs inch inches feet \
        metres meters grams percent count unit units usd eur gbp";
    let is_symbol =
        word.chars().count() <= 2 || word.contains(['/', '%', '°', '^', '²', '³', 'µ', '$', '€']);
    word.starts_with(['(', '['])
        || word == "-"
        || (over_values
            && (is_symbol || NAMES.split(' ').any(|name| word.eq_ignore_ascii_case(name))))
}
