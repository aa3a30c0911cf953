//! An undo never destroys what its step didn't do.

use super::*;

#[test]
fn a_path_that_has_changed_again_stops_the_whole_undo() {
    with_and_without_watcher("echo 1 > a; echo 1 > b; echo 1 > c", |place, agent| {
        agent.run("echo 2 > a; echo 2 > b");
        place.sh("echo mine > b; echo mine > c");
        let before = place.snapshot();
        let refused = place.undo(&["1"]);
        assert_eq!((refused.code, place.snapshot()), (1, before.clone()));
        assert!(refused.stderr.contains("changed again since step 1:\n  b\n"), "{refused:?}");

        place.undoes(&["--force", "1"]);
        assert_eq!(["a", "b", "c"].map(|name| place.read(name)), ["1\n", "1\n", "mine\n"]);
        place.undoes(&[]);
        assert_eq!(place.snapshot(), before);
        place.undoes(&["1", "a"]);
        assert_eq!(["a", "b"].map(|name| place.read(name)), ["1\n", "mine\n"]);
    });
}

#[test]
fn a_new_folder_that_holds_someone_elses_file_stays() {
    let place = Place::new("");
    Agent::Run(&place).run("mkdir d; echo made > d/made");
    place.sh("echo mine > d/mine");
    let ended = place.undo(&["--force"]);
    assert!(ended.code == 1 && ended.stderr.contains("d: it holds files"), "{ended:?}");
    assert_eq!((place.has("d/made"), &*place.read("d/mine")), (false, "mine\n"));
}

#[test]
fn nothing_is_written_through_a_symlink_in_a_folders_place() {
    let setup = "mkdir d ../elsewhere; echo 1 > d/gone; echo 1 > d/edited
        echo 2 > ../elsewhere/edited; echo new > ../elsewhere/made";
    with_and_without_watcher(setup, |place, agent| {
        agent.run("rm d/gone; echo 2 > d/edited; echo new > d/made");
        place.sh("mv d ../old; ln -s ../elsewhere d");
        let before = snapshot(&place.path("elsewhere"));
        for args in [&["1"][..], &["1", "--force"], &["1", "d"], &["1", "d/gone", "--force"]] {
            assert_ne!(place.undo(args).code, 0, "{args:?}");
            assert_eq!(snapshot(&place.path("elsewhere")), before, "{args:?}");
        }
    });
}

#[test]
fn a_symlink_comes_back_in_place_of_a_folder_that_mirrors_its_target() {
    let place = Place::new("mkdir -p ../elsewhere/e; ln -s ../elsewhere d");
    let before = place.snapshot();
    place.write("edit.sh", "unlink d; mkdir -p d/e");
    Agent::Run(&place).run("sh ../edit.sh");
    place.undoes(&[]);
    assert!(place.snapshot() == before && place.has("../elsewhere/e"));
}

#[test]
fn a_symlink_in_a_files_place_is_replaced_and_not_followed() {
    let place = Place::new("echo mine > f; echo theirs > ../other");
    Agent::Run(&place).run("ln -sf ../other f");
    place.undoes(&[]);
    assert_eq!([place.read("f"), place.read("../other")], ["mine\n", "theirs\n"]);
}

#[test]
fn a_large_file_that_was_moved_is_never_deleted_as_new() {
    with_and_without_watcher("truncate -s 17M big; echo 1 > f", |place, agent| {
        assert_eq!(
            agent.run("mv big renamed; echo 2 > f"),
            "[changed: f, 1 new file. To restore: forge-bash undo 1]\n[not kept: big (over 16 MB)]"
        );
        let ended = place.undo(&[]);
        assert_eq!((ended.code, place.has("renamed"), &*place.read("f")), (1, true, "1\n"));
        assert!(ended.stderr.contains("big: it was not kept (over 16 MB)"), "{ended:?}");
        assert!(ended.stderr.contains("renamed: it can't be kept"), "{ended:?}");
    });
}

#[test]
fn a_folder_that_was_not_kept_is_never_deleted_under_its_new_name() {
    for name in ["data", ".git"] {
        let place =
            Place::new("git init -q; mkdir data; echo rows > data/f; echo /data > .gitignore");
        Agent::Run(&place).run(&format!("mv {name} saved"));
        let before = place.snapshot();
        let ended = place.undo(&[]);
        assert_eq!((ended.code, place.snapshot()), (1, before));
        assert!(
            ended.stderr.contains(&format!("saved: it may have been moved from {name},")),
            "{ended:?}"
        );
    }
}

