//! From the inputs to the sum of each row's terms, in single precision.

use std::collections::BTreeMap;

use icc_knn::{Curve, Embedding};
use icc_knn::{
    Model,
    encoding::{Code, Derived},
};

use crate::{
    Error,
    categories::look_up,
    dates,
    graph::{Graph, Value},
    numbers::{Numbers, is_nan, word_code},
    proto::DataType::{Double, Float},
    text::sum_of_lines,
};

/// The sum of the columns' curves, and each row's doubt.
pub fn along_curves<'g>(
    graph: &'g Graph,
    model: &Model,
    embedding: &Embedding,
    inputs: &[Value<'g>],
) -> Result<[Value<'g>; 2], Error> {
    let (codes, width) = (model.encoding().codes(), embedding.dimensions());
    let surrogates = model.doubts().iter().filter_map(|it| it.surrogate);
    let idle = Vec::from_iter(surrogates.map(|it| Curve::number(it.column, Vec::new(), width)));
    let curves = idle
        .iter()
        .chain(embedding.curves())
        .map(|it| (it.column, it));
    // Each term has the doubt as its last coordinate.
    let (mut terms, mut numeric) = (Vec::new(), Vec::new());
    for (place, curve) in BTreeMap::from_iter(curves) {
        let (column, derived) = model.encoding().owner(place);
        let (input, doubt) = (
            inputs[column],
            model.doubts().iter().find(|it| it.column == place),
        );
        let table = || {
            let [if_new, if_blank] = doubt.map_or([0.0; 2], |it| [it.if_new, it.if_blank]);
            let mut table = [&vec![0.0; width][..], &[if_new], curve.blank(), &[if_blank]].concat();
            table.extend(curve.values().flat_map(|it| it.iter().chain([&0.0])));
            table
        };
        match (derived, &codes[column]) {
            (Some(Derived::Part(part)), _) => terms.push(match part.categories() {
                Some(count) => graph
                    .matrix(&table(), width + 1)
                    .rows_at(dates::category_rows(part, count, input))
                    .cast(Double),
                None => {
                    let cells = Numbers::of_cells(dates::number(part, input), is_nan(input));
                    without_doubt(numbers_along_curves(&cells, &[(curve, 0.0)], width))
                }
            }),
            (_, Code::Number(code)) => numeric.push((curve, code.encode(f64::NAN))),
            (_, Code::Category(code)) => {
                terms.push(look_up(model, column, code, input, &table(), width + 1)?.cast(Double))
            }
        }
    }
    for (column, code) in codes.iter().enumerate() {
        if let Some(lexicon) = code.lexicon().filter(|_| code.word_cells() > 0) {
            let (places, dense) = (
                model.encoding().derived_cells(column),
                embedding.dense_columns(),
            );
            let lines = embedding
                .sparse_lines()
                .block()
                .slice(places.start - dense..places.end - dense);
            terms.push(without_doubt(
                sum_of_lines(lexicon, inputs[column], lines.values(), width).cast(Double),
            ));
        }
    }
    let used = Vec::from_iter(numeric.iter().map(|(curve, _)| curve.column));
    if let Some(mut numbers) = Numbers::of(graph, model, inputs, &used) {
        let doubts = numbers.resolve(model).cast(Double);
        terms.push(graph.concat(&[numbers_along_curves(&numbers, &numeric, width), doubts]));
    }
    let sum = terms.into_iter().reduce(|sum, term| sum + term);
    let sum = sum.expect("a curve").cast(Float);
    Ok([sum, sum.columns([width])])
}

