//! A fitted classifier or clustering.

use std::path::PathBuf;

use icc_knn::{
    Saved,
    encoding::{Cell, Code},
};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::{exceptions::PyTypeError, prelude::*, types::PyType};

use crate::{
    convert::{exception, json},
    features::Features,
    threads::Threads,
};

#[pyclass(frozen, module = "icc_knn._core")]
pub struct Model {
    pub saved: Saved,
    pub has_categories: bool,
    /// The number of classes or clusters.
    width: usize,
}

/// One column of the prototypes or centres.
#[derive(IntoPyObject)]
enum Values<'py> {
    Numbers(Bound<'py, PyArray1<f64>>),
    Categories(Vec<String>),
}

#[pymethods]
impl Model {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        Saved::from_bytes(bytes).map(Self::new).map_err(exception)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Vec<u8>,))> {
        let bytes = self.saved.to_bytes().map_err(exception)?;
        Ok((py.get_type::<Self>(), (bytes,)))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let saved = py.detach(|| Saved::load(path));
        saved.map(Self::new).map_err(exception)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.saved.save(path)).map_err(exception)
    }

    fn classes(&self) -> Vec<String> {
        self.saved.classes()
    }

    /// What the classes stand for: `text`, `integer`, `number` or `truth`.
    fn label_type(&self) -> PyResult<String> {
        Ok(format!("{:?}", self.classifier()?.label_type()).to_lowercase())
    }

    fn features(&self) -> &[String] {
        self.saved.encoding().names()
    }

    pub fn inputs(&self) -> &[String] {
        self.saved.inputs()
    }

    fn centres<'py>(&self, py: Python<'py>) -> Vec<Values<'py>> {
        let points = match &self.saved {
            Saved::Classifier(model) => model.typical_points(),
            Saved::Clustering(model) => model.clustering().centres(),
        };
        let mut columns = vec![(Vec::new(), Vec::new()); self.features().len()];
        for point in points.iter() {
            let cells = self.saved.encoding().decode(point);
            for ((numbers, categories), cell) in columns.iter_mut().zip(cells) {
                match cell {
                    Cell::Number(number) => numbers.push(number),
                    Cell::Category { category, .. } => categories.push(category),
                }
            }
        }
        let values = |(numbers, categories): (Vec<f64>, Vec<String>)| match numbers.is_empty() {
            true => Values::Categories(categories),
            false => Values::Numbers(numbers.into_pyarray(py)),
        };
        columns.into_iter().map(values).collect()
    }

    /// The small facts behind the fitted attributes, which `inspect` would bury in coordinates.
    fn facts(&self) -> String {
        json(&match &self.saved {
            Saved::Classifier(model) => {
                let (all, classifier) = (model.inspect(), model.classifier());
                serde_json::json!({
                    "preset": all.preset,
                    "k": all.k,
                    "m": all.m,
                    "held_out_accuracy": all.held_out_accuracy,
                    "importance": Vec::from_iter(all.columns.iter().map(|it| it.importance)),
                    "prototype_classes": classifier.classes(),
                    "prototype_shares": Vec::from_iter(all.prototypes.iter().map(|it| it.share)),
                })
            }
            Saved::Clustering(model) => {
                let fit = model.clustering();
                let linkage = match fit.method() {
                    icc_knn::Method::Agglomerative(linkage) => Some(linkage.name()),
                    _ => None,
                };
                let merges = fit.merges().into_iter().flatten();
                let merges = merges.map(|it| (it.left, it.right, it.height, it.size));
                serde_json::json!({
                    "method": fit.method().name(),
                    "linkage": linkage,
                    "scale": model.encoding().scaling().to_string(),
                    "unit": model.encoding().unit(),
                    "m": fit.m(),
                    "iterations": fit.iterations(),
                    "converged": fit.converged(),
                    "objective": model.objective(),
                    "covariances": fit.covariances(),
                    "column_weights": fit.column_weights(),
                    "merges": Vec::from_iter(merges),
                })
            }
        })
    }

    fn inspect(&self) -> String {
        json(&self.saved.inspect())
    }

    fn html(&self) -> String {
        match &self.saved {
            Saved::Classifier(model) => icc_knn_report::model_fragment(model),
            Saved::Clustering(model) => icc_knn_report::clustering_fragment(model),
        }
    }

    /// Each row's class. A clustering gives −1 for noise and for a row with no values.
    fn labels<'py>(
        &self,
        py: Python<'py>,
        features: Features<'py>,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let is_classifier = matches!(self.saved, Saved::Classifier(_));
        let labels = self.answer(py, &features, n_jobs, 1, |answers, labels| {
            for (label, answer) in labels.iter_mut().zip(answers.iter()) {
                let is_placed = is_classifier || !matches!(answer.class, None | Some("noise"));
                *label = if is_placed { answer.index as i64 } else { -1 };
            }
        })?;
        Ok(labels.into_pyarray(py))
    }

    fn memberships<'py>(
        &self,
        py: Python<'py>,
        features: Features<'py>,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let memberships = self.answer(py, &features, n_jobs, self.width, |answers, out| {
            out.copy_from_slice(answers.memberships().values());
        })?;
        let shape = [memberships.len() / self.width, self.width];
        memberships.into_pyarray(py).reshape(shape)
    }

    /// Per row: ambiguous, unfamiliar, incomplete.
    fn flags<'py>(
        &self,
        py: Python<'py>,
        features: Features<'py>,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let flags = self.answer(py, &features, n_jobs, 3, |answers, out| {
            for (out, answer) in out.chunks_exact_mut(3).zip(answers.iter()) {
                let flags = answer.flags;
                out.copy_from_slice(&[flags.ambiguous, flags.unfamiliar, flags.incomplete]);
            }
        })?;
        Ok(flags.into_pyarray(py))
    }

    fn explain(
        &self,
        py: Python<'_>,
        features: Features<'_>,
        n_jobs: Option<isize>,
    ) -> PyResult<String> {
        let (model, rows) = (self.classifier()?, features.rows()?);
        Threads::new(n_jobs)?.run(py, |_| Ok(json(&model.explain(&self.table_of(rows)?)?)))
    }
}

impl Model {
    pub fn new(saved: Saved) -> Self {
        let mut codes = saved.encoding().codes().iter();
        Self {
            has_categories: codes.any(|code| matches!(code, Code::Category(_))),
            width: saved.classes().len(),
            saved,
        }
    }

    pub fn classifier(&self) -> PyResult<&icc_knn::Model> {
        match &self.saved {
            Saved::Classifier(model) => Ok(model),
            Saved::Clustering(_) => Err(PyTypeError::new_err("this needs a classifier")),
        }
    }
}
