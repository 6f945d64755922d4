//! An estimator's parameters, read by name.

use std::{error::Error, ops::RangeInclusive, str::FromStr};

use icc_knn::encoding;
use pyo3::{
    prelude::*,
    types::{PyDict, PyRange, PyRangeMethods},
};

use crate::{
    convert::{exception, value_error},
    threads::Threads,
};

/// A parameter that is absent or `None` takes the library's default.
#[derive(FromPyObject)]
pub struct Settings<'py>(Bound<'py, PyDict>);

impl<'py> Settings<'py> {
    pub fn get<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<Option<T>> {
        let Some(value) = self.0.get_item(name)?.filter(|value| !value.is_none()) else {
            return Ok(None);
        };
        value.extract().map(Some).map_err(|cause: T::Error| {
            let cause: PyErr = cause.into();
            let cause = cause.value(value.py());
            value_error(format_args!("{name} cannot be {value:?}: {cause}"))
        })
    }

    pub fn or_default<T: FromPyObjectOwned<'py> + Default>(&self, name: &str) -> PyResult<T> {
        Ok(self.get(name)?.unwrap_or_default())
    }

    /// A choice that is given by its name.
    pub fn named<T: FromStr<Err: Error + 'static>>(&self, name: &str) -> PyResult<Option<T>> {
        let text: Option<String> = self.get(name)?;
        let choice = text.map(|text| text.parse()).transpose();
        choice.map_err(|cause| refusal(Box::new(cause)))
    }

    /// One count, a range, or the least and the most.
    pub fn counts(&self, name: &str) -> PyResult<Option<RangeInclusive<usize>>> {
        if let Ok(Some(range)) = self.get::<Bound<'py, PyRange>>(name) {
            let (least, end) = (range.start()?, range.stop()?);
            if least < 0 || end <= least || range.step()? != 1 {
                return Err(value_error(format_args!("{name} cannot be {range:?}")));
            }
            return Ok(Some(least.unsigned_abs()..=end.unsigned_abs() - 1));
        }
        if let Ok(Some([least, most])) = self.get::<[usize; 2]>(name) {
            return Ok(Some(least..=most));
        }
        Ok(self.get(name)?.map(|count| count..=count))
    }

    pub fn threads(&self) -> PyResult<Threads> {
        Ok(Threads::new(self.get("n_jobs")?)?.fitting())
    }
}

/// Calls a setting by its parameter, if the library that refused it says which it is.
fn refusal(cause: Box<dyn Error>) -> PyErr {
    match cause.downcast::<encoding::Error>() {
        Ok(error) => exception(*error),
        Err(cause) => {
            (cause.downcast::<icc_knn::Error>()).map_or_else(value_error, |it| exception(*it))
        }
    }
}
