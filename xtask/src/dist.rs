//! The packages of a release, gathered in `target/dist`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;

use crate::{
    shell::{command, root, run, target},
    venv::Venv,
};

pub fn dist() -> Result<()> {
    let (dist, packaged) = (target().join("dist"), target().join("package"));
    for stale in [&dist, &packaged].into_iter().filter(|path| path.exists()) {
        fs::remove_dir_all(stale)?;
    }
    fs::create_dir_all(&dist)?;

    // With --sdist, maturin builds the wheel from the source distribution, which tests that too.
    let venv = Venv::with("dist", &["maturin>=1.9.4,<2"])?;
    run(venv
        .command("maturin")
        .env("CARGO_TARGET_DIR", target())
        .args(["build", "--release", "--sdist", "--out"])
        .arg(&dist))?;
    try_wheel(&venv, &dist)?;

    // Cargo builds each package from its own archive, against the others' archives. Dependencies
    // get the workspace's dev profile, so that their builds are reused.
    let unpublished = ["--exclude", "xtask", "--exclude", "icc-knn-py"];
    run(command("cargo")
        .args(["package", "--workspace", "--allow-dirty"])
        .args(["--config", "profile.dev.debug=false"])
        .args(["--config", "profile.dev.package.\"*\".opt-level=1"])
        .args(unpublished))?;
    for archive in files(&packaged, "crate")? {
        fs::copy(&archive, dist.join(archive.strip_prefix(&packaged)?))?;
    }

    println!("The packages are in {}", dist.display());
    Ok(())
}

/// Trains with the wheel's command, and classifies with its module.
fn try_wheel(venv: &Venv, dist: &Path) -> Result<()> {
    const CLASSIFY: &str = "import icc_knn, sys; \
        assert icc_knn.load(sys.argv[1]).predict([[5.0, 3.4, 1.5, 0.2]])[0] == 'setosa'";
    run(venv
        .command("python")
        .args(["-m", "pip", "uninstall", "--quiet", "--yes", "icc-knn"]))?;
    run(venv.pip_install().args(files(dist, "whl")?))?;
    let model = target().join("dist.model");
    run(venv
        .command("icc-knn")
        .args(["train", "--quiet", "-o"])
        .args([&model, &root().join("fixtures/iris.csv")]))?;
    run(venv
        .command("python")
        .args(["-W", "ignore", "-c", CLASSIFY])
        .arg(&model))
}

fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    Ok(paths)
}
