//! The log under contention and failure. Commands run regardless, and the reply says what is lost.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::process::Command;

use rustix::process::{Signal, kill_process};
use serde_json::json;

use super::{files, padded, records_in, with_audit};
use crate::support::process::{pid_in, server_after};
use crate::support::{Client, Scratch, until};

const WARNING: &str = "[warning: cannot write the audit log ";

/// Runs a command, and returns the warning that must stand between its output and its footer.
#[track_caller]
fn warning(client: &mut Client) -> String {
    client.expects_stalls = true;
    let answer = client.run("echo ran");
    assert_eq!(answer.status(), "exit:0");
    answer.body().strip_prefix(&format!("ran\n{WARNING}")).expect(&answer.text).to_owned()
}

fn recovers(client: &mut Client) {
    until("the log has recovered", || client.run("echo ran").body() == "ran");
}

#[test]
fn four_servers_share_one_log_across_rotations_and_every_record_is_there_once_and_whole() {
    let scratch = with_audit("rotate_mb: 1");
    std::thread::scope(|scope| {
        for server in 0..4 {
            let mut client = scratch.serve(&[]);
            scope.spawn(move || (0..100).for_each(|n| drop(client.run(&padded(server * 100 + n)))));
        }
    });
    assert!(files(&scratch).len() >= 8);
    let records: Vec<_> = files(&scratch).iter().flat_map(records_in).collect();
    let distinct =
        |field: &str| records.iter().map(|it| (&it["event"], &it[field])).collect::<HashSet<_>>();
    assert_eq!((records.len(), distinct("id").len(), distinct("command").len()), (800, 800, 800));
}

#[test]
fn after_sigkill_what_ran_has_its_start_and_a_torn_line_does_not_spoil_the_next() {
    let scratch = Scratch::new();
    let mut survivor = scratch.serve(&[]);
    survivor.run("echo first");
    let mut victim = scratch.serve(&[]);
    victim.begin("forge-bash", json!({"command": "echo $$ > pid; exec sleep 600"}));
    let orphan = pid_in(&scratch.path("project/pid"));
    victim.kill(Signal::KILL);
    kill_process(orphan, Signal::KILL).unwrap();
    assert_eq!(scratch.records("start")[1]["command"], "echo $$ > pid; exec sleep 600");

    let tear = || File::options().append(true).open(scratch.log())?.write_all(b"{\"v\":1,\"ev");
    tear().unwrap();
    survivor.run("echo second");
    tear().unwrap();
    scratch.cli(&["run", "echo third"]);
    let read = scratch.cli(&["audit", "--json"]);
    assert_eq!((read.code, read.stdout.lines().count()), (0, 7), "{read:?}");
    assert!(read.stderr.contains("audit.jsonl:4: skipped a torn line"), "{read:?}");
    assert_eq!(read.stderr.lines().count(), 2);
}

#[test]
fn a_log_on_a_full_disk_is_reported_until_there_is_room() {
    let scratch = Scratch::new();
    let mut client = Client::initialized(server_after(&scratch, "ulimit -f 4"));
    client.run(&padded("fills the 4 KB"));
    until("the cause is named", || warning(&mut client).contains("File too large"));
    File::create(scratch.log()).unwrap();
    recovers(&mut client);
    assert!(!scratch.records("finish").is_empty());
}

#[test]
fn a_log_that_cannot_be_made_or_would_mix_with_replies_is_reported() {
    let cases = [("~/file/log", "~/file"), ("/dev/stdout", "own stdout")];
    for (path, cause) in cases {
        let scratch = with_audit(&format!("path: {path}"));
        scratch.write("home/file", "");
        let mut client = scratch.serve(&[]);
        until("the cause is named", || {
            warning(&mut client).contains(cause.trim_start_matches('~'))
        });
    }
}

#[test]
fn a_fifo_that_nobody_reads_holds_nothing_up_and_is_neither_rotated_nor_changed() {
    let scratch = with_audit("path: ~/fifo, rotate_mb: 1");
    let fifo = scratch.path("home/fifo");
    assert!(Command::new("mkfifo").args(["-m", "644"]).arg(&fifo).status().unwrap().success());
    let mut client = scratch.serve(&[]);
    warning(&mut client);

    // Now it is open for reading, but fills up.
    let reader = File::options().read(true).write(true).open(&fifo).unwrap();
    (0..60).for_each(|n| assert_eq!(client.run(&padded(n)).status(), "exit:0"));
    assert!(warning(&mut client).contains("stalled"));

    let mut lines = BufReader::new(reader).lines().map(Result::unwrap);
    assert_eq!(lines.by_ref().filter(|line| line.contains("xxxx")).take(120).count(), 120);
    recovers(&mut client);
    let found = fifo.metadata().unwrap();
    assert!(found.file_type().is_fifo() && found.mode() & 0o777 == 0o644);
}

#[test]
fn a_stalled_log_does_not_keep_the_server_from_exiting() {
    let scratch = Scratch::new();
    let holder = File::open(scratch.write(scratch.log(), "")).unwrap();
    holder.lock().unwrap();
    let mut client = scratch.serve(&[]);
    assert!(warning(&mut client).contains("stalled"));
    assert!(client.close().success());
}

#[test]
fn a_log_that_is_moved_away_emptied_or_deleted_is_begun_again() {
    let scratch = Scratch::new();
    let (mut client, log) = (scratch.serve(&[]), scratch.log());
    client.run("echo 0");
    let faults: [&dyn Fn() -> std::io::Result<()>; 3] =
        [&|| fs::rename(&log, scratch.path("moved")), &|| File::create(&log).map(drop), &|| {
            fs::remove_dir_all(log.parent().unwrap())
        }];
    for (n, fault) in (1..).zip(faults) {
        fault().unwrap();
        let command = format!("echo {n}");
        assert_eq!(client.run(&command).body(), n.to_string());
        until("both records are there", || !scratch.records("finish").is_empty());
        assert_eq!(
            records_in(&log).iter().map(|it| &it["command"]).collect::<Vec<_>>(),
            [&command; 2]
        );
    }
    assert_eq!(records_in(&scratch.path("moved")).len(), 2);
}
