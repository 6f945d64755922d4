//! Labelled rows, from the fixtures or from the user's folder.

use std::path::PathBuf;

use anyhow::{Context, Result};
use fcm_core::{Clustering, Points};
use icc::{Contingency, Index};
use icc_knn::{DataOptions, Dataset};

use crate::shell::root;

/// Rows in their own units, and classes numbered from 0.
#[derive(Clone)]
pub struct Labelled {
    pub points: Points,
    pub classes: Vec<u32>,
}

impl Labelled {
    pub fn of(data: &Dataset) -> Result<Self> {
        let columns = data.features().columns();
        let mut points = Points::zeros(data.rows(), columns.len());
        for (index, column) in columns.iter().enumerate() {
            let numbers = column.values.as_numbers();
            let numbers = numbers.with_context(|| format!("{:?} is not numeric", column.name))?;
            for (row, &number) in numbers.iter().enumerate() {
                points.row_mut(row)[index] = number as f32;
            }
        }
        Ok(Self {
            points,
            classes: data.labels().to_vec(),
        })
    }

    pub fn class_count(&self) -> usize {
        self.classes
            .iter()
            .max()
            .map_or(0, |&last| last as usize + 1)
    }

    pub fn class_means(&self) -> Points {
        let mut means = Points::zeros(self.class_count(), self.points.columns());
        let mut sizes = vec![0.0; means.rows()];
        for (row, &class) in self.points.iter().zip(&self.classes) {
            sizes[class as usize] += 1.0;
            for (mean, value) in means.row_mut(class as usize).iter_mut().zip(row) {
                *mean += (value - *mean) / sizes[class as usize];
            }
        }
        means
    }

    pub fn dataset(&self) -> Result<Dataset> {
        Ok(Dataset::from_rows(
            self.points.values(),
            self.points.columns(),
            &self.classes,
        )?)
    }

    /// An external index of the clustering, each row counting for its largest membership.
    pub fn score(&self, clustering: &Clustering, index: Index) -> Result<Option<f64>> {
        let labels = hard_labels(clustering, &self.points);
        Ok(Contingency::of(&self.classes, &labels, None)?.score(index))
    }
}

/// Each row's cluster of largest membership, even if it is noise.
pub fn hard_labels(clustering: &Clustering, points: &Points) -> Vec<u32> {
    let memberships = clustering.memberships(points.block());
    memberships
        .iter()
        .map(|row| fknn::winner(row) as u32)
        .collect()
}

/// Where to look for what the fixtures lack.
pub struct Folder(pub Option<PathBuf>);

impl Folder {
    /// A set that is among the fixtures.
    pub fn fixture(name: &str) -> Result<Labelled> {
        Self(None)
            .load(name)?
            .with_context(|| format!("the fixture {name}.csv is missing"))
    }

    /// `None`, with a note, if the set is not at hand.
    pub fn load(&self, name: &str) -> Result<Option<Labelled>> {
        let folders = [Some(root().join("fixtures")), self.0.clone()];
        let mut paths = folders
            .iter()
            .flatten()
            .map(|folder| folder.join(format!("{name}.csv")));
        let Some(path) = paths.find(|path| path.is_file()) else {
            eprintln!("skipping {name}: give --data a folder with {name}.csv");
            return Ok(None);
        };
        let data = Dataset::open(&path, &DataOptions::default())?;
        Labelled::of(&data)
            .with_context(|| path.display().to_string())
            .map(Some)
    }
}
