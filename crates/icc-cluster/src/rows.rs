//! [`Data`] once it is encoded: the source that clusterers and indices read.

use fcm_core::Clustering;
use icc::{InvalidPartition, LEFT_OUT};
use icc_encoding::{
    Code, ColumnTotals, Encoded, Encoding, RunningFit, Scaling, Spool, for_each_batch,
};
use icc_kernels::{Block, Interrupted, Monitor, Points, Source, add_all, map_in_order};
use icc_table::{Reader, Table};

use crate::{
    ClusterError, ClusterModel, Data, InputSummary, Result,
    data::{Features, table_of},
};

pub(crate) const PIECE_ROWS: usize = 8192;

/// Is shown the clusters of all rows, a piece at a time and in order.
pub(crate) type LabelSink<'a> = &'a mut (dyn FnMut(&[Option<usize>]) + Send);

/// A cluster as the indices number it.
pub(crate) fn number(label: &Option<usize>) -> u32 {
    label.map_or(LEFT_OUT, |cluster| cluster as u32)
}

enum Store {
    Memory(Points),
    File(Spool),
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
    store: Store,
    weights: Option<Vec<f32>>,
}

/// What encoding noticed, batch after batch.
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
    /// `weights` replace those of `data`.
    pub fn encode(
        data: &Data<'_>,
        mut weights: Option<Vec<f32>>,
        scaling: Scaling,
        monitor: &Monitor,
    ) -> Result<Self> {
        let filled_cells = vec![0; data.schema.features.len()];
        let mut gaps = Gaps {
            rows: 0,
            blank_rows: Vec::new(),
            filled_cells,
            profiled: Table::default(),
        };
        let (encoding, store) = match &data.features {
            Features::Table(table) => encode_table(table, weights.as_deref(), scaling, &mut gaps)?,
            Features::Matrix(rows) => {
                encode_matrix(*rows, data, weights.as_deref(), scaling, &mut gaps)?
            }
            Features::File(reader) => encode_file(
                reader,
                data,
                weights.as_deref(),
                scaling,
                &mut gaps,
                monitor,
            )?,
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
            scale: scaling.to_string(),
        };
        Ok(Self {
            encoding,
            input,
            blank_rows: gaps.blank_rows,
            muted: Vec::new(),
            profiled: gaps.profiled,
            store,
            weights,
        })
    }

    /// Encodes `sample` afresh, by the `totals` of all the rows that it was drawn from.
    pub fn correct(&mut self, sample: &Table, totals: &ColumnTotals) -> Result<()> {
        totals.correct(&mut self.encoding);
        self.store = Store::Memory(self.encoding.encode(sample)?.points);
        Ok(())
    }

    /// Takes the columns at these positions out of the distance.
    pub fn mute(&mut self, columns: Vec<usize>, monitor: &Monitor) -> Result<()> {
        if columns.is_empty() {
            return Ok(());
        }
        match &mut self.store {
            Store::Memory(points) => self.encoding.mute_points(&columns, points),
            Store::File(spool) => {
                let mut muted = Spool::new(spool.columns, monitor)?;
                spool.scan(|_, block| {
                    let mut points = Points::new(block.values().to_vec(), block.columns());
                    self.encoding.mute_points(&columns, &mut points);
                    (muted.append(points.block()))
                        .map_err(|error| Interrupted::Source(error.into()))
                })?;
                *spool = muted;
            }
        }
        self.encoding.mute(&columns);
        let names = columns.iter().map(|&at| self.encoding.names()[at].clone());
        self.input.noise_features = names.collect();
        self.muted = columns;
        Ok(())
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
            let (labels, mut sizes) = (clustering.labels(piece), vec![0.0; clusters + 1]);
            for (row, label) in labels.iter().enumerate() {
                sizes[label.unwrap_or(clusters)] += f64::from(piece.weight(row));
            }
            (labels, sizes)
        };
        let mut sizes = vec![0.0; clusters + 1];
        map_in_order(self, PIECE_ROWS, count, |(labels, part)| {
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
        self.weights.as_deref()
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
    scaling: Scaling,
    gaps: &mut Gaps,
) -> Result<(Encoding, Store)> {
    check_weights(weights, table.rows())?;
    let encoding = Encoding::of(table, weights, scaling)?;
    let encoded = encoding.encode(table)?;
    gaps.add(&encoded);
    Ok((encoding, Store::Memory(encoded.points)))
}

fn encode_matrix(
    rows: Block<'_>,
    data: &Data<'_>,
    weights: Option<&[f32]>,
    scaling: Scaling,
    gaps: &mut Gaps,
) -> Result<(Encoding, Store)> {
    check_weights(weights, rows.rows())?;
    match Encoding::of_matrix(rows.weighted(weights), &data.schema.names, scaling) {
        Some((encoding, points)) => {
            gaps.rows = rows.rows();
            Ok((encoding, Store::Memory(points)))
        }
        None => encode_table(&table_of(rows)?, weights, scaling, gaps),
    }
}

fn encode_file(
    reader: &Reader,
    data: &Data<'_>,
    weights: Option<&[f32]>,
    scaling: Scaling,
    gaps: &mut Gaps,
    monitor: &Monitor,
) -> Result<(Encoding, Store)> {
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
    for_each_batch(reader, fields, monitor, "measuring columns", measure)?;
    check_weights(weights, rows)?;
    let encoding = fit.finish(scaling)?;
    let mut spool = Spool::new(encoding.width(), monitor)?;
    let scale = |batch: Table| -> Result<()> {
        let encoded = encoding.encode(&batch)?;
        gaps.profiled
            .append(&data.profiled.select(&batch, gaps.rows));
        gaps.add(&encoded);
        Ok(spool.append(encoded.points.block())?)
    };
    for_each_batch(reader, fields, monitor, "scaling rows", scale)?;
    check_weights(weights, spool.rows)?;
    Ok((encoding, Store::File(spool)))
}

impl Source for EncodedRows {
    fn rows(&self) -> usize {
        self.input.rows + self.input.skipped_rows
    }

    fn columns(&self) -> usize {
        match &self.store {
            Store::Memory(points) => points.columns(),
            Store::File(spool) => spool.columns,
        }
    }

    fn scan(
        &self,
        visit: &mut dyn FnMut(Block<'_>) -> Result<(), Interrupted>,
    ) -> Result<(), Interrupted> {
        match &self.store {
            Store::Memory(points) => visit(points.block().weighted(self.weights())),
            Store::File(spool) => spool.scan(|first, block| {
                visit(
                    block.weighted(
                        self.weights()
                            .map(|weights| &weights[first..][..block.rows()]),
                    ),
                )
            }),
        }
    }

    fn in_memory(&self) -> Option<Block<'_>> {
        match &self.store {
            Store::Memory(points) => Some(points.block().weighted(self.weights())),
            Store::File(_) => None,
        }
    }
}
