//! Row weights and class weights, folded into one weight per row.

use std::str::FromStr;

use icc_kernels::Setting;
use icc_table::{Vocabulary, listed};
use serde::Serialize;

use crate::{Dataset, Error, Result};

/// No row counts for less than this against an average one, which keeps it from vanishing in `f32`.
const LEAST_WEIGHT: f64 = 1e-12;

/// A factor for the weight of each class. It parses from `balanced`, or a list such as `a=2,b=0.5`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ClassWeight {
    /// Every class gets the same total weight, however few its rows.
    Balanced,
    /// Factors above zero by class name. Other classes have the factor 1.
    #[serde(untagged)]
    Given(Vec<(String, f64)>),
}

impl FromStr for ClassWeight {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.eq_ignore_ascii_case("balanced") {
            return Ok(Self::Balanced);
        }
        let pair = |pair: &str| {
            let (class, factor) = pair.rsplit_once('=')?;
            Some((class.trim().to_owned(), factor.trim().parse().ok()?))
        };
        let pairs = text.split(',').map(pair).collect::<Option<_>>();
        pairs.map(Self::Given).ok_or_else(|| {
            Setting::ClassWeight
                .refuse(
                    format!("{text:?}"),
                    "balanced, or a list such as sick=5,well=1",
                )
                .into()
        })
    }
}

impl ClassWeight {
    pub(crate) fn factors(&self, data: &Dataset, rows: &[usize]) -> Result<Vec<f64>> {
        Setting::ClassWeight.require(
            data.amounts().is_none(),
            "set",
            crate::error::ONLY_FOR_CLASSES,
        )?;
        let Self::Given(given) = self else {
            let totals = data.class_weights(rows);
            let mean = totals.iter().sum::<f64>() / totals.len() as f64;
            return Ok(totals.iter().map(|total| mean / total).collect());
        };
        let mut factors = vec![1.0; data.classes().len()];
        let known = Vocabulary::new(data.classes());
        for (name, factor) in given {
            let class = known.class(name).ok_or_else(|| {
                Setting::WeightedClass.refuse(
                    format!("{name:?}"),
                    format!("one of {}", listed(data.classes())),
                )
            })?;
            let is_usable = (1e-9..=1e9).contains(factor);
            Setting::ClassFactor.require(is_usable, factor, "a number from 1e-9 to 1e9")?;
            factors[class] = *factor;
        }
        Ok(factors)
    }
}

impl Dataset {
    /// The weight of each of `rows`, about 1 on average, unless they are all the same.
    pub(crate) fn training_weights(
        &self,
        rows: &[usize],
        class_weight: Option<&ClassWeight>,
    ) -> Result<Option<Vec<f32>>> {
        let factors = match class_weight {
            Some(class_weight) => class_weight.factors(self, rows)?,
            None => vec![1.0; self.strata()],
        };
        let weight = |&row: &usize| self.weight(row) * factors[self.labels()[row] as usize];
        if rows.iter().all(|row| weight(row) == weight(&rows[0])) {
            return Ok(None);
        }
        // A power of two keeps whole weights exact.
        let mean = rows.iter().map(weight).sum::<f64>() / rows.len() as f64;
        let unit = mean.log2().round().exp2();
        let scaled = |row| (weight(row) / unit).max(LEAST_WEIGHT) as f32;
        Ok(Some(rows.iter().map(scaled).collect()))
    }
}
