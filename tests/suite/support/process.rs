//! Watching the processes that a test causes.

use std::fs;
use std::path::Path;
use std::process::Command;

use rustix::process::{Pid, test_kill_process};

use super::{Scratch, until};

/// Waits until a command has written a process id to `file`, and returns it.
pub fn pid_in(file: &Path) -> Pid {
    let read = || fs::read_to_string(file).ok()?.strip_suffix('\n')?.parse().ok();
    until("the command has started", || read().is_some());
    read().and_then(Pid::from_raw).unwrap()
}

/// A zombie doesn't count: in a container, no one may be there to reap an orphan.
pub fn is_alive(pid: Pid) -> bool {
    let stat = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero()));
    test_kill_process(pid).is_ok() && !stat.is_ok_and(|stat| stat.contains(") Z "))
}

/// The server, started by a shell that first runs `setup`, such as a `ulimit`.
pub fn server_after(scratch: &Scratch, setup: &str) -> Command {
    let server = scratch.command(&[]);
    let mut shell = Command::new("bash");
    shell.args(["-c", &format!("{setup}; exec \"$0\"")]).arg(server.get_program());
    shell.env_clear().envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.current_dir(scratch.path("project"));
    shell
}

/// The most memory that a process has had resident, in MB. That counts its code, of which a debug
/// build has much, so compare it with the peak after a small task.
#[cfg(target_os = "linux")]
pub fn peak_mb(pid: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let kb = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    kb.unwrap().trim().parse::<u64>().unwrap() / 1024
}

/// How many children a process has, zombies included.
#[cfg(target_os = "linux")]
pub fn children(pid: u32) -> usize {
    let stats = fs::read_dir("/proc").unwrap().flatten();
    let stats = stats.filter_map(|entry| fs::read_to_string(entry.path().join("stat")).ok());
    let parent = |stat: &str| stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok();
    stats.filter(|stat| parent(stat) == Some(pid)).count()
}
