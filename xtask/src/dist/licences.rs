//! The licences of the libraries that the wheel bundles.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::shell::{command, read};

const OPENING: &str = "The extension module of icc-knn bundles Rust's standard library (MIT OR Apache-2.0) and these \
    libraries.\nThe texts of their licences follow the list.\n\n";
/// A crate that wraps a C library keeps that library's licence in a subfolder.
const FOLDER_DEPTH: usize = 1;

/// A list of the libraries, and then each text once, under the names of those that ship it.
pub fn third_party() -> Result<String> {
    let tree = "tree --locked --package icc-knn-py --edges normal,no-proc-macro --prefix none";
    let tree = read(command("cargo").args(tree.split(' ')))?;
    let linked = BTreeSet::from_iter(tree.lines().map(|line| line.trim_end_matches(" (*)")));
    let metadata = read(command("cargo").args(["metadata", "--locked", "--format-version=1"]))?;
    let metadata: Value = serde_json::from_str(&metadata)?;

    let (mut notice, mut owners) = (OPENING.to_owned(), BTreeMap::<_, Vec<_>>::new());
    for package in metadata["packages"].as_array().into_iter().flatten() {
        let field = |key: &str| {
            package[key]
                .as_str()
                .with_context(|| format!("{} has no {key}", package["id"]))
        };
        let name = format!("{} v{}", field("name")?, field("version")?);
        // The tree adds their paths to our own crates, so those do not match.
        if !linked.contains(&*name) {
            continue;
        }
        notice += &format!(
            "{name}: {} {}\n",
            field("license")?,
            field("repository").unwrap_or_default()
        );
        let manifest = Path::new(field("manifest_path")?);
        for file in licence_files(&manifest.with_file_name(""), FOLDER_DEPTH)? {
            let text = String::from_utf8_lossy(&fs::read(file)?).trim().to_owned();
            owners.entry(text).or_default().push(name.clone());
        }
    }
    for (text, names) in owners {
        notice += &format!("\n{}\n{}\n\n{text}\n", "=".repeat(80), names.join(", "));
    }
    Ok(notice)
}

fn licence_files(folder: &Path, depth: usize) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (path, name) = (
            entry.path(),
            entry.file_name().to_string_lossy().to_uppercase(),
        );
        if path.is_dir() && depth > 0 {
            found.extend(licence_files(&path, depth - 1)?);
        } else if path.is_file()
            && ["LICEN", "COPYRIGHT", "NOTICE", "UNLICENSE"]
                .iter()
                .any(|it| name.starts_with(it))
        {
            found.push(path);
        }
    }
    Ok(found)
}
