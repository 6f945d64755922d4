//! All rows of a file that was sampled, as one partition whose records lie in a temporary file.

use std::collections::HashSet;

use fknn::Parameters;
use icc_kernels::{Block, Monitor};
use icc_table::{Field, Reader, Spool, Table, for_each_batch};
use rayon::prelude::*;

use super::gather::split_labels;
use crate::{
    Error, Result,
    partitions::{Job, Partitions, Recorder, Records, SampleEncoding},
};

#[derive(Debug)]
pub(super) struct WholeFile {
    pub reader: Reader,
    /// The column of weights, and their mean.
    pub weight: Option<(Field, f64)>,
}

/// Each batch is shuffled, and a piece takes its part of every one, so a sorted file does no harm.
struct SpooledRecords {
    spool: Spool,
    /// The first record of each, and how many it has.
    spans: Vec<(usize, usize)>,
    monitor: Monitor,
}

impl Partitions for WholeFile {
    fn new_categories(
        &self,
        encoded_as: &SampleEncoding,
        monitor: &Monitor,
    ) -> Result<Vec<(usize, String)>> {
        let (fields, mut new) = (&encoded_as.schema.features, HashSet::new());
        if fields.iter().any(|field| field.kind.is_categorical()) {
            for_each_batch(
                &self.reader,
                fields,
                monitor,
                "listing categories",
                |batch| {
                    encoded_as
                        .new_categories(&batch)
                        .map(|found| new.extend(found))
                },
            )?;
        }
        Ok(new.into_iter().collect())
    }

    fn record(
        &self,
        recorder: &Recorder,
        held_out: &[usize],
        monitor: &Monitor,
    ) -> Result<Box<dyn Records>> {
        let schema = &recorder.encoded_as.schema;
        let weight = self.weight.iter().map(|(field, _)| field);
        let fields = schema.features.iter().chain(&schema.label).chain(weight);
        let (mut spool, mut spans) = (Spool::new(recorder.width(), monitor)?, Vec::new());
        let (fields, mut first) = (Vec::from_iter(fields.cloned()), 0);
        let record = |mut batch: Table| {
            let (labels, weights) = split_labels(&mut batch, schema.features.len());
            let weights = weights.as_deref();
            let weight = |row: usize| match (weights, &self.weight) {
                _ if held_out.binary_search(&(first + row)).is_ok() => 0.0,
                (Some(weights), Some((_, mean))) => (weights[row] / mean) as f32,
                _ => 1.0,
            };
            let records = recorder.records(&batch, &labels, weight)?;
            spans.push((spool.rows, records.rows()));
            first += batch.rows();
            spool.append(records.block()).map_err(Error::from)
        };
        for_each_batch(&self.reader, &fields, monitor, "reading all rows", record)?;
        let monitor = monitor.clone();
        Ok(Box::new(SpooledRecords {
            spool,
            spans,
            monitor,
        }))
    }
}

impl Records for SpooledRecords {
    fn sizes(&self) -> Vec<usize> {
        vec![self.spool.rows]
    }

    fn descend(&self, start: &Parameters, jobs: &[Job]) -> Result<Vec<Parameters>> {
        let run = |job: &Job| {
            let (mut values, width) = (Vec::new(), self.spool.columns);
            for &(first, records) in &self.spans {
                let (piece, filled) = (job.piece(records), values.len());
                values.resize(filled + piece.len() * width, 0.0);
                self.spool
                    .read(first + piece.start, &mut values[filled..])?;
            }
            job.run(start.clone(), Block::new(&values, width), &self.monitor)
        };
        jobs.par_iter().map(run).collect()
    }
}
