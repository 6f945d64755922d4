use super::*;

fn fit(columns: Vec<Column>, weights: Option<&[f32]>, scaling: Scaling) -> (Encoding, Table) {
    let table = Table::new(columns).unwrap();

    (Encoding::of(&table, weights, scaling).unwrap(), table)
}

fn encoded(numbers: &[f64], scaling: Scaling) -> Vec<f32> {
    let (encoding, table) = fit(vec![Column::numbers("x", numbers)], None, scaling);
    encoding.encode(&table).unwrap().points.into_values()
}

fn assert_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    let close = found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - b).abs() < 1e-5);
    assert!(close, "{found:?} is not {expected:?}");
}

#[test]
fn standardising_ignores_offset_and_size() {
    for (scale, offset) in [(1.0, 0.0), (1e-200, 0.0), (1e200, 0.0), (1.0, 1.7e9)] {
        let numbers = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].map(|x| x * scale + offset);
        let expected = [-1.5, -0.5, -0.5, -0.5, 0.0, 0.0, 1.0, 2.0];
        assert_close(&encoded(&numbers, Scaling::Standard), &expected);
    }
}

#[test]
fn unscaled_columns_share_one_power_of_two() {
    let columns = vec![
        Column::numbers("x", [1.7e9, 1.7e9 + 10.0, 1.7e9 + 20.0]),
        Column::numbers("y", [1.0, 2.0, 3.0]),
    ];
    let (encoding, table) = fit(columns, None, Scaling::Centred);
    let points = encoding.encode(&table).unwrap().points;
    assert_eq!(encoding.unit(), 8.0);
    assert_eq!(points.row(2), [1.25, 0.125]);
    let cells = [Cell::Number(1.7e9 + 20.0), Cell::Number(3.0)];
    assert_eq!(encoding.decode(points.row(2)), cells);
}

#[test]
fn one_wild_cell_leaves_the_others_apart() {
    let mut numbers: Vec<f64> = (0..200).map(|step| f64::from(step) / 100.0).collect();
    numbers.push(1e12);
    let (encoding, table) = fit(vec![Column::numbers("x", &*numbers)], None, Scaling::Robust);
    let points = encoding.encode(&table).unwrap().points;
    assert!(points.row(199)[0] - points.row(0)[0] > 0.8);
    let [Cell::Number(back)] = encoding.decode(points.row(30))[..] else {
        panic!("one number");
    };
    assert!((back - 0.3).abs() < 1e-5);
}

#[test]
fn weights_delete_and_repeat_rows() {
    let mut numbers: Vec<f64> = (0..40).map(|step| f64::from(step * 7 % 11)).collect();
    numbers.extend([900.0, -1e9]);
    let colours: Vec<&str> = (0..42)
        .map(|row| ["red", "blue", "green"][row % 3])
        .collect();
    let mut weights: Vec<f32> = (0..42).map(|row| [1.0, 2.0, 0.0][row % 3]).collect();
    weights[41] = 0.0;
    let columns = vec![
        Column::numbers("x", numbers),
        Column::text("colour", colours),
    ];
    let (weighted, table) = fit(columns, Some(&weights), Scaling::Robust);
    let copies = (0..42).flat_map(|row| vec![row; weights[row] as usize]);
    let repeated = table.select(&copies.collect::<Vec<_>>()).into_columns();
    let (repeated, _) = fit(repeated, None, Scaling::Robust);
    assert!(matches!(&weighted.codes()[0], Code::Number(code) if code.tail.is_some()));
    let table = table.select(&(0..41).collect::<Vec<_>>());
    let points = |encoding: Encoding| encoding.encode(&table).unwrap().points.into_values();
    assert_close(&points(weighted), &points(repeated));
}

#[test]
fn gaps_and_far_values_are_counted() {
    let known = vec![
        Column::numbers("x", [1.0, 2.0, 3.0]),
        Column::text("colour", ["red", "blue", "red"]),
    ];
    let (encoding, _) = fit(known, None, Scaling::Robust);
    let new = Table::new(vec![
        Column::text("colour", ["green", "", "BLUE"]),
        Column::numbers("x", [f64::NAN, 10.0, 1e308]),
    ]);
    let found = encoding.encode(&new.unwrap()).unwrap();
    assert_eq!(found.points.row(0), [0.0; 3]);
    assert_eq!(
        (found.gaps, found.far),
        (vec![2, 1, 0], vec![false, false, true])
    );
    let counts = |missing, unseen, far| CellCounts {
        missing,
        unseen,
        far,
    };
    assert_eq!(found.columns, [counts(1, 0, 1), counts(1, 1, 0)]);
    let blue = &encoding.decode(found.points.row(2))[1];
    assert!(matches!(blue, Cell::Category { category, .. } if category == "blue"));
}

#[test]
fn rows_of_numbers_encode_as_their_table_does() {
    let values: Vec<f64> = (0..60_000)
        .map(|at| f64::from(at % 977).powi(at % 3 * 4))
        .collect();
    let columns = Table::from_rows(&values, 3).unwrap().into_columns();
    let (encoding, table) = fit(columns, None, Scaling::Robust);
    assert_eq!(
        encoding.encode_rows(&values).unwrap(),
        encoding.encode(&table).unwrap()
    );
    let infinite = encoding.encode_rows(&[1.0, 1.0, 1.0, 1.0, f64::INFINITY, 1.0]);
    assert!(matches!(infinite, Err(Error::Infinite { row: 2, .. })));
}
