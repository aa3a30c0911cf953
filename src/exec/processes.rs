//! Lists the processes that a command has left, as far as the system tells.

use std::fs;
use std::os::fd::OwnedFd;

use rustix::process::{Pid, test_kill_process_group};

/// Whether there is a `/proc` that describes each process as Linux does.
pub fn can_be_listed() -> bool {
    cfg!(target_os = "linux") && fs::exists("/proc/self/stat").unwrap_or(false)
}

pub struct Member {
    pub pid: Pid,
    pub group: Pid,
}

/// The live processes in the session of `leader`. Unless they [`can_be_listed`], the leader stands
/// for whatever is left in its group.
pub fn in_session(leader: Pid) -> Vec<Member> {
    if can_be_listed() {
        return all().filter_map(|pid| member(pid, leader)).collect();
    }
    match test_kill_process_group(leader) {
        Ok(()) => vec![Member { pid: leader, group: leader }],
        Err(_) => Vec::new(),
    }
}

/// The processes whose stdout or stderr is one of `pipes`.
pub fn writing_to(pipes: &[OwnedFd]) -> Vec<Pid> {
    let found = pipes.iter().filter_map(|pipe| rustix::fs::fstat(pipe).ok());
    let names: Vec<_> = found.map(|found| format!("pipe:[{}]", found.st_ino)).collect();
    let writes = |pid: &Pid, stream: u8| {
        let target = fs::read_link(format!("/proc/{}/fd/{stream}", pid.as_raw_nonzero()));
        target.is_ok_and(|target| names.iter().any(|name| target.as_os_str() == name.as_str()))
    };
    all().filter(|pid| writes(pid, 1) || writes(pid, 2)).collect()
}

fn all() -> impl Iterator<Item = Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
}

fn member(pid: Pid, leader: Pid) -> Option<Member> {
    let stat = fs::read(format!("/proc/{}/stat", pid.as_raw_nonzero())).ok()?;
    // After the name, which may hold anything: state, parent, group, session.
    let after_name = str::from_utf8(&stat[memchr::memrchr(b')', &stat)? + 1..]).ok()?;
    let mut fields = after_name.split_ascii_whitespace();
    let (state, group, session) = (fields.next()?, fields.nth(1)?, fields.next()?);
    if state == "Z" || session.parse() != Ok(leader.as_raw_nonzero().get()) {
        return None;
    }
    Some(Member { pid, group: Pid::from_raw(group.parse().ok()?)? })
}
