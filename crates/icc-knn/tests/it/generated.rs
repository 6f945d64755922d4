//! Seeded tables, and what a model of them scores.

use icc_kernels::{Random, random_stream, standard_normal};
use icc_knn::{Column, Dataset, Model, Predictions, Table, Trainer};

/// One row's numbers, in which NaN is a blank, its categories, and its class.
pub type Row = (Vec<f64>, Vec<String>, usize);

pub fn noise(columns: usize, random: &mut Random) -> Vec<f64> {
    (0..columns).map(|_| standard_normal(random)).collect()
}

pub struct Generated {
    pub features: Table,
    pub classes: Vec<usize>,
}

impl Generated {
    pub fn new(rows: usize, seed: u64, make: impl Fn(usize, &mut Random) -> Row) -> Self {
        let random = &mut random_stream(seed, 0);
        let rows: Vec<Row> = (0..rows).map(|row| make(row, random)).collect();
        let number = |at| {
            Column::numbers(
                format!("x{at}"),
                Vec::from_iter(rows.iter().map(|it| it.0[at])),
            )
        };
        let category = |at| Column::text(format!("c{at}"), rows.iter().map(|it| &it.1[at]));
        let columns = (0..rows[0].0.len())
            .map(number)
            .chain((0..rows[0].1.len()).map(category));
        Self {
            features: Table::new(columns.collect()).unwrap(),
            classes: rows.iter().map(|row| row.2).collect(),
        }
    }

    pub fn dataset(&self) -> Dataset {
        Dataset::new(self.features.clone(), &self.classes, None).unwrap()
    }

    pub fn train(&self, trainer: &Trainer) -> Model {
        trainer.train(&self.dataset()).unwrap().model
    }

    pub fn answers(&self, model: &Model) -> Predictions {
        model.predict(&self.features).unwrap()
    }

    /// The accuracy and the log-loss.
    pub fn score(&self, model: &Model) -> (f64, f64) {
        let (mut hits, mut loss) = (0.0, 0.0);
        for (answer, &class) in self.answers(model).iter().zip(&self.classes) {
            hits += f64::from(answer.index == class);
            loss -= f64::from(answer.memberships[class]).ln();
        }
        let rows = self.classes.len() as f64;
        (hits / rows, loss / rows)
    }
}
