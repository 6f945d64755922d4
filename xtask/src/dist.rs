//! The packages of a release, gathered in `target/dist`, and each tried outside the checkout.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use crate::{
    shell::{command, root, run, target},
    venv::Venv,
};

const COMMAND: &str = "icc-knn-cli";
const VERSION: &str = env!("CARGO_PKG_VERSION");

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

    // Installing the command builds every one of these from its archive, so nothing is verified here.
    let unpublished = ["--exclude", "xtask", "--exclude", "icc-knn-py"];
    run(command("cargo")
        .args(["package", "--workspace", "--allow-dirty", "--no-verify"])
        .args(unpublished))?;
    for archive in files(&packaged, "crate")? {
        fs::copy(&archive, dist.join(archive.strip_prefix(&packaged)?))?;
    }

    for attempt in [try_wheel, try_crates, try_git] {
        attempt(&dist, tempfile::tempdir()?.path())?;
    }
    println!("The packages are in {}", dist.display());
    Ok(())
}

/// Trains with the wheel's command, and classifies with its module.
fn try_wheel(dist: &Path, outside: &Path) -> Result<()> {
    const CLASSIFY: &str = "import icc_knn; \
        assert icc_knn.load('model').predict([[5.0, 3.4, 1.5, 0.2]])[0] == 'setosa'";
    let venv = Venv::fresh(outside.join("venv"))?;
    run(venv.pip_install().args(files(dist, "whl")?))?;
    train(venv.command("icc-knn"), outside)?;
    run((venv.command("python").current_dir(outside)).args(["-W", "ignore", "-c", CLASSIFY]))
}

/// Installs the command from the archives, which stand in for the registry.
fn try_crates(dist: &Path, outside: &Path) -> Result<()> {
    let mut source = vec!["--path".to_owned(), format!("{COMMAND}-{VERSION}")];
    for archive in files(dist, "crate")? {
        run(command("tar").current_dir(outside).arg("-xf").arg(&archive))?;
        let folder = archive.file_stem().unwrap_or_default().to_string_lossy();
        let name = folder.trim_end_matches(&format!("-{VERSION}"));
        if name != COMMAND {
            source.push(format!("--config=patch.crates-io.{name}.path='{folder}'"));
        }
    }
    install_and_train(&source, outside)
}

/// Installs the command from the last commit.
fn try_git(_: &Path, outside: &Path) -> Result<()> {
    let url = format!("--git=file://{}", root().display());
    install_and_train(&[url, "--locked".into(), COMMAND.into()], outside)
}

fn install_and_train(source: &[String], outside: &Path) -> Result<()> {
    // Only the arithmetic is optimised, which saves minutes.
    let profile = [
        "debug=false",
        "opt-level=0",
        "package.icc-kernels.opt-level=1",
        "package.fknn.opt-level=1",
    ];
    run((command("cargo").current_dir(outside))
        .args(["install", "--debug", "--root", ".", "--target-dir"])
        .arg(target().join("installs"))
        .args(profile.map(|it| format!("--config=profile.dev.{it}")))
        .args(source))?;
    train(command(outside.join("bin/icc-knn")), outside)
}

fn train(mut program: Command, outside: &Path) -> Result<()> {
    run((program.current_dir(outside))
        .args(["train", "--quiet", "-o", "model"])
        .arg(root().join("fixtures/iris.csv")))
}

fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = paths.collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|own| own == extension));
    Ok(paths)
}
