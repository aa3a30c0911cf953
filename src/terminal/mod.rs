//! Drives a persistent bash in a tmux pane.
//!
//! ```text
//! server ── socket ── relay ── pipe-pane ── tmux ── pty ── bash (hooks.bash)
//!    └───────────────────── the command file ───────────────┘
//! ```
//!
//! The shell prints an invisible mark at each step of its life. The relay, which tmux starts and
//! which outlives any server, turns the marks into a [`State`] for every server that connects, and
//! types for them. So a command costs no tmux process, and no tmux client is attached.

mod excerpt;
mod folder;
mod foreground;
mod journal;
mod keys;
mod launch;
mod marks;
mod name;
mod pane;
mod processes;
mod relay;
mod ring;
mod session;
mod state;
mod tmux;
mod turn;
mod typed;
mod watch;

pub use excerpt::{Excerpt, Search, without_echo};
pub use foreground::{Audience, Foreground};
pub use keys::{Signal, key_text};
pub use launch::Launch;
pub use name::session_name;
pub use pane::{Pane, Turn};
pub use relay::relay;
pub use session::{Opened, Sessions};
pub use state::{Phase, Run};
pub use tmux::Tmux;
pub use turn::Opening;
pub use typed::{Echo, Edited, Editing};
pub use watch::{Expect, Standing};
