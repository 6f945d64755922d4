//! The loss of one row and its gradient, written down plainly in `f64`. The kernels are tested
//! against this, and this against finite differences.
//!
//! ```text
//! z   = Σ_t a_t · T_t                 the row's terms: weights a of rows T of the curves' tables
//! d_p = |z − v_p|² + floor            over the coordinates that are not points
//! s_p = w_p − e · ln d_p + r · z_c    with e = 1 / (m − 1), and z_c the points of p's class
//! u_p = exp(s_p) / Σ_q exp(s_q)
//! μ   = Σ u_p over the prototypes of the row's class
//! L   = −ln(μ + ε)                    ε is the class's label noise
//!
//! ∂L/∂s_p = u_p · (μ − [p is of the row's class]) / (μ + ε)
//! ```
//!
//! For an amount y, the points leave the strengths and add to the vote on the prototypes' values a:
//!
//! ```text
//! η = Σ u_p · a_p + r · z_c
//! L = (μ − y)² / 2φ with μ = η, or (μ − y · η) / φ with μ = exp(η)
//!
//! ∂L/∂s_p = u_p · (a_p − Σ u_q · a_q) · (μ − y) / φ
//! ```

use icc_kernels::{Points, TILE_ROWS, Word, random_stream, standard_normal, with_simd};
use rand::RngExt;

use super::{
    batch::Batch,
    curves::{CurveOptimiser, add_gradients},
    loss::{AmountLoss, DISTANCE_FLOOR, ROW_WEIGHT},
    prototypes::Prototypes,
};
use crate::{
    ABSENT, Curve, Embedding, Link, by_class,
    curve::{BLANK, FIRST_VALUE, LINE},
};

const POINTS_SCALE: f64 = 1.5;
const CLASSES: usize = 3;
const DISPERSION: f64 = 4.0;

/// The parameters, or the gradient for them.
#[derive(Clone)]
struct Parameters {
    /// Indexed by curve, row of its table, and dimension.
    tables: Vec<Vec<Vec<f64>>>,
    prototypes: Vec<Vec<f64>>,
    log_weights: Vec<f64>,
    values: Vec<f64>,
    log_exponent: f64,
}

struct Row {
    /// A curve, a row of its table, and that row's weight in the place.
    terms: Vec<(usize, usize, f64)>,
    /// Per prototype, whether it is of the row's class.
    is_own: Vec<bool>,
    /// Per prototype, the coordinate that holds the points of its class.
    points: Vec<usize>,
    label_noise: f64,
    /// In place of a class.
    amount: Option<(f64, Link)>,
}

/// The rows of a curve's table that a cell adds, with their weights.
fn terms(curve: &Curve, cell: f32) -> Vec<(usize, f64)> {
    let knots = match curve.knots() {
        _ if cell == ABSENT => return Vec::new(),
        Some(knots) if cell.word() == Some(0) => return vec![(FIRST_VALUE + knots.len(), 1.0)],
        _ if cell.is_nan() => return vec![(BLANK, 1.0)],
        None => return vec![(FIRST_VALUE + cell as usize, 1.0)],
        Some([]) => return vec![(LINE, cell.into())],
        Some(knots) => knots,
    };
    let after = (knots.partition_point(|&knot| knot < cell)).clamp(1, knots.len() - 1);
    let part = f64::from((cell - knots[after - 1]) / (knots[after] - knots[after - 1]));
    let (part, after) = (part.clamp(0.0, 1.0), FIRST_VALUE + after);
    vec![(LINE, cell.into()), (after - 1, 1.0 - part), (after, part)]
}

