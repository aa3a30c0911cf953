//! `--list`, `--restore`, `--purge`, and the format that they read.

use super::*;

/// Writes an entry as the first release did.
fn plant(scratch: &Scratch, name: &str, stamp: &str, record: &str) -> PathBuf {
    scratch.write(format!("project/.trash/.origins/{stamp}.json"), record);
    scratch.write(format!("project/.trash/{name}.{stamp}"), name)
}

#[test]
fn restore_brings_back_the_same_bytes_modes_and_links() {
    let scratch = Scratch::new();
    let build = scratch.path("project/build");
    make_build(&build);
    let before = snapshot(&build);
    trash_ok(&scratch, &["build/"]);
    assert!(!build.exists());
    trash_ok(&scratch, &["--restore", "build/"]);
    assert_eq!(snapshot(&build), before);
    assert_eq!(trash_ok(&scratch, &["--list"]), "");
}

#[test]
fn odd_names_survive_the_round_trip_and_list_on_one_line() {
    let scratch = Scratch::new();
    let (long, wide) = ("n".repeat(255), "語".repeat(85));
    let names = ["a b", "two\nlines", "-rf", "--purge", ".gitignore", "\x1b[2J", &long, &wide];
    let mut names = names.map(OsStr::new).to_vec();
    // macOS has no names that aren't UTF-8.
    if cfg!(target_os = "linux") {
        names.push(OsStr::from_bytes(b"caf\xe9\xff"));
    }
    for name in names {
        let file = scratch.write(Path::new("project").join(name), name.as_bytes());
        trash_ok(&scratch, &[OsStr::new("--"), name]);
        assert!(!file.exists());
        let list = trash_ok(&scratch, &["--list"]);
        assert!(list.lines().count() == 1 && !list.contains(['\x1b', '\u{fffd}']), "{list}");
        trash_ok(&scratch, &[OsStr::new("--restore"), OsStr::new("--"), name]);
        assert_eq!(fs::read(file).unwrap(), name.as_bytes());
    }
}

#[test]
fn restore_takes_the_newest_first_and_never_overwrites() {
    let scratch = Scratch::new();
    for version in ["one", "two", "three"] {
        scratch.write("project/a", version);
        trash_ok(&scratch, &["a"]);
    }
    let file = scratch.path("project/a");
    let items = stored(&scratch.path(USUAL));
    let list = trash_ok(&scratch, &["--list"]);
    let listed: Vec<_> = list.lines().rev().map(|l| l.split('\t').nth(2).unwrap()).collect();
    assert_eq!(listed.iter().map(PathBuf::from).collect::<Vec<_>>(), items);

    trash_ok(&scratch, &["--restore", "a"]);
    let ended = trash(&scratch, &["-f", "--restore", "a"]);
    assert!(ended.code == 1 && ended.stderr.contains("already exists"), "{ended:?}");
    assert_eq!(fs::read_to_string(&file).unwrap(), "three");

    fs::remove_file(&file).unwrap();
    trash_ok(&scratch, &["--restore", listed[0]]);
    assert_eq!(fs::read_to_string(&file).unwrap(), "one");
}

#[test]
fn restore_makes_missing_folders_and_orders_several_paths() {
    let scratch = Scratch::new();
    let files = ["project/a/b/c", "project/a/d"].map(|name| scratch.write(name, ""));
    trash_ok(&scratch, &["a/b/c", "a/b", "a"]);
    let ended = trash(&scratch, &["--restore", "a/d"]);
    assert!(ended.code == 1 && ended.stderr.contains("only the whole of"), "{ended:?}");
    trash_ok(&scratch, &["--restore", "a/b/c", "a", "a/b"]);
    assert!(files.iter().all(|file| file.exists()));

    trash_ok(&scratch, &["a/b/c", "a"]);
    trash_ok(&scratch, &["--restore", "./a/x/../b/c"]);
    assert!(files[0].exists());
}

#[test]
fn restore_finds_the_trash_of_another_working_directory_even_after_a_move() {
    let scratch = Scratch::new();
    scratch.write("project/sub/a", "");
    let mut command = trash_command(&scratch, &["--trash-dir", ".trash", "a"]);
    assert_eq!(finish(command.current_dir(scratch.path("project/sub")), "").code, 0);
    fs::rename(scratch.path("project/sub"), scratch.path("project/moved")).unwrap();
    trash_ok(&scratch, &["--restore", "moved/a"]);
    assert!(scratch.path("project/moved/a").exists());
}

