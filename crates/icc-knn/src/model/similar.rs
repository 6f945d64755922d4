//! Past cases, and the ones among them that a model takes to be most like a new row.

use std::path::Path;

use fknn::Classifier;
use icc_kernels::{Points, Setting};
use icc_table::{Column, Field, Kind, ReadOptions, Reader, Table};
use rayon::prelude::*;
use serde::Serialize;

use super::Model;
use crate::Result;

/// Rows in a model's learnt space, to be searched.
#[derive(Clone, Debug)]
pub struct Cases<'a> {
    model: &'a Model,
    places: Classifier,
    /// The number, identifier and label of each.
    names: Vec<(usize, [Option<String>; 2])>,
}

/// One of some [`Cases`], beside a new row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct SimilarCase<'a> {
    /// Its place among the rows of its file, from 1.
    pub row: usize,
    /// Its identifier, if the file has the model's.
    pub id: Option<&'a str>,
    /// Its class or its amount as written, if the file has the model's label.
    pub label: Option<&'a str>,
    /// Its distance from the new row.
    pub distance: f32,
}

impl<'a> Cases<'a> {
    /// Reads a file with the model's columns. A row with no values is never found.
    ///
    /// # Errors
    /// If the file cannot be read, lacks a feature or has no row with a value.
    pub fn open(model: &'a Model, path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self> {
        let (reader, schema) =
            Reader::open_for(model.schema(), &[path], &options.keeping_sparse())?;
        let naming = [schema.identifier, schema.label];
        let as_written = |field: &Field| Field::new(&field.name, Kind::Verbatim, field.index);
        let mut fields = schema.features;
        fields.extend(naming.iter().flatten().map(as_written));
        let mut places = Points::zeros(0, model.classifier().prototypes().columns());
        let (mut names, mut numbers) = (Vec::new(), 1..);
        for batch in reader.batches(&fields) {
            let mut batch = batch?;
            let mut carried = batch.split_off(model.features().len()).into_iter();
            let naming = naming
                .each_ref()
                .map(|it| it.as_ref().and_then(|_| carried.next()));
            let (own, blanks) = model.places(&batch)?;
            for ((row, place), number) in own.iter().enumerate().zip(&mut numbers) {
                let text =
                    |it: &Option<Column>| Some(it.as_ref()?.values.as_text()?.get(row)?.to_owned());
                if !blanks[row] {
                    places.push(place);
                    names.push((number, naming.each_ref().map(text)));
                }
            }
        }
        let (file, expected) = (reader.name(), "a file with at least one row of values");
        Setting::Argument("the file of cases").require(!names.is_empty(), file, expected)?;
        Ok(Self {
            model,
            places: Classifier::new(places, vec![0; names.len()], 1)?,
            names,
        })
    }

    /// For each row of `table`, the `count` nearest cases, nearest first. A row with no values has
    /// none.
    ///
    /// # Errors
    /// As for [`Model::predict`].
    pub fn nearest(&self, table: &Table, count: usize) -> Result<Vec<Vec<SimilarCase<'_>>>> {
        let (places, blanks) = self.model.places(table)?;
        let case = |(at, distance): (usize, f32)| {
            let (row, [id, label]) = &self.names[at];
            SimilarCase {
                row: *row,
                id: id.as_deref(),
                label: label.as_deref(),
                distance,
            }
        };
        let nearest = |row: usize| {
            let count = if blanks[row] { 0 } else { count };
            (self
                .places
                .nearest(places.row(row), count)
                .into_iter()
                .map(case))
            .collect()
        };
        Ok((0..places.rows()).into_par_iter().map(nearest).collect())
    }
}
