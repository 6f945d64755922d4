//! Standard input, which the path `-` stands for. The libraries read it only when handed it.

use std::{fs::File, io, path::Path, sync::Arc};

use icc_knn::Saved;

/// A second handle on it, unless it is closed.
pub fn file() -> Option<Arc<File>> {
    let handle = same_file::Handle::stdin().ok()?;
    handle.as_file().try_clone().ok().map(Arc::new)
}

pub fn load_model(path: &Path) -> icc_knn::Result<Saved> {
    match path == Path::new("-") {
        true => Saved::read(&mut io::stdin(), Some(path)),
        false => Saved::load(path),
    }
}