#[test]
fn purge_goes_by_the_time_of_trashing_and_leaves_what_others_put_there() {
    let scratch = Scratch::new();
    let old = plant(&scratch, "old", "20200101T000000.000000Z", r#"{"v":1,"origin":"old"}"#);
    let foreign = scratch.write("project/.trash/from-another-tool", "");
    let recent = fs::File::create(scratch.path("project/recent")).unwrap();
    recent.set_modified(std::time::UNIX_EPOCH).unwrap();
    trash_ok(&scratch, &["recent"]);

    assert!(trash_ok(&scratch, &["--purge", "--older-than", "9999999w"]).starts_with("purged 0"));
    assert!(trash_ok(&scratch, &["--purge", "--older-than", "30d"]).starts_with("purged 1 "));
    assert!(!old.exists());
    assert!(trash_ok(&scratch, &["--list"]).contains("recent"));
    trash_ok(&scratch, &["--purge"]);
    assert!(stored(&scratch.path(USUAL)).is_empty());
    assert_eq!(stored(&scratch.path("project/.trash")), [foreign]);
    assert_eq!(walk(&scratch.path("project/.trash/.origins")).len(), 1);
}

#[test]
fn unclear_requests_are_errors_that_touch_nothing() {
    let scratch = Scratch::new();
    scratch.write("project/a", "");
    scratch.write("project/b", "");
    trash_ok(&scratch, &["a"]);
    let before = snapshot(&scratch.path(""));
    let requests = "|--pur|--purge b|--purge --list|--older-than 1d|--older-than 1d b|--restore\
                    |--purge --older-than 30|--purge --older-than=-1d|--purge --older-than é\
                    |--all|--all b|--all --restore a|--interactive=maybe b|--list --restore a\
                    |--purge -i|--purge -I|--purge --restore a|--trash-dir . b|--trash-dir ~ b";
    for request in requests.split('|') {
        let args: Vec<_> = request.split_whitespace().collect();
        assert_eq!(trash(&scratch, &args).code, 2, "{request}");
    }
    assert_eq!(snapshot(&scratch.path("")), before);
}

/// The archive holds `project/.trash`, and in `before/` a copy of what was then trashed.
#[test]
#[cfg(target_os = "linux")]
fn a_trash_folder_that_the_first_release_wrote_is_listed_restored_whole_and_purged() {
    let scratch = Scratch::new();
    let archive = include_bytes!("written-by-cf47028.tar.gz");
    succeeded(finish(sandboxed(&scratch, "tar").args(["-xpzf", "-", "-C", ".."]), archive));
    assert_eq!(trash_ok(&scratch, &["--list"]).lines().count(), 5);
    for name in [&b"build"[..], b"src/old.rs", b"notes.txt", b"caf\xe9\nb"] {
        let name = OsStr::from_bytes(name);
        trash_ok(&scratch, &[OsStr::new("--restore"), name]);
        let in_folder = |folder| snapshot(&scratch.path(folder).join(name));
        assert_eq!(in_folder("project"), in_folder("before"));
    }
    assert!(trash_ok(&scratch, &["--purge"]).starts_with("purged 1 entry from "));
    assert!(stored(&scratch.path("project/.trash")).is_empty());
}

#[test]
fn a_tree_deeper_than_path_max_is_purged_with_few_open_files() {
    let scratch = Scratch::new();
    script_ok(
        &scratch,
        "long=$(printf 'folder/%.0s' {1..100})
         (for _ in {1..10}; do mkdir -p $long; cd -P $long; done; : > file)
         ulimit -n 32
         forge-bash trash -r folder
         forge-bash trash --list
         forge-bash trash --purge",
    );
    assert!(stored(&scratch.path(USUAL)).is_empty());
}

#[test]
fn the_list_ends_with_the_total_size_on_stderr() {
    let scratch = Scratch::new();
    scratch.write("project/build/deep/a", [0; 2048]);
    scratch.write("project/b", [0; 1024]);
    trash_ok(&scratch, &["-r", "build", "b"]);
    let ended = trash(&scratch, &["--list"]);
    assert!(ended.stderr.ends_with(": 2 entries, 3.0 KB\n"), "{ended:?}");
    assert_eq!(ended.stdout.lines().count(), 2);
}

#[test]
fn format_1_opens_and_a_later_or_damaged_record_is_left_alone() {
    let scratch = Scratch::new();
    plant(&scratch, "a", "20260301T091500.000001Z", r#"{"v":1,"origin":"src/a","new":0}"#);
    plant(&scratch, "b", "20260301T091500.000002Z", r#"{"v":1,"origin":[98]}"#);
    let later = plant(&scratch, "c", "20260301T091500.000003Z", r#"{"v":2,"from":"c"}"#);
    let damaged = plant(&scratch, "d", "20260301T091500.000004Z", r#"{"v":1,"ori"#);
    trash_ok(&scratch, &["--restore", "src/a", "b"]);
    assert_eq!(fs::read_to_string(scratch.path("project/src/a")).unwrap(), "a");
    assert_eq!(fs::read_to_string(scratch.path("project/b")).unwrap(), "b");
    let ended = trash(&scratch, &["--purge"]);
    assert!(ended.stderr.contains("it has format 2"), "{ended:?}");
    assert_eq!(stored(&scratch.path("project/.trash")), [later, damaged]);
}
