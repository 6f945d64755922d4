//! From settings to clusterings: check, hand over to the method, and finish.

use icc_kernels::Source;

use crate::{Clustering, Result, Settings, methods, problem::Problem};

impl Settings {
    /// Divides the rows into `clusters` clusters.
    ///
    /// # Errors
    /// If a setting is out of range, a value or weight is not finite, there are fewer distinct
    /// points than clusters, or the input is beyond the method's limits.
    pub fn fit(&self, source: &dyn Source, clusters: usize) -> Result<Clustering> {
        Ok(self.fit_each(source, &[clusters])?.swap_remove(0))
    }

    /// One [`fit`](Self::fit) for each count, sharing the checks, sample, densities and hierarchy.
    /// All get the automatic m of the largest count, since indices compare only at one m.
    pub fn fit_each(&self, source: &dyn Source, counts: &[usize]) -> Result<Vec<Clustering>> {
        self.check(source.columns(), counts)?;
        let Some(&most_clusters) = counts.iter().max() else {
            return Ok(Vec::new());
        };
        let problem = Problem::new(self, source, most_clusters)?;
        let fits = methods::fit_each(&problem, counts)?;
        let finish = |fit| Clustering::new(&problem, fit);
        fits.into_iter().map(finish).collect()
    }
}
