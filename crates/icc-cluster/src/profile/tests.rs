use icc_kernels::random_stream;
use icc_table::{Schema, Table};
use rand::RngExt;

use super::*;

fn profiles_of(
    table: &Table,
    weights: Option<&[f32]>,
    groups: &[u32],
    count: usize,
) -> Vec<Profile> {
    let fields = Schema::of(table).features;
    let columns = Vec::from_iter(fields.iter().zip(table.columns()));
    Profile::of_groups(&columns, weights, groups, count)
}

fn quartiles(column: &ColumnProfile) -> [f64; 3] {
    match column.typical {
        Some(Typical::Numbers {
            median, quartiles, ..
        }) => [quartiles[0], median, quartiles[1]],
        _ => panic!("{column:?} holds no numbers"),
    }
}

#[test]
fn groups_are_led_by_what_sets_them_apart() {
    let blank = f64::NAN;
    let table = Table::new(vec![
        Column::numbers("same", [1.0, 2.0, 1.0, 2.0, 1.0, 2.0, 1.0, 2.0]),
        Column::text("kind", ["p", "p", "p", "q", "q", "q", "q", ""]),
        Column::numbers("size", [4.0, 5.0, 6.0, 8.0, 1.0, 9.0, blank, blank]),
    ])
    .unwrap();
    let profiles = profiles_of(&table, None, &[0, 0, 0, 0, 1, 1, 2, u32::MAX], 4);
    let [size, kind, same] = &profiles[0].columns[..] else {
        panic!("three columns");
    };
    assert_eq!([size.position, kind.position, same.position], [2, 1, 0]);
    assert_eq!(
        [size.contrast, kind.contrast, same.contrast],
        [1.0, 0.75, 0.0]
    );
    assert_eq!(quartiles(size), [4.5, 5.5, 7.0]);
    let share = |category: &str, share, overall_share| CategoryShare {
        category: category.into(),
        share,
        overall_share,
    };
    let categories = vec![share("p", 0.75, 3.0 / 7.0), share("q", 0.25, 4.0 / 7.0)];
    assert_eq!(kind.typical, Some(Typical::Categories { categories }));
    let size = &profiles[2].columns[0];
    assert_eq!(
        (&size.typical, size.blank_share, size.overall_blank_share),
        (&None, 1.0, 0.25)
    );
    assert_eq!((profiles[3].rows, profiles[3].columns.len()), (0.0, 0));
}

#[test]
fn weights_repeat_rows() {
    let mut random = random_stream(3, 0);
    for rows in 1..60 {
        let mut draw = |end| Vec::from_iter((0..rows).map(|_| random.random_range(0..end)));
        let (groups, weights): (Vec<u32>, _) = (draw(4), draw(4));
        let table = Table::new(vec![
            Column::numbers("x", Vec::from_iter(draw(9).into_iter().map(f64::from))),
            Column::text("kind", draw(3).iter().map(|&n| ["", "p", "q"][n as usize])),
        ])
        .unwrap();
        let copies = (0..rows).flat_map(|row| vec![row; weights[row] as usize]);
        let copies: Vec<usize> = copies.collect();
        let copied = Vec::from_iter(copies.iter().map(|&row| groups[row]));
        let weights = Vec::from_iter(weights.iter().map(|&weight| weight as f32));
        let weighted = profiles_of(&table, Some(&weights), &groups, 3);
        let repeated = profiles_of(&table.select(&copies), None, &copied, 3);
        for (weighted, repeated) in weighted.iter().zip(&repeated) {
            assert_eq!(weighted.rows, repeated.rows);
            for column in &weighted.columns {
                let twin = repeated
                    .columns
                    .iter()
                    .find(|it| it.column == column.column);
                assert_eq!(column.typical, twin.unwrap().typical);
                assert_eq!(column.blank_share, twin.unwrap().blank_share);
            }
        }
    }
}
