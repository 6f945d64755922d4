//! Both ends of a model's rounds on Dask. Everything but rows travels as bytes.

use icc_kernels::Block;
use icc_knn::{
    Monitor, Result,
    remote::{Job, Parameters, Partitions, Recorder, Records, SampleEncoding},
};
use numpy::{PyArray2, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::{prelude::*, pybacked::PyBackedBytes};

use crate::{
    convert::{to_numpy, values},
    features::{Features, Labels},
    remote::{call, pack, unpack},
    threads::Threads,
};

/// The `_Partitions` of `_dask_rounds.py`.
#[derive(Debug)]
pub struct OnDask(pub Py<PyAny>);

/// The same once it has recorded its rows, with the number in each partition.
struct Recorded(Py<PyAny>, Vec<usize>);

impl Partitions for OnDask {
    fn new_categories(&self, layout: &SampleEncoding, _: &Monitor) -> Result<Vec<(usize, String)>> {
        Ok(call(|py| {
            (self.0.call_method1(py, "new_categories", (pack(layout),))?).extract(py)
        })?)
    }

    fn record(
        &self,
        recorder: &Recorder,
        held_out: &[usize],
        _: &Monitor,
    ) -> Result<Box<dyn Records>> {
        Ok(Box::new(call(|py| {
            let sizes = (self.0).call_method1(py, "record", (pack(recorder), held_out))?;
            Ok(Recorded(self.0.clone_ref(py), sizes.extract(py)?))
        })?))
    }
}

impl Records for Recorded {
    fn sizes(&self) -> Vec<usize> {
        self.1.clone()
    }

    fn descend(&self, start: &Parameters, jobs: &[Job]) -> Result<Vec<Parameters>> {
        let jobs = Vec::from_iter(jobs.iter().map(|job| (job.partition, pack(job))));
        Ok(call(|py| {
            let results = self.0.call_method1(py, "descend", (pack(start), jobs))?;
            let results: Vec<PyBackedBytes> = results.extract(py)?;
            results.iter().map(|bytes| unpack(bytes)).collect()
        })?)
    }
}

#[pyfunction]
pub fn new_categories(
    py: Python<'_>,
    layout: &[u8],
    features: Features<'_>,
) -> PyResult<Vec<(usize, String)>> {
    let (layout, rows): (SampleEncoding, _) = (unpack(layout)?, features.rows()?);
    Threads::ONE.run(py, |_| layout.new_categories(&rows.table()?))
}

#[pyfunction]
pub fn records<'py>(
    py: Python<'py>,
    recorder: &[u8],
    features: Features<'py>,
    labels: Labels<'py>,
) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let (recorder, rows): (Recorder, _) = (unpack(recorder)?, features.rows()?);
    let labels = labels.values()?;
    let records = Threads::ONE.run(py, |_| recorder.records(&rows.table()?, &labels, |_| 1.0))?;
    to_numpy(py, records)
}

#[pyfunction]
pub fn descend(
    py: Python<'_>,
    records: PyReadonlyArray2<'_, f32>,
    start: &[u8],
    job: &[u8],
) -> PyResult<Vec<u8>> {
    let (start, job): (_, Job) = (unpack(start)?, unpack(job)?);
    let records = Block::new(values(&records)?, records.shape()[1]);
    let piece = records.slice(job.piece(records.rows()));
    Threads::ONE.run(py, |monitor| Ok(pack(&job.run(start, piece, &monitor)?)))
}
