//! Fuzzy c-means on rows that stay on other machines.

use icc_kernels::{Points, Rule};

use super::{ClusterModel, Clusterer, Data};
use crate::{
    Error, Result,
    remote::{ColumnTotals, Encoder, Remote},
};

impl Clusterer {
    /// Fits one count of FCM to `rows`. `totals` measure them, and `sample`, which is in memory,
    /// gives the starts, the medians and the automatic m.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit), for another method or several counts, or if `rows` fail.
    pub fn fit_remote(
        &self,
        sample: &Data<'_>,
        totals: &ColumnTotals,
        rows: &dyn Remote,
    ) -> Result<ClusterModel> {
        let counts = self.counts.clone().count();
        Error::require(counts == 1, "the number of counts to try", counts, 1)?;
        let (clusterer, sampled) = self.prepare_with(sample, Some(totals))?;
        let points = rows.encode(&Encoder {
            encoding: sampled.encoding.clone(),
            axes: None,
        })?;
        let pass = |centres: &Points, rule: &Rule| points.sums(0, centres, rule);
        let clustering = (clusterer.settings).fit_remote(&sampled, *self.counts.start(), &pass)?;
        Ok(ClusterModel {
            schema: sample.schema.clone(),
            encoding: sampled.encoding,
            sizes: pass(clustering.centres(), &Rule::Crisp)?.mass,
            noise: 0.0,
            clustering,
        })
    }
}
