//! [`Data`] once it is encoded: the source that clusterers and indices read.

use std::{borrow::Cow, sync::Arc};

use fcm_core::Clustering;
use icc::{InvalidPartition, LEFT_OUT};
use icc_encoding::{Code, Encoded, Encoding, Form, RunningFit, Scaling};
use icc_kernels::{Block, Monitor, Sample, Source, add_all, map_in_order, random_stream};
use icc_table::{Reader, Spool, Table, for_each_batch};

use crate::{
    ClusterError, ClusterModel, Data, InputSummary, Result,
    data::{Features, table_of},
    donors::Donors,
    segments::thinned,
    store::{Medium, Store},
};

pub(crate) const PIECE_ROWS: usize = 8192;

/// Is shown the clusters of all rows, a piece at a time and in order.
pub(crate) type LabelSink<'a> = &'a mut (dyn FnMut(&[Option<usize>]) + Send);

/// A cluster as the indices number it.
pub(crate) fn number(label: &Option<usize>) -> u32 {
    label.map_or(LEFT_OUT, |cluster| cluster as u32)
}

pub(crate) struct EncodedRows {
    pub encoding: Encoding,
    pub input: InputSummary,
    /// The rows with no values. They have weight zero.
    pub blank_rows: Vec<usize>,
    /// The positions of the columns that are left out of the distance.
    pub muted: Vec<usize>,
    /// The profiled rows of a file, as they were read.
    pub profiled: Table,
    /// The rows as a fit reads them, with their blanks filled.
    pub points: Store,
    /// The same with NaN for a blank, if there is any.
    observed: Option<Store>,
}

/// How rows are to be encoded.
pub(crate) enum Plan {
    Fit(Scaling),
    Apply(Encoding),
}

/// What encoding noticed, batch after batch.
#[derive(Default)]
struct Gaps {
    rows: usize,
    blank_rows: Vec<usize>,
    filled_cells: Vec<usize>,
    profiled: Table,
}

impl Gaps {
    fn add(&mut self, encoded: &Encoded) {
        let blank = (0..encoded.gaps.len()).filter(|&row| encoded.is_blank(row));
        self.blank_rows.extend(blank.map(|row| self.rows + row));
        self.rows += encoded.gaps.len();
        for (filled, counts) in self.filled_cells.iter_mut().zip(&encoded.columns) {
            *filled += counts.missing + counts.unseen;
        }
    }
}

impl EncodedRows {
    /// `weights` replace those of `data`. Its rows' given `clusters`, if any, guide the filling.
    pub fn encode(
        data: &Data<'_>,
        mut weights: Option<Vec<f32>>,
        plan: Plan,
        clusters: &[u32],
        monitor: &Monitor,
    ) -> Result<Self> {
        let mut gaps = Gaps {
            filled_cells: vec![0; data.schema.features.len()],
            ..Gaps::default()
        };
        let given = weights.as_deref();
        if let Some(rows) = data.features.rows() {
            check_weights(given, rows)?;
        }
        let (encoding, medium) = match &data.features {
            Features::Table(table) => encode_table(table, given, plan, &mut gaps)?,
            Features::File(reader) => encode_file(reader, data, given, plan, &mut gaps, monitor)?,
            Features::Matrix(rows) => {
                let (matrix, names) = (rows.weighted(given), &data.schema.names);
                if let Plan::Fit(scaling) = plan
                    && let Some((encoding, points)) = Encoding::of_matrix(matrix, names, scaling)
                {
                    gaps.rows = rows.rows();
                    (encoding, Medium::Memory(points))
                } else {
                    encode_table(&table_of(*rows)?, given, plan, &mut gaps)?
                }
            }
        };
        if let Some(truth) = &data.truth {
            InvalidPartition::check_length("true classes", truth.len(), gaps.rows)?;
        }
        for &row in &gaps.blank_rows {
            weights.get_or_insert_with(|| vec![1.0; gaps.rows])[row] = 0.0;
        }
        let skipped_rows = weights
            .iter()
            .flatten()
            .filter(|&&weight| weight == 0.0)
            .count();
        if skipped_rows == gaps.rows {
            return Err(fcm_core::Error::NoRows.into());
        }
        let columns = encoding.names().iter().zip(encoding.codes());
        let logs = columns.filter(|(_, code)| matches!(code, Code::Number(it) if it.logarithmic));
        let input = InputSummary {
            rows: gaps.rows - skipped_rows,
            skipped_rows,
            features: encoding.names().to_vec(),
            filled_cells: gaps
                .filled_cells
                .iter()
                .map(|filled| filled - gaps.blank_rows.len())
                .collect(),
            noise_features: Vec::new(),
            log_features: logs.map(|(name, _)| name.clone()).collect(),
            scale: encoding.scaling().to_string(),
        };
        let weights = weights.map(Arc::from);
        let mut rows = Self {
            encoding,
            input,
            blank_rows: gaps.blank_rows,
            muted: Vec::new(),
            profiled: gaps.profiled,
            points: Store { medium, weights },
            observed: None,
        };
        if gaps.filled_cells.iter().any(|&cells| cells > 0) {
            rows.complete(clusters, monitor)?;
        }
        Ok(rows)
    }

