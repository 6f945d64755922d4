//! Grouping by class.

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
