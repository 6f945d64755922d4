//! `icc-knn completions`.

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  icc-knn completions bash > ~/.local/share/bash-completion/completions/icc-knn
  icc-knn completions zsh > ~/.zfunc/_icc-knn
  icc-knn completions fish > ~/.config/fish/completions/icc-knn.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: Args) -> Result<()> {
    // The generator panics on a failed write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(
        args.shell,
        &mut crate::Cli::command(),
        "icc-knn",
        &mut script,
    );
    Ok(std::io::stdout().write_all(&script)?)
}