    /// Takes `points` as the observed rows, and fills a copy.
    fn complete(&mut self, clusters: &[u32], monitor: &Monitor) -> Result<()> {
        let donors = Donors::draw(&self.points, &self.encoding, clusters)?;
        let fill = |first, points: &mut _| donors.complete(first, points, clusters);
        let completed = self.points.map(monitor, fill)?;
        self.observed = Some(std::mem::replace(&mut self.points, completed));
        Ok(())
    }

    /// The rows with NaN for a blank, if there is any.
    pub fn observed(&self) -> Option<&dyn Source> {
        Some(self.observed.as_ref()?)
    }

    /// Up to `count` rows of positive weight as they were read, and their weights.
    pub fn sample_table(&self, data: &Data<'_>, count: usize) -> Result<(Table, Option<Vec<f32>>)> {
        let mut weights = self.weights().map(Cow::Borrowed);
        let mut rows = self.points.rows();
        if let Features::File(_) = data.features {
            weights = weights.map(|all| data.profiled.filter(&all).into());
            rows = self.profiled.rows();
        }
        let counts = |&row: &usize| weights.as_ref().is_none_or(|all| all[row] > 0.0);
        let rows = Vec::from_iter((0..rows).filter(counts));
        let rows = Sample::choose(&rows, count, &mut random_stream(0, 0));
        let table = match &data.features {
            Features::Table(table) => table.select(&rows).to_dense()?.into_owned(),
            Features::Matrix(matrix) => table_of(matrix.select(&rows).block())?,
            Features::File(_) => self.profiled.select(&rows),
        };
        let weights = weights.map(|all| rows.iter().map(|&row| all[row]).collect());
        Ok((table, weights))
    }

    /// Takes the columns at these positions out of the distance.
    pub fn mute(&mut self, columns: Vec<usize>, monitor: &Monitor) -> Result<()> {
        if columns.is_empty() {
            return Ok(());
        }
        let (observed, encoding) = (self.observed.take(), &self.encoding);
        match (&observed, &mut self.points.medium) {
            (None, Medium::Memory(points)) => encoding.mute_points(&columns, points),
            _ => {
                let mute = |_, points: &mut _| encoding.mute_points(&columns, points);
                self.points = observed
                    .as_ref()
                    .unwrap_or(&self.points)
                    .map(monitor, mute)?;
            }
        }
        self.encoding.mute(&columns);
        let names = columns.iter().map(|&at| self.encoding.names()[at].clone());
        self.input.noise_features = names.collect();
        self.muted = columns;
        // Noise would mislead the search for donors too.
        observed.map_or(Ok(()), |_| self.complete(&[], monitor))
    }

