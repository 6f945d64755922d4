//! A fitted classifier or clustering.

use std::{io::Write, path::PathBuf};

use icc_knn::{
    Drift, Saved, Setting,
    encoding::{Cell, Code},
};
use icc_knn_words::reasons::reasons;
use icc_table::{Column, Kind, Output, Reader, Table, limits::DENSE_CELLS};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::{exceptions::PyTypeError, prelude::*, types::PyType};

use crate::{
    convert::{exception, json, to_numpy, value_error},
    facts::facts,
    features::{FeatureView, Features},
    threads::Threads,
};

/// Rows that are explained between looks at Ctrl-C.
const EXPLAINED_ROWS: usize = 256;

#[pyclass(frozen, module = "icc_knn._core")]
pub struct Model {
    pub saved: Saved,
    pub has_only_numbers: bool,
    /// The number of classes or clusters.
    width: usize,
}

/// One column of the prototypes or centres.
#[derive(IntoPyObject)]
enum Values<'py> {
    Numbers(Bound<'py, PyArray1<f64>>),
    Categories(Vec<Option<String>>),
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

    /// As `icc-knn export` does, by the ending of the name.
    fn export(&self, py: Python<'_>, path: PathBuf, level: f64) -> PyResult<()> {
        let model = self.classifier()?;
        let bytes = py
            .detach(|| icc_knn_cli::exported(model, &path, level))
            .map_err(|error| match error.downcast::<icc_knn::Error>() {
                Ok(error) => exception(error),
                Err(other) => value_error(other),
            })?;
        let mut output = Output::create(Some(&path), &[]).map_err(exception)?;
        output.write_all(&bytes)?;
        output.commit().map_err(exception)
    }

    fn influence(&self, py: Python<'_>) -> PyResult<Vec<f32>> {
        let model = self.classifier()?;
        Ok(py.detach(|| model.influence()))
    }

    fn effects_svg(&self, py: Python<'_>, columns: Vec<String>) -> PyResult<String> {
        let model = self.classifier()?;
        py.detach(|| icc_knn_report::effects_svg(model, &columns))
            .map_err(exception)
    }

    fn importance_svg(&self, py: Python<'_>) -> PyResult<String> {
        let model = self.classifier()?;
        Ok(py.detach(|| icc_knn_report::importance_svg(model)))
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

    /// Every column of the table that it was fitted to.
    fn columns(&self) -> &[String] {
        &self.saved.schema().names
    }

    /// The place of each feature among the columns of a frame.
    fn places(&self, names: Vec<String>) -> PyResult<Vec<usize>> {
        let columns = names.into_iter().map(|name| Column::numbers(name, []));
        let reader = Reader::from_table(Table::new(columns.collect()).map_err(exception)?);
        let located = reader.locate(self.saved.schema()).map_err(exception)?;
        Ok(located.features.iter().map(|field| field.index).collect())
    }

    fn threshold(&self) -> PyResult<Option<(String, f64)>> {
        let rule = self.classifier()?.threshold();
        Ok(rule.map(|it| (it.class, it.membership)))
    }

    /// A copy with another class and threshold, or with none.
    fn with_threshold(&self, rule: Option<(String, f64)>) -> PyResult<Self> {
        let model = self.classifier()?.clone();
        Ok(Self::new(Saved::Classifier(match rule {
            Some((class, least)) => model.with_threshold(&class, least).map_err(exception)?,
            None => model.without_threshold(),
        })))
    }

    fn centres<'py>(&self, py: Python<'py>) -> Vec<Values<'py>> {
        let rows: Vec<Vec<Option<Cell>>> = match &self.saved {
            Saved::Classifier(model) => (0..model.shares().len())
                .map(|at| model.typical_values(at))
                .collect(),
            Saved::Clustering(model) => {
                let filled = |centre: Vec<Cell>| centre.into_iter().map(Some).collect();
                model.centers().into_iter().map(filled).collect()
            }
        };
        let values = |(column, code): (usize, &Code)| {
            let cells = rows.iter().map(|row| match &row[column] {
                Some(Cell::Number(number)) => (*number, None),
                Some(Cell::Category { category, .. }) => (f64::NAN, Some(category.clone())),
                None => (f64::NAN, None),
            });
            match code {
                Code::Number(_) => {
                    Values::Numbers(Vec::from_iter(cells.map(|it| it.0)).into_pyarray(py))
                }
                Code::Category(_) => Values::Categories(cells.map(|it| it.1).collect()),
            }
        };
        self.saved
            .encoding()
            .codes()
            .iter()
            .enumerate()
            .map(values)
            .collect()
    }

    /// The prototype, input and number of each typical value that is not zero, for a sparse model.
    fn sparse_centres(&self) -> Option<Vec<(usize, usize, f64)>> {
        self.classifier().ok()?.sparse_typical_values()
    }

    fn facts(&self) -> String {
        json(&facts(&self.saved))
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

    fn amounts<'py>(
        &self,
        py: Python<'py>,
        features: Features<'py>,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let amounts = self.answer(py, &features, n_jobs, 1, |answers, out| {
            (out.iter_mut().zip(answers.amounts())).for_each(|(out, it)| *out = it.prediction);
        })?;
        Ok(amounts.into_pyarray(py))
    }

    /// Per row, the two ends.
    fn intervals<'py>(
        &self,
        py: Python<'py>,
        features: Features<'py>,
        level: f64,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let scale = self.classifier()?.amount_scale();
        scale
            .map(|it| it.ratios(level))
            .transpose()
            .map_err(exception)?;
        let ends = self.answer(py, &features, n_jobs, 2, |answers, out| {
            let answers = answers.clone().at_level(level);
            let ends = answers
                .iter()
                .flat_map(|it| it.amounts())
                .flat_map(|it| [it.low, it.high]);
            out.iter_mut().zip(ends).for_each(|(out, end)| *out = end);
        })?;
        Ok(ends.into_pyarray(py))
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

    /// The explanations as JSON, each with its `reasons` in words, or else a picture of one `row`'s.
    fn explain(
        &self,
        py: Python<'_>,
        features: Features<'_>,
        class: Option<String>,
        background: Option<Features<'_>>,
        row: Option<usize>,
        n_jobs: Option<isize>,
    ) -> PyResult<String> {
        let (model, rows) = (self.classifier()?, features.rows()?);
        let background = background.as_ref().map(Features::rows).transpose()?;
        Threads::new(n_jobs)?.run(py, |_| {
            let explainer = class
                .iter()
                .try_fold(model.explainer(), |all, class| all.for_class(class))?;
            let explainer = background
                .into_iter()
                .try_fold(explainer, |all, rows| all.against(&self.table_of(rows)?))?;
            let table = self.table_of(rows)?;
            if let Some(row) = row {
                Setting::Argument("row").require(
                    row < table.rows(),
                    row,
                    format_args!("below {}", table.rows()),
                )?;
                return Ok(icc_knn_report::contributions_svg(
                    model,
                    &explainer.explain(&table.select(&[row]))?[0],
                ));
            }
            let explanations = explainer.explain(&table)?;
            Ok(json(&Vec::from_iter(
                explanations.iter().map(|it| (it, reasons(it))),
            )))
        })
    }

    /// Rows × features × classes, flat.
    fn shapley_values<'py>(
        &self,
        py: Python<'py>,
        features: Features<'py>,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (model, rows) = (self.classifier()?, features.rows()?);
        let (count, limit) = (
            rows.shape().0 * model.inputs().len() * self.width,
            DENSE_CELLS,
        );
        if matches!(rows, FeatureView::Sparse(..)) && count > limit {
            return Err(value_error(format!(
                "these sparse rows have {count} Shapley values, which passes the limit of {limit}; \
                 give fewer rows, or use explain, which leaves out the zeros"
            )));
        }
        let values = Threads::new(n_jobs)?.run(py, |monitor| {
            let (table, mut values) = (self.table_of(rows)?, Vec::new());
            for first in (0..table.rows()).step_by(EXPLAINED_ROWS) {
                monitor.check()?;
                let piece = table.slice(first..table.rows().min(first + EXPLAINED_ROWS));
                values.extend(model.shapley_values(&piece)?.concat());
            }
            Ok(values)
        })?;
        Ok(values.into_pyarray(py))
    }

    fn shapley_base(&self) -> PyResult<Vec<f64>> {
        Ok(self.classifier()?.shapley_base())
    }

    /// The effect of the feature at this place.
    fn effect(&self, py: Python<'_>, feature: usize) -> PyResult<String> {
        let model = self.classifier()?;
        Ok(py.detach(|| json(&model.effects(&[feature])[0])))
    }

    fn part_effects(&self, py: Python<'_>, feature: usize) -> PyResult<String> {
        let model = self.classifier()?;
        Ok(py.detach(|| json(&model.part_effects(feature))))
    }

    /// The length of a place in the learnt space.
    fn dimensions(&self) -> PyResult<usize> {
        Ok(self.classifier()?.classifier().prototypes().columns())
    }

    fn transform<'py>(
        &self,
        py: Python<'py>,
        features: Features<'py>,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (model, rows) = (self.classifier()?, features.rows()?);
        let places = Threads::new(n_jobs)?.run(py, |_| model.transform(&self.table_of(rows)?))?;
        to_numpy(py, places)
    }

    /// The columns whose values have moved from training's.
    fn drift(
        &self,
        py: Python<'_>,
        features: Features<'_>,
        n_jobs: Option<isize>,
    ) -> PyResult<Vec<&str>> {
        let (mut drift, rows) = (Drift::new(self.classifier()?), features.rows()?);
        Threads::new(n_jobs)?.run(py, |_| drift.add(&self.table_of(rows)?))?;
        Ok(drift.columns())
    }
}

impl Model {
    pub fn new(saved: Saved) -> Self {
        let mut fields = saved.schema().features.iter();
        Self {
            has_only_numbers: fields.all(|field| field.kind == Kind::Number),
            width: saved.classes().len().max(1),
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
