//! Runs commands in a persistent bash in a tmux pane: the backend of the terminal's tools.
//!
//! ```text
//! client ── socket ── relay ── pipe-pane ── tmux ── pty ── shell
//!    └─────────────────────── the journal ───────────────────┘
//! ```
//!
//! The shell prints an invisible mark when a command starts or ends, and at each prompt. The relay,
//! which tmux starts and which outlives any server, turns the marks into a state. It sends that
//! state to every connected server, and types for them. So a command starts no tmux process, and no
//! tmux client is attached. If the relay is killed, a server starts another.
//!
//! A command is put in a file, the journal, and one bound key makes the shell `eval` it. So its text
//! never passes through the line editor. The shell first appends a claim to the journal, and a server
//! that wants the command back appends one too. The first claim wins, and only a command that a server
//! has withdrawn in this way is sent again.
//!
//! | Folder | Is |
//! |---|---|
//! | `tools/` | what each tool does in a terminal, and what its reply says |
//! | `client/` | a server's side: finding shells, handing them commands, following their output |
//! | `input/` | text and keys for a running program, and their check |
//! | `foreground/` | the program that has the terminal, and whether it reads |
//! | `protocol/` | all that the processes share |
//! | `relay/` | the process beside the pane |
//! | `shell/` | the scripts that run in the pane |

mod client;
mod foreground;
mod input;
mod protocol;
mod relay;
mod tools;

pub use client::{Launcher, QueueMode, Terminals, Tmux, is_name_in_use, session_name};
pub use protocol::folder::ROOT as STATE_FOLDER;
pub use relay::relay;
pub use tools::{Destination, LONGEST_WAIT, TerminalCall};
