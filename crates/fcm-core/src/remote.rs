//! Fuzzy c-means on rows that only the caller can reach.

use icc_kernels::{Interrupted, Points, Rule, Setting, Source, Sums};

use crate::{
    Clustering, Method, Result, Settings,
    alternate::{Limits, alternate},
    fit::Fit,
    methods::fcm,
    problem::Problem,
};

impl Settings {
    /// Fits FCM to rows that lie elsewhere, such as on other machines.
    ///
    /// `sample` stands for them in seeding and restarts, and in the choice of m and σ. `pass` gives
    /// the merged results of [`icc_kernels::Pass::sums`] on all of them, with powered weights.
    ///
    /// # Errors
    /// As for [`fit`](Self::fit), if the method is not FCM, or if `pass` fails.
    pub fn fit_remote(
        &self,
        sample: &dyn Source,
        clusters: usize,
        pass: &dyn Fn(&Points, &Rule) -> std::result::Result<Sums, Interrupted>,
    ) -> Result<Clustering> {
        let method = self.method;
        Setting::Method.require(method == Method::Fcm, method, "fcm")?;
        self.check(sample.columns(), &[clusters])?;
        let problem = Problem::new(self, sample, clusters)?;
        let start = match &self.start {
            Some(start) => start.clone(),
            None => fcm::run(&problem, clusters)?.centres,
        };
        let limits = Limits {
            accelerated: self.start.is_none(),
            ..problem.limits()
        };
        let rule = Rule::Fuzzy { m: problem.m };
        let run = alternate(start, limits, |centres, _| Ok(pass(centres, &rule)?))?;
        Clustering::new(&problem, Fit::euclidean(run, rule))
    }
}
