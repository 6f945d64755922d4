//! Matches the labels of new rows to a model's classes.

use icc_table::{Vocabulary, quoted};

use super::Dataset;

impl Dataset {
    /// Renames each class that is one of `known` in another spelling, and notes it.
    pub(crate) fn spell_classes_as(&mut self, known: &[String]) {
        let (vocabulary, summary) = (Vocabulary::new(known), &mut self.summary);
        let mut class_rows: Vec<usize> = Vec::new();
        let (mut classes, mut places): (Vec<String>, Vec<u32>) = Default::default();
        for (own, &rows) in summary.classes.iter().zip(&summary.class_rows) {
            let name = vocabulary.class(own).map_or(own, |place| &known[place]);
            if name.trim_end_matches(".0") != own.trim_end_matches(".0") {
                let note = format!(
                    "took the label {} for the class {}",
                    quoted(own),
                    quoted(name)
                );
                summary.notes.push(note);
            }
            let place = classes
                .iter()
                .position(|class| class == name)
                .unwrap_or_else(|| {
                    classes.push(name.clone());
                    class_rows.push(0);
                    classes.len() - 1
                });
            class_rows[place] += rows;
            places.push(place as u32);
        }
        (summary.classes, summary.class_rows) = (classes, class_rows);
        for label in &mut self.labels {
            *label = places[*label as usize];
        }
    }
}
