//! Whether the points of an amount add or multiply. Points alone are fitted both ways, and held-out rows choose.

use icc_kernels::Monitor;
use rayon::prelude::*;

use super::{fit::Task, scaled::Scaled, trial::PointsTrial};
use crate::Result;

/// Where points alone are all but exact, a vote's loss is still measured against this share of the mean's dispersion.
const LEAST_DISPERSION: f32 = 1e-7;

impl Task<'_> {
    /// The amounts as scaled for the better link, and its points alone. `None` for classes.
    pub(super) fn choose_link(&self, monitor: &Monitor) -> Result<Option<(Scaled, PointsTrial)>> {
        let attempt = |mut scaled: Scaled| {
            let trial = Task {
                scaled: Some(&scaled),
                ..*self
            }
            .try_points(true, monitor)?;
            let mut answers = trial.evidence.values().to_vec();
            scaled.link.apply(&mut answers);
            let (mut squares, mut variances) = (0.0, 0.0);
            for ((&answer, truth), weight) in
                answers.iter().zip(&scaled.judged).zip(&self.folds.weights)
            {
                squares += f64::from(weight * (answer - truth).powi(2));
                variances += f64::from(weight * scaled.link.variance(answer));
            }
            if variances > 0.0 {
                scaled.dispersion *=
                    ((squares / variances) as f32 / scaled.dispersion).clamp(LEAST_DISPERSION, 1e3);
            }
            Ok((squares.sqrt() * scaled.scale.unit, scaled, trial))
        };
        let tried = Vec::from_par_iter(
            Scaled::candidates(self.examples, &self.folds.rows)
                .into_par_iter()
                .map(attempt),
        );
        let tried: Vec<_> = tried.into_iter().collect::<Result<_>>()?;
        Ok(tried
            .into_iter()
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, scaled, trial)| (scaled, trial)))
    }
}
