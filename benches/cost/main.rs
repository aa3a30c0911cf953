//! What forge-bash costs beside bash itself, with policy and audit on. Linux only.
//! `docs/performance.md` has the method and the figures.

mod bench;
mod checks;
mod growth;
mod peers;
mod round_trips;
mod runtime_guard;
mod secrets;
mod server;
mod undo;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use bench::Bench;
use peers::Peers;

#[derive(Parser)]
struct Args {
    /// What to measure
    #[arg(default_values = ["calls", "pauses", "checks", "output", "growth", "runtime", "undo", "secrets"])]
    parts: Vec<Part>,
    /// Measure the peers too, installing them into this folder with npm and cargo
    #[arg(long, value_name = "DIR")]
    peers: Option<PathBuf>,
    /// JSON Lines with a "command" each, to check in process; they are never run
    #[arg(long, value_name = "FILE")]
    corpus: Option<PathBuf>,
    /// An autoconf project, whose `configure` is timed in a copy, with and without the run-time guard
    #[arg(long, value_name = "DIR")]
    configure: Option<PathBuf>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, ValueEnum)]
enum Part {
    Calls,
    /// Calls with a pause between them, in a project of 7,000 files
    Pauses,
    Checks,
    Output,
    Growth,
    /// With and without the run-time guard
    Runtime,
    /// With and without undo, in projects of three sizes
    Undo,
    /// With and without masking
    Secrets,
    /// 100,000 calls over both backends
    Soak,
}

fn main() {
    let args = Args::parse();
    let peers = args.peers.map(Peers::install);
    for part in args.parts {
        let bench = Bench::new();
        match part {
            Part::Calls => round_trips::calls(&bench, peers.as_ref()),
            Part::Pauses => round_trips::calls_after_pauses(&bench),
            Part::Checks => checks::in_process(&bench, args.corpus.as_deref(), peers.as_ref()),
            Part::Output => round_trips::output_rate(&bench),
            Part::Growth => growth::all(&bench),
            Part::Runtime => runtime_guard::all(&bench, args.configure.as_deref()),
            Part::Undo => undo::all(),
            Part::Secrets => secrets::all(),
            Part::Soak => growth::soak(&bench),
        }
    }
}
