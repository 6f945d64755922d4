//! From a row of words to its category, and to the sum of its words' lines.

use icc_kernels::random_stream;
use icc_knn::encoding::{CategoryCode, Lexicon};
use rand::RngExt;

use crate::{
    categories::{BLANK, FIRST_CATEGORY, NEW},
    graph::{Value, int, ints, strings},
    proto::DataType::{Double, Float, Int64},
};

/// Zero for padding, one more than its place for each of some `words`, and `unknown` for others.
fn numbers<'g>(input: Value<'g>, words: &[String], unknown: usize) -> Value<'g> {
    let keys = [String::new()].into_iter().chain(words.iter().cloned());
    let encoder = vec![
        strings("keys_strings", keys.collect()),
        ints("values_int64s", 0..=words.len()),
        int("default_int64", unknown as i64),
    ];
    input.with("LabelEncoder", encoder)
}

/// Each text's row in a table of categories. A graph cannot join words, so it goes by a checksum:
/// the sum of their numbers, each times a random factor for its position.
pub fn category_rows<'g>(code: &CategoryCode, lexicon: &Lexicon, input: Value<'g>) -> Value<'g> {
    let (graph, words, random) = (input.graph, lexicon.words.len(), &mut random_stream(0, 0));
    // Whole numbers stay exact in double precision below 2⁵³.
    let largest = (1 << 52) / (Lexicon::LONGEST_CATEGORY * (words + 1));
    let factors =
        Vec::from_iter((0..Lexicon::LONGEST_CATEGORY + 2).map(|_| random.random_range(1..largest)));
    let checksum = |place: usize| {
        let spelling = lexicon
            .spelling(code.name(place))
            .filter(|it| !it.is_empty() && Some(place) != lexicon.other)?;
        let terms = spelling
            .iter()
            .zip(&factors[1..])
            .map(|(&word, factor)| (word as usize + 1) * factor);
        Some((terms.sum::<usize>(), FIRST_CATEGORY + place))
    };
    let (keys, rows): (Vec<_>, Vec<_>) = [(0, BLANK)]
        .into_iter()
        .chain((0..code.count()).filter_map(checksum))
        .unzip();

    let numbers = numbers(input, &lexicon.words, words + 1).cast(Double);
    let positions = numbers.clip(0.0, 1.0).op("CumSum", &[graph.scalar(1_i64)]);
    let positions = positions.clip(0.0, (factors.len() - 1) as f64).cast(Int64);
    let sums = (numbers
        * graph
            .vector(factors.iter().map(|&it| it as f64))
            .rows_at(positions))
    .row_sums();
    let otherwise = lexicon.other.map_or(NEW, |place| FIRST_CATEGORY + place);
    let encoder = vec![
        ints("keys_int64s", keys),
        ints("values_int64s", rows),
        int("default_int64", otherwise as i64),
    ];
    sums.cast(Int64).with("LabelEncoder", encoder)
}

/// `lines` has so many numbers for each of the text's cells.
pub fn sum_of_lines<'g>(
    lexicon: &Lexicon,
    input: Value<'g>,
    lines: &[f32],
    width: usize,
) -> Value<'g> {
    let (graph, weights) = (input.graph, lexicon.weights());
    let (unknown, (lines, of_length)) = (weights.len() + 1, lines.split_at(weights.len() * width));
    let slice = |all: Value<'g>, from: i64, to: i64| {
        all.op("Slice", &[from, to, 1].map(|it| graph.vector([it])))
    };
    let words = numbers(input, &lexicon.words[..weights.len()], unknown);
    let length = words.cast(Float).clip(0_f32, 1.0).row_sums();
    let zeros = (length * graph.scalar(0_f32)).cast(Int64);
    let length = length.clip(1_f32, f32::MAX) / graph.scalar(lexicon.usual_length);

    let mut pairs = Vec::from_iter(lexicon.pairs().map(|(pair, own)| {
        let [first, second] = pair.map(|word| word as usize + 1);
        (first * (unknown + 1) + second, own as usize + 1)
    }));
    pairs.push((0, 0));
    pairs.sort_unstable();
    let (keys, values): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
    let encoder = vec![
        ints("keys_int64s", keys),
        ints("values_int64s", values),
        int("default_int64", 0),
    ];
    let next = slice(graph.concat(&[words, zeros]), 1, i64::MAX);
    let pairs = (words * graph.scalar(unknown as i64 + 1) + next).with("LabelEncoder", encoder);

    // In falling order, a term's last copy is greater than the next number. The last pair is zero.
    let terms = graph.concat(&[words, pairs]).cast(Float);
    let sorted = terms.op(
        "TopK",
        &[terms.op("Shape", &[]).rows_at(graph.vector([1_i64]))],
    );
    let (own, next) = (slice(sorted, 0, -1), slice(sorted, 1, i64::MAX));
    let (places, counts) = (own.cast(Int64), own.op("Greater", &[next]).cast(Float));
    let cells = graph
        .vector([&[0.0], weights, &[0.0]].concat())
        .rows_at(places)
        * counts;
    let cells = cells / length.op("Sqrt", &[]).op("Sqrt", &[]);
    let nothing = &vec![0.0; width][..];
    let lines = graph
        .matrix(&[nothing, lines, nothing].concat(), width)
        .rows_at(places);
    let sums = cells
        .op("Unsqueeze", &[graph.vector([1_i64])])
        .op("MatMul", &[lines])
        .squeezed();
    let is_filled = words.cast(Float).row_sums().clip(0_f32, 1.0);
    sums + is_filled * length.op("Log", &[]) * graph.vector(of_length.iter().copied())
}
