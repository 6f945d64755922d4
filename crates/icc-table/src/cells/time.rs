//! Times of day and durations, which count in days.

pub(super) const SECONDS_PER_DAY: f64 = 86_400.0;
pub(crate) const DAYS_PER_YEAR: f64 = 365.2425;

/// The days in a time of day or a duration: `8:15`, `08:15:00.5 PM`, `36:00:00`, `2 days 00:01:21`,
/// `PT90M`.
pub(crate) fn parse_clock(cell: &str) -> Option<f64> {
    if let Some(period) = cell.strip_prefix('P') {
        return parse_period(period);
    }
    if let Some(period) = cell.strip_prefix("-P") {
        return parse_period(period).map(|days| -days);
    }
    let (days, clock) = match cell.split_once(" day") {
        Some((days, rest)) => (
            days.parse::<i32>().ok()?,
            rest.trim_start_matches(['s', ',', ' ', '+']),
        ),
        None => (0, cell),
    };
    let (hours, rest) = clock.split_once(':')?;
    let (rest, half) = rest.split_at(rest.find([' ', 'a', 'p', 'A', 'P']).unwrap_or(rest.len()));
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let sixtieths = |text: &str| match text.as_bytes() {
        [b'0'..=b'5', b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9', b'.', ..] => {
            text.parse::<f64>().ok()
        }
        _ => None,
    };
    let hours = match (
        hours.parse::<u16>().ok()?,
        &*half.trim_start().to_ascii_lowercase(),
    ) {
        (hours, "") => hours,
        (hours @ 1..=12, "am") => hours % 12,
        (hours @ 1..=12, "pm") => hours % 12 + 12,
        _ => return None,
    };
    let seconds = (f64::from(hours) * 60.0 + sixtieths(minutes)?) * 60.0 + sixtieths(seconds)?;
    Some(f64::from(days) + seconds / SECONDS_PER_DAY).filter(|days| days.is_finite())
}

/// The days in what follows the `P` of an ISO 8601 duration. Years and months have their mean length.
fn parse_period(period: &str) -> Option<f64> {
    let seconds_in = |mut text: &str, units: &[(char, f64)]| {
        let mut seconds = 0.0;
        for &(letter, length) in units {
            if let Some((count, rest)) = text.split_once(letter) {
                let is_plain = count.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.'));
                seconds += length * count.parse::<f64>().ok().filter(|_| is_plain)?;
                text = rest;
            }
        }
        text.is_empty().then_some(seconds)
    };
    let (date, time) = period.split_once('T').unwrap_or((period, ""));
    let days = [
        ('Y', DAYS_PER_YEAR),
        ('M', DAYS_PER_YEAR / 12.0),
        ('W', 7.0),
        ('D', 1.0),
    ];
    let seconds = seconds_in(
        date,
        &days.map(|(letter, days)| (letter, days * SECONDS_PER_DAY)),
    )? + seconds_in(time, &[('H', 3600.0), ('M', 60.0), ('S', 1.0)])?;
    let is_whole = !period.is_empty() && !period.ends_with('T');
    (is_whole && seconds.is_finite()).then_some(seconds / SECONDS_PER_DAY)
}

/// The days in a time of day that is written as `HHMM`, or with six `digits` as `HHMMSS`.
pub(crate) fn time_in_digits(number: f64, digits: u32) -> Option<f64> {
    let whole = number as u32;
    let full = match digits {
        4 => whole.checked_mul(100)?,
        6 => whole,
        _ => return None,
    };
    let (hours, minutes, seconds) = (full / 10_000, full / 100 % 100, full % 100);
    let is_valid = f64::from(whole) == number && full <= 240_000 && minutes < 60 && seconds < 60;
    is_valid.then(|| f64::from((hours % 24 * 60 + minutes) * 60 + seconds) / SECONDS_PER_DAY)
}
