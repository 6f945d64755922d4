//! From a row's sum to its amount and the ends of its interval.

use icc_knn::{AmountScale, Blend, Spread};

use crate::{graph::Value, proto::DataType::Double, vote::evidence};

pub const OUTPUTS: [&str; 3] = ["prediction", "low", "high"];

/// One column for each of those, from the rows' sums and doubts. The ends have these `ratios` to the spread.
pub fn with_interval<'g>(
    [sums, doubts]: [Value<'g>; 2],
    blend: &Blend,
    scale: &AmountScale,
    ratios: [f64; 2],
) -> [Value<'g>; 3] {
    let (graph, scores) = (sums.graph, evidence(sums, blend));
    let scaled = blend.link().map_or(scores, |link| {
        let [low, high] = link.score_bounds();
        let bounded = scores.clip(low, high);
        if link.multiplies {
            bounded.op("Exp", &[])
        } else {
            bounded
        }
    });
    let mut logarithms = sums.columns([blend.points().end]);
    if let Some(Spread {
        knots,
        logarithms: values,
    }) = blend.spread()
    {
        logarithms = logarithms + graph.scalar(values[0]);
        if let [_, _, ..] = knots[..] {
            let steps = |values: &[f32]| graph.vector(values.windows(2).map(|it| it[1] - it[0]));
            let ramps =
                (scores - graph.vector(knots[..knots.len() - 1].iter().copied())) / steps(knots);
            logarithms = logarithms + (ramps.clip(0_f32, 1_f32) * steps(values)).row_sums();
        }
    }
    let spreads = logarithms
        .clip(-Spread::FARTHEST, Spread::FARTHEST)
        .op("Exp", &[]);
    let spreads = (spreads * spreads + doubts).op("Sqrt", &[]).cast(Double);
    let bounded = |amounts: Value<'g>| match scale.is_never_negative {
        true => amounts.op("Max", &[graph.scalar(0.0)]),
        false => amounts,
    };
    let predictions =
        bounded(scaled.cast(Double) * graph.scalar(scale.unit) + graph.scalar(scale.offset));
    let [low, high] =
        ratios.map(|it| bounded(predictions + spreads * graph.scalar(it * scale.unit)));
    [predictions, low, high]
}
