//! What a method hands back, before it is checked and numbered.

use icc_kernels::Rule;

use crate::{alternate::Run, assigner::Assigner, findings::Findings};

/// What a clusterer finds.
pub(crate) struct Fit {
    pub(crate) run: Run,
    pub(crate) assigner: Assigner,
    pub(crate) findings: Findings,
}

impl Fit {
    pub(crate) fn euclidean(run: Run, rule: Rule) -> Self {
        Self {
            run,
            assigner: Assigner::Euclidean(rule),
            findings: Findings::None,
        }
    }
}
