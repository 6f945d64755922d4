//! The training rows that each prototype stands for.

use icc_kernels::Points;

use super::Predictor;
use crate::learn::Examples;

/// Per prototype, the weighted share of the examples on which it has the strongest vote and, in a learnt space,
/// the mean encoded point of those of its own class. One that has none takes its class's mean.
pub(crate) fn describe(
    predictor: &Predictor,
    examples: &Examples<'_>,
    cells: &Points,
) -> (Vec<f32>, Option<Points>) {
    let (classifier, encoding) = (&predictor.classifier, &predictor.encoding);
    let count = classifier.classes().len();
    let mut shares = vec![0.0; count];
    let mut sums = vec![(0.0, vec![0.0; encoding.width()]); count + examples.class_count];
    let mut rows = 0..;
    for cells in cells.block().chunks(1 << 14) {
        let strongest = classifier.strongest(predictor.places(cells).block());
        let points = encoding.points_of_cells(cells);
        for ((prototype, point), row) in strongest.into_iter().zip(points.iter()).zip(&mut rows) {
            let (class, weight) = (
                examples.labels[row],
                examples.weights.map_or(1.0, |it| it[row]),
            );
            shares[prototype] += f64::from(weight);
            let own = (classifier.classes()[prototype] == class).then_some(prototype);
            for at in own.into_iter().chain([count + class as usize]) {
                sums[at].0 += weight;
                (sums[at].1.iter_mut().zip(point)).for_each(|(sum, it)| *sum += weight * it);
            }
        }
    }
    let total: f64 = shares.iter().sum();
    let mean = |(at, &class): (usize, &u32)| {
        let (weight, sums) = &sums[if sums[at].0 > 0.0 {
            at
        } else {
            count + class as usize
        }];
        sums.iter().map(move |sum| sum / weight)
    };
    let means = classifier.classes().iter().enumerate().flat_map(mean);
    let typical =
        (predictor.embedding.as_ref()).map(|_| Points::new(means.collect(), encoding.width()));
    (
        shares.iter().map(|it| (it / total) as f32).collect(),
        typical,
    )
}