/// Returns the row's loss, and adds its gradient to `gradient`.
fn loss(at: &Parameters, row: &Row, gradient: &mut Parameters) -> f64 {
    let (dimensions, exponent) = (0..at.prototypes[0].len(), at.log_exponent.exp());
    let mut place = vec![0.0; dimensions.len()];
    for &(curve, vector, weight) in &row.terms {
        (dimensions.clone()).for_each(|i| place[i] += weight * at.tables[curve][vector][i]);
    }
    let space = place.len() - CLASSES;
    let distance = |point: &Vec<f64>| -> f64 {
        let squares = place[..space]
            .iter()
            .zip(point)
            .map(|(z, v)| (z - v).powi(2));
        squares.sum::<f64>() + f64::from(DISTANCE_FLOOR)
    };
    let distances: Vec<f64> = at.prototypes.iter().map(distance).collect();
    let class_scale = if row.amount.is_some() {
        0.0
    } else {
        POINTS_SCALE
    };
    let strength = |p: usize| {
        (at.log_weights[p] + class_scale * place[row.points[p]]).exp()
            * distances[p].powf(-exponent)
    };
    let prototypes = || 0..distances.len();
    let total: f64 = prototypes().map(strength).sum();
    let own: f64 = prototypes().filter(|&p| row.is_own[p]).map(strength).sum();
    let membership = own / total;

    let mut by_place = vec![0.0; dimensions.len()];
    let vote: f64 = at
        .values
        .iter()
        .zip(0..)
        .map(|(value, p)| strength(p) / total * value)
        .sum();
    let score = vote + POINTS_SCALE * place[space];
    let (loss, by_score) = match row.amount {
        None => (-(membership + row.label_noise).ln(), 0.0),
        Some((y, link)) if link.multiplies => (
            (score.exp() - y * score) / DISPERSION,
            (score.exp() - y) / DISPERSION,
        ),
        Some((y, _)) => (
            0.5 * (score - y).powi(2) / DISPERSION,
            (score - y) / DISPERSION,
        ),
    };
    by_place[space] = POINTS_SCALE * by_score;
    for p in prototypes() {
        let share = strength(p) / total;
        let by_strength = match row.amount {
            None => {
                share * (membership - f64::from(row.is_own[p])) / (membership + row.label_noise)
            }
            Some(_) => {
                gradient.values[p] += share * by_score;
                share * (at.values[p] - vote) * by_score
            }
        };
        gradient.log_weights[p] += by_strength;
        gradient.log_exponent -= by_strength * exponent * distances[p].ln();
        let by_distance = -by_strength * exponent / distances[p];
        by_place[row.points[p]] += class_scale * by_strength;
        for i in 0..space {
            let derivative = by_distance * 2.0 * (place[i] - at.prototypes[p][i]);
            by_place[i] += derivative;
            gradient.prototypes[p][i] -= derivative;
        }
    }
    for &(curve, vector, weight) in &row.terms {
        (dimensions.clone())
            .for_each(|i| gradient.tables[curve][vector][i] += weight * by_place[i]);
    }
    loss
}

impl Parameters {
    fn new(
        tables: &[Points],
        points: &Points,
        [log_weights, values]: [&[f32]; 2],
        log_exponent: f32,
    ) -> Self {
        let wide = |values: &[f32]| Vec::from_iter(values.iter().copied().map(f64::from));
        let rows = |points: &Points| points.iter().map(wide).collect();
        Self {
            tables: tables.iter().map(rows).collect(),
            prototypes: rows(points),
            log_weights: wide(log_weights),
            values: wide(values),
            log_exponent: log_exponent.into(),
        }
    }

    fn all(&mut self) -> impl Iterator<Item = &mut f64> {
        let vectors = self.tables.iter_mut().flatten().chain(&mut self.prototypes);
        (vectors
            .flatten()
            .chain(&mut self.log_weights)
            .chain(&mut self.values))
        .chain([&mut self.log_exponent])
    }
}

/// Random curves of every kind, prototypes of three classes, and a tile of rows for them. With a `link` the rows have amounts.
fn example(dimensions: usize, count: usize, link: Option<Link>) -> (Embedding, Prototypes, Batch) {
    let random = &mut random_stream(1, 0);
    let mut curves = vec![
        Curve::number(0, vec![-1.0, -0.2, 0.1, 0.8], dimensions).with_words(1),
        Curve::category(1, 5, dimensions),
        Curve::number(3, Vec::new(), dimensions).with_words(1),
    ];
    let mut points = Points::zeros(count, dimensions);
    let mut log_weights = vec![0.0; count];
    let tables = curves.iter_mut().map(|curve| curve.table.values_mut());
    for values in tables.chain([points.values_mut(), &mut log_weights]) {
        values.fill_with(|| 0.5 * standard_normal(random) as f32);
    }
    let embedding = Embedding::new(curves, 4).unwrap();
    let classes: Vec<u32> = (0..count as u32).map(|at| at % 3).collect();
    let all_visible = |own: Vec<usize>| (own.clone(), own.len());
    let space = dimensions - CLASSES;
    (0..count).for_each(|at| points.row_mut(at)[space..].fill(0.0));
    let prototypes = Prototypes {
        places: points,
        space,
        points_scale: POINTS_SCALE as f32,
        members: by_class(&classes, 3).into_iter().map(all_visible).collect(),
        classes,
        log_weights,
        values: link.map_or(Vec::new(), |_| {
            (0..count).map(|at| (at as f32).sin()).collect()
        }),
        log_exponent: 0.7,
        label_noise: vec![0.01, 0.02, 0.001],
    };
    let amounts = link.map(|link| AmountLoss {
        link,
        dispersion: DISPERSION as f32,
        largest_error: 1e9,
    });
    let mut batch = Batch::new(&embedding, &prototypes, amounts, random);
    *batch.truths = std::array::from_fn(|row| (row % 3) as f32);
    for (at, cell) in batch.dense.values_mut().iter_mut().enumerate() {
        *cell = match random.random_range(0..8) {
            0 => f32::NAN,
            1 => ABSENT,
            2 => f32::of_word(random.random_range(0..2)),
            _ if at % 4 == 1 => random.random_range(0..5) as f32,
            _ => standard_normal(random) as f32,
        };
    }
    (embedding, prototypes, batch)
}

