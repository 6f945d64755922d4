//! Thins strokes to lines (Zhang and Suen 1984, doi:10.1145/357994.358023).

use super::ink::Ink;

/// Black and white pixels inside a border of background.
pub(super) struct Skeleton {
    width: usize,
    is_ink: Vec<bool>,
    /// The positions of the ink.
    inked: Vec<usize>,
}

impl Skeleton {
    /// If thinning leaves nothing, the ink is kept as it is.
    pub fn of(ink: &Ink) -> Self {
        let mut skeleton = Self::unthinned(ink);
        while skeleton.peel(true) | skeleton.peel(false) {}
        match skeleton.inked.is_empty() {
            true => Self::unthinned(ink),
            false => skeleton,
        }
    }

    /// The column and row of each pixel.
    pub fn pixels(&self) -> impl Iterator<Item = (usize, usize)> + Clone {
        self.inked
            .iter()
            .map(|at| (at % self.width, at / self.width))
    }

    /// The number of pixels with exactly one neighbour.
    pub fn endpoints(&self) -> usize {
        self.inked
            .iter()
            .filter(|&&at| count(self.neighbours(at)) == 1)
            .count()
    }

    fn unthinned(ink: &Ink) -> Self {
        let width = ink.width + 2;
        let inked = ink.pixels().filter(|&(.., amount)| amount > 0.5);
        let inked: Vec<_> = inked.map(|(x, y, _)| (y + 1) * width + x + 1).collect();
        let mut is_ink = vec![false; width * (ink.height + 2)];
        inked.iter().for_each(|&at| is_ink[at] = true);
        Self {
            width,
            is_ink,
            inked,
        }
    }

    /// Clockwise from north.
    fn neighbours(&self, at: usize) -> [bool; 8] {
        let (above, below) = (at - self.width, at + self.width);
        [
            above,
            above + 1,
            at + 1,
            below + 1,
            below,
            below - 1,
            at - 1,
            above - 1,
        ]
        .map(|at| self.is_ink[at])
    }

    /// One sub-pass. Returns whether it removed anything.
    fn peel(&mut self, from_south_east: bool) -> bool {
        let is_removable = |&at: &usize| {
            let around = self.neighbours(at);
            let [north, _, east, _, south, _, west, _] = around;
            let entries = (0..8).filter(|&side| !around[side] && around[(side + 1) % 8]);
            let is_shielded = match from_south_east {
                true => east && south && (north || west),
                false => north && west && (east || south),
            };
            (2..=6).contains(&count(around)) && entries.count() == 1 && !is_shielded
        };
        let (removed, kept): (Vec<usize>, _) = self.inked.iter().copied().partition(is_removable);
        removed.iter().for_each(|&at| self.is_ink[at] = false);
        self.inked = kept;
        !removed.is_empty()
    }
}

fn count(neighbours: [bool; 8]) -> usize {
    neighbours.into_iter().filter(|&is_ink| is_ink).count()
}
