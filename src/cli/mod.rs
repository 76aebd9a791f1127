//! The command line. `commands/` has one file for each command, and what they share stands beside
//! it. Errors are printed, and become exit codes, here.

mod commands;
mod connect;
mod exit;
mod input;
mod ledger;
mod merge;
mod names;
mod order;
mod outcome;
mod output;
mod screen;
mod sent_back;
mod signal;
mod sources;
mod split;
mod store;
mod submitted;
mod times;
mod write_back;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::commands::{
    apply, bridge, check, demo, eval, export, jobs, lenses, login, manual, queue, review, serve,
    show, submit, token, verify,
};
use self::exit::Exit;
use crate::config::Settings;
use crate::printable;

/// Review and sign off on AI work. With no command, open the queue.
#[derive(Parser)]
#[command(
    name = "signoff",
    version,
    after_help = "\
Exit codes:
  0  done
  1  flagged, rejected, stopped, or a failed check
  2  bad usage or input, or an error
  3  no verdict yet, or one still unsent

New here? Try `signoff demo`."
)]
struct Cli {
    /// The job service's address. With none, signoff runs its own
    #[arg(
        id = "service_url",
        long = "url",
        value_name = "URL",
        global = true,
        help_heading = "Service"
    )]
    url: Option<String>,
    /// The token for that service. Others can see a command line, so prefer SIGNOFF_TOKEN or `signoff login`
    #[arg(
        id = "service_token",
        long = "token",
        value_name = "TOKEN",
        global = true,
        help_heading = "Service"
    )]
    token: Option<String>,
    /// Also bring this LangGraph server's waiting runs into the queue
    #[arg(long, value_name = "URL")]
    langgraph: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Review(review::Args),
    Show(show::Args),
    Submit(Box<submit::Args>),
    Apply(apply::Args),
    Jobs(jobs::Args),
    Export(export::Args),
    Check(check::Args),
    Serve(serve::Args),
    Token(token::Args),
    Login(login::Args),
    Verify(verify::Args),
    Lenses(lenses::Args),
    Eval(eval::Args),
    Bridge(bridge::Args),
    Completions(manual::Completions),
    Man(manual::Man),
}

pub fn main() -> ExitCode {
    if let Some(exit) = crate::work::contain_parsers() {
        return exit;
    }
    let exit = run(Cli::parse()).unwrap_or_else(|error| {
        print_error(&error);
        Exit::Error
    });
    ExitCode::from(exit as u8)
}

/// A reader that left early, as `head` does, needs no message.
fn print_error(error: &anyhow::Error) {
    let has_reader_left = error
        .downcast_ref::<std::io::Error>()
        .is_some_and(|why| why.kind() == ErrorKind::BrokenPipe);
    if !has_reader_left {
        let words = format!("{error:#}");
        writeln!(std::io::stderr(), "signoff: {}", printable::block(&words)).ok();
    }
}

fn run(cli: Cli) -> anyhow::Result<Exit> {
    let settings = Settings::load(cli.url, cli.token.clone())?;
    if let Some(url) = cli.langgraph {
        anyhow::ensure!(
            cli.command.is_none(),
            "--langgraph goes with the queue, and with no other command"
        );
        return bridge::with_queue(url, settings);
    }
    match cli.command {
        None => queue::run(settings),
        Some(Command::Demo(args)) => demo::run(args, settings),
        Some(Command::Review(args)) => review::run(args, settings),
        Some(Command::Show(args)) => show::run(args, settings),
        Some(Command::Submit(args)) => submit::run(*args, settings),
        Some(Command::Apply(args)) => apply::run(args, settings),
        Some(Command::Jobs(args)) => jobs::run(args, settings),
        Some(Command::Export(args)) => export::run(args, settings),
        Some(Command::Check(args)) => check::run(args, settings),
        Some(Command::Serve(args)) => serve::run(args, settings),
        Some(Command::Token(args)) => token::run(args, settings),
        Some(Command::Login(args)) => login::run(args, cli.token, settings),
        Some(Command::Verify(args)) => verify::run(args, settings),
        Some(Command::Lenses(args)) => lenses::run(args, settings),
        Some(Command::Eval(args)) => eval::run(args, settings),
        Some(Command::Bridge(args)) => bridge::run(args, settings),
        Some(Command::Completions(args)) => manual::completions(args, Cli::command()),
        Some(Command::Man(args)) => manual::man(args, Cli::command()),
    }
}
