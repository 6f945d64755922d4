//! The figures for each value of a column.

use icc_knn::Subgroups;
use icc_knn_words::subgroups::{finding, label, meaning, rows};

use crate::print::{Grid, Summary};

/// So many groups fit side by side.
const GROUPS_PER_TABLE: usize = 3;

pub fn describe(summary: &mut Summary, by: Option<&Subgroups>) {
    let Some(by) = by else { return };
    for groups in by.groups.chunks(GROUPS_PER_TABLE) {
        let mut grid = Grid::new(
            [by.column.clone()]
                .into_iter()
                .chain(groups.iter().map(label)),
        )
        .uncut();
        rows(groups).into_iter().for_each(|row| _ = grid.row(row));
        summary.table(grid);
    }
    summary
        .line("Groups", meaning(by))
        .line("Gaps", finding(by));
}
