//! Generated inputs, kept under `target/bench`, and the real tables.

use std::{
    fmt::{self, Write as _},
    fs,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use icc_kernels::{Points, random_stream, standard_normal};
use icc_knn::table::{LabelChoice, ReadOptions, Reader, RoleOptions, Table};
use rand::RngExt;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::table::count;
use crate::shell::{root, target};

/// The features of a generated table.
pub const FEATURES: usize = 16;
/// The rare class of a generated table has one row in this many.
pub const RARITY: u32 = 20_000;
const GROUPS_PER_CLASS: usize = 4;
const PIECE_ROWS: usize = 1 << 14;
const NPY_HEADER: usize = 128;

/// Rows, columns and clusters.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Shape(pub usize, pub usize, pub usize);

impl fmt::Display for Shape {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{} × {} × {}",
            count(self.0),
            count(self.1),
            self.2
        )
    }
}

/// Overlapping Gaussian clusters of about unit variance in all, as a `.npy` file of `f32`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Blobs {
    pub path: PathBuf,
    pub shape: Shape,
}

impl Blobs {
    pub fn clusters(&self) -> usize {
        self.shape.2
    }

    pub fn points(&self) -> Result<Points> {
        let bytes = fs::read(&self.path)?;
        let values = bytes[NPY_HEADER..].as_chunks().0.iter().copied();
        Ok(Points::new(
            values.map(f32::from_le_bytes).collect(),
            self.shape.1,
        ))
    }
}

pub struct Inputs {
    folder: PathBuf,
    data: Option<PathBuf>,
    mixed: Option<PathBuf>,
    amounts: Option<PathBuf>,
    pub quick: bool,
}

impl Inputs {
    pub fn new(
        data: Option<PathBuf>,
        mixed: Option<PathBuf>,
        amounts: Option<PathBuf>,
        quick: bool,
    ) -> Result<Self> {
        let folder = target().join("bench");
        fs::create_dir_all(&folder)?;
        let found = |data: PathBuf| fs::canonicalize(&data).context(data.display().to_string());
        Ok(Self {
            folder,
            data: data.map(found).transpose()?,
            mixed: mixed.map(found).transpose()?,
            amounts: amounts.map(found).transpose()?,
            quick,
        })
    }

    /// The number of rows to use in place of `rows`.
    pub fn rows(&self, rows: usize) -> usize {
        if self.quick {
            (rows / 100).max(rows.min(1000))
        } else {
            rows
        }
    }

    /// A file for results, deleted when dropped.
    pub fn scratch(&self) -> Result<NamedTempFile> {
        Ok(NamedTempFile::new_in(&self.folder)?)
    }

    /// The file of this name, written first if it is not there.
    pub fn cached(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<PathBuf> {
        let path = self.folder.join(name);
        if !path.exists() {
            let mut file = BufWriter::new(self.scratch()?);
            write(&mut file)?;
            file.into_inner()?.persist(&path)?.sync_all()?;
        }
        Ok(path)
    }

    pub fn blobs(&self, Shape(rows, columns, clusters): Shape) -> Result<Blobs> {
        let rows = self.rows(rows);
        let path = self.cached(&format!("blobs-{rows}x{columns}x{clusters}.npy"), |file| {
            let header =
                format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({rows}, {columns})}}");
            file.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
            writeln!(file, "{header:0$}", NPY_HEADER - 11)?;
            let mixture = Mixture::new(columns, clusters, 2.0, false);
            mixture.write(file, rows, |row, _, bytes| {
                bytes.extend(row.iter().flat_map(|&value| (value as f32).to_le_bytes()));
            })
        })?;
        let shape = Shape(rows, columns, clusters);
        Ok(Blobs { path, shape })
    }

    /// A CSV file of overlapping classes, each of several Gaussians, numbered from 0. With `rare`,
    /// one more class follows. Files of different lengths are independent samples.
    pub fn labelled(&self, rows: usize, classes: usize, rare: bool) -> Result<PathBuf> {
        let (rows, mark) = (self.rows(rows), if rare { "-and-rare" } else { "" });
        self.cached(
            &format!("{rows}-rows-{classes}-classes{mark}.csv"),
            |file| {
                (1..=FEATURES).try_for_each(|column| write!(file, "x{column},"))?;
                writeln!(file, "class")?;
                let mixture = Mixture::new(FEATURES, classes * GROUPS_PER_CLASS, 0.9, rare);
                mixture.write(file, rows, |row, group, bytes| {
                    let mut line = String::new();
                    row.iter().for_each(|value| _ = write!(line, "{value:.4},"));
                    _ = writeln!(bytes, "{line}{}", group / GROUPS_PER_CLASS);
                })
            },
        )
    }

    /// The generated table that the command line is measured on.
    pub fn long_table(&self, rows: usize) -> Result<PathBuf> {
        self.labelled(rows, 5, true)
    }

    /// The CSV files of `--data`, or else fixtures and a generated table.
    pub fn tables(&self) -> Result<Vec<PathBuf>> {
        let Some(data) = &self.data else {
            let fixtures = ["iris", "wine", "digits"].map(fixture);
            return Ok([&fixtures[..], &[self.labelled(20_000, 10, false)?]].concat());
        };
        csv_files(data)
    }

    /// The tables with categories and blanks. Unless a folder is given, `write` makes them.
    pub fn mixed_tables(
        &self,
        has_amounts: bool,
        write: impl Fn(&Path) -> Result<Vec<PathBuf>>,
    ) -> Result<Vec<PathBuf>> {
        let mut paths = match if has_amounts {
            &self.amounts
        } else {
            &self.mixed
        } {
            Some(folder) => csv_files(folder)?,
            None => write(&self.folder)?,
        };
        paths.truncate(if self.quick { 1 } else { usize::MAX });
        Ok(paths)
    }
}

