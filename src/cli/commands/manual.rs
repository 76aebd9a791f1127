//! `signoff completions` and `signoff man`, both made from the commands' own definitions.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::cli::exit::Exit;
use crate::cli::output::print;

/// Print a shell's completions
#[derive(clap::Args)]
#[command(after_help = "Examples:
  signoff completions bash > ~/.local/share/bash-completion/completions/signoff
  signoff completions fish > ~/.config/fish/completions/signoff.fish")]
pub struct Completions {
    shell: clap_complete::Shell,
}

/// Print the manual page
#[derive(clap::Args)]
pub struct Man {
    /// Write a page for each command into this folder instead
    dir: Option<PathBuf>,
}

pub fn completions(args: Completions, mut command: clap::Command) -> Result<Exit> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "signoff", &mut script);
    print(&String::from_utf8(script)?)?;
    Ok(Exit::Done)
}

pub fn man(args: Man, command: clap::Command) -> Result<Exit> {
    if let Some(dir) = args.dir {
        std::fs::create_dir_all(&dir)
            .and_then(|()| clap_mangen::generate_to(command, &dir))
            .with_context(|| format!("cannot write in {}", dir.display()))?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page)?;
        print(&String::from_utf8(page)?)?;
    }
    Ok(Exit::Done)
}
