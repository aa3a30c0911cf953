//! The process table from /proc, which also shows the system call that a thread sleeps in.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use super::{Process, Wait, descend};

/// A descriptor set or list is read this far.
const MOST_DESCRIPTORS: u64 = 1024;

#[derive(Clone, Copy)]
enum Call {
    Read,
    Select,
    Poll,
    Epoll,
}

const CALLS: &[(libc::c_long, Call)] = &[
    (libc::SYS_read, Call::Read),
    (libc::SYS_readv, Call::Read),
    (libc::SYS_splice, Call::Read),
    (libc::SYS_pselect6, Call::Select),
    (libc::SYS_ppoll, Call::Poll),
    (libc::SYS_epoll_pwait, Call::Epoll),
    (libc::SYS_epoll_pwait2, Call::Epoll),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_select, Call::Select),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_poll, Call::Poll),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_epoll_wait, Call::Epoll),
];

struct Stat {
    name: String,
    state: char,
    parent: i32,
    group: i32,
    foreground_group: i32,
}

/// One thread, and the terminal that it may be waiting for.
struct Thread<'a> {
    path: PathBuf,
    tty: &'a str,
}

pub fn directory(pid: i32) -> Option<PathBuf> {
    fs::read_link(format!("/proc/{pid}/cwd")).ok()
}

/// The shell and its descendants, each after its parent.
pub fn family(shell: i32, tty: &str) -> Vec<Process> {
    let foreground = stat(&process_path(shell)).map(|shell| shell.foreground_group);
    let process = |pid| {
        let Stat { name, parent, group, .. } = stat(&process_path(pid))?;
        let arguments = read(&process_path(pid), "cmdline")?;
        let arguments = arguments.split_terminator('\0').map(str::to_owned).collect();
        let in_foreground = Some(group) == foreground;
        let waits = || threads(pid).map(|path| Thread { path, tty }.wait()).max();
        let wait = in_foreground.then(waits).flatten().unwrap_or(Wait::Elsewhere);
        Some(Process { pid, parent, group, name, arguments, in_foreground, wait })
    };
    let pids = if Path::new("/proc/thread-self/children").exists() {
        descend(shell, |pid| {
            let lists: String = threads(pid).filter_map(|path| read(&path, "children")).collect();
            lists.split_whitespace().filter_map(|child| child.parse().ok()).collect()
        })
    } else {
        let parent = |pid| Some((pid, stat(&process_path(pid))?.parent));
        let all: Vec<_> = numbered(Path::new("/proc")).filter_map(parent).collect();
        descend(shell, |pid| all.iter().filter(|it| it.1 == pid).map(|it| it.0).collect())
    };
    pids.into_iter().filter_map(process).collect()
}

