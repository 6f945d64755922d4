//! The gradient of the vote's log-loss over the tiles of one step.

use icc_kernels::{Block, Centres, Points, TILE_ROWS, Tile};
use rayon::prelude::*;

use super::{
    pull::{Batch, Mapped, TileGradient},
    weights::Weights,
};

/// A task of fewer multiplications is done sooner than another thread could take it.
const WORTH_A_THREAD: usize = 1 << 18;

/// Scratch space for gradients.
pub(super) struct Gradient {
    tiles: Vec<TileGradient>,
    groups: Vec<Group>,
    mapped: Points,
    transposed: Points,
    slopes: Weights,
}

/// Scratch space for a tile of prototypes.
struct Group {
    prototypes: Tile,
    mapped: Tile,
    along_prototypes: Tile,
    along_mapped: Vec<f32>,
    along_map: Vec<f32>,
}

impl Gradient {
    pub fn new(weights: &Weights, tiles: usize) -> Self {
        let (outputs, columns) = (weights.map.rows(), weights.map.columns());
        let group = |prototypes: Block<'_>| Group {
            prototypes: Tile::new(columns),
            mapped: Tile::new(outputs),
            along_prototypes: Tile::new(columns),
            along_mapped: vec![0.0; prototypes.rows() * outputs],
            along_map: vec![0.0; outputs * columns],
        };
        Self {
            tiles: (0..tiles).map(|_| TileGradient::new(weights)).collect(),
            groups: weights
                .prototypes
                .block()
                .chunks(TILE_ROWS)
                .map(group)
                .collect(),
            mapped: Points::zeros(weights.prototypes.rows(), outputs),
            transposed: Points::zeros(outputs, weights.prototypes.rows()),
            slopes: weights.clone(),
        }
    }

    /// The slopes of the summed loss of the `batches`, after `draw` has filled each one.
    /// `classes` are those of the prototypes.
    pub fn at(
        &mut self,
        weights: &Weights,
        classes: &[u32],
        batches: &mut [Batch],
        draw: impl Fn(usize, &mut Batch) + Sync,
    ) -> &mut Weights {
        self.map_prototypes(weights);
        let mapped = Mapped {
            centres: Centres::new(self.mapped.block()),
            transposed: &self.transposed,
            classes,
        };
        let tile_work = TILE_ROWS * classes.len() * (3 * weights.map.rows() + 32);
        let tiles = self.tiles.par_iter_mut().zip(batches).enumerate();
        tiles
            .with_min_len(WORTH_A_THREAD.div_ceil(tile_work))
            .for_each(|(index, (tile, batch))| {
                draw(index, batch);
                tile.compute(weights, &mapped, batch);
            });
        self.back_through_map(weights);

        let tiles = || self.tiles.iter().map(|tile| &tile.slopes);
        let through_prototypes = self.groups.iter().map(|group| &group.along_map[..]);
        sum(
            self.slopes.map.values_mut(),
            tiles()
                .map(|slopes| slopes.map.values())
                .chain(through_prototypes),
        );
        sum(
            &mut self.slopes.log_weights,
            tiles().map(|slopes| &slopes.log_weights[..]),
        );
        self.slopes.log_exponent = tiles().map(|slopes| slopes.log_exponent).sum();
        &mut self.slopes
    }

    fn map_prototypes(&mut self, weights: &Weights) {
        let (outputs, columns) = (weights.map.rows(), weights.map.columns());
        let prototypes = weights.prototypes.values().par_chunks(TILE_ROWS * columns);
        let mapped = self.mapped.values_mut().par_chunks_mut(TILE_ROWS * outputs);
        let groups = self.groups.par_iter_mut().zip(prototypes.zip(mapped));
        groups
            .with_min_len(groups_per_task(weights))
            .for_each(|(group, (prototypes, mapped))| {
                group.prototypes.load(Block::new(prototypes, columns));
                group
                    .prototypes
                    .map_into(weights.map.block(), &mut group.mapped);
                group.mapped.unload(mapped);
            });
        for output in 0..outputs {
            for (values, group) in self
                .transposed
                .row_mut(output)
                .chunks_mut(TILE_ROWS)
                .zip(&self.groups)
            {
                values.copy_from_slice(&group.mapped[output][..values.len()]);
            }
        }
    }

    /// The chain rule for `mapped prototype = map · prototype`.
    fn back_through_map(&mut self, weights: &Weights) {
        let (outputs, columns) = (weights.map.rows(), weights.map.columns());
        let transposed_map = weights.map.transposed();
        let prototypes = weights.prototypes.values().par_chunks(TILE_ROWS * columns);
        let slopes = self
            .slopes
            .prototypes
            .values_mut()
            .par_chunks_mut(TILE_ROWS * columns);
        let groups = self
            .groups
            .par_iter_mut()
            .zip(prototypes.zip(slopes))
            .enumerate();
        groups.with_min_len(groups_per_task(weights)).for_each(
            |(index, (group, (prototypes, slopes)))| {
                let first = index * TILE_ROWS * outputs;
                sum(
                    &mut group.along_mapped,
                    self.tiles
                        .iter()
                        .map(|tile| &tile.slopes.prototypes.values()[first..]),
                );
                group.mapped.load(Block::new(&group.along_mapped, outputs));
                group.mapped.clear_unused();
                group
                    .mapped
                    .map_into(transposed_map.block(), &mut group.along_prototypes);
                group.along_prototypes.unload(slopes);
                group.along_map.fill(0.0);
                group.mapped.add_weighted_rows(
                    Block::new(prototypes, columns),
                    &group.prototypes,
                    &mut group.along_map,
                );
            },
        );
    }
}

