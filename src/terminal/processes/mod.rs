//! The processes under the pane's shell, and whether each waits for the terminal.

mod audience;
mod foreground;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(test, not(target_os = "linux")))]
mod ps;

use std::collections::HashSet;

pub use audience::Audience;
pub use foreground::Foreground;
#[cfg(target_os = "linux")]
pub use linux::{directory, family};
#[cfg(not(target_os = "linux"))]
pub use ps::family;

/// How a process stands to the terminal, from the least to the most sure that it wants input.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    /// It runs, or waits for something else.
    Elsewhere,
    /// The system doesn't say.
    Unknown,
    /// It waits for the terminal among other things, or with a time limit.
    Polls,
    /// It is blocked reading the terminal.
    Reads,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Process {
    pub pid: i32,
    pub parent: i32,
    pub group: i32,
    /// The kernel's name for it, which for a script is the script's.
    pub name: String,
    pub arguments: Vec<String>,
    /// Its process group has the terminal.
    pub in_foreground: bool,
    pub wait: Wait,
}

/// Only Linux shows another process's directory in a file.
#[cfg(not(target_os = "linux"))]
pub fn directory(_pid: i32) -> Option<std::path::PathBuf> {
    None
}

/// How many process groups of the shell's children are in the background.
pub fn jobs(shell: i32) -> usize {
    let family = family(shell, "");
    let jobs = family.iter().filter(|it| it.parent == shell && !it.in_foreground);
    jobs.map(|it| it.group).collect::<HashSet<_>>().len()
}

/// `root` and its descendants, each after its parent.
fn descend(root: i32, mut children: impl FnMut(i32) -> Vec<i32>) -> Vec<i32> {
    const MOST: usize = 4096;
    let (mut family, mut next) = (vec![root], 0);
    while next < family.len().min(MOST) {
        family.extend(children(family[next]));
        next += 1;
    }
    family
}