#[test]
fn the_kernels_give_the_plain_gradient_and_that_matches_finite_differences() {
    let link = |multiplies: bool| {
        Some(Link {
            multiplies,
            least: -1e9,
            most: 1e9,
        })
    };
    for (dimensions, count, link) in [
        (16, 5, None),
        (48, 70, None),
        (16, 70, link(false)),
        (32, 9, link(true)),
    ] {
        let (embedding, prototypes, mut batch) = example(dimensions, count, link);
        let row = |row: usize| {
            let of_curve = |(at, curve): (usize, &Curve)| {
                let terms = terms(curve, batch.dense.row(row)[curve.column]).into_iter();
                terms.map(move |(vector, weight)| (at, vector, weight))
            };
            let class = batch.truths[row] as u32;
            Row {
                terms: (embedding.curves.iter().enumerate().flat_map(of_curve)).collect(),
                is_own: prototypes.classes.iter().map(|&it| it == class).collect(),
                points: prototypes
                    .classes
                    .iter()
                    .map(|&it| prototypes.space + it as usize)
                    .collect(),
                label_noise: prototypes.label_noise[class as usize].into(),
                amount: link.map(|link| (class.into(), link)),
            }
        };
        let rows: Vec<Row> = (0..TILE_ROWS).map(row).collect();
        let tables = Vec::from_iter(embedding.curves.iter().map(|it| it.table.clone()));
        let at = Parameters::new(
            &tables,
            &prototypes.places,
            [&prototypes.log_weights, &prototypes.values],
            0.7,
        );
        let total = |at: &Parameters| {
            let mut gradient = at.clone();
            gradient.all().for_each(|derivative| *derivative = 0.0);
            let losses = rows.iter().map(|row| loss(at, row, &mut gradient));
            (losses.sum::<f64>(), gradient)
        };
        let plain: Vec<f64> = total(&at).1.all().map(|derivative| *derivative).collect();

        for index in (0..plain.len()).rev().step_by(plain.len() / 40) {
            let moved = |step: f64| {
                let mut moved = at.clone();
                *moved.all().nth(index).unwrap() += step;
                total(&moved).0
            };
            assert!(
                ((moved(1e-5) - moved(-1e-5)) / 2e-5 - plain[index]).abs()
                    < 1e-6 * (1.0 + plain[index].abs())
            );
        }

        batch.compute(
            &embedding,
            &prototypes,
            &[0.0; super::NOISE_POOL + TILE_ROWS],
        );
        let mut optimisers = Vec::from_iter(embedding.curves.iter().map(CurveOptimiser::new));
        with_simd!(simd => add_gradients(simd, &mut optimisers, 0, std::slice::from_ref(&batch)));
        let tables = Vec::from_iter(optimisers.into_iter().map(|it| it.gradient));
        let mut order = Vec::from_iter(0..count);
        order.sort_by_key(|&voter| batch.visible[voter]);
        let found = &batch.loss;
        let log_weights = Vec::from_iter(order.iter().map(|&at| found.log_weight_gradient[at]));
        let mut values = Vec::from_iter(order.iter().map(|&at| found.value_gradient[at]));
        values.truncate(prototypes.values.len());
        let points = found.prototype_gradient.select(&order);
        let mut found = Parameters::new(
            &tables,
            &points,
            [&log_weights, &values],
            found.log_exponent_gradient,
        );
        for (found, plain) in found.all().zip(plain) {
            let found = *found / f64::from(ROW_WEIGHT);
            assert!(
                (found - plain).abs() < 1e-3 * (1.0 + 0.1 * plain.abs()),
                "{found} is not {plain}"
            );
        }
    }
}
