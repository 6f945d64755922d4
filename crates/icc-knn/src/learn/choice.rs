//! Phase 2: picks k and m from the scores of a grid, and decides whether refinement is kept.

use fknn::GridScore;

/// The share of the log-loss that each further neighbour must save.
const COST_PER_VOTER: f64 = 0.001;

/// A place in the grid of the refined or the unrefined classifier.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub refined: bool,
    pub place: usize,
}

/// The grids of both classifiers on the same held-out rows.
#[derive(Clone)]
pub(super) struct Grids {
    pub start: Vec<GridScore>,
    pub refined: Option<Vec<GridScore>>,
}

impl Grids {
    /// Adds up the scores at each place; `None` if there are no parts.
    pub fn pooled<'a>(mut parts: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let mut total = parts.next()?.clone();
        for part in parts {
            let totals = total
                .start
                .iter_mut()
                .chain(total.refined.iter_mut().flatten());
            let scores = part.start.iter().chain(part.refined.iter().flatten());
            totals
                .zip(scores)
                .for_each(|(total, score)| total.merge(score));
        }
        Some(total)
    }

    pub fn of(&self, refined: bool) -> &[GridScore] {
        self.refined
            .as_ref()
            .filter(|_| refined)
            .unwrap_or(&self.start)
    }

    /// Refinement is dropped if it has more loss than its start, and fewer hits beyond chance.
    pub fn choose(&self) -> Choice {
        let start = Choice {
            refined: false,
            place: calibrated(&self.start),
        };
        let Some(grid) = &self.refined else {
            return start;
        };
        let place = calibrated(grid);
        let (before, after) = (self.start[start.place], grid[place]);
        if after.hits < before.hits - slack(&before) && after.loss > before.loss {
            start
        } else {
            Choice {
                refined: true,
                place,
            }
        }
    }
}

/// The published rule: most hits, then the smallest k, then the smallest m.
pub(super) fn most_hits(grid: &[GridScore]) -> usize {
    (0..grid.len()).fold(0, |best, place| {
        if grid[place].hits > grid[best].hits {
            place
        } else {
            best
        }
    })
}

/// The lowest log-loss among the places whose hits are within sampling error of the most. More
/// voters must earn their time, and their length in an explanation.
fn calibrated(grid: &[GridScore]) -> usize {
    let best = most_hits(grid);
    let cost = |place: usize| grid[place].loss * (1.0 + COST_PER_VOTER * grid[place].k as f64);
    let close =
        (0..grid.len()).filter(|&place| grid[place].hits >= grid[best].hits - slack(&grid[best]));
    close
        .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
        .unwrap_or(best)
}

/// The sampling error of a number of hits.
fn slack(score: &GridScore) -> f64 {
    (score.rows - score.hits + 1.0).max(1.0).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(cells: &[(f64, f64)]) -> Vec<GridScore> {
        let cell = |&(hits, loss)| GridScore {
            k: 3,
            m: 2.0,
            hits,
            loss,
            rows: 1000.0,
        };
        cells.iter().map(cell).collect()
    }

    #[test]
    fn near_ties_in_hits_go_to_the_lower_loss() {
        let scores = grid(&[
            (900.0, 300.0),
            (895.0, 250.0),
            (870.0, 200.0),
            (900.0, 280.0),
        ]);
        assert_eq!((most_hits(&scores), calibrated(&scores)), (0, 1));
    }

    #[test]
    fn a_refinement_that_validates_worse_is_dropped() {
        let kept = |refined| {
            Grids {
                start: grid(&[(900.0, 250.0)]),
                refined: Some(grid(&[refined])),
            }
            .choose()
            .refined
        };
        assert!(!kept((880.0, 300.0)));
        assert!(kept((898.0, 260.0)) && kept((920.0, 200.0)));
    }
}