impl Thread<'_> {
    fn wait(&self) -> Wait {
        if stat(&self.path).is_none_or(|stat| stat.state != 'S') {
            return Wait::Elsewhere;
        }
        self.by_system_call().unwrap_or_else(|| self.by_kernel_function())
    }

    /// Exact, but it takes the right to trace the process, which many systems give only to root.
    fn by_system_call(&self) -> Option<Wait> {
        let line = read(&self.path, "syscall")?;
        let mut fields = line.split_whitespace();
        let Ok(number) = fields.next()?.parse::<libc::c_long>() else {
            return Some(Wait::Elsewhere);
        };
        if number == libc::SYS_restart_syscall {
            return None;
        }
        let Some((_, call)) = CALLS.iter().find(|call| call.0 == number) else {
            return Some(Wait::Elsewhere);
        };
        let mut argument = || u64::from_str_radix(fields.next()?.strip_prefix("0x")?, 16).ok();
        let (first, second) = (argument()?, argument()?);
        let (watched, wait) = match call {
            Call::Read => (vec![first as i32], Wait::Reads),
            Call::Select => (self.selected(first, second)?, Wait::Polls),
            Call::Poll => (self.polled(first, second)?, Wait::Polls),
            Call::Epoll => (self.epolled(first as i32), Wait::Polls),
        };
        Some(if watched.into_iter().any(|fd| self.is_tty(fd)) { wait } else { Wait::Elsewhere })
    }

    /// The kernel function that the thread sleeps in shows the kind of wait, but not on what.
    fn by_kernel_function(&self) -> Wait {
        let function = read(&self.path, "wchan").unwrap_or_default();
        let is = |names: &[&str]| names.iter().any(|name| function.contains(name));
        let descriptors: Vec<_> = numbered(&self.path.join("fd")).collect();
        if function.len() < 2 || descriptors.is_empty() {
            Wait::Unknown
        } else if !descriptors.iter().any(|&fd| self.is_tty(fd)) {
            Wait::Elsewhere
        } else if is(&["ep_poll", "epoll"]) {
            let mut watched = descriptors.iter().flat_map(|&fd| self.epolled(fd));
            if watched.any(|fd| self.is_tty(fd)) { Wait::Polls } else { Wait::Elsewhere }
        } else if is(&["tty_read", "wait_woken"]) {
            // Reading a socket sleeps in the same function.
            let socket = |&fd: &i32| self.target(fd).starts_with("socket:");
            if descriptors.iter().any(socket) { Wait::Unknown } else { Wait::Reads }
        } else if is(&["poll", "select"]) {
            Wait::Unknown
        } else {
            Wait::Elsewhere
        }
    }

    fn selected(&self, count: u64, address: u64) -> Option<Vec<i32>> {
        const BITS: usize = usize::BITS as usize;
        let count = if address == 0 { 0 } else { count.min(MOST_DESCRIPTORS) as usize };
        let set = self.memory(address, count.div_ceil(BITS) * BITS / 8)?;
        let words = set.as_chunks::<{ BITS / 8 }>().0;
        let is_set = |fd: &usize| usize::from_ne_bytes(words[fd / BITS]) >> (fd % BITS) & 1 == 1;
        Some((0..count).filter(is_set).map(|fd| fd as i32).collect())
    }

    fn polled(&self, address: u64, count: u64) -> Option<Vec<i32>> {
        let list = self.memory(address, count.min(MOST_DESCRIPTORS) as usize * 8)?;
        let for_input = |&[a, b, c, d, e, f, ..]: &[u8; 8]| {
            (i16::from_ne_bytes([e, f]) & libc::POLLIN != 0)
                .then(|| i32::from_ne_bytes([a, b, c, d]))
        };
        Some(list.as_chunks().0.iter().filter_map(for_input).collect())
    }

    fn epolled(&self, epoll: i32) -> Vec<i32> {
        let for_input = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["tfd:", fd, "events:", events, ..] => {
                let events = u32::from_str_radix(events, 16).ok()?;
                fd.parse().ok().filter(|_| events & libc::EPOLLIN as u32 != 0)
            }
            _ => None,
        };
        let info = read(&self.path, &format!("fdinfo/{epoll}")).unwrap_or_default();
        info.lines().filter_map(for_input).collect()
    }

    fn memory(&self, address: u64, length: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; length];
        File::open(self.path.join("mem")).ok()?.read_exact_at(&mut bytes, address).ok()?;
        Some(bytes)
    }

    fn is_tty(&self, fd: i32) -> bool {
        [self.tty, "/dev/tty"].contains(&self.target(fd).as_str())
    }

    fn target(&self, fd: i32) -> String {
        let target = fs::read_link(self.path.join(format!("fd/{fd}"))).unwrap_or_default();
        target.to_string_lossy().into_owned()
    }
}

fn process_path(pid: i32) -> PathBuf {
    format!("/proc/{pid}").into()
}

fn threads(pid: i32) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(process_path(pid).join("task")).into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

fn numbered(folder: &Path) -> impl Iterator<Item = i32> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
}

fn read(folder: &Path, name: &str) -> Option<String> {
    fs::read(folder.join(name)).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

fn stat(folder: &Path) -> Option<Stat> {
    let line = read(folder, "stat")?;
    let (name, rest) = line.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<_> = rest.splitn(7, ' ').collect();
    let number = |index: usize| fields.get(index)?.parse().ok();
    Some(Stat {
        name: name.to_owned(),
        state: rest.chars().next()?,
        parent: number(1)?,
        group: number(2)?,
        foreground_group: number(5)?,
    })
}

#[cfg(test)]
mod tests {
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn without_the_right_to_trace_a_sleeper_is_still_told_from_a_reader() {
        let mut sleeper = Command::new("sleep").arg("60").stdin(Stdio::null()).spawn().unwrap();
        let thread = Thread { path: process_path(sleeper.id() as i32), tty: "/dev/null" };
        let began = Instant::now();
        let asleep = || read(&thread.path, "wchan").is_some_and(|it| it.contains("sleep"));
        while !asleep() && began.elapsed() < Duration::from_secs(10) {
            std::thread::yield_now();
        }
        // A kernel without symbols names no function.
        let expected = if asleep() { Wait::Elsewhere } else { Wait::Unknown };
        let found = thread.by_kernel_function();
        sleeper.kill().unwrap();
        sleeper.wait().unwrap();
        assert_eq!(found, expected);
    }
}