#[test]
fn a_forced_undo_trashes_a_file_that_it_cannot_keep() {
    let place = Place::new("echo 1 > grown; truncate -s 17M big");
    Agent::Run(&place).run("echo 2 > grown; mv big moved");
    place.sh("truncate -s 18M grown");
    let ended = place.undo(&["1", "--force"]);
    assert!(ended.stderr.contains("moved the present grown to the trash"), "{ended:?}");
    assert!(place.read("grown") == "1\n" && !place.has("moved"));

    place.sh("mv grown old; forge-bash trash --restore grown moved");
    assert_eq!([place.read("grown").len(), place.read("moved").len()], [18 << 20, 17 << 20]);
}

#[test]
fn what_was_not_kept_is_never_taken_to_have_been_absent() {
    let setup = "truncate -s 17M big; mkdir data; echo rows > data/f; echo data > .gitignore";
    with_and_without_watcher(setup, |place, agent| {
        let said = agent.run("echo small > big; : > .gitignore");
        assert!(said.starts_with("[changed: .gitignore (1 → 0 lines). "), "{said}");
        assert_eq!(place.undo(&["--force"]).code, 1);
        assert_eq!([place.read("big"), place.read("data/f")], ["small\n", "rows\n"]);
        assert_eq!(place.read(".gitignore"), "data\n");
    });
}

#[test]
fn a_database_and_its_log_come_back_together_or_not_at_all() {
    let place = Place::new("");
    let rows = || {
        place.sh("rm -f ../copy.db*; for f in app.db*; do cp $f ../copy${f#app}; done");
        let copy = rusqlite::Connection::open(place.path("copy.db")).unwrap();
        copy.query_row("SELECT count(*) FROM t", [], |row| row.get::<_, i64>(0)).unwrap()
    };
    // Two versions of a live database: one row that is only in the log, and then two after a checkpoint.
    let live = rusqlite::Connection::open(place.path("live.db")).unwrap();
    live.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE t (a); INSERT INTO t VALUES (1)")
        .unwrap();
    place.sh("cp ../live.db app.db; cp ../live.db-wal app.db-wal");
    live.execute_batch("INSERT INTO t VALUES (2)").unwrap();
    let mut agent = Agent::Run(&place);
    agent.run("cp ../live.db-wal app.db-wal");
    drop(live);
    agent.run("cp ../live.db app.db; rm app.db-wal");
    assert_eq!(rows(), 2);

    // Step 1 changed the log alone, but the database has moved on.
    let refused = place.undo(&["1"]);
    assert!(refused.code == 1 && refused.stderr.contains("  app.db\n"), "{refused:?}");
    place.undoes(&["1", "--force"]);
    assert_eq!(rows(), 1);
    place.undoes(&[]);
    assert!(!place.has("app.db-wal"));
    place.undoes(&["2", "app.db"]);
    assert!(place.has("app.db-wal") && rows() == 2);

    place.sh("truncate -s 17M app.db-wal");
    agent.run("rm app.db app.db-wal");
    let ended = place.undo(&["--force"]);
    assert!(ended.code == 1 && !place.has("app.db"), "{ended:?}");
    assert!(ended.stderr.contains("app.db: the database's app.db-wal was not kept"), "{ended:?}");
}

#[test]
fn a_damaged_copy_is_never_put_back() {
    let place = Place::new("echo precious > f");
    Agent::Run(&place).run("echo later > f");
    let swap = "UPDATE contents SET data = (SELECT data FROM contents ORDER BY rowid DESC)";
    place.database().execute(swap, []).unwrap();
    let ended = place.undo(&[]);
    assert!(ended.code == 1 && ended.stderr.contains("f: its copy is damaged"), "{ended:?}");
    assert_eq!(place.snapshot().len(), 1);
    assert_eq!(place.read("f"), "later\n");
}

#[test]
fn a_forced_undo_from_elsewhere_uses_the_trash_of_the_files_project() {
    let place = Place::new("echo 1 > grown");
    Agent::Run(&place).run("echo 2 > grown");
    place.sh("truncate -s 18M grown; cd ../home; forge-bash undo 1 --force --directory ../project");
    assert!(place.sh("forge-bash trash --list").contains("grown"));
}

#[test]
fn with_undo_off_a_list_copies_nothing() {
    let place = Place::new("echo 1 > file");
    Agent::Run(&place).run("echo 2 > file");
    place.sh("echo 3 > file");
    assert_eq!(place.undoes(&["--list", "--json", "--undo", "off"]).lines().count(), 1);
    assert_eq!(place.steps().len(), 2);
}
