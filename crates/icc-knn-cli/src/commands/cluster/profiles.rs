//! What sets each cluster apart, as a table.

use icc_knn::cluster::Profile;
use icc_knn_words::clustering::profile_words as typical;

use crate::print::Grid;

const MOST_CLUSTERS: usize = 20;
const COLUMNS_EACH: usize = 3;

pub fn grid(profiles: &[Profile]) -> Grid {
    let header = ["cluster", "set apart by", "its rows", "all rows"];
    let mut grid = Grid::new(header).most_rows(MOST_CLUSTERS * COLUMNS_EACH);
    for (cluster, profile) in (1..).zip(profiles) {
        for (rank, column) in profile.columns.iter().take(COLUMNS_EACH).enumerate() {
            let name = Some(cluster).filter(|_| rank == 0);
            let name = name.map_or(String::new(), |cluster: usize| cluster.to_string());
            let [own, overall] = typical(column).map(|(usual, _)| usual);
            grid.row([name, column.column.clone(), own, overall]);
        }
    }
    grid
}
