//! Time and memory at ten times the size, and over many calls.

use std::io::{BufWriter, Read, Write};
use std::process::Stdio;

use crate::bench::{Bench, median, megabytes, status, timed};
use crate::checks;
use crate::server::Server;

pub fn all(bench: &Bench) {
    println!("\nGrowth");
    for size in [100, 1000] {
        output(bench, size, "a line of output", 0);
        output(bench, size, "a line of output", 1);
        output(bench, size, "error: in each line", 1);
    }
    let log =
        std::fs::read_to_string(bench.path("home/.local/state/forge-bash/audit.jsonl")).unwrap();
    for records in [100_000, 1_000_000] {
        audit(bench, &log, records);
    }
    let policy = checks::policy(bench, "version: 1");
    for size in [100, 1000] {
        let line = "grep -n 'a b' src/main.py | head -5 > \"$HOME/found\"\n";
        let commands = vec![line.repeat(size * 1000 / line.len()); 5];
        row(
            &format!("check of a {size} KB script"),
            median(checks::times(bench, &policy, &commands)),
            None,
        );
    }
}

/// `size` MB of one line, with an error in the middle.
fn output(bench: &Bench, size: usize, line: &str, exit: i32) {
    let half = format!("yes '{line}' | head -c {}", size * 500_000);
    let command = format!("{half}; echo; echo 'error: the cause'; {half}; exit {exit}");
    let mut server = Server::start(&mut bench.forge_bash(&[]));
    let took = timed(|| drop(server.one_shot(&command)));
    let name = format!("{size} MB of \"{line}\", exit {exit}");
    row(&name, took, Some(megabytes(server.pid(), "VmHWM")));
    // A gigabyte that is still on its way to the disk would slow the next one down.
    std::fs::remove_dir_all(bench.path("spill")).unwrap();
}

fn row(name: &str, took: std::time::Duration, peak: Option<f64>) {
    println!(
        "  {name:<44}{took:>10.2?}{}",
        peak.map_or(String::new(), |peak| format!("{peak:>8.1} MB"))
    );
}

/// Reads a log that repeats the first `start` and `finish` of `sample`.
fn audit(bench: &Bench, sample: &str, records: usize) {
    let pair: String = sample.split_inclusive('\n').take(2).collect();
    let first: serde_json::Value = serde_json::from_str(pair.lines().next().unwrap()).unwrap();
    let mut log = BufWriter::new(std::fs::File::create(bench.path("long.jsonl")).unwrap());
    for n in 0..records / 2 {
        log.write_all(pair.replace(first["id"].as_str().unwrap(), &n.to_string()).as_bytes())
            .unwrap();
    }
    log.flush().unwrap();
    let mut peak = 0.0_f64;
    let took = timed(|| {
        let mut reader = bench
            .forge_bash(&["audit", "--log", "../long.jsonl"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut table = reader.stdout.take().unwrap();
        while std::io::copy(&mut table.by_ref().take(256 << 10), &mut std::io::sink()).unwrap() > 0
        {
            peak = peak.max(megabytes(reader.id(), "VmHWM"));
        }
        assert!(reader.wait().unwrap().success());
    });
    row(&format!("audit of {records} records"), took, Some(peak));
}

pub fn soak(bench: &Bench) {
    println!("\nCalls, half to each backend");
    let mut server = Server::start(&mut bench.forge_bash(&[]));
    let pid = server.pid();
    for calls in (2..=100_000).step_by(2) {
        let (command, reply) = (format!("echo {calls}"), format!("{calls}\n[exit:0"));
        assert!(
            server.one_shot(&command).starts_with(&reply)
                && server.terminal(&command).starts_with(&reply)
        );
        if calls == 1000 || calls % 20_000 == 0 {
            let descriptors = std::fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count();
            let (threads, memory) = (status(pid, "Threads").unwrap(), megabytes(pid, "VmRSS"));
            println!("  {calls:>7}: {descriptors} descriptors, {threads} threads, {memory:.1} MB");
        }
    }
}
