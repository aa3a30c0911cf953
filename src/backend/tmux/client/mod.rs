//! A server's side of the terminal.
//!
//! [`Terminals`] finds or starts the shell of a terminal, as a [`Pane`]. A call waits in that
//! terminal's queue, and then for a [`Target`] to type to. At a [`Prompt`] it submits its command,
//! and collects the output in an [`Excerpt`].

mod excerpt;
mod follow;
mod job;
mod launch;
mod link;
mod name;
mod output;
mod pane;
mod question;
mod queue;
mod reaction;
mod search;
mod server;
mod stop;
mod submit;
mod sweep;
mod target;
mod terminals;
mod typing;
mod unshown;
mod variables;

pub use excerpt::Excerpt;
pub use follow::{Progress, Sinks, WaitFor};
pub use job::Job;
pub use launch::Launcher;
pub use name::session_name;
pub use output::KeptOutput;
pub use pane::Pane;
pub use queue::{QueueMode, QueuePlace};
pub use search::PatternSearch;
pub use server::{Tmux, Window};
pub use stop::{JobSignal, close_window};
pub use submit::{Prepared, Prompt, Submission};
pub use sweep::is_name_in_use;
pub use target::Target;
pub use terminals::{Opened, Terminal, Terminals};
pub use typing::TypingLock;
pub use unshown::onward;
