use fearless_simd::prelude::*;
use icc_kernels::{Centres, Points, Tile, simd, with_simd};

use crate::{normal_points, plain_distance};

fn log2_and_exp2<S: Simd>(token: S, x: f32) -> (f32, f32) {
    let x = S::f32s::splat(token, x);
    (simd::log2(token, x)[0], simd::exp2(token, x)[0])
}

#[test]
fn log2_and_exp2_match_the_standard_library() {
    for step in -12_000..=12_000 {
        let power = step as f32 / 100.0;
        let (_, found) = with_simd!(token => log2_and_exp2(token, power));
        assert!(
            (found / power.exp2() - 1.0).abs() < 3.3e-6,
            "exp2({power}) = {found}"
        );
        for x in [power.exp2(), 1.0 + power * 1e-5] {
            let (found, _) = with_simd!(token => log2_and_exp2(token, x));
            assert!(
                (found - x.log2()).abs() <= 8e-6 * x.log2().abs(),
                "log2({x}) = {found}"
            );
        }
    }
}

fn distances(rows: &Points, centres: &Points) -> Tile {
    let (mut tile, mut out) = (Tile::new(rows.columns()), Tile::new(centres.rows()));
    tile.load(rows.block());
    tile.squared_distances(&Centres::new(centres.block()), &mut out);
    out
}

#[test]
fn distances_keep_their_digits_far_from_the_origin() {
    for (columns, offset) in [(3, 0.0), (3, 1000.0), (41, 0.0), (41, 3.0), (41, 1000.0)] {
        let mut rows = normal_points(37, columns, 1);
        rows.values_mut()
            .iter_mut()
            .for_each(|value| *value += offset);
        let out = distances(&rows, &rows);
        for (centre, stripe) in rows.iter().zip(out.iter()) {
            for (row, &found) in rows.iter().zip(stripe.iter()) {
                let expected = plain_distance(row, centre);
                assert!((f64::from(found) - expected).abs() <= 1e-4 * expected);
            }
        }
    }
}

#[test]
fn a_row_gets_the_same_distances_alone_as_in_a_full_tile() {
    for columns in [5, 50] {
        let (rows, centres) = (normal_points(64, columns, 2), normal_points(19, columns, 3));
        let together = distances(&rows, &centres);
        for row in [0, 17, 63] {
            let alone = distances(&rows.select(&[row]), &centres);
            assert!(
                alone
                    .iter()
                    .zip(together.iter())
                    .all(|(one, all)| one[0] == all[row])
            );
        }
    }
}
