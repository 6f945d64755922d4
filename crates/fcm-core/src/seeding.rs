//! Greedy k-means++ (Arthur and Vassilvitskii 2007).

use icc_kernels::{Block, Monitor, Points, Potential, Random, Tiles};

use crate::Result;

/// Rows made ready for any number of seedings.
pub(crate) struct Seeder<'a> {
    pub(crate) rows: Block<'a>,
    pub(crate) tiles: Tiles,
    /// Enough distinct points to stand in if a sample has too few.
    pub(crate) reserve: &'a Points,
    pub(crate) monitor: &'a Monitor,
}

impl Seeder<'_> {
    /// Adds to `centres` until there are `clusters`. Draws `candidates` for each in proportion to
    /// their weighted squared distance from the centres so far, and keeps the one that lowers the
    /// total most.
    pub(crate) fn complete(
        &self,
        mut centres: Points,
        clusters: usize,
        candidates: usize,
        random: &mut Random,
    ) -> Result<Points> {
        let mut potential = Potential::new(&self.tiles);
        centres.iter().for_each(|centre| potential.add(centre));
        for cluster in centres.rows()..clusters {
            self.monitor.check()?;
            let draws = if cluster == 0 { 1 } else { candidates };
            let drawn: Vec<usize> = (0..draws).map_while(|_| potential.draw(random)).collect();
            let centre = match drawn[..] {
                [] => self.unused_point(&centres),
                [only] => self.rows.row(only),
                _ => {
                    let costs = potential.costs_with(self.rows.select(&drawn).block());
                    self.rows.row(drawn[lowest(costs)])
                }
            };
            centres.push(centre);
            if cluster + 1 < clusters {
                potential.add(centre);
            }
        }
        Ok(centres)
    }

    fn unused_point(&self, centres: &Points) -> &[f32] {
        let unused = |point: &&[f32]| centres.iter().all(|centre| centre != *point);
        let point = self.reserve.iter().find(unused);
        point.expect("as many distinct points as clusters")
    }
}

/// The position of the first lowest score.
pub(crate) fn lowest(scores: impl IntoIterator<Item = f64>) -> usize {
    let scores = scores.into_iter().enumerate();
    let best = scores.min_by(|a, b| a.1.total_cmp(&b.1));
    best.map_or(0, |(position, _)| position)
}
