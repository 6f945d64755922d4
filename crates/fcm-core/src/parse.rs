//! Methods and their options by name.

use std::{fmt, str::FromStr};

use crate::{Error, Linkage, Method, Result, WeightSearch};

/// Finds a choice by name, whatever its letter case and hyphens: `K-Means` is `kmeans`.
fn parse<T: Copy + fmt::Display>(kind: &'static str, name: &str, choices: &[T]) -> Result<T> {
    let wanted = name.trim().to_lowercase().replace(['-', '_'], "");
    let names: Vec<String> = choices.iter().map(T::to_string).collect();
    let found = names.iter().position(|known| *known == wanted);
    found
        .map(|index| choices[index])
        .ok_or_else(|| Error::UnknownName {
            kind,
            name: name.to_owned(),
            known: names.join(", "),
        })
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse("method", name, &Self::ALL)
    }
}

impl FromStr for Linkage {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse("linkage", name, &Self::ALL)
    }
}

impl FromStr for WeightSearch {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse("weight search", name, &[Self::Exact, Self::Genetic])
    }
}