fn groups_per_task(weights: &Weights) -> usize {
    WORTH_A_THREAD.div_ceil(TILE_ROWS * (weights.map.rows() + 32) * weights.map.columns())
}

fn sum<'a>(totals: &mut [f32], parts: impl Iterator<Item = &'a [f32]>) {
    totals.fill(0.0);
    for parts in parts {
        totals
            .iter_mut()
            .zip(parts)
            .for_each(|(total, part)| *total += part);
    }
}

#[cfg(test)]
mod tests {
    use icc_kernels::{random_stream, standard_normal};

    use super::{
        super::pull::{DISTANCE_FLOOR, MEMBERSHIP_FLOOR},
        *,
    };

    fn plain_loss(weights: &Weights, classes: &[u32], batches: &[Batch]) -> f64 {
        let exponent = f64::from(weights.log_exponent).exp();
        let mut loss = 0.0;
        for (row, class) in batches
            .iter()
            .flat_map(|batch| batch.rows.iter().zip(&batch.classes))
        {
            let (mut own, mut all) = (0.0, 0.0);
            for (index, prototype) in weights.prototypes.iter().enumerate() {
                let along = |axis: &[f32]| -> f64 {
                    (0..row.len())
                        .map(|l| f64::from(axis[l]) * (f64::from(row[l]) - f64::from(prototype[l])))
                        .sum()
                };
                let distance: f64 = weights.map.iter().map(|axis| along(axis).powi(2)).sum();
                let strength = f64::from(weights.log_weights[index]).exp()
                    * (distance + f64::from(DISTANCE_FLOOR)).powf(-exponent);
                all += strength;
                own += if classes[index] == *class {
                    strength
                } else {
                    0.0
                };
            }
            loss -= (own / all + f64::from(MEMBERSHIP_FLOOR)).ln();
        }
        loss
    }

    #[test]
    fn slopes_match_finite_differences() {
        let mut random = random_stream(1, 0);
        let mut normal = |count: usize| -> Vec<f32> {
            (0..count)
                .map(|_| standard_normal(&mut random) as f32)
                .collect()
        };
        for (columns, outputs, count) in [(3, 3, 5), (27, 25, 70)] {
            let weights = Weights {
                prototypes: Points::new(normal(count * columns), columns),
                map: Points::new(normal(outputs * columns), columns),
                log_weights: normal(count),
                log_exponent: 0.7,
            };
            let classes: Vec<u32> = (0..count as u32).map(|index| index % 3).collect();
            let mut batches = [0, 1].map(|_| Batch {
                rows: Points::new(normal(TILE_ROWS * columns), columns),
                classes: std::array::from_fn(|row| row as u32 % 3),
                random: random_stream(0, 0),
                dropout: 0.0,
            });
            let mut gradient = Gradient::new(&weights, 2);
            for (group, slopes) in gradient
                .at(&weights, &classes, &mut batches, |_, _| {})
                .groups()
                .into_iter()
                .enumerate()
            {
                let largest = slopes
                    .iter()
                    .fold(0.0, |largest, slope| slope.abs().max(largest));
                for index in (0..slopes.len()).step_by(slopes.len().div_ceil(9)) {
                    let loss_at = |step: f32| {
                        let mut moved = weights.clone();
                        moved.groups()[group][index] += step;
                        plain_loss(&moved, &classes, &batches)
                    };
                    let expected = ((loss_at(1e-3) - loss_at(-1e-3)) / 2e-3) as f32;
                    let found = slopes[index];
                    assert!(
                        (found - expected).abs() < 2e-3 * largest,
                        "group {group}: {found} is not {expected}"
                    );
                }
            }
        }
    }
}
