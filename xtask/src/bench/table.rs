//! Markdown tables, printed row by row, and their cells. A figure that was not taken is a dash.

use std::ops::{Bound, RangeBounds};

const ABSENT: &str = "–";

/// Prints a row of cells that implement `Display`.
macro_rules! row {
    ($($cell:expr),+ $(,)?) => {
        println!("| {} |", [$($cell.to_string()),+].join(" | "))
    };
}
pub(super) use row;

/// Starts a table. `columns` are separated by `|`.
pub fn heading(title: &str, note: &str, columns: &str) {
    println!("\n## {title}\n\n{note}\n\n| {columns} |");
    println!("|---|{}", "--:|".repeat(columns.matches('|').count()));
}

/// One cell for each item.
pub fn cells<T>(items: impl IntoIterator<Item = T>, cell: impl Fn(T) -> String) -> String {
    items.into_iter().map(cell).collect::<Vec<_>>().join(" | ")
}

/// A count with its thousands marked.
pub fn count(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", self::count(thousands), count % 1000),
    }
}

/// Seconds, in the unit that suits them.
pub fn time(seconds: impl Into<Option<f64>>) -> String {
    match seconds.into() {
        Some(seconds) if seconds < 1e-3 => figure(seconds * 1e6, " µs", ..),
        Some(seconds) if seconds < 1.0 => figure(seconds * 1e3, " ms", ..),
        seconds => figure(seconds, " s", ..),
    }
}

/// How many times faster we are than the fastest of the peers.
pub fn speedup(ours: f64, peers: &[Option<f64>], target: impl RangeBounds<f64>) -> String {
    figure(fastest(peers).map(|peer| peer / ours), "×", target)
}

pub fn fastest(seconds: &[Option<f64>]) -> Option<f64> {
    seconds.iter().flatten().copied().reduce(f64::min)
}

/// A value to three digits, beside its target; `..` is none.
pub fn figure(value: impl Into<Option<f64>>, unit: &str, target: impl RangeBounds<f64>) -> String {
    let digits = |value: f64| match value.abs() {
        100.0.. => count(value.round() as usize),
        size => format!("{value:.*}", (2.0 - size.log10().floor()).min(4.0) as usize),
    };
    match value.into() {
        // Other work on the machine can make the difference of two times negative.
        Some(..0.0) => "**too noisy**".into(),
        value => judged(value, digits, unit, target),
    }
}

/// A share from 0 to 1 in per cent, beside its target in per cent.
pub fn percent(share: impl Into<Option<f64>>, target: impl RangeBounds<f64>) -> String {
    let value = share.into().map(|share| 100.0 * share);
    judged(value, |value| format!("{value:.2}"), "%", target)
}

fn judged(
    value: Option<f64>,
    digits: impl Fn(f64) -> String,
    unit: &str,
    target: impl RangeBounds<f64>,
) -> String {
    let Some(value) = value else {
        return ABSENT.into();
    };
    let text = digits(value) + unit;
    let wanted = match (target.start_bound(), target.end_bound()) {
        (Bound::Included(least), Bound::Included(most)) => format!("{least} to {most}"),
        (Bound::Included(least), _) => format!("≥ {least}"),
        (_, Bound::Included(most)) => format!("≤ {most}"),
        _ => return text,
    };
    if target.contains(&value) {
        format!("{text} ({wanted})")
    } else {
        format!("**{text}** (missed {wanted})")
    }
}

/// The mean of the values that are there.
pub fn mean(values: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    let values: Vec<f64> = values.into_iter().flatten().collect();
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub fn geometric_mean(values: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    mean(values.into_iter().map(|value| value.map(f64::ln))).map(f64::exp)
}

/// Of the values that are there: the least, the median or the greatest, for a `share` of 0, ½ or 1.
pub fn quantile(values: impl IntoIterator<Item = Option<f64>>, share: f64) -> Option<f64> {
    let mut values: Vec<f64> = values.into_iter().flatten().collect();
    let how = icc_kernels::Interpolation::Midpoint;
    (!values.is_empty()).then(|| icc_kernels::quantiles(&mut values, None, [share], how)[0])
}

/// Closes a table of seven columns with the geometric mean of the ratios in its last.
pub fn geometric_mean_row(ratios: &[Option<f64>], target: impl RangeBounds<f64>) {
    let mean = geometric_mean(ratios.iter().copied());
    row!("geometric mean | | | | |", figure(mean, "×", target));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_is_against_the_fastest_peer_and_shows_a_miss() {
        let peers = [Some(9.0), None, Some(3.0)];
        assert_eq!(speedup(0.002, &peers, 100.0..), "1,500× (≥ 100)");
        assert_eq!(speedup(2.0, &peers, 2.0..), "**1.50×** (missed ≥ 2)");
        assert_eq!(speedup(2.0, &[Some(-1.0), Some(9.0)], ..), "**too noisy**");
        assert_eq!(speedup(2.0, &[None], 2.0..), ABSENT);
        assert_eq!(percent(0.04, 0.5..=3.0), "**4.00%** (missed 0.5 to 3)");
        assert_eq!(time(0.012_34), "12.3 ms");
    }
}
