//! Grouping rows by class, and scoring their memberships.

/// The places at which each class stands in `classes`.
pub fn by_class(classes: &[u32], class_count: usize) -> Vec<Vec<usize>> {
    let mut sizes = vec![0; class_count];
    classes.iter().for_each(|&class| sizes[class as usize] += 1);
    let mut members: Vec<_> = sizes.into_iter().map(Vec::with_capacity).collect();
    for (place, &class) in classes.iter().enumerate() {
        members[class as usize].push(place);
    }
    members
}

/// A vote can give the true class nothing at all; this keeps its log-loss finite.
const LEAST_MEMBERSHIP: f32 = 1e-4;

/// The log-loss of a row with this membership in its true class, which counts as at least 1e-4.
pub fn log_loss(membership: f32) -> f64 {
    -f64::from(membership.max(LEAST_MEMBERSHIP).ln())
}
