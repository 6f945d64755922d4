//! What a method hands back, before it is checked and numbered.

use icc_kernels::Rule;

use crate::{alternate::Run, assigner::Assigner, attributes::Attributes};

/// What a clusterer finds.
pub(crate) struct Fit {
    pub(crate) run: Run,
    pub(crate) assigner: Assigner,
    pub(crate) attributes: Attributes,
}

impl Fit {
    pub(crate) fn euclidean(run: Run, rule: Rule) -> Self {
        Self {
            run,
            assigner: Assigner::Euclidean(rule),
            attributes: Attributes::None,
        }
    }
}
