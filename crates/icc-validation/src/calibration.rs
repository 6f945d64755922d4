//! Whether memberships can be read as chances.

use serde::Serialize;

use crate::scores::Share;

const BINS: usize = 10;
/// Memberships can be read as chances up to this calibration error,
const TOLERATED_ERROR: f64 = 0.05;
/// or up to this part of a rare class's share, beside which a smaller error is still large.
const TOLERATED_PART: f64 = 0.2;
/// Chance passes the limit on the gaps less often than e to the minus this.
const SURPRISE: f64 = 4.0;

/// The answers whose confidence, or whose membership in one class, fell in one tenth of the range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct CalibrationBin {
    /// Their share of all answers.
    pub share: f64,
    /// Their mean confidence, or their mean membership in the class.
    pub confidence: f64,
    /// The share of them that were right, or that were of the class.
    pub accuracy: f64,
}

impl CalibrationBin {
    /// This bin's part of the calibration error, which is the sum over the bins.
    pub fn error(&self) -> f64 {
        self.share * (self.confidence - self.accuracy).abs()
    }
}

/// Whether the `bins` of a class with this `share` of so many `rows` show its memberships to be
/// chances. `None` if the error is too large, but so few rows could give it by chance.
pub(super) fn is_calibrated(bins: &[CalibrationBin], share: f64, rows: f64) -> Option<bool> {
    let tolerated = TOLERATED_ERROR.min(TOLERATED_PART * share.min(1.0 - share));
    if bins.iter().map(CalibrationBin::error).sum::<f64>() <= tolerated {
        return Some(true);
    }
    // Hosmer and Lemeshow's statistic, damped so that one miss among sure rows cannot decide.
    let squared_gap = |bin: &CalibrationBin| {
        let variance = rows * bin.share * bin.confidence * (1.0 - bin.confidence);
        (rows * bin.error()).powi(2) / (variance + 0.5)
    };
    // Laurent and Massart's bound on the tail of χ².
    let degrees = bins.len() as f64;
    let limit = degrees + 2.0 * (degrees * SURPRISE).sqrt() + 2.0 * SURPRISE;
    (bins.iter().map(squared_gap).sum::<f64>() > limit).then_some(false)
}

/// Per bin, how often a claim came true, and the weighted sum of the chances claimed.
#[derive(Default)]
pub(super) struct Calibration([(Share, f64); BINS]);

impl Calibration {
    pub fn add(&mut self, chance: f32, came_true: bool, weight: f64) {
        let (hits, claimed) = &mut self.0[((chance * BINS as f32) as usize).min(BINS - 1)];
        hits.add(came_true, weight);
        *claimed += weight * f64::from(chance);
    }

    /// The bins that are not empty.
    pub fn bins(&self) -> Vec<CalibrationBin> {
        let all: f64 = self.0.iter().map(|(hits, _)| hits.whole).sum();
        let bin = |&(hits, claimed): &(Share, f64)| {
            Some(CalibrationBin {
                share: hits.whole / all,
                confidence: claimed / hits.whole,
                accuracy: hits.value()?,
            })
        };
        self.0.iter().filter_map(bin).collect()
    }
}

#[test]
fn true_chances_are_seldom_refused_and_doubled_ones_are() {
    use rand::RngExt;
    let mut random = icc_kernels::random_stream(0, 0);
    let mut verdict = |rows: usize, most: f32, overstated: f32| {
        let mut calibration = Calibration::default();
        for _ in 0..rows {
            let score = most * random.random::<f32>();
            calibration.add(score, random.random::<f32>() < score / overstated, 1.0);
        }
        let share = f64::from(most / 2.0 / overstated);
        is_calibrated(&calibration.bins(), share, rows as f64)
    };
    let refused = (0..300).filter(|_| verdict(100, 1.0, 1.0) == Some(false));
    assert!(refused.count() <= 3);
    assert_eq!(verdict(5000, 1.0, 1.0), Some(true));
    assert_eq!(verdict(500, 1.0, 2.0), Some(false));
    // The error here is only 0.01, but the class is as rare.
    assert_eq!(verdict(20_000, 0.04, 2.0), Some(false));
}
