//! Rows from `ndarray`, and answers as its arrays.

use std::{any::type_name, borrow::Cow, fmt::Display, str::FromStr};

use icc_kernels::Setting;
use icc_table::quoted;
use ndarray::{Array1, ArrayRef2, ArrayView2};

use crate::{Dataset, Model, Predictions, Result};

impl Dataset {
    /// Takes an array or a view in any layout, with one row per label. NaN marks a missing cell.
    ///
    /// ```
    /// use icc_knn::{Dataset, Trainer, ndarray::array};
    ///
    /// let rows = array![[0.0, 0.1], [0.2, 0.0], [5.0, 5.1], [5.2, 4.9]];
    /// let model = Trainer::new().train(&Dataset::from_array(&rows, [3, 3, 7, 7])?)?.model;
    /// let answers = model.predict_array(&array![[4.8, 5.0], [0.1, 0.3]])?;
    /// assert_eq!(answers.labels::<u8>()?, array![7, 3]);
    /// assert!(answers.membership_array()[[0, 1]] > 0.5);
    /// # Ok::<(), icc_knn::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`from_rows`](Self::from_rows).
    pub fn from_array<T: Copy + Into<f64> + Sync>(
        rows: &ArrayRef2<T>,
        labels: impl IntoIterator<Item: Display>,
    ) -> Result<Self> {
        Self::from_rows(&row_after_row(rows), rows.ncols(), labels)
    }
}

impl Model {
    /// Classifies the rows of an array or a view, whose columns are the [`inputs`](Self::inputs).
    /// In standard layout it is read where it lies.
    ///
    /// # Errors
    /// As for [`predict_rows`](Self::predict_rows), or if it has another number of columns.
    pub fn predict_array<T: Copy + Into<f64> + Sync>(
        &self,
        rows: &ArrayRef2<T>,
    ) -> Result<Predictions> {
        let (found, wanted) = (rows.ncols(), self.inputs().len());
        Setting::Argument("the number of columns").require(found == wanted, found, wanted)?;
        self.predict_rows(&row_after_row(rows))
    }
}

impl Predictions {
    /// Each row's class as an integer, a `bool`, a `String` or any type that parses from its name.
    /// This is the class at [`index`](crate::Prediction::index), so a row with no values has one too.
    ///
    /// # Errors
    /// If the name of a class does not parse, whether or not a row has that class.
    pub fn labels<L: FromStr + Clone>(&self) -> Result<Array1<L>> {
        let parse = |name: &String| {
            // Files write `True` and `TRUE`, which `bool` does not take.
            let is_truth = ["true", "false"]
                .iter()
                .any(|it| name.eq_ignore_ascii_case(it));
            let parsed = name.parse().or_else(|error| match is_truth {
                true => name.to_ascii_lowercase().parse(),
                false => Err(error),
            });
            parsed.map_err(|_| {
                Setting::Argument("the type of the labels")
                    .refuse(
                        type_name::<L>(),
                        format!("one that can hold {}", quoted(name)),
                    )
                    .into()
            })
        };
        Setting::Argument("what is predicted").require(
            !self.classes().is_empty(),
            "an amount",
            "a class",
        )?;
        let labels: Vec<L> = self.classes().iter().map(parse).collect::<Result<_>>()?;
        Ok(self.iter().map(|it| labels[it.index].clone()).collect())
    }

    /// The [`memberships`](Self::memberships) as a view of rows × classes.
    pub fn membership_array(&self) -> ArrayView2<'_, f32> {
        let shape = (self.len(), self.memberships().columns());
        ArrayView2::from_shape(shape, self.memberships().values()).expect("one for each class")
    }
}

fn row_after_row<T: Copy>(rows: &ArrayRef2<T>) -> Cow<'_, [T]> {
    (rows.as_slice()).map_or_else(|| rows.iter().copied().collect(), Cow::Borrowed)
}
