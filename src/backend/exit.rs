//! What an exit code alone doesn't say: the signal behind it, and a failure that a pipe has hidden.

use serde::{Deserialize, Serialize};

use crate::guard::syntax::{self, Link, Node};
use crate::guard::work::Budget;
use crate::reply::show::{one_line, shortened};
use crate::reply::{Note, Status};

/// Bash reports death by signal n as this plus n.
pub const BY_SIGNAL: i32 = 128;

/// Programs also exit with these signals' codes by themselves: git with 129 for a wrong option, and
/// `read -t` with 142. So these are named only where the system has reported the signal.
const UNSURE_SIGNALS: &[(i32, &str)] =
    &[(libc::SIGHUP, "SIGHUP"), (libc::SIGINT, "SIGINT"), (libc::SIGALRM, "SIGALRM")];

const SIGNALS: &[(i32, &str)] = &[
    (libc::SIGQUIT, "SIGQUIT"),
    (libc::SIGILL, "SIGILL"),
    (libc::SIGTRAP, "SIGTRAP"),
    (libc::SIGABRT, "SIGABRT"),
    (libc::SIGBUS, "SIGBUS"),
    (libc::SIGFPE, "SIGFPE"),
    (libc::SIGKILL, "SIGKILL"),
    (libc::SIGUSR1, "SIGUSR1"),
    (libc::SIGSEGV, "SIGSEGV"),
    (libc::SIGUSR2, "SIGUSR2"),
    (libc::SIGPIPE, "SIGPIPE"),
    (libc::SIGTERM, "SIGTERM"),
    (libc::SIGXCPU, "SIGXCPU"),
    (libc::SIGXFSZ, "SIGXFSZ"),
    (libc::SIGSYS, "SIGSYS"),
];

/// For these programs and git's subcommands, exit code 1 is an answer: no match, or a difference.
#[rustfmt::skip]
const ANSWER_WITH_1: &[&str] = &[
    "grep", "egrep", "fgrep", "zgrep", "zegrep", "bzgrep", "xzgrep", "rg", "ag", "ack", "pgrep",
    "pidof", "lsof", "diff", "diff3", "sdiff", "zdiff", "colordiff", "cmp", "test", "[", "which",
    "type", "check-ignore",
];

/// Wrappers, which pass on the exit code of the program or subcommand that they run.
const WRAPPERS: &[&str] = &["command", "env", "git", "nice", "sudo", "time", "timeout", "xargs"];

/// The wrappers' options whose value looks like a program's name: `git -C DIR`, `sudo -u USER`.
const WRAPPERS_OPTIONS: &[&str] = &["-C", "-c", "-g", "-u"];

/// How xargs reports that its program exited non-zero, and that a signal killed it.
const XARGS_FAILED: i32 = 123;
const XARGS_KILLED: i32 = 125;

/// A note quotes this many characters of a stage.
const LONGEST_STAGE: usize = 60;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Exit {
    pub code: i32,
    /// The system has reported that a signal ended the shell.
    pub is_by_signal: bool,
    /// Bash's `PIPESTATUS` after the command, where that is known.
    pub stages: Vec<i32>,
}

/// The earlier stages of a pipeline that failed. `last` names the last stage, if the command's exit
/// code is that stage's.
struct FailedStages {
    failed: Vec<(String, i32)>,
    last: Option<String>,
}

impl Exit {
    pub fn notes(&self, command: &str) -> Vec<Note> {
        let pipeline = self
            .failed_stages(command)
            .map(|it| Note::PipelineFailed { failed: it.describe(), last: it.last });
        pipeline.into_iter().chain(self.signal(command).map(Note::KilledBy)).collect()
    }

    /// What [`Self::notes`] says, in a few words, for the note on a job that ended unread.
    pub fn cause(&self, command: &str) -> Option<String> {
        let killed = self.signal(command).map(|signal| Note::KilledBy(signal).to_string());
        killed.or_else(|| Some(self.failed_stages(command)?.describe()))
    }

    /// The status that decides how long output is cut. It is a failure if any stage failed.
    pub fn worst_status(&self, command: &str) -> Status {
        Status::Exit(self.failed_stages(command).map_or(self.code, |it| it.failed[0].1))
    }

