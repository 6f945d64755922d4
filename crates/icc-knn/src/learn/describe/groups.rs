//! The rows that each prototype stands for.

use fknn::{Classifier, by_class};
use icc_kernels::Points;
use rayon::prelude::*;

/// A prototype of fewer rows is described by this many, so that its medians give no row away.
const FEWEST_ROWS: usize = 5;

/// Rows are places in a sample.
pub(super) struct Groups {
    pub classes: Vec<Vec<usize>>,
    /// The rows that describe each prototype.
    pub prototypes: Vec<Vec<usize>>,
    /// Per prototype, the share of all rows that it stands for.
    pub shares: Vec<f32>,
    pub purities: Vec<f32>,
}

impl Groups {
    /// A row is stood for by the strongest voter of its own class, and attracted by that of the class that
    /// it `answers`. A prototype that attracts no row has the purity of those on which it leads its class.
    pub fn of(
        classifier: &Classifier,
        places: &Points,
        [labels, answers]: [&[u32]; 2],
        weights: &[f32],
    ) -> Self {
        let (owners, class_count) = (classifier.classes(), classifier.class_count());
        // `sum` would give no rows the weight −0.
        let weight = |rows: &[usize]| {
            rows.iter()
                .fold(0.0, |sum, &row| sum + f64::from(weights[row]))
        };
        let purity = |rows: &[usize], class: u32| {
            let own = Vec::from_iter(rows.iter().copied().filter(|&row| labels[row] == class));
            (weight(&own) / weight(rows).max(f64::MIN_POSITIVE)) as f32
        };
        let classes = by_class(labels, class_count);
        let total: f64 = classes.iter().map(|rows| weight(rows)).sum();
        let answered = by_class(answers, class_count);

        let of_class = |((own, rows), answered): ((&Vec<usize>, &Vec<usize>), &Vec<usize>)| {
            if own.is_empty() {
                return Vec::new();
            }
            let (voters, own_places) = (classifier.select(own), places.select(rows));
            let led = std::cell::LazyCell::new(|| led_by_each(&voters, places));
            let stood_for = led_by_each(&voters, &own_places);
            let attracted = led_by_each(&voters, &places.select(answered));
            let members = Classifier::new(own_places, vec![0; rows.len()], 1).ok();
            let describe = |(at, group): (usize, Vec<usize>)| {
                let prototype = own[at];
                let mut group = Vec::from_iter(group.into_iter().map(|member| rows[member]));
                let share = (weight(&group) / total) as f32;
                if let Some(members) = members.as_ref().filter(|_| group.len() < FEWEST_ROWS) {
                    let nearest = members.nearest(voters.prototypes().row(at), FEWEST_ROWS);
                    let mut more = Vec::from_iter(nearest.iter().map(|it| rows[it.0]));
                    more.retain(|row| !group.contains(row));
                    group.extend(more);
                    group.truncate(FEWEST_ROWS);
                }
                let judged = match attracted[at].as_slice() {
                    [] => led[at].clone(),
                    attracted => attracted.iter().map(|&row| answered[row]).collect(),
                };
                (
                    prototype,
                    (group, (share, purity(&judged, owners[prototype]))),
                )
            };
            stood_for.into_iter().enumerate().map(describe).collect()
        };
        let owned = by_class(owners, class_count);
        let mut all = Vec::from_par_iter(
            owned
                .par_iter()
                .zip(&classes)
                .zip(&answered)
                .flat_map_iter(of_class),
        );
        all.sort_by_key(|(prototype, _)| *prototype);
        let (prototypes, (shares, purities)) = all.into_iter().map(|(_, facts)| facts).unzip();
        Self {
            classes,
            prototypes,
            shares,
            purities,
        }
    }
}

/// For each prototype, the rows on which its vote is the strongest.
fn led_by_each(classifier: &Classifier, places: &Points) -> Vec<Vec<usize>> {
    let strongest = classifier.strongest(places.block()).into_iter();
    let strongest = Vec::from_iter(strongest.map(|at| at as u32));
    by_class(&strongest, classifier.classes().len())
}
