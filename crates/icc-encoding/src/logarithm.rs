//! Measuring amounts by their logarithms.

use super::{Code, Encoding, NumberCode, statistics::ColumnValues};

/// The share of an amount's cells that may be negative, as refunds are.
const NEGATIVE_SHARE: f64 = 0.05;
/// Below this quantile of the positive values the scale turns linear, so that zero has a place.
const LINEAR_SHARE: f64 = 0.01;
/// If the largest values are not this many times the least, logarithms change next to nothing.
const LEAST_RATIO: f64 = 2.0;

impl NumberCode {
    /// The code that standardises this column's logarithms instead, by a sample of its `values`.
    /// There is none unless they are mostly positive, and differ in size.
    pub fn in_logarithms(&self, values: &[f64], weights: Option<&[f32]>) -> Option<Self> {
        let all = ColumnValues::whole(values, weights).filter(|_| self.median > 0.0)?;
        let rows = Vec::from_iter((0..values.len()).filter(|&row| values[row] > 0.0));
        let positive = ColumnValues::gather(values, rows.into_iter(), weights)?;
        let low = positive.quantile(LINEAR_SHARE);
        let is_amount = all.quantile(NEGATIVE_SHARE) >= 0.0
            && positive.quantile(1.0 - LINEAR_SHARE) >= LEAST_RATIO * low;
        is_amount.then(|| {
            let mut code = Self {
                tail: Some(low),
                logarithmic: true,
                ..self.clone()
            };
            let bent = all.map(|value| code.bent(value)).moments();
            (code.centre, code.factor) = (bent.mean, bent.deviation.recip());
            code
        })
    }
}

impl Encoding {
    /// Replaces the code of the column of numbers at a position.
    pub fn set_code(&mut self, column: usize, code: NumberCode) {
        self.codes[column] = Code::Number(code);
    }
}
