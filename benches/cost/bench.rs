//! A scratch home to measure in, and the way things are timed.

use std::ffi::OsStr;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

pub struct Bench(tempfile::TempDir);

/// Something to time, by its name.
pub type Contender<'a> = (&'a str, Box<dyn FnMut() + 'a>);

impl Bench {
    pub fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        for folder in ["home", "project"] {
            std::fs::create_dir(bench.path(folder)).unwrap();
        }
        bench
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(relative), content).unwrap();
        self.path(relative)
    }

    /// Every process gets the same small environment, and none pays for a search of PATH.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let path = std::env::var_os("PATH").unwrap();
        let mut found = std::env::split_paths(&path).map(|folder| folder.join(program.as_ref()));
        let mut command = Command::new(found.find(|file| file.is_file()).expect("not on PATH"));
        command.env_clear().env("PATH", path).env("HOME", self.path("home"));
        command.env("FORGE_BASH_SPILL_DIR", self.path("spill"));
        command.env("FORGE_BASH_TMUX_SOCKET", self.path("tmux.sock"));
        command.env("CC_SAFETY_NET_NO_UPDATE_CHECK", "1");
        command.current_dir(self.path("project"));
        command
    }

    pub fn forge_bash(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_forge-bash"));
        command.args(args);
        command
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        if self.path("tmux.sock").exists() {
            let _ = self
                .command("tmux")
                .arg("-S")
                .arg(self.path("tmux.sock"))
                .arg("kill-server")
                .output();
        }
    }
}

/// Runs `command` to a good end, and gives its output. `input` must fit a pipe.
pub fn output(command: &mut Command, input: &str) -> String {
    command.stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() });
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    if let Some(mut stdin) = child.stdin.take() {
        stdin.write_all(input.as_bytes()).unwrap();
    }
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success(), "{command:?}: {ended:?}");
    String::from_utf8(ended.stdout).unwrap()
}

pub fn timed(work: impl FnOnce()) -> Duration {
    let began = Instant::now();
    work();
    began.elapsed()
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}

/// Prints each contender's median, and its ratio to the first one's. They take turns, so that a
/// change in the machine's load falls on all alike.
pub fn compare(title: &str, turns: usize, runs: usize, contenders: Vec<Contender>) {
    compare_after(Duration::ZERO, title, turns, runs, contenders);
}

/// As [`compare`], with a `pause` before each contender's turn.
pub fn compare_after(
    pause: Duration,
    title: &str,
    turns: usize,
    runs: usize,
    mut contenders: Vec<Contender>,
) {
    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..turns {
        for ((_, work), times) in contenders.iter_mut().zip(&mut times) {
            std::thread::sleep(pause);
            times.extend((0..runs).map(|_| timed(&mut *work)));
        }
    }
    println!("\n{title} (median of {})", turns * runs);
    let medians: Vec<Duration> = times.into_iter().map(median).collect();
    for ((name, _), time) in contenders.iter().zip(&medians) {
        println!("  {name:<44}{time:>10.2?}{:>9.2} ×", time.div_duration_f64(medians[0]));
    }
}

/// A number from `/proc/PID/status`: kB for memory.
pub fn status(pid: u32, key: &str) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix(key))?.split_whitespace().nth(1)?.parse().ok()
}

pub fn megabytes(pid: u32, key: &str) -> f64 {
    status(pid, key).unwrap_or_default() as f64 / 1024.0
}
