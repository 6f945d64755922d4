//! From a row's sum to its memberships and its class.

use std::ops::Range;

use icc_kernels::{
    Points,
    simd::{FARTHEST, LEAST_DISTANCE},
};
use icc_knn::{Blend, Classifier, Model};

use crate::{
    graph::{Value, body, int, ints, strings},
    proto::DataType::{Double, Float},
};

/// A squared distance below this share of `|z|² + |v|²` is rounding, and so zero.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// The logarithm of the strength of a prototype that does not vote.
const SILENT: f32 = -1e35;

/// Rows × prototypes, as `|z|² − 2z·v + |v|²` in double precision.
pub fn distances_by_product<'g>(places: Value<'g>, prototypes: &Points) -> Value<'g> {
    let (graph, places) = (places.graph, places.cast(Double));
    let norm = |point: &[f32]| point.iter().map(|&it| f64::from(it).powi(2)).sum::<f64>();
    let norms = (places * places).row_sums() + graph.vector(prototypes.iter().map(norm));
    let transposed = graph.matrix(prototypes.transposed().values(), prototypes.rows());
    let products = places.op("MatMul", &[transposed.cast(Double) * graph.scalar(2.0)]);
    let distances = norms - products;
    let is_zero = distances.op("Less", &[norms * graph.scalar(ROUNDING)]);
    is_zero.select(graph.scalar(0.0), distances).cast(Float)
}

/// The same, a coordinate at a time and rounded as the classifier's own fused multiply-add is.
///
/// This is slower. But among rows on a grid many distances differ only by rounding, which then
/// decides who is among the k nearest.
pub fn distances_by_coordinate<'g>(places: Value<'g>, prototypes: &Points) -> Value<'g> {
    let (graph, count) = (places.graph, prototypes.rows());
    let (step, shape) = (graph.inner("coordinate"), [None, Some(count)]);
    let sums = step.parameter(Float, &shape);
    let own = step.parameter(Float, &[None]);
    let theirs = step.parameter(Float, &[Some(count)]);
    let differences = (own.op("Unsqueeze", &[step.vector([1_i64])]) - theirs).cast(Double);
    let sums = (differences * differences + sums.cast(Double)).cast(Float);
    step.output(None, sums, Float, &shape);

    let zeros = places.columns([0]) * graph.vector(vec![0_f32; count]);
    let transposed = graph.matrix(prototypes.transposed().values(), count);
    let inputs = [zeros, places.op("Transpose", &[]), transposed];
    graph.apply("Scan", &inputs, vec![body(step), int("num_scan_inputs", 2)])
}

fn vote<'g>(sums: Value<'g>, classifier: &Classifier, space: Range<usize>) -> Value<'g> {
    memberships(
        distances_by_product(sums.columns(space), classifier.prototypes()),
        classifier,
    )
}

/// Rows × classes, or the scores of an amount in one column.
pub fn evidence<'g>(sums: Value<'g>, blend: &Blend) -> Value<'g> {
    let graph = sums.graph;
    let mut evidence = graph.vector(blend.intercepts().iter().copied());
    if !blend.points().is_empty() {
        evidence = evidence + sums.columns(blend.points());
    }
    for (own, space) in blend
        .votes()
        .iter()
        .zip(blend.spaces())
        .filter(|it| it.0.weight > 0.0 || blend.points().is_empty())
    {
        let answers = vote(sums, &own.classifier, space);
        let answers = blend
            .link()
            .map_or_else(|| answers.op("Log", &[]), |_| answers);
        evidence = evidence + answers * graph.scalar(own.weight);
    }
    evidence
}

/// Rows × classes, from the rows' sums and doubts.
pub fn blended<'g>([sums, doubts]: [Value<'g>; 2], blend: &Blend) -> Value<'g> {
    if blend.is_lone() {
        return vote(sums, blend.lead(), 0..blend.points().start);
    }
    let (graph, evidence) = (sums.graph, evidence(sums, blend));
    let evidence = evidence / (doubts + graph.scalar(1_f32)).op("Sqrt", &[]);
    with_floor(
        (evidence + graph.vector(blend.log_priors().iter().copied())).op("Softmax", &[]),
        blend.lead(),
    )
}

fn with_floor<'g>(shares: Value<'g>, classifier: &Classifier) -> Value<'g> {
    let (graph, floor) = (shares.graph, classifier.floor());
    shares * graph.scalar(1.0 - floor * classifier.class_count() as f32) + graph.scalar(floor)
}

/// Rows × classes, or the mean of the values, from the squared distances.
pub fn memberships<'g>(distances: Value<'g>, classifier: &Classifier) -> Value<'g> {
    let (graph, k, classes) = (distances.graph, classifier.k(), classifier.class_count());
    let distances = distances.clip(LEAST_DISTANCE, FARTHEST);
    let (last, seats) = if k < classifier.classes().len() {
        let inputs = [distances, graph.vector([k as i64])];
        let nearest = graph.apply("TopK", &inputs, vec![int("largest", 0)]);
        let last = nearest.columns([k - 1]);
        // Those that tie for the last places share them.
        let closer = distances.op("Less", &[last]).cast(Float);
        let tied = distances.op("Equal", &[last]).cast(Float);
        let tie_share = (graph.scalar(k as f32) - closer.row_sums()) / tied.row_sums();
        (last, Some(closer + tied * tie_share))
    } else {
        (graph.scalar(FARTHEST), None)
    };
    // Prototypes at distance zero silence all others.
    let nearest = distances.with("ReduceMin", vec![ints("axes", [1])]);
    let is_on_one = nearest.op("LessOrEqual", &[graph.scalar(LEAST_DISTANCE)]);
    let is_voting = distances.op("LessOrEqual", &[is_on_one.select(nearest, last)]);

    let exponent = graph.scalar((1.0 / (classifier.m() - 1.0)) as f32);
    let log_weights = graph.vector(classifier.log_weights().iter().copied());
    let strengths = log_weights - distances.op("Log", &[]) * exponent;
    let votes = (is_voting.select(strengths, graph.scalar(SILENT))).op("Softmax", &[]);
    let votes = seats.map_or(votes, |seats| votes * seats);

    if !classifier.values().is_empty() {
        return votes.op("MatMul", &[graph.matrix(classifier.values(), 1)]) / votes.row_sums();
    }
    let owners = Vec::from_iter(classifier.classes().iter().map(|&it| i64::from(it)));
    let is_own = (graph.matrix(&owners, 1)).op("Equal", &[graph.vector(0..classes as i64)]);
    let totals = votes.op("MatMul", &[is_own.cast(Float)]);
    with_floor(totals / totals.row_sums(), classifier)
}

/// The name of each row's predicted class.
pub fn labels<'g>(memberships: Value<'g>, model: &Model) -> Value<'g> {
    let (graph, classes) = (memberships.graph, model.classes());
    let mut ranks = memberships;
    if let Some(rule) = model.threshold() {
        // The class goes above or below all others.
        let threshold = graph.scalar(rule.membership as f32);
        let shifts = (memberships.op("GreaterOrEqual", &[threshold]))
            .select(graph.scalar(2_f32), graph.scalar(-2_f32));
        let is_ruled = classes.iter().map(|class| f32::from(*class == rule.class));
        ranks = ranks + shifts * graph.vector(is_ruled);
    }
    let winners = ranks.with("ArgMax", vec![int("axis", 1), int("keepdims", 0)]);
    let encoder = vec![
        ints("keys_int64s", 0..classes.len()),
        strings("values_strings", classes.to_vec()),
    ];
    winners.with("LabelEncoder", encoder)
}
