//! What undo adds to a call, by the size of the project, beside the ways that git has to find changes.

use std::process::Command;

use crate::bench::{Bench, Contender, compare, megabytes, output, timed};
use crate::server::Server;

const SIZES: [usize; 3] = [250, 7_000, 80_000];

/// The shape of a source tree: about that of Linux.
const FILES_IN_FOLDER: usize = 15;
const LINES_IN_FILE: usize = 60;

/// The check doesn't know this one only to read, so it gets both looks.
const NO_CHANGE: &str = "/bin/true";

pub fn all() {
    SIZES.into_iter().for_each(at_size);
}

fn at_size(files: usize) {
    let bench = &Bench::new();
    make_project(bench, files);
    let mut on = Server::start(&mut bench.forge_bash(&[]));
    let first_copy = timed(|| while on.one_shot(NO_CHANGE).contains("[not kept: ") {});
    println!("\nUndo with {files} files: the first copy took {first_copy:.2?}");
    let mut off = Server::start(&mut bench.forge_bash(&["--undo", "off"]));

    let calls = vec![call("--undo off", &mut off, NO_CHANGE), call("on", &mut on, NO_CHANGE)];
    compare("A call that changes nothing", 100, 10, calls);

    // A write in the project by the one server would be work for the other.
    let [inside, outside] = ["f", "../f"].map(|file| format!("echo $RANDOM$RANDOM > {file}"));
    let calls = vec![call("--undo off", &mut off, &outside), call("on", &mut on, &inside)];
    compare("A call that changes one file", 50, 10, calls);
    assert!(on.one_shot(&inside).starts_with("[changed: f"));
    println!("  peak memory {:.1} MB", megabytes(on.pid(), "VmHWM"));
    drop(on);

    let mut scanning = Server::start(&mut bench.forge_bash(&["--undo-watch", "off"]));
    let mut status = git(bench, "status --porcelain");
    let [init, mut add, mut write] = ["init -q", "add -A", "write-tree"]
        .map(|arguments| git(bench, &format!("--git-dir ../shadow --work-tree . {arguments}")));
    output(&mut { init }, "");
    let mut shadow = || drop((output(&mut add, ""), output(&mut write, "")));
    shadow();
    let mut run = bench.forge_bash(&["run", NO_CHANGE]);
    let contenders: Vec<Contender> = vec![
        ("git status", Box::new(|| drop(output(&mut status, "")))),
        ("a shadow repository: add -A, write-tree", Box::new(shadow)),
        call("a call with --undo off", &mut off, NO_CHANGE),
        call("a call with both scans", &mut scanning, NO_CHANGE),
        ("forge-bash run, a whole process", Box::new(|| drop(output(&mut run, "")))),
    ];
    compare("With no watcher", 7, 3, contenders);
}

fn call<'a>(name: &'a str, server: &'a mut Server, command: &'a str) -> Contender<'a> {
    let call = move || {
        let reply = server.one_shot(command);
        assert!(reply.contains("[exit:0 ") && !reply.contains("[not kept: "), "{reply}");
    };
    (name, Box::new(call))
}

fn git(bench: &Bench, arguments: &str) -> Command {
    let mut git = bench.command("git");
    git.args(["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]);
    git.args(arguments.split(' '));
    git
}

/// A repository in which all is committed.
pub fn make_project(bench: &Bench, files: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    for file in 0..files {
        let number = file / FILES_IN_FOLDER;
        let folder = format!("project/part{}/area{}/module{number}", number % 20, number % 400);
        std::fs::create_dir_all(bench.path(&folder)).unwrap();
        let line = |line| format!("    let value_{line} = compute({});\n", random.u32(..));
        let text: String = (0..LINES_IN_FILE).map(line).collect();
        bench.write(&format!("{folder}/file{file}.rs"), text);
    }
    bench.write("project/.gitignore", "target/\n*.o\n");
    for arguments in ["init -q", "add -A", "commit -qm all"] {
        output(&mut git(bench, arguments), "");
    }
}