fn csv_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        paths.push(entry?.path());
    }
    paths.retain(|path| (path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("csv")));
    ensure!(!paths.is_empty(), "{} holds no CSV file", folder.display());
    paths.sort();
    Ok(paths)
}

pub fn fixture(name: &str) -> PathBuf {
    root().join(format!("fixtures/{name}.csv"))
}

/// All columns of a file, by the kinds that the reader finds for them.
pub fn read_table(path: &Path) -> Result<Table> {
    let reader = Reader::open(path, &ReadOptions::default())?;
    let options = RoleOptions {
        label: LabelChoice::None,
        ..RoleOptions::default()
    };
    let (_, table) = reader.with_roles(&options, |roles| reader.read(&roles.schema.features))?;
    Ok(table)
}

/// What a table is called in the results.
pub fn name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().display().to_string()
}

/// Gaussians of equal size and weight, and perhaps a rare one after them.
struct Mixture {
    centres: Vec<Vec<f64>>,
    spread: f64,
    rare: bool,
}

impl Mixture {
    /// `spread` is the standard deviation of the centres over that of the rows around them.
    fn new(columns: usize, groups: usize, spread: f64, rare: bool) -> Self {
        let mut random = random_stream(0, 0);
        let centre = |_| {
            (0..columns)
                .map(|_| spread * standard_normal(&mut random))
                .collect()
        };
        let centres = (0..=groups).map(centre).collect();
        Self {
            centres,
            spread,
            rare,
        }
    }

    /// Writes `rows` draws, each turned into bytes by `format` from its values and group.
    fn write(
        &self,
        file: &mut dyn Write,
        rows: usize,
        format: impl Fn(&[f64], usize, &mut Vec<u8>) + Sync,
    ) -> Result<()> {
        let (groups, scale) = (self.centres.len() - 1, self.spread.hypot(1.0));
        let piece = |&first: &usize| {
            let (mut random, mut bytes) = (random_stream(rows as u64, first as u64), Vec::new());
            for _ in first..rows.min(first + PIECE_ROWS) {
                let is_rare = self.rare && random.random_ratio(1, RARITY);
                let group = if is_rare {
                    groups
                } else {
                    random.random_range(0..groups)
                };
                let draw = |centre| (centre + standard_normal(&mut random)) / scale;
                let row: Vec<f64> = self.centres[group].iter().map(draw).collect();
                format(&row, group, &mut bytes);
            }
            bytes
        };
        let firsts: Vec<usize> = (0..rows).step_by(PIECE_ROWS).collect();
        for wave in firsts.chunks(16) {
            for bytes in wave.par_iter().map(piece).collect::<Vec<_>>() {
                file.write_all(&bytes)?;
            }
        }
        Ok(())
    }
}
