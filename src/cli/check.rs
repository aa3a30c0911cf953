//! `forge-bash check`: the verdict on a command, which is neither run nor recorded.

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::{Options, explain};
use crate::effects::Environment;
use crate::gate::Request;
use crate::home::located;
use crate::policy::{Policy, Verdict};
use crate::work::{Limit, MAX_COMMAND_BYTES};

const ALLOWED: u8 = 0;
const BLOCKED: u8 = 1;
const FAILED: u8 = 2;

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
            Ok(Verdict::Allow) => ("allow", ALLOWED, None, None),
            Ok(Verdict::Block(block)) => {
                ("block", BLOCKED, Some(block.rule().into()), Some(block.to_string()))
            }
            Ok(Verdict::Error(limit)) => ("error", FAILED, None, Some(limit.to_string())),
            Err(error) => ("error", FAILED, None, Some(format!("{error:#}"))),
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
    let environment = Arc::new(Environment::current());
    let cwd = match args.cwd {
        Some(cwd) => located(&cwd, Path::new(".")),
        None => std::env::current_dir().context("cannot find the working directory")?,
    };
    // As a call's `cwd` doesn't move the project, neither does `--cwd`.
    let project = options.project()?;
    let request = |command, cwd| Request {
        project: project.clone(),
        ..Request::new("check", command, cwd, environment.clone())
    };
    let Some(command) = args.command else { return lines(&policy, request, &cwd) };
    let request = request(command, cwd);
    let mut answer = Answer::new(Ok(request.judge(&policy)));
    answer.invocations = args.explain.then(|| explain::found(&policy, &request));
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        answer.write_json(&mut out)?;
    } else {
        explain::write(
            &mut out,
            &request.command,
            answer.invocations.as_deref().unwrap_or_default(),
        )?;
        match &answer.message {
            Some(limit) if answer.code == FAILED => bail!("{limit}"),
            message => writeln!(out, "{}", message.as_deref().unwrap_or(answer.verdict))?,
        }
    }
    out.flush()?;
    Ok(answer.code.into())
}

fn lines(
    policy: &Policy,
    request: impl Fn(String, PathBuf) -> Request,
    here: &Path,
) -> Result<ExitCode> {
    let mut input = BufReader::with_capacity(64 << 10, io::stdin().lock());
    let mut out = BufWriter::new(io::stdout().lock());
    let (mut line, mut code) = (Vec::new(), ALLOWED);
    while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        let is_cut = line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n");
        if is_cut {
            input.skip_until(b'\n')?;
        }
        let check = || {
            ensure!(!is_cut, Limit::Size);
            let json = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line);
            let Line { command, cwd } =
                serde_json::from_slice(json).context(r#"expected {"command": "…"}"#)?;
            let cwd = cwd.map_or_else(|| here.into(), |cwd| located(&cwd, here));
            Ok(request(command, cwd).judge(policy))
        };
        let answer = Answer::new(check());
        if answer.code == FAILED {
            code = FAILED;
        }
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
