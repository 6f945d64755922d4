//! Whether memberships can be read as chances.

use serde::Serialize;

use crate::scores::Share;

const BINS: usize = 10;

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
