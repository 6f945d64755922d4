//! `ndarray` in and out.

use icc_knn::{
    Dataset, Method, Trainer,
    cluster::{Clusterer, Data},
    ndarray::{Array2, Axis, array, s},
};

fn rows() -> Array2<f32> {
    array![[0.0, 9.0], [1.0, 8.0], [9.0, 0.0], [8.0, 1.0]]
}

#[test]
fn every_layout_gives_the_answers_of_a_slice() {
    let (rows, labels) = (rows(), array![10, 10, 9, 9]);
    let by_column = rows.t().as_standard_layout().into_owned().reversed_axes();
    let data = Dataset::from_array(&by_column, &labels).unwrap();
    let model = Trainer::new().train(&data).unwrap().model;
    let answers = model.predict_array(&rows).unwrap();
    assert_eq!(
        answers,
        model.predict_rows(rows.as_slice().unwrap()).unwrap()
    );
    assert_eq!(answers, model.predict_array(&by_column.view()).unwrap());
    assert_eq!(answers.labels::<i32>().unwrap(), labels);

    let memberships = answers.membership_array();
    assert_eq!(memberships.row(2).to_vec(), answers.get(2).memberships);
    assert!(
        memberships
            .sum_axis(Axis(1))
            .iter()
            .all(|sum| (sum - 1.0).abs() < 1e-6)
    );
    let strided = model.predict_array(&rows.slice(s![..;-2, ..])).unwrap();
    assert_eq!(strided.membership_array(), memberships.slice(s![..;-2, ..]));
    let none = model.predict_array(&rows.slice(s![..0, ..])).unwrap();
    assert_eq!(none.membership_array().dim(), (0, 2));
    assert!(model.predict_array(&rows.t()).is_err());
}

#[test]
fn labels_take_a_type_that_holds_every_class() {
    let data = Dataset::from_array(&rows(), ["True", "True", "False", "False"]).unwrap();
    let model = Trainer::new().train(&data).unwrap().model;
    let answers = model.predict_array(&rows()).unwrap();
    assert_eq!(
        answers.labels::<bool>().unwrap(),
        array![true, true, false, false]
    );
    assert_eq!(answers.labels::<String>().unwrap()[0], "True");
    let refusal = answers.labels::<u8>().unwrap_err().to_string();
    assert!(
        refusal.contains("u8") && refusal.contains("\"False\""),
        "{refusal}"
    );
}

#[test]
fn an_array_is_clustered_by_rows() {
    let clusterer = Clusterer::new(Method::Fcm).clusters(2..=2);
    let model = clusterer.fit(&Data::from_array(&rows()).unwrap()).unwrap();
    let labels = model
        .assign_rows(rows().as_slice().unwrap())
        .unwrap()
        .labels;
    assert!(labels[0] == labels[1] && labels[1] != labels[2] && labels[2] == labels[3]);
}
