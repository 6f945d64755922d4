//! The directions that the user gave to some columns.

use fknn::Monotone;
use icc_kernels::Setting;
use icc_table::{Column, Kind, Reader, Table, quoted};

use super::Settings;
use crate::{
    Direction, Result,
    dataset::Examples,
    encoding::dense_columns,
    model::{Directed, class_named},
};

impl Settings {
    /// The place of the class that the user called positive.
    pub fn positive_class(&self, classes: &[String]) -> Result<Option<usize>> {
        self.positive
            .as_deref()
            .map(|name| class_named(Setting::Positive, name, classes))
            .transpose()
    }

    /// In the order of the features. A column that was left out keeps any direction.
    pub fn directed(&self, examples: &Examples<'_>) -> Result<Vec<Directed>> {
        let mut all = Vec::<Directed>::new();
        if self.directions.is_empty() {
            return Ok(all);
        }
        let classes = examples.target.classes;
        let has_class = classes.len() <= 2 || self.positive.is_some();
        Setting::Positive.require(
            has_class,
            "not given",
            "named, as a direction is for one class and there are more than two",
        )?;
        let header = Table::new(
            examples
                .names
                .iter()
                .map(|name| Column::numbers(name, []))
                .collect(),
        )?;
        let header = Reader::from_table(header);
        for (name, direction) in &self.directions {
            for named in header.fields(&[name], Kind::Verbatim)? {
                let Some(column) = examples.fields.iter().position(|it| it.name == named.name)
                else {
                    continue;
                };
                let refuse = |holds: bool, expected: &str| {
                    Setting::Direction.require(holds, quoted(&named.name), expected)
                };
                refuse(
                    examples.fields[column].kind.is_numeric(),
                    "one of numbers or dates; give ordered categories as numbers",
                )?;
                refuse(
                    column < dense_columns(examples.features),
                    "one that is mostly filled",
                )?;
                refuse(
                    all.iter()
                        .all(|it| it.column != column || it.direction == *direction),
                    "either increasing or decreasing",
                )?;
                all.push(Directed {
                    column,
                    direction: *direction,
                });
            }
        }
        all.sort_by_key(|it| it.column);
        all.dedup();
        Ok(all)
    }
}

impl Directed {
    /// For a `class`, and a curve with these `knots` over some `cells` of the column.
    pub(super) fn monotone(self, class: usize, knots: &[f32], cells: &[f32]) -> Monotone {
        let mut masses = vec![1.0; knots.len()];
        let halves = Vec::from_iter(knots.windows(2).map(|it| it[0].midpoint(it[1])));
        for &cell in cells
            .iter()
            .filter(|it| it.is_finite() && !knots.is_empty())
        {
            masses[halves.partition_point(|&it| it < cell)] += 1.0;
        }
        Monotone {
            column: self.column,
            rises: self.direction == Direction::Increasing,
            class,
            masses,
        }
    }
}
