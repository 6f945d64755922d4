//! The ways to train a model.

use std::{fmt, str::FromStr};

use icc_kernels::Setting;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// A complete set of training choices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// A curve for each column and prototypes in their space, learnt together by gradient descent,
    /// with the sharpness and m chosen on held-out rows.
    #[default]
    Default,
    /// The algorithm as Franco, Vidal and Cruz (2002) published it.
    Paper,
    /// Points alone, with few knots, which can be [read exactly](crate::Model::scorecard).
    Scorecard,
}

impl fmt::Display for Preset {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Default => "default",
            Self::Paper => "paper",
            Self::Scorecard => "scorecard",
        })
    }
}

impl FromStr for Preset {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let named = |preset: &Self| name.eq_ignore_ascii_case(&preset.to_string());
        [Self::Default, Self::Paper, Self::Scorecard]
            .into_iter()
            .find(named)
            .ok_or_else(|| {
                Setting::Preset
                    .refuse(format!("{name:?}"), "default, paper or scorecard")
                    .into()
            })
    }
}
