//! Moves between file systems. Linux always has a second one, in `/dev/shm`.
#![cfg(target_os = "linux")]

use std::process::Child;

use rustix::fs::{CWD, FileType, Mode};
use rustix::process::{Pid, Signal, kill_process};

use super::*;

fn elsewhere(scratch: &Scratch) -> tempfile::TempDir {
    let device = |path: &Path| path.metadata().unwrap().dev();
    let mut places = ["/dev/shm", env!("CARGO_TARGET_TMPDIR")].map(Path::new).into_iter();
    let other = places.find(|place| device(place) != device(&scratch.path("")));
    tempfile::tempdir_in(other.expect("a second file system")).unwrap()
}

fn make_many(root: &Path) {
    fs::create_dir(root).unwrap();
    for n in 0..2000 {
        fs::write(root.join(n.to_string()), n.to_string()).unwrap();
    }
}

/// Stops `child` once `folder` holds a temporary tree. False if it ended first.
fn stop_at_temporary(child: &mut Child, folder: &Path) -> bool {
    let is_temporary = |file: fs::DirEntry| file.file_name().as_bytes().ends_with(b"-tmp");
    let seen = || fs::read_dir(folder).into_iter().flatten().flatten().any(is_temporary);
    while child.try_wait().unwrap().is_none() {
        if seen() {
            kill_process(Pid::from_child(child), Signal::STOP).unwrap();
            return true;
        }
    }
    false
}

#[test]
fn a_tree_crosses_and_comes_back_the_same() {
    let scratch = Scratch::new();
    let other = elsewhere(&scratch);
    let build = other.path().join("build");
    make_build(&build);
    rustix::fs::mknodat(CWD, build.join("pipe"), FileType::Fifo, Mode::RUSR, 0).unwrap();
    for path in [build.join("link"), build.join("deep/secret"), build] {
        let before = snapshot(&path);
        trash_ok(&scratch, &[&path]);
        assert!(path.symlink_metadata().is_err());
        assert_eq!(snapshot(&stored(&scratch.path("project"))[0]), before);
        trash_ok(&scratch, &[Path::new("--restore"), &path]);
        assert_eq!(snapshot(&path), before);
        assert!(stored(&scratch.path("project")).is_empty());
    }
    assert_eq!(fs::read_dir(other.path()).unwrap().count(), 1);
}

#[test]
fn an_original_that_cannot_be_copied_or_removed_stays_whole() {
    for (closed, mode) in [("build/deep/secret", 0o000), ("", 0o555)] {
        let scratch = Scratch::new();
        let other = elsewhere(&scratch);
        let (build, closed) = (other.path().join("build"), other.path().join(closed));
        make_build(&build);
        let (before, open) = (snapshot(&build), closed.metadata().unwrap().mode());
        set_mode(&closed, mode);
        let ended = trash_unprivileged(&scratch, &[other.path()], &[&build]);
        set_mode(&closed, open);
        assert!(ended.code == 1 && ended.stderr.contains("Permission denied"), "{ended:?}");
        assert_eq!(snapshot(&build), before);
        assert!(stored(&scratch.path("project")).is_empty());
    }
}

#[test]
fn a_kill_while_copying_or_while_deleting_loses_nothing() {
    let scratch = Scratch::new();
    let other = elsewhere(&scratch);
    let many = other.path().join("many");
    make_many(&many);
    let before = snapshot(&many);
    for watched in [&scratch.path("project/.trash"), other.path()] {
        let mut caught = false;
        while !caught {
            let mut child = scratch.command(&["trash"]).arg(&many).spawn().unwrap();
            caught = stop_at_temporary(&mut child, watched);
            child.kill().unwrap();
            child.wait().unwrap();
            if !many.exists() {
                trash_ok(&scratch, &[Path::new("--restore"), &many]);
            }
            assert_eq!(snapshot(&many), before);
        }
    }
    trash_ok(&scratch, &["--purge"]);
    assert!(stored(&scratch.path("project")).is_empty());
}

#[test]
fn a_file_written_during_the_copy_is_not_lost() {
    let scratch = Scratch::new();
    let other = elsewhere(&scratch);
    let many = other.path().join("many");
    make_many(&many);
    loop {
        let mut command = scratch.command(&["trash"]);
        let mut child = command.arg(&many).stderr(std::process::Stdio::null()).spawn().unwrap();
        let stopped = stop_at_temporary(&mut child, &scratch.path("project/.trash"));
        let written = stopped && fs::write(many.join("late"), "").is_ok();
        if stopped {
            kill_process(Pid::from_child(&child), Signal::CONT).unwrap();
        }
        let status = child.wait().unwrap();
        if written {
            assert_eq!((status.code(), walk(&many).len()), (Some(1), 2002));
            return;
        }
        trash_ok(&scratch, &[Path::new("--restore"), &many]);
    }
}
