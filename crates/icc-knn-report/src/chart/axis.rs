//! An axis: its range, its title and the ticks that it would like.

use super::labels::text_width;
use crate::words::{date, grouped};

/// The mean year, in days.
const YEAR: f64 = 365.2425;

pub enum Ticks {
    Numbers,
    /// Only whole numbers.
    Whole,
    /// Shares from 0 to 1.
    Percent,
    /// Days since 1970.
    Dates,
    /// Places and labels, the most wanted first.
    Named(Vec<(f64, String)>),
}

pub struct Axis {
    pub title: String,
    pub low: f64,
    pub high: f64,
    pub ticks: Ticks,
}

impl Axis {
    pub fn new(title: impl Into<String>, [low, high]: [f64; 2], ticks: Ticks) -> Self {
        let slack = match high - low > 1e-12 * high.abs() {
            true => 0.0,
            false => (0.05 * high.abs()).max(0.5),
        };
        Self {
            title: title.into(),
            low: low - slack,
            high: high + slack,
            ticks,
        }
    }

    /// Widens the range at both ends by a share of itself.
    pub fn padded(mut self, share: f64) -> Self {
        let margin = share * (self.high - self.low);
        (self.low, self.high) = (self.low - margin, self.high + margin);
        self
    }

    /// From 0 at the low end to 1 at the high end.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    pub fn value(&self, share: f64) -> f64 {
        self.low + share * (self.high - self.low)
    }

    pub fn holds(&self, value: f64) -> bool {
        (-1e-9..=1.0 + 1e-9).contains(&self.share(value))
    }

    /// The finest round ticks that have room along `length` pixels.
    pub fn ticks(&self, length: f64, is_horizontal: bool) -> Vec<(f64, String)> {
        if let Ticks::Named(ticks) = &self.ticks {
            return ticks.clone();
        }
        let span = self.high - self.low;
        if matches!(self.ticks, Ticks::Dates) && span > 3.0 * YEAR {
            let years = Self::new(
                "",
                [self.low, self.high].map(|days| 1970.0 + days / YEAR),
                Ticks::Numbers,
            );
            let ticks = years.ticks(length, is_horizontal).into_iter();
            let whole = ticks.filter(|(year, _)| year.fract() == 0.0);
            return whole
                .map(|(year, _)| ((year - 1970.0) * YEAR, year.to_string()))
                .collect();
        }
        let finest = 10f64.powf((span / 10.0).log10().floor());
        let steps = [1.0, 2.0, 5.0, 10.0, 20.0, 50.0].map(|times| times * finest);
        let mut steps =
            (steps.into_iter()).filter(|&step| step >= 1.0 || !matches!(self.ticks, Ticks::Whole));
        let with_room = steps.find_map(|step| {
            let first = (self.low / step - 1e-9).ceil();
            let values = (0..=100).map(|at| (first + f64::from(at)) * step + 0.0);
            let values = values.take_while(|&value| self.holds(value));
            let ticks: Vec<_> = values
                .map(|value| (value, self.label(value, step)))
                .collect();
            let widest = ticks.iter().map(|(_, label)| text_width(label));
            let needed = match is_horizontal {
                true => widest.fold(22.0, f64::max) + 8.0,
                false => 34.0,
            };
            (step / span * length >= needed).then_some(ticks)
        });
        with_room.unwrap_or_default()
    }

    fn label(&self, value: f64, step: f64) -> String {
        let decimals = |step: f64| (-(step * 1.001).log10().floor()).max(0.0) as usize;
        let largest = self.low.abs().max(self.high.abs());
        let label = match self.ticks {
            Ticks::Percent => format!("{:.*}%", decimals(100.0 * step), 100.0 * value),
            Ticks::Dates => return date(value),
            _ if value == 0.0 => "0".to_owned(),
            _ if (1e4..1e7).contains(&largest) && step >= 1.0 => {
                let sign = if value < 0.0 { "-" } else { "" };
                format!("{sign}{}", grouped(value.abs().round() as usize))
            }
            _ if (1e-3..1e7).contains(&largest) => format!("{value:.*}", decimals(step)),
            _ => {
                let digits = decimals(step / 10f64.powf((value.abs() * 1.001).log10().floor()));
                format!("{value:.digits$e}")
            }
        };
        label.replace('-', "−")
    }
}

/// The least and the greatest of the finite values, or 0 and 1 if there is none.
pub fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite
        .map(|value| [value; 2])
        .reduce(|[low, high], [value, _]| [low.min(value), high.max(value)])
        .unwrap_or([0.0, 1.0])
}
