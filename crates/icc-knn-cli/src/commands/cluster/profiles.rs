//! What sets each cluster apart, as a table.

use icc_knn::cluster::Summary;
use icc_knn_words::{
    among,
    clustering::{TOOK_NO_PART, profile_words, telling_columns, took_part},
};

use crate::print::Grid;

const MOST_ROWS: usize = 60;
const COLUMNS_EACH: usize = 3;

pub fn grid(found: &Summary) -> Grid {
    let header = ["cluster", "set apart by", "its rows", "all rows"];
    let mut grid = Grid::new(header).most_rows(MOST_ROWS).uncut();
    for (cluster, profile) in (1..).zip(&found.profiles) {
        let [telling, _] = telling_columns(found, profile, COLUMNS_EACH);
        for (rank, column) in telling.into_iter().enumerate() {
            let cluster = Some(cluster).filter(|_| rank == 0);
            let cluster = cluster.map_or(String::new(), |cluster: usize| cluster.to_string());
            let mut name = among(&column.column, profile.columns.iter().map(|it| &it.column));
            if !took_part(found, column) {
                name += &format!(" ({TOOK_NO_PART})");
            }
            let [own, overall] = profile_words(found, column).map(|(usual, _)| usual);
            grid.row([cluster, name, own, overall]);
        }
    }
    grid
}
