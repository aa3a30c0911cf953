//! The process table from `/proc`.

mod wait;

use std::io::Read;
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};

use procfs::process::{FDTarget, Process as Proc, Stat, Task, all_processes};
use rustix::process::Pid;

use super::{Process, ProcessTable, Terminal, Wait, descend, pid};

/// The major device number of those under `/dev/pts`.
const PSEUDO_TERMINALS: i32 = 136;

pub struct ProcFolder;

impl ProcessTable for ProcFolder {
    fn directory(&self, pid: i32) -> Option<PathBuf> {
        std::fs::read_link(format!("/proc/{pid}/cwd")).ok()
    }

    fn started_at(&self, pid: Pid) -> Option<u64> {
        let stat = Proc::new(pid.as_raw_pid()).and_then(|it| it.stat()).ok()?;
        (stat.state != 'Z').then_some(stat.starttime)
    }

    fn writing_to(&self, pipes: &[OwnedFd]) -> Vec<Pid> {
        let found = pipes.iter().filter_map(|pipe| rustix::fs::fstat(pipe).ok());
        let targets: Vec<_> = found.map(|pipe| FDTarget::Pipe(pipe.st_ino)).collect();
        let writes = |process: &Proc, stream| {
            process.fd_from_fd(stream).is_ok_and(|stream| targets.contains(&stream.target))
        };
        all().filter(|it| writes(it, 1) || writes(it, 2)).filter_map(|it| pid(it.pid)).collect()
    }

    fn family(&self, shell: i32, tty: &str) -> Vec<Process> {
        let Some(Terminal { foreground_group, .. }) = terminal(shell) else {
            return Vec::new();
        };
        let pids = descend(shell, children_by_parent());
        pids.into_iter().filter_map(|pid| describe(pid, foreground_group, tty)).collect()
    }
}

pub(super) fn all_ids() -> impl Iterator<Item = i32> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

/// A function that lists the children of a process.
pub(super) fn children_by_parent() -> impl Fn(i32) -> Vec<i32> {
    // Not every kernel lists a thread's children.
    let is_listed = Path::new("/proc/thread-self/children").exists();
    let all: Vec<_> = if is_listed { Vec::new() } else { all_stats().collect() };
    move |pid| match is_listed {
        true => children(pid),
        false => all.iter().filter(|it| it.ppid == pid).map(|it| it.pid).collect(),
    }
}

pub(super) fn terminal(pid: i32) -> Option<Terminal> {
    let stat = Proc::new(pid).and_then(|it| it.stat()).ok()?;
    Some(Terminal { path: tty_path(&stat), foreground_group: stat.tpgid })
}

fn tty_path(stat: &Stat) -> Option<String> {
    let (major, number) = stat.tty_nr();
    (major == PSEUDO_TERMINALS).then(|| format!("/dev/pts/{number}"))
}

fn describe(pid: i32, foreground_group: i32, tty: &str) -> Option<Process> {
    let process = Proc::new(pid).ok()?;
    let stat = process.stat().ok()?;
    let own_tty = tty_path(&stat);
    let Stat { comm: name, ppid: parent, pgrp: group, .. } = stat;
    let in_foreground = group == foreground_group;
    let mut wait = Wait::Elsewhere;
    if in_foreground {
        wait = threads(&process).map(|thread| wait::of(&thread, tty)).fold(wait, Wait::max);
    }
    let arguments = arguments(&process)?;
    Some(Process { pid, parent, group, name, arguments, tty: own_tty, in_foreground, wait })
}

/// procfs's own `cmdline` fails on an argument that isn't UTF-8.
fn arguments(process: &Proc) -> Option<Vec<String>> {
    let mut bytes = Vec::new();
    process.open_relative("cmdline").ok()?.read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).split_terminator('\0').map(str::to_owned).collect())
}

fn children(pid: i32) -> Vec<i32> {
    let Ok(process) = Proc::new(pid) else { return Vec::new() };
    let children = threads(&process).flat_map(|thread| thread.children().unwrap_or_default());
    children.map(u32::cast_signed).collect()
}

fn threads(process: &Proc) -> impl Iterator<Item = Task> {
    process.tasks().into_iter().flatten().flatten()
}

fn all() -> impl Iterator<Item = Proc> {
    all_processes().into_iter().flatten().flatten()
}

fn all_stats() -> impl Iterator<Item = Stat> {
    all().filter_map(|process| process.stat().ok())
}