    /// The model of a clustering of these rows, which counts the rows in each cluster.
    pub fn model(
        &self,
        data: &Data<'_>,
        clustering: Clustering,
        see_labels: LabelSink<'_>,
    ) -> Result<ClusterModel> {
        let clusters = clustering.clusters();
        let count = |_, piece: Block<'_>| {
            let labels = match self.observed {
                Some(_) => (clustering.partial_memberships(piece).iter())
                    .map(|shares| clustering.label(shares))
                    .collect(),
                None => clustering.labels(piece),
            };
            let mut sizes = vec![0.0; clusters + 1];
            for (row, label) in labels.iter().enumerate() {
                sizes[label.unwrap_or(clusters)] += f64::from(piece.weight(row));
            }
            (labels, sizes)
        };
        let mut sizes = vec![0.0; clusters + 1];
        let rows = self.observed().unwrap_or(&self.points);
        map_in_order(rows, PIECE_ROWS, count, |(labels, part)| {
            see_labels(&labels);
            add_all(&mut sizes, &part);
        })?;
        let noise = sizes.remove(clusters);
        Ok(ClusterModel {
            schema: data.schema.clone(),
            encoding: self.encoding.clone(),
            clustering,
            sizes,
            noise,
            fills_blanks: false,
        })
    }

    /// Names the column, where a clusterer's error gives a coordinate.
    pub fn in_user_terms(&self, error: ClusterError) -> ClusterError {
        let ClusterError::Clustering(fcm_core::Error::NotPositive { column, .. }) = error else {
            return error;
        };
        let at = self
            .encoding
            .ranges()
            .take_while(|range| range.end <= column)
            .count();
        let problem = match (&self.encoding.codes()[at], self.encoding.scaling()) {
            (Code::Number(code), Scaling::Raw) => format!("goes down to {}", code.min),
            (Code::Number(_), _) => "goes below 0 once it is scaled".to_owned(),
            (Code::Category(_), _) => "holds categories".to_owned(),
        };
        let column = self.encoding.names()[at].clone();
        ClusterError::NotPositive { column, problem }
    }

    pub fn weights(&self) -> Option<&[f32]> {
        self.points.weights.as_deref()
    }
}

fn check_weights(weights: Option<&[f32]>, rows: usize) -> Result<()> {
    Ok(InvalidPartition::check_length(
        "weights",
        weights.map_or(rows, <[f32]>::len),
        rows,
    )?)
}

fn encode_table(
    table: &Table,
    weights: Option<&[f32]>,
    plan: Plan,
    gaps: &mut Gaps,
) -> Result<(Encoding, Medium)> {
    let encoding = match plan {
        Plan::Fit(scaling) => Encoding::of(table, weights, scaling)?,
        Plan::Apply(encoding) => encoding,
    };
    let encoded = encoding.encode_as(Form::Partial, table)?;
    gaps.add(&encoded);
    Ok((encoding, Medium::Memory(encoded.points)))
}

fn encode_file(
    reader: &Reader,
    data: &Data<'_>,
    weights: Option<&[f32]>,
    plan: Plan,
    gaps: &mut Gaps,
    monitor: &Monitor,
) -> Result<(Encoding, Medium)> {
    let fields = &data.schema.features;
    let (mut fit, mut rows) = (RunningFit::default(), 0);
    let measure = |batch: Table| -> Result<()> {
        let range = rows..rows + batch.rows();
        rows = range.end;
        // Too few weights are reported below, once the rows are counted.
        if weights.is_none_or(|weights| weights.len() >= rows) {
            fit.add(&batch, weights.map(|weights| &weights[range]));
        }
        Ok(())
    };
    let encoding = match plan {
        Plan::Fit(scaling) => {
            for_each_batch(reader, fields, monitor, "measuring columns", measure)?;
            check_weights(weights, rows)?;
            fit.finish(scaling)?
        }
        Plan::Apply(encoding) => encoding,
    };
    let mut spool = Spool::new(encoding.width(), monitor)?;
    let scale = |batch: Table| -> Result<()> {
        let encoded = encoding.encode_as(Form::Partial, &batch)?;
        gaps.profiled
            .append(&thinned(&batch, gaps.rows, data.profiled));
        gaps.add(&encoded);
        Ok(spool.append(encoded.points.block())?)
    };
    for_each_batch(reader, fields, monitor, "scaling rows", scale)?;
    check_weights(weights, spool.rows)?;
    Ok((encoding, Medium::File(spool)))
}
