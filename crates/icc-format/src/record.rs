//! Conversions between records and the working types that they stand for.

use serde::{Deserialize, Serialize};

/// A record that is read as a `T`.
pub trait Open<T> {
    /// `None` if the record holds what no `T` can.
    fn open(self) -> Option<T>;
}

/// A record that a `T` is written as.
pub trait Store<T> {
    /// The record of `value`.
    fn store(value: &T) -> Self;
}

macro_rules! stored_as_they_are {
    ($($plain:ty),*) => {$(
        impl Open<$plain> for $plain {
            fn open(self) -> Option<Self> {
                Some(self)
            }
        }
        impl Store<$plain> for $plain {
            fn store(value: &Self) -> Self {
                value.clone()
            }
        }
    )*};
}
stored_as_they_are!(bool, u8, u32, u64, usize, f32, f64, String);

impl<T, R: Open<T>> Open<Vec<T>> for Vec<R> {
    fn open(self) -> Option<Vec<T>> {
        self.into_iter().map(R::open).collect()
    }
}

impl<T, R: Store<T>> Store<Vec<T>> for Vec<R> {
    fn store(values: &Vec<T>) -> Self {
        values.iter().map(R::store).collect()
    }
}

impl<T, R: Open<T>> Open<Option<T>> for Option<R> {
    fn open(self) -> Option<Option<T>> {
        self.map_or(Some(None), |record| record.open().map(Some))
    }
}

impl<T, R: Store<T>> Store<Option<T>> for Option<R> {
    fn store(value: &Option<T>) -> Self {
        value.as_ref().map(R::store)
    }
}

/// Declares a record whose fields or variants have the names of a working type's, with both
/// conversions. It stops compiling when that type changes, and the stored layout stays put.
/// A struct may go `without` some fields, which then open as the given values.
#[macro_export]
macro_rules! record {
    (struct $name:ident for $working:path {
        $($field:ident: $stored:ty),* $(,)?
    } $(without $($unstored:ident = $value:expr),+)?) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[allow(missing_docs, reason = "the working type describes the fields")]
        pub struct $name { $(pub $field: $stored),* }

        const _: () = {
            use $crate::record::{Open, Store};
            type Working = $working;

            impl Open<Working> for $name {
                fn open(self) -> Option<Working> {
                    Some(Working { $($field: self.$field.open()?,)* $($($unstored: $value),+)? })
                }
            }
            impl Store<Working> for $name {
                fn store(value: &Working) -> Self {
                    Self { $($field: Store::store(&value.$field)),* }
                }
            }
        };
    };
    (enum $name:ident for $working:path {
        $($variant:ident $(($only:ident: $inner:ty))? $({ $($field:ident: $stored:ty),* })?),* $(,)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[allow(missing_docs, reason = "the working type describes the fields")]
        pub enum $name { $($variant $(($inner))? $({ $($field: $stored),* })?),* }

        const _: () = {
            use $crate::record::{Open, Store};
            type Working = $working;

            impl Open<Working> for $name {
                fn open(self) -> Option<Working> {
                    Some(match self {$(
                        Self::$variant $(($only))? $({ $($field),* })? =>
                            Working::$variant $(($only.open()?))? $({ $($field: $field.open()?),* })?,
                    )*})
                }
            }
            impl Store<Working> for $name {
                fn store(value: &Working) -> Self {
                    match value {$(
                        Working::$variant $(($only))? $({ $($field),* })? => Self::$variant
                            $((Store::store($only)))? $({ $($field: Store::store($field)),* })?,
                    )*}
                }
            }
        };
    };
}

/// Values row after row, and the length of a row.
#[derive(Serialize, Deserialize)]
pub struct Points(pub Vec<f32>, pub usize);

impl Open<icc_kernels::Points> for Points {
    fn open(self) -> Option<icc_kernels::Points> {
        (self.0, self.1).try_into().ok()
    }
}

impl Store<icc_kernels::Points> for Points {
    fn store(points: &icc_kernels::Points) -> Self {
        Self(points.values().to_vec(), points.columns())
    }
}
