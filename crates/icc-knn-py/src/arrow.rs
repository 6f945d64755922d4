//! Tables and columns of any library that speaks Arrow's PyCapsule interface.

use std::sync::Arc;

use arrow_array::{
    ArrayReader, ArrayRef,
    ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi},
    ffi_stream::ArrayStreamReader,
    make_array,
};
use arrow_schema::{ArrowError, Field, FieldRef};
use icc_table::arrow;
use pyo3::{intern, prelude::*, types::PyCapsule};

use crate::convert::{exception, value_error};

/// A column that shares its library's buffers.
#[pyclass(frozen, module = "icc_knn._core")]
pub struct ArrowColumn(pub arrow::ArrowColumn);

#[pymethods]
impl ArrowColumn {
    #[new]
    fn new(name: String, cells: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (field, chunks) = import(cells)?;
        Ok(Self(arrow::ArrowColumn::new(
            name,
            field.data_type(),
            chunks,
        )))
    }
}

/// The names and columns of a table.
#[pyfunction]
pub fn arrow_columns(table: &Bound<'_, PyAny>) -> PyResult<(Vec<String>, Vec<ArrowColumn>)> {
    let (field, batches) = import(table)?;
    let columns = arrow::ArrowColumn::of_table(&field, &batches).map_err(exception)?;
    let named = |column: arrow::ArrowColumn| (column.name().to_owned(), ArrowColumn(column));
    Ok(columns.into_iter().map(named).unzip())
}

/// Takes over all arrays of `source`, without a copy.
#[expect(unsafe_code)]
fn import(source: &Bound<'_, PyAny>) -> PyResult<(FieldRef, Vec<ArrayRef>)> {
    // No schema is requested. Some libraries want to be told so.
    let py = source.py();
    if let Some(export) = source.getattr_opt(intern!(py, "__arrow_c_stream__"))? {
        let capsule: Bound<'_, PyCapsule> = export.call1((py.None(),))?.cast_into()?;
        let stream = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
        // SAFETY: the interface lets a capsule have this name only if it points to an initialised
        // `ArrowArrayStream`. We hold the capsule, which is new, and no Python code runs between
        // the check and this call. It moves the stream out and marks the original as released, so
        // that the capsule's destructor does not release it again.
        let reader = unsafe { ArrayStreamReader::from_raw(stream.cast().as_ptr()) };
        let reader = reader.map_err(refused)?;
        let field = reader.field().clone();
        // A stream may run a query, whose threads may need the interpreter.
        let chunks = py.detach(|| reader.collect::<Result<_, _>>());
        return Ok((field, chunks.map_err(refused)?));
    }
    let capsules: (Bound<'_, PyCapsule>, Bound<'_, PyCapsule>) =
        (source.call_method1(intern!(py, "__arrow_c_array__"), (py.None(),))?).extract()?;
    let schema = capsules.0.pointer_checked(Some(c"arrow_schema"))?;
    let array = capsules.1.pointer_checked(Some(c"arrow_array"))?;
    // SAFETY: as above, the names promise an `ArrowSchema` and an `ArrowArray` that it describes.
    // The array is moved out. The schema is only borrowed, and its capsule outlives the borrow.
    let (field, data) = unsafe {
        let schema = schema.cast::<FFI_ArrowSchema>().as_ref();
        let array = FFI_ArrowArray::from_raw(array.cast().as_ptr());
        (Field::try_from(schema), from_ffi(array, schema))
    };
    let (field, data) = (field.map_err(refused)?, data.map_err(refused)?);
    Ok((Arc::new(field), vec![make_array(data)]))
}

fn refused(cause: ArrowError) -> PyErr {
    value_error(format_args!(
        "X cannot be read as Arrow data ({cause}); convert its columns to numbers, dates or text"
    ))
}
