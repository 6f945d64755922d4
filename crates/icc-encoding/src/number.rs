//! The transform of one numeric column.

use serde::{Deserialize, Serialize};

use super::{
    DatePart, Scaling,
    statistics::{ColumnValues, LARGEST, Moments},
};

/// Columns with more excess kurtosis than this have their tails pulled in.
const HEAVY_TAILED: f64 = 3.0;

/// A value this many standard deviations out, and outside the training range, is far.
const FAR_DEVIATIONS: f64 = 20.0;

/// In a sparse column, one of this many usual sizes is, if it is also twice any in training. A
/// rare word may well come many times in one text.
const FAR_UNITS: f64 = 100.0;

/// Encoded values are clipped here, so that squared distances stay finite in `f32`.
pub(super) const ENCODED_LIMIT: f64 = 1e9;

/// Encodes a number as `(t − centre) · factor`, where `t` is the number itself or, if `tail` is
/// set, `asinh((number − median) / tail)`, or `asinh(number / tail)` if it is `logarithmic`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NumberCode {
    /// The training median, which also stands in for a missing cell.
    pub median: f64,
    /// How far from the median the transform of a heavy-tailed column starts to bend.
    pub tail: Option<f64>,
    /// Whether the bend is about zero and not the median. Only clusterings have such columns.
    pub logarithmic: bool,
    /// Whether a number outside the training range counts as the nearest end.
    pub bounded: bool,
    /// What is subtracted.
    pub centre: f64,
    /// What the difference is multiplied by.
    pub factor: f64,
    /// The smallest training value.
    pub min: f64,
    /// The largest training value.
    pub max: f64,
    /// A value below this makes its row unfamiliar.
    pub far_below: f64,
    /// A value above this makes its row unfamiliar.
    pub far_above: f64,
    /// The further cells of a date.
    pub parts: Vec<DatePart>,
}

impl NumberCode {
    /// Unless it is [bounded](Self::bounded), values are clipped to this size before they are encoded.
    pub const LARGEST_VALUE: f64 = LARGEST;
    /// Encoded values are clipped to this size.
    pub const LARGEST_ENCODED: f64 = ENCODED_LIMIT;

    /// Also returns the root mean square of the encoded column.
    pub(super) fn fit(sample: Option<ColumnValues<'_>>, scaling: Scaling) -> (Self, f64) {
        let sample = sample.unwrap_or_else(|| ColumnValues::whole(&[0.0], None).expect("a row"));
        let (raw, thinned) = (sample.moments(), sample.thinned());
        let median = thinned.quantile(0.5);
        let tail = (scaling == Scaling::Robust && raw.excess_kurtosis > HEAVY_TAILED)
            .then(|| tail_width(&thinned, median, &raw));
        let bent = |tail| {
            (
                tail,
                sample.map(|value| bend(value, median, tail)).moments(),
            )
        };
        Self::of_moments(&raw, median, tail.map(bent), scaling)
    }

    /// The same from the column's moments, and its tail width and moments if it is `bent`.
    pub(super) fn of_moments(
        raw: &Moments,
        median: f64,
        bent: Option<(f64, Moments)>,
        scaling: Scaling,
    ) -> (Self, f64) {
        let (tail, bent) = bent.unzip();
        let Moments {
            mean, deviation, ..
        } = *bent.as_ref().unwrap_or(raw);
        let (centre, factor) = match scaling {
            Scaling::Robust | Scaling::Standard if deviation.is_normal() => (mean, 1.0 / deviation),
            Scaling::Robust | Scaling::Standard => (mean, 0.0),
            Scaling::Centred => (median, 1.0),
            Scaling::Raw => (0.0, 1.0),
        };
        let (far_below, far_above) = far_bounds(raw);
        let code = Self {
            median,
            tail,
            logarithmic: false,
            bounded: false,
            centre,
            factor,
            min: raw.min,
            max: raw.max,
            far_below,
            far_above,
            parts: Vec::new(),
        };
        (code, deviation.hypot(mean - centre) * factor)
    }

    /// The code of a sparse column with these stored `values`, which takes zero to zero and `unit`
    /// to about one.
    pub(super) fn through_zero(values: &[f64], unit: f64, scaling: Scaling) -> Self {
        let [min, max] = [f64::min, f64::max].map(|end| {
            let end = values.iter().copied().fold(0.0, end);
            end.clamp(-LARGEST, LARGEST)
        });
        let tail = (scaling == Scaling::Robust).then_some(unit);
        Self {
            median: 0.0,
            tail,
            logarithmic: false,
            bounded: false,
            centre: 0.0,
            factor: tail.map_or(unit.recip(), |_| 1.0),
            min,
            max,
            far_below: (2.0 * min).min(-FAR_UNITS * unit),
            far_above: (2.0 * max).max(FAR_UNITS * unit),
            parts: Vec::new(),
        }
    }

    /// Replaces what was estimated on a sample by the moments of the whole column.
    pub(super) fn correct(&mut self, whole: &Moments, scaling: Scaling) {
        (self.min, self.max) = (whole.min, whole.max);
        (self.far_below, self.far_above) = far_bounds(whole);
        if scaling == Scaling::Standard && whole.deviation.is_normal() {
            (self.centre, self.factor) = (whole.mean, 1.0 / whole.deviation);
        }
    }

    /// The encoded value; NaN stands for a missing cell.
    #[inline(always)]
    pub fn encode(&self, value: f64) -> f32 {
        rescale(self.bent(self.clipped(value)), self.centre, self.factor)
    }

    #[inline(always)]
    fn clipped(&self, value: f64) -> f64 {
        let value = if value.is_nan() { self.median } else { value };
        let [low, high] = self.bounds();
        let value = if value < low { low } else { value };
        if value > high { high } else { value }
    }

