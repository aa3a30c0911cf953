//! The four tools of the persistent terminal.

use std::time::Duration;

use regex::RegexBuilder;

use super::arguments::Arguments;
use super::tool::{Call, Kind, Parameter, Tool};
use crate::format::{Failure, Reply};
use crate::pipeline::{LONGEST_WAIT, MOST_LINES, Reading};
use crate::terminal::Signal;

const DEFAULT_LINES: usize = 100;

const SESSION: Parameter = Parameter::optional("session", Kind::Text, "Terminal name");
const WAIT: Parameter = Parameter::optional("wait_s", Kind::Number, "Default 0, at most 30");

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "execute_command",
        description: "Run a command in a persistent bash terminal, where cd, variables and jobs \
            last. Set wait_s to get its output and [exit:N | Xms] the moment it ends; otherwise \
            the reply ends with [running] or [waiting for input]. While a program reads the \
            terminal (REPL, ssh, y/n, password), the text is sent as a line of its input.",
        parameters: &[
            Parameter::required("command", Kind::Text, "Bash source, or input"),
            WAIT,
            SESSION,
        ],
        read_only: false,
        answer: |call| Box::pin(execute(call)),
    },
    Tool {
        name: "read_terminal_buffer",
        description: "Read the terminal's last lines and its state. With wait_s, first wait for \
            the running command to end or for `until` to match its output: don't poll.",
        parameters: &[
            Parameter::optional("lines", Kind::Integer, "Default 100, at most 20000"),
            WAIT,
            Parameter::optional("until", Kind::Text, "Regex"),
            SESSION,
        ],
        read_only: true,
        answer: |call| Box::pin(read(call)),
    },
    Tool {
        name: "send_control_signal",
        description: "Press Ctrl-C, Ctrl-Z, Ctrl-\\ or Ctrl-D in the terminal, and say whether \
            the prompt came back.",
        parameters: &[
            Parameter::optional("signal", Kind::Choice(Signal::NAMES), "Default SIGINT"),
            SESSION,
        ],
        read_only: false,
        answer: |call| Box::pin(signal(call)),
    },
    Tool {
        name: "send_keys",
        description: "Press keys in a program that runs in the terminal (vim, less, a menu), and \
            show the result. For shell commands use execute_command.",
        parameters: &[
            Parameter::required("keys", Kind::TextList, "tmux key names (Up, Enter, C-x) or text"),
            SESSION,
        ],
        read_only: false,
        answer: |call| Box::pin(keys(call)),
    },
];

async fn execute(Call { pipeline, caller, mut arguments }: Call) -> Result<Reply, Failure> {
    let (command, wait) = (arguments.required_text("command")?, wait(&mut arguments)?);
    pipeline.execute(&caller, arguments.text("session")?, command, wait).await
}

async fn read(Call { pipeline, caller, mut arguments }: Call) -> Result<Reply, Failure> {
    let lines = arguments.number("lines")?.map_or(DEFAULT_LINES, |lines| lines as usize);
    if lines == 0 {
        return Err(Failure::not_run("`lines` must be at least 1"));
    }
    let until = arguments.text("until")?.filter(|until| !until.is_empty());
    let until = until.map(|until| RegexBuilder::new(&until).multi_line(true).build()).transpose();
    let until =
        until.map_err(|error| Failure::not_run(format!("`until` is not a regex: {error}")))?;
    let reading = Reading { lines: lines.min(MOST_LINES), wait: wait(&mut arguments)?, until };
    pipeline.read(&caller, arguments.text("session")?, reading).await
}

async fn signal(Call { pipeline, caller, mut arguments }: Call) -> Result<Reply, Failure> {
    let signal = match arguments.text("signal")?.filter(|name| !name.is_empty()) {
        None => Signal::INTERRUPT,
        Some(name) => Signal::named(&name).ok_or_else(|| {
            let names = Signal::NAMES.join(", ");
            Failure::not_run(format!("`signal` must be one of {names}, but is {name:.60}"))
        })?,
    };
    pipeline.signal(&caller, arguments.text("session")?, signal).await
}

async fn keys(Call { pipeline, caller, mut arguments }: Call) -> Result<Reply, Failure> {
    let keys = arguments.required_list("keys")?;
    if keys.iter().all(String::is_empty) {
        return Err(Failure::not_run("`keys` is empty"));
    }
    pipeline.press(&caller, arguments.text("session")?, keys).await
}

fn wait(arguments: &mut Arguments) -> Result<Duration, Failure> {
    Ok(arguments.seconds("wait_s", LONGEST_WAIT)?.unwrap_or_default())
}
