//! What a classifier notes about its training rows.

use icc_encoding::widened;
use icc_format::{
    record,
    record::{Open, Store},
};
use serde::{Deserialize, Serialize};

record!(struct Description for crate::model::description::Description {
    rows: usize,
    importance: Vec<f32>,
    is_held_out: bool,
    purities: Vec<f32>,
    amounts: Numbers,
    columns: Vec<Column>,
});
record!(struct Column for crate::model::description::ColumnDescription {
    typical: Numbers,
    percents: Vec<u8>,
    distribution: Distribution,
    unweighted: Option<Distribution>,
});

// Format 2 has the records below too.
record!(struct Distribution for icc_encoding::Distribution {
    values: Numbers,
    at_most: Vec<f32>,
    is_complete: bool,
    blank: f32,
});

/// Numbers in the smallest form that loses nothing. NaN stands for none.
#[derive(Serialize, Deserialize)]
pub enum Numbers {
    /// The distinct ones, and the place of each number among those.
    Listed(Vec<f64>, Vec<u8>),
    /// To be [`widened`].
    Singles(Vec<f32>),
    Doubles(Vec<f64>),
}

impl Open<Vec<f64>> for Numbers {
    fn open(self) -> Option<Vec<f64>> {
        match self {
            Self::Listed(list, places) => (places
                .into_iter()
                .map(|at| list.get(usize::from(at)).copied()))
            .collect(),
            Self::Singles(singles) => Some(singles.into_iter().map(widened).collect()),
            Self::Doubles(doubles) => Some(doubles),
        }
    }
}

impl Store<Vec<f64>> for Numbers {
    fn store(numbers: &Vec<f64>) -> Self {
        let mut list = numbers.clone();
        list.sort_by(f64::total_cmp);
        list.dedup_by_key(|number| number.to_bits());
        let is_single = |&number: &f64| number.is_nan() || widened(number as f32) == number;
        if list.len() <= 256 && 8 * list.len() < 3 * numbers.len() {
            let place = |own: &f64| list.partition_point(|it| it.total_cmp(own).is_lt()) as u8;
            let places = numbers.iter().map(place).collect();
            Self::Listed(list, places)
        } else if list.iter().all(is_single) {
            Self::Singles(numbers.iter().map(|&number| number as f32).collect())
        } else {
            Self::Doubles(numbers.clone())
        }
    }
}

impl Open<Vec<Option<f64>>> for Numbers {
    fn open(self) -> Option<Vec<Option<f64>>> {
        let numbers = Open::<Vec<f64>>::open(self)?.into_iter();
        Some(numbers.map(|it| (!it.is_nan()).then_some(it)).collect())
    }
}

impl Store<Vec<Option<f64>>> for Numbers {
    fn store(numbers: &Vec<Option<f64>>) -> Self {
        Self::store(&Vec::from_iter(
            numbers.iter().map(|it| it.unwrap_or(f64::NAN)),
        ))
    }
}
