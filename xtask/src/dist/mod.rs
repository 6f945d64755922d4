//! The packages of a release, gathered in `target/dist`, and each tried outside the checkout.

mod licences;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Result, ensure};

use crate::{
    shell::{command, read, root, run, target},
    venv::Venv,
};

const COMMAND: &str = "icc-knn-cli";
const NOTICE: &str = "LICENSE-THIRD-PARTY";
/// Its wheels run with glibc 2.28. maturin refuses to give the tag to one that needs a later symbol.
const MANYLINUX: &str = "manylinux_2_28";
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn dist() -> Result<()> {
    let (dist, packaged) = (target().join("dist"), target().join("package"));
    for stale in [&dist, &packaged].into_iter().filter(|path| path.exists()) {
        fs::remove_dir_all(stale)?;
    }
    fs::create_dir_all(&dist)?;

    let notice = root().join(NOTICE);
    fs::write(&notice, licences::third_party()?)?;
    let built = build_wheel(&dist);
    fs::remove_file(notice)?;
    built?;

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

/// With `--sdist`, maturin builds the wheel from the source distribution, which tests that too.
fn build_wheel(dist: &Path) -> Result<()> {
    let venv = Venv::with("dist", &["maturin[zig]>=1.9.4,<2"])?;
    let mut maturin = venv.command("maturin");
    maturin.env("CARGO_TARGET_DIR", target());
    maturin
        .args(["build", "--release", "--sdist", "--out"])
        .arg(dist);
    if cfg!(target_os = "linux") {
        // Zig links against the symbols of that glibc, whichever this machine has.
        maturin.args(["--zig", "--compatibility", MANYLINUX]);
    }
    run(&mut maturin)
}

/// Trains with the wheel's command, and classifies with its module.
fn try_wheel(dist: &Path, outside: &Path) -> Result<()> {
    const CLASSIFY: &str = "import icc_knn; \
        assert icc_knn.load('model').predict([[5.0, 3.4, 1.5, 0.2]])[0] == 'setosa'";
    let venv = Venv::fresh(outside.join("venv"))?;
    run(venv.pip_install().args(files(dist, "whl")?))?;
    let installed = read(venv.command("pip").args(["show", "--files", "icc-knn"]))?;
    ensure!(installed.contains(NOTICE), "the wheel lacks {NOTICE}");
    train(venv.command("icc-knn"), outside)?;
    run((venv.command("python").current_dir(outside)).args(["-W", "ignore", "-c", CLASSIFY]))
}

/// Runs the doctests of the archives, which stand in for the registry, and installs the command from them.
fn try_crates(dist: &Path, outside: &Path) -> Result<()> {
    let mut manifest =
        format!("[workspace]\nresolver = '3'\nmembers = ['*-{VERSION}']\n[patch.crates-io]\n");
    for archive in files(dist, "crate")? {
        run(command("tar").current_dir(outside).arg("-xf").arg(&archive))?;
        let folder = archive.file_stem().unwrap_or_default().to_string_lossy();
        for file in ["README.md", "LICENSE"] {
            ensure!(
                outside.join(&*folder).join(file).is_file(),
                "{folder} lacks {file}"
            );
        }
        let name = folder.trim_end_matches(&format!("-{VERSION}"));
        if name != COMMAND {
            manifest += &format!("{name}.path = '{folder}'\n");
        }
    }
    fs::write(outside.join("Cargo.toml"), manifest)?;
    // Only the versions that the project has locked are built. The first command drops the unused ones.
    fs::copy(root().join("Cargo.lock"), outside.join("Cargo.lock"))?;
    run(unoptimised("test", outside).args(["--doc", "--workspace"]))?;
    install_and_train(&["--path".into(), format!("{COMMAND}-{VERSION}")], outside)
}

/// Installs the command from the last commit.
fn try_git(_: &Path, outside: &Path) -> Result<()> {
    let url = format!("--git=file://{}", root().display());
    install_and_train(&[url, COMMAND.into()], outside)
}

fn install_and_train(source: &[String], outside: &Path) -> Result<()> {
    run(
        (unoptimised("install", outside).args(["--locked", "--debug", "--root", "."])).args(source),
    )?;
    train(command(outside.join("bin/icc-knn")), outside)
}

/// Cargo, optimising only the arithmetic, which saves minutes.
fn unoptimised(task: &str, outside: &Path) -> Command {
    let profile = [
        "debug=false",
        "opt-level=0",
        "package.icc-kernels.opt-level=1",
        "package.fknn.opt-level=1",
    ];
    let mut cargo = command("cargo");
    (cargo.current_dir(outside).args([task, "--target-dir"]))
        .arg(target().join("installs"))
        .args(profile.map(|it| format!("--config=profile.dev.{it}")));
    cargo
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
