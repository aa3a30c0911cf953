//! `forge-bash check`: the verdict on a command, which is neither run nor recorded.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{Options, explain};
use crate::effects::{Context, Environment};
use crate::policy::{Policy, Verdict};
use crate::syntax::MAX_COMMAND_BYTES;

/// JSON can take six bytes for one of the command's.
const MAX_LINE_BYTES: u64 = 7 * MAX_COMMAND_BYTES as u64;

#[derive(clap::Args)]
pub struct Args {
    /// Print the verdict as JSON
    #[arg(long)]
    json: bool,

    /// Show each invocation found, what led to it, and the rule that matches it
    #[arg(long)]
    explain: bool,

    /// Read {"command", "cwd"} lines from stdin, and print a verdict for each
    #[arg(long, conflicts_with_all = ["command", "explain"])]
    jsonl: bool,

    /// The directory that the command would run in
    #[arg(long, value_name = "DIR")]
    cwd: Option<PathBuf>,

    /// Bash source, as one argument
    #[arg(required_unless_present = "jsonl")]
    command: Option<String>,
}

#[derive(Deserialize)]
struct Line {
    command: String,
    cwd: Option<PathBuf>,
}

#[derive(Serialize)]
struct Answer {
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    invocations: Option<Vec<explain::Found>>,
    #[serde(skip)]
    code: u8,
}

impl Answer {
    fn new(verdict: Result<Verdict>) -> Self {
        let (verdict, code, rule, message) = match verdict {
            Ok(Verdict::Allow) => ("allow", 0, None, None),
            Ok(Verdict::Block(block)) => {
                ("block", 1, Some(block.rule().into()), Some(block.to_string()))
            }
            Ok(Verdict::Error(limit)) => ("error", 2, None, Some(limit.to_string())),
            Err(error) => ("error", 2, None, Some(format!("{error:#}"))),
        };
        Self { verdict, rule, message, invocations: None, code }
    }

    fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        out.write_all(b"\n")
    }
}

pub fn run(args: Args, options: &Options) -> Result<ExitCode> {
    let policy = Policy::load(options.policy.as_deref())?;
    let environment = Environment::current();
    let here = std::env::current_dir().context("cannot find the working directory");
    let cwd = match args.cwd {
        Some(cwd) if cwd.is_absolute() => directory(Path::new("/"), &cwd),
        Some(cwd) => directory(&here?, &cwd),
        None => here?,
    };
    let Some(command) = args.command else { return lines(&policy, &environment, &cwd) };
    let context = Context::new(&cwd, &environment);
    let mut answer = Answer::new(Ok(policy.check(&command, &context)));
    answer.invocations = args.explain.then(|| explain::found(&policy, &command, &context));
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        answer.write_json(&mut out)?;
    } else {
        explain::write(&mut out, &command, answer.invocations.as_deref().unwrap_or_default())?;
        match &answer.message {
            Some(limit) if answer.verdict == "error" => bail!("{limit}"),
            message => writeln!(out, "{}", message.as_deref().unwrap_or(answer.verdict))?,
        }
    }
    out.flush()?;
    Ok(answer.code.into())
}

/// Where a command would start. The directory need not exist on this machine.
fn directory(here: &Path, given: &Path) -> PathBuf {
    let home = std::env::home_dir().zip(given.strip_prefix("~").ok());
    let path = home.map_or_else(|| here.join(given), |(home, rest)| home.join(rest));
    path.canonicalize().unwrap_or(path)
}

fn lines(policy: &Policy, environment: &Environment, here: &Path) -> Result<ExitCode> {
    let mut input = BufReader::with_capacity(64 << 10, io::stdin().lock());
    let mut out = BufWriter::new(io::stdout().lock());
    let (mut line, mut code) = (Vec::new(), 0);
    while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        let is_cut = line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n");
        if is_cut {
            input.skip_until(b'\n')?;
        }
        let check = || {
            ensure!(!is_cut, crate::syntax::Limit::Size);
            let json = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line);
            let Line { command, cwd } =
                serde_json::from_slice(json).context(r#"expected {"command": "…"}"#)?;
            let cwd = cwd.map(|cwd| directory(here, &cwd));
            Ok(policy.check(&command, &Context::new(cwd.as_deref().unwrap_or(here), environment)))
        };
        let answer = Answer::new(check());
        code |= answer.code & 2;
        answer.write_json(&mut out)?;
        // A caller may wait for each answer before it sends the next line.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
        line.clear();
    }
    out.flush()?;
    Ok(code.into())
}
