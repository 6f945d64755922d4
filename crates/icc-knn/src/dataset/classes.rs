//! Matches the labels of new rows to a model's classes.

use icc_table::{Text, Vocabulary, quoted};

use super::Dataset;

impl Dataset {
    /// Renames each class that is one of `known` in another spelling, and notes it.
    pub(crate) fn spell_classes_as(&mut self, known: &[String]) {
        if self.amounts.is_some() {
            return;
        }
        let (vocabulary, summary) = (Vocabulary::new(known), &mut self.summary);
        let spell = |own: &String| {
            let name = vocabulary.class(own).map_or(own, |place| &known[place]);
            if name.trim_end_matches(".0") != own.trim_end_matches(".0") {
                let (own, name) = (quoted(own), quoted(name));
                (summary.notes).push(format!("took the label {own} for the class {name}"));
            }
            Some(name.clone())
        };
        // Classes that come to have one name become one level.
        let spelt: Text = summary.classes.iter().map(spell).collect();
        let mut class_rows = vec![0; spelt.levels().len()];
        for (&place, rows) in spelt.codes().iter().zip(&summary.class_rows) {
            class_rows[place as usize] += rows;
        }
        (summary.classes, summary.class_rows) = (spelt.levels().to_vec(), class_rows);
        for label in &mut self.labels {
            *label = spelt.codes()[*label as usize];
        }
    }
}