    /// What values are clipped to before they are encoded.
    #[inline(always)]
    pub fn bounds(&self) -> [f64; 2] {
        if self.bounded {
            [self.min, self.max]
        } else {
            [-LARGEST, LARGEST]
        }
    }

    /// Makes it [bounded](Self::bounded). Distances then show nothing past the range, so a value
    /// becomes far once it is as far outside as the range is wide.
    pub(super) fn bound(&mut self) {
        let [low, high] = [self.min, self.max].map(|end| self.encode(end));
        if low < high {
            self.far_below = self
                .far_below
                .max(self.decode(2.0 * low - high).min(self.min));
            self.far_above = self
                .far_above
                .min(self.decode(2.0 * high - low).max(self.max));
        }
        self.bounded = true;
    }

    #[inline(always)]
    pub(super) fn bent(&self, value: f64) -> f64 {
        (self.tail).map_or(value, |tail| bend(value, self.origin(), tail))
    }

    #[inline(always)]
    fn origin(&self) -> f64 {
        if self.logarithmic { 0.0 } else { self.median }
    }

    /// Encodes each value, and tells whether all were present and none was far. Each step has its
    /// own loop without branches, which is what lets it run in vectors.
    #[inline(always)]
    pub(super) fn encode_all<const N: usize>(&self, values: &[f64; N], out: &mut [f32; N]) -> bool {
        let (mut own, mut ordinary) = ([0.0; N], 0);
        for (own, &value) in own.iter_mut().zip(values) {
            *own = self.clipped(value);
            ordinary += usize::from((value >= self.far_below) & (value <= self.far_above));
        }
        if let Some(tail) = self.tail {
            let origin = self.origin();
            for own in &mut own {
                *own = bend(*own, origin, tail);
            }
        }
        for (out, own) in out.iter_mut().zip(own) {
            *out = rescale(own, self.centre, self.factor);
        }
        ordinary == N
    }

    /// The value in the user's units that encodes as `encoded`.
    pub fn decode(&self, encoded: f32) -> f64 {
        if self.factor == 0.0 {
            return self.median;
        }
        let bent = f64::from(encoded) / self.factor + self.centre;
        let value = self
            .tail
            .map_or(bent, |tail| self.origin() + tail * bent.sinh());
        value.clamp(-LARGEST, LARGEST)
    }

    /// Whether `value` lies far outside anything seen in training.
    #[inline]
    pub(super) fn is_far(&self, value: f64) -> bool {
        value < self.far_below || value > self.far_above
    }

    pub(super) fn is_valid(&self) -> bool {
        let places = [self.median, self.centre, self.min, self.max];
        places.iter().all(|place| place.abs() <= 2.0 * LARGEST)
            && [self.factor, self.far_below, self.far_above]
                .iter()
                .all(|number| number.is_finite())
            && self.factor >= 0.0
            && self.parts.iter().all(|part| part.is_valid())
            && self.min <= self.max
            && self.tail.is_none_or(|tail| tail.is_finite() && tail > 0.0)
    }
}

#[inline(always)]
pub(super) fn rescale(value: f64, centre: f64, factor: f64) -> f32 {
    ((value - centre) * factor).clamp(-ENCODED_LIMIT, ENCODED_LIMIT) as f32
}

fn far_bounds(raw: &Moments) -> (f64, f64) {
    let reach = FAR_DEVIATIONS * raw.deviation;
    (raw.min.min(raw.mean - reach), raw.max.max(raw.mean + reach))
}

/// The 75th percentile of the distance from the median. Sparse columns, where that is zero or
/// nearly so, take a tenth of their standard deviation instead.
fn tail_width(sample: &ColumnValues<'_>, median: f64, raw: &Moments) -> f64 {
    let (low, high) = (sample.quantile(0.01), sample.quantile(0.99));
    let clipped = sample
        .map(|value| value.clamp(low, high))
        .moments()
        .deviation;
    let deviation = if clipped > 0.0 {
        clipped
    } else {
        raw.deviation
    };
    let bulk = sample.map(|value| (value - median).abs()).quantile(0.75);
    bulk.max(0.1 * deviation).max(f64::MIN_POSITIVE)
}

/// `asinh((value − median) / tail)` in a form several times faster than `f64::asinh`, at the cost
/// of relative accuracy near zero that `f32` could not hold anyway.
#[inline(always)]
fn bend(value: f64, median: f64, tail: f64) -> f64 {
    let offset = value - median;
    let size = offset.abs() / tail;
    let size = if size < 1e150 { size } else { 1e150 };
    logarithm(size + (size * size + 1.0).sqrt()).copysign(offset)
}

/// The natural logarithm of a number from one up, to 2e-11. Unlike `f64::ln`, it vectorises.
#[inline(always)]
fn logarithm(x: f64) -> f64 {
    use std::f64::consts::{FRAC_1_SQRT_2, LN_2};
    // A whole number in the low bits of this is added to its value.
    const WHOLE: f64 = (1u64 << 52) as f64;
    let exponent = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()) >> 52;
    let mantissa = f64::from_bits(x.to_bits().wrapping_sub(exponent << 52));
    // ln(mantissa) = 2 · atanh(s), with |s| below 0.172.
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let series = [11.0, 9.0, 7.0, 5.0, 3.0, 1.0]
        .iter()
        .fold(0.0, |sum, odd| sum * (s * s) + 2.0 / odd);
    (f64::from_bits(WHOLE.to_bits() | exponent) - WHOLE) * LN_2 + s * series
}

#[test]
fn bending_is_the_inverse_hyperbolic_sine() {
    for step in -4000..4000 {
        let value = (f64::from(step) / 50.0).sinh();
        assert!((bend(value, 0.0, 1.0) - value.asinh()).abs() < 3e-11);
    }
}
