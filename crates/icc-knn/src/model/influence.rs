//! How much each column moves the answers, whether or not that helps.

use rayon::prelude::*;

use super::Model;

/// The contributions of all rows weigh about this many coordinates of prototypes,
const WORK: usize = 1 << 32;
/// and the rows are at least this many.
const FEWEST_ROWS: usize = 16;
/// The share of a column that is used, but only by rows too rare to be among those.
const LEAST_SHARE: f64 = 1e-6;

impl Model {
    /// Each feature's share of the mean absolute [Shapley value](Self::shapley_values), over rows that are spread like
    /// those of training. It is zero only for a column that the model does not use.
    pub fn influence(&self) -> Vec<f32> {
        let (predictor, features) = (&self.parts.predictor, self.features().len());
        let votes = self
            .blend()
            .votes()
            .iter()
            .map(|it| it.classifier.prototypes().values().len());
        let explainer = self.explainer();
        let per_cell = 2 * explainer.rows * votes.sum::<usize>();
        let rows = self.background((WORK / per_cell / features.min(1024)).max(FEWEST_ROWS));
        let cells = rows.block();
        let answers = predictor.votes(cells).memberships;
        let sizes = explainer.with_contributions(|contributions| {
            let of_row = |row: usize| {
                let values = contributions.per_feature(cells, row, answers.row(row));
                let size = |own: &[f64]| {
                    f64::from(cells.weight(row)) * own.iter().map(|it| it.abs()).sum::<f64>()
                };
                Vec::from_iter(values.chunks(answers.columns()).map(size))
            };
            Vec::from_par_iter((0..cells.rows()).into_par_iter().map(of_row))
        });
        let totals =
            Vec::from_iter((0..features).map(|at| sizes.iter().map(|it| it[at]).sum::<f64>()));
        let (all, used) = (
            totals.iter().sum::<f64>().max(f64::MIN_POSITIVE),
            self.used(),
        );
        let shares = Vec::from_iter(
            totals
                .iter()
                .zip(used)
                .map(|(own, is_used)| (own / all).max(LEAST_SHARE * f64::from(is_used))),
        );
        let all = shares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        shares.iter().map(|it| (it / all) as f32).collect()
    }

    /// For each feature, whether any of its values can change an answer.
    pub(super) fn used(&self) -> Vec<bool> {
        let model = self.parts.predictor.additive();
        let mut used = Vec::from_iter((0..self.features().len()).map(|at| model.is_used(at)));
        (self.doubts().iter().filter_map(|it| it.surrogate)).for_each(|it| used[it.column] = true);
        used
    }
}
