//! Adding rows of the curves' tables to the places of a tile, and the transpose of that.
//!
//! Several curves are taken at once. A place then stays in a register, and a sum into a table of few
//! rows need not wait for the one before it.

use fearless_simd::{f32x16, prelude::*};
use fearless_simd_macros::simd;
use icc_kernels::{Points, Stripe, TILE_ROWS};

/// The number of dimensions is a multiple of this, so that a vector fills whole registers.
pub const LANES: usize = 16;

type Part = [f32; LANES];

/// For each row of a tile, two neighbouring rows of a curve's table and their weights.
#[derive(Clone)]
pub(crate) struct Lookup {
    pub lower: [u32; TILE_ROWS],
    pub weights: [Stripe; 2],
    /// How many of the two have any weight: both if cells fall between knots.
    pub sides: usize,
}

impl Lookup {
    pub const EMPTY: Self = Self {
        lower: [0; TILE_ROWS],
        weights: [Stripe::ZERO; 2],
        sides: 0,
    };
}

/// Calls a kernel on groups of the `(lookup, table)` pairs, each group of one number of sides.
macro_rules! in_groups {
    ($kernel:ident($simd:expr, $pairs:expr, $($rest:expr),*)) => {
        let [mut one_side, mut two_sides] = [(); 2].map(|()| Vec::with_capacity($pairs.len()));
        for pair in $pairs {
            match pair.0.sides {
                0 => {}
                1 => one_side.push(pair),
                _ => two_sides.push(pair),
            }
        }
        in_groups!(1, $kernel($simd, one_side, $($rest),*));
        in_groups!(2, $kernel($simd, two_sides, $($rest),*));
    };
    ($sides:literal, $kernel:ident($simd:expr, $pairs:expr, $($rest:expr),*)) => {
        let (fours, rest) = $pairs.as_chunks_mut::<4>();
        for group in fours {
            $kernel::<_, 4, $sides>($simd, group, $($rest),*);
        }
        match rest {
            [_, _, _] => $kernel::<_, 3, $sides>($simd, rest, $($rest),*),
            [_, _] => $kernel::<_, 2, $sides>($simd, rest, $($rest),*),
            [_] => $kernel::<_, 1, $sides>($simd, rest, $($rest),*),
            _ => {}
        }
    };
}

/// Adds the weighted rows of each table to the rows of `places`, which are this many `dimensions`
/// long.
#[inline(always)]
pub(crate) fn gather<'a, S: Simd>(
    simd: S,
    pairs: impl ExactSizeIterator<Item = (&'a Lookup, &'a Points)>,
    places: &mut [f32],
    dimensions: usize,
) {
    in_groups!(gather_group(
        simd,
        pairs,
        places.as_chunks_mut().0,
        dimensions / LANES
    ));
}

/// The transpose of [`gather`]: adds each row of `gradient` to its rows of each table.
#[inline(always)]
pub(crate) fn scatter<'a, S: Simd>(
    simd: S,
    pairs: impl ExactSizeIterator<Item = (&'a Lookup, &'a mut Points)>,
    gradient: &Points,
) {
    let width = gradient.columns() / LANES;
    in_groups!(scatter_group(
        simd,
        pairs,
        gradient.values().as_chunks().0,
        width
    ));
}

#[simd]
fn gather_group<S: Simd, const CURVES: usize, const SIDES: usize>(
    simd: S,
    group: &[(&Lookup, &Points)],
    places: &mut [Part],
    width: usize,
) {
    let group: [(&Lookup, &[Part]); CURVES] =
        std::array::from_fn(|at| (group[at].0, group[at].1.values().as_chunks().0));
    for part in 0..width {
        for (row, place) in (0..TILE_ROWS).zip(places.chunks_exact_mut(width)) {
            let mut sum = f32x16::load_array_ref(simd, &place[part]);
            for (lookup, table) in group {
                let at = lookup.lower[row] as usize * width + part;
                for side in 0..SIDES {
                    let vector = f32x16::load_array_ref(simd, &table[at + side * width]);
                    sum = vector.mul_add(lookup.weights[side][row], sum);
                }
            }
            sum.store_slice(&mut place[part]);
        }
    }
}

#[simd]
fn scatter_group<S: Simd, const CURVES: usize, const SIDES: usize>(
    simd: S,
    group: &mut [(&Lookup, &mut Points)],
    gradient: &[Part],
    width: usize,
) {
    let mut pairs = group.iter_mut();
    let mut group: [(&Lookup, &mut [Part]); CURVES] = std::array::from_fn(|_| {
        let (lookup, table) = pairs.next().expect("a whole group");
        (*lookup, table.values_mut().as_chunks_mut().0)
    });
    for part in 0..width {
        for (row, gradient) in (0..TILE_ROWS).zip(gradient.chunks_exact(width)) {
            let gradient = f32x16::load_array_ref(simd, &gradient[part]);
            for (lookup, table) in &mut group {
                let at = lookup.lower[row] as usize * width + part;
                for side in 0..SIDES {
                    let total = &mut table[at + side * width];
                    let before = f32x16::load_array_ref(simd, total);
                    (gradient.mul_add(lookup.weights[side][row], before)).store_slice(total);
                }
            }
        }
    }
}