    fn signal(&self, command: &str) -> Option<&'static str> {
        let name_in = |table| signal_name(table, self.code);
        if self.is_by_signal {
            return name_in(SIGNALS).or(name_in(UNSURE_SIGNALS));
        }
        // `exit 137` looks the same as a killed program.
        name_in(SIGNALS).filter(|_| !command.contains(&format!("exit {}", self.code)))
    }

    fn failed_stages(&self, command: &str) -> Option<FailedStages> {
        let (&last_code, earlier) = self.stages.split_last()?;
        if earlier.iter().all(|&code| code == 0) {
            return None;
        }
        let tree = syntax::parse(&command.into(), 0, &Budget::default()).ok()?;
        let mut pipelines = last_pipelines(&tree, self.code == 0);
        pipelines.retain(|stages| stages.len() == self.stages.len());
        // Where several could have run last, naming one might be false.
        let [stages] = pipelines[..] else { return None };

        let is_failure = |&at: &usize| is_failure(&stages[at], earlier[at]);
        let failed = (0..earlier.len()).filter(is_failure);
        let failed: Vec<_> = failed.map(|at| (stage_name(stages, at), earlier[at])).collect();
        let last = (self.code == last_code).then(|| stage_name(stages, earlier.len()));
        (!failed.is_empty()).then_some(FailedStages { failed, last })
    }
}

impl FailedStages {
    fn describe(&self) -> String {
        let describe = |(name, code): &(String, i32)| match signal_name(SIGNALS, *code) {
            Some(signal) => format!("{name} exited {code} ({signal})"),
            None => format!("{name} exited {code}"),
        };
        self.failed.iter().map(describe).collect::<Vec<_>>().join(", ")
    }
}

/// Whether bash's `PIPESTATUS` is worth asking for after `command`.
pub fn may_end_in_pipeline(command: &str) -> bool {
    // Nothing can be appended to a text that ends in a backslash or an open heredoc.
    command.contains('|') && syntax::unfinished(command).is_none()
}

fn signal_name(table: &[(i32, &'static str)], code: i32) -> Option<&'static str> {
    table.iter().find(|(number, _)| BY_SIGNAL + number == code).map(|&(_, name)| name)
}

/// The pipelines of `node` that may have been the last command to run.
fn last_pipelines(node: &Node, has_succeeded: bool) -> Vec<&[Node]> {
    let inside = |node| last_pipelines(node, has_succeeded);
    match node {
        Node::Pipeline(stages) => vec![stages],
        Node::Sequence(nodes) => nodes.last().map(inside).unwrap_or_default(),
        Node::AndOr(first, rest) => {
            // A list ends early only on a failure before `&&`, or a success before `||`.
            let skipping = if has_succeeded { Link::Or } else { Link::And };
            let skippable = rest.iter().rev().take_while(|(link, _)| *link == skipping).count();
            let nodes = [&**first].into_iter().chain(rest.iter().map(|(_, node)| node));
            nodes.skip(rest.len() - skippable).flat_map(inside).collect()
        }
        Node::If(branches) => branches.iter().flat_map(inside).collect(),
        Node::Case(_, arms) => arms.iter().flat_map(|(_, body)| inside(body)).collect(),
        Node::For(_, body) | Node::Redirected(body, _) => inside(body),
        _ => Vec::new(),
    }
}

fn is_failure(stage: &Node, code: i32) -> bool {
    let words: Vec<_> = match stage {
        Node::Simple(simple) => simple.words.iter().filter_map(|word| word.plain()).collect(),
        _ => Vec::new(),
    };
    let answers = program(&words).is_some_and(|name| ANSWER_WITH_1.contains(&name));
    let is_xargs = words.first() == Some(&"xargs");
    match code {
        0 => false,
        1 => !answers,
        XARGS_FAILED if is_xargs => !answers,
        // The signal is usually SIGPIPE, and xargs prints its number anyway.
        XARGS_KILLED if is_xargs => false,
        _ => code != BY_SIGNAL + libc::SIGPIPE,
    }
}

/// The first word that is no wrapper, and doesn't look like a wrapper's option or its value.
fn program<'a>(words: &[&'a str]) -> Option<&'a str> {
    let is_value = |at: usize| at > 0 && WRAPPERS_OPTIONS.contains(&words[at - 1]);
    let names = words.iter().enumerate().filter(|&(at, _)| !is_value(at));
    let mut names = names.filter_map(|(_, word)| word.rsplit('/').next());
    names.find(|name| {
        let is_setting = name.starts_with(|it: char| "-{".contains(it) || it.is_ascii_digit());
        !is_setting && !name.contains('=') && !WRAPPERS.contains(name)
    })
}

fn stage_name(stages: &[Node], at: usize) -> String {
    let Node::Simple(simple) = &stages[at] else { return format!("stage {}", at + 1) };
    let (Some(first), Some(last)) = (simple.words.first(), simple.words.last()) else {
        return format!("stage {}", at + 1);
    };
    let text = first.span.source.get(first.span.range.start..last.span.range.end);
    format!("`{}`", one_line(&shortened(text.unwrap_or(first.span.text()), LONGEST_STAGE)))
}