fn without_doubt(term: Value<'_>) -> Value<'_> {
    term.graph
        .concat(&[term, term.columns([0]) * term.graph.scalar(0.0)])
}

/// Each of `curves` comes with the scaled median, which stands in for a blank.
///
/// Interpolation is a sum of ramps that each rise from 0 to 1 between two knots, so all columns
/// together take one matrix product.
fn numbers_along_curves<'g>(
    numbers: &Numbers<'g>,
    curves: &[(&Curve, f32)],
    width: usize,
) -> Value<'g> {
    let (mut lines, mut blanks, mut rises) = (Vec::new(), Vec::new(), Vec::new());
    let (mut owners, mut starts, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
    let (mut worded, mut codes, mut words) = (Vec::new(), Vec::new(), Vec::new());
    let mut base = vec![0.0; width];
    for (owner, &(curve, median)) in curves.iter().enumerate() {
        let (knots, vectors) = (
            curve.knots().unwrap_or_default(),
            Vec::from_iter(curve.values()),
        );
        lines.extend_from_slice(curve.line());
        // A blank adds its own vector, and takes back what the median added.
        let mut blank = vec![0.0; width];
        add(&mut blank, 1.0, curve.blank());
        add(&mut blank, -f64::from(median), curve.line());
        if let Some(first) = vectors.first() {
            add(&mut base, 1.0, first);
            add(&mut blank, -1.0, first);
        }
        for (knots, ends) in knots.windows(2).zip(vectors.windows(2)) {
            let (start, length) = (f64::from(knots[0]), f64::from(knots[1] - knots[0]));
            let rise = Vec::from_iter(ends[1].iter().zip(ends[0]).map(|(to, from)| to - from));
            let ramp = ((f64::from(median) - start) / length).clamp(0.0, 1.0);
            add(&mut blank, -ramp, &rise);
            owners.push(owner);
            starts.push(start);
            lengths.push(length);
            rises.extend(rise);
        }
        blanks.extend(blank);
        for (place, word) in curve.words().enumerate() {
            worded.push(owner);
            codes.push(word_code(place));
            words.extend(
                word.iter()
                    .zip(curve.blank())
                    .map(|(own, blank)| own - blank),
            );
        }
    }

    let (graph, scaled) = (numbers.scaled.graph, numbers.scaled.cast(Double));
    let is_blank = numbers.is_blank.cast(Double);
    let mut sum = scaled.op("MatMul", &[graph.matrix(&lines, width).cast(Double)])
        + is_blank.op("MatMul", &[graph.matrix(&blanks, width)])
        + graph.vector(base);
    if !worded.is_empty() {
        let is_word = (numbers.given.columns(worded)).op("Equal", &[graph.vector(codes)]);
        let words = graph.matrix(&words, width).cast(Double);
        sum = sum + is_word.cast(Double).op("MatMul", &[words]);
    }
    if owners.is_empty() {
        return sum;
    }
    let ramps = (scaled.columns(owners) - graph.vector(starts)) / graph.vector(lengths);
    let rises = graph.matrix(&rises, width).cast(Double);
    sum + ramps.clip(0.0, 1.0).op("MatMul", &[rises])
}

fn add(sum: &mut [f64], factor: f64, vector: &[f32]) {
    (sum.iter_mut().zip(vector)).for_each(|(sum, &value)| *sum += factor * f64::from(value));
}

/// The columns' coordinates, one after another, for a model without curves.
pub fn encoded<'g>(
    graph: &'g Graph,
    model: &Model,
    inputs: &[Value<'g>],
) -> Result<Value<'g>, Error> {
    let (codes, ranges) = (
        model.encoding().codes(),
        Vec::from_iter(model.encoding().ranges()),
    );
    // What the parts hold side by side: first the numbers, and then each category's indicators.
    let (mut parts, mut coordinates) = (Vec::new(), Vec::new());
    if let Some(numbers) = Numbers::of(graph, model, inputs, &Vec::from_iter(0..codes.len())) {
        parts.push(numbers.scaled);
        coordinates.extend(numbers.columns.iter().map(|&column| ranges[column].start));
    }
    for (column, (code, range)) in codes.iter().zip(ranges).enumerate() {
        let Code::Category(code) = code else { continue };
        // A new category and a blank are zeros, and all rare categories share the last row.
        let width = range.len();
        let mut table = vec![0.0; (code.categories.len() + 3) * width];
        for (place, indicators) in table.chunks_mut(width).skip(2).enumerate() {
            code.encode(place, indicators);
        }
        parts.push(look_up(model, column, code, inputs[column], &table, width)?);
        coordinates.extend(range);
    }
    let mut order = Vec::from_iter(0..coordinates.len());
    order.sort_by_key(|&at| coordinates[at]);
    Ok(graph.concat(&parts).columns(order))
}
