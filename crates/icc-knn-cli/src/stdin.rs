//! Standard input, which the path `-` stands for. The libraries read it only when handed it.

use std::{fs::File, io, path::Path, sync::Arc};

use icc_knn::Saved;
use icc_table::ReadOptions;

/// The same options, with which `-` is standard input.
pub fn attached(options: &ReadOptions) -> ReadOptions {
    ReadOptions {
        stdin: duplicate().ok().map(Arc::new),
        ..options.clone()
    }
}

pub fn load_model(path: &Path) -> icc_knn::Result<Saved> {
    match path == Path::new("-") {
        true => Saved::read(&mut io::stdin(), Some(path)),
        false => Saved::load(path),
    }
}

fn duplicate() -> io::Result<File> {
    same_file::Handle::stdin()?.as_file().try_clone()
}
