//! Which trash folder a path goes to, and whose entries each action sees.

use super::*;

#[test]
fn a_trashed_file_is_out_of_sight_of_grep_and_git_and_outlives_their_cleaning() {
    let scratch = Scratch::new();
    let seen = script_ok(
        &scratch,
        "git init -q
         git -c user.name=a -c user.email=a@b commit -qm first --allow-empty
         git worktree add -q ../linked
         for tree in ../linked ../project; do
             cd $tree && mkdir src && echo needle > src/old.rs
             (cd src && forge-bash trash old.rs)
             grep -r needle . || true
             git status --porcelain --ignored
             git clean -qfdx
         done
         git worktree remove ../linked
         forge-bash trash --restore src/old.rs ../linked/src/old.rs > /dev/null
         cat src/old.rs ../linked/src/old.rs",
    );
    assert_eq!(seen, "needle\nneedle\n");
}

#[test]
fn the_data_home_is_followed_and_the_default_one_is_still_read() {
    let scratch = Scratch::new();
    let list = script_ok(
        &scratch,
        &format!(
            "touch a b
             XDG_DATA_HOME=relative forge-bash trash a
             export XDG_DATA_HOME='{}'
             forge-bash trash b
             forge-bash trash --list",
            scratch.path("data").display()
        ),
    );
    assert_eq!(list.lines().count(), 2);
    for folder in [USUAL, "data/forge-bash/trash"] {
        assert_eq!(stored(&scratch.path(folder)).len(), 1);
    }
}

#[test]
fn a_data_home_inside_the_work_tree_gives_way_to_the_git_directory() {
    let scratch = Scratch::new();
    script_ok(&scratch, "git init -q; touch a; XDG_DATA_HOME=$PWD/data forge-bash trash a");
    assert_eq!(stored(&scratch.path("project/.git").join(private_name())).len(), 1);
}

#[test]
fn a_submodules_trash_outlives_the_linked_work_tree_around_it() {
    let scratch = Scratch::new();
    script_ok(
        &scratch,
        "git init -q
         git -c user.name=a -c user.email=a@b commit -qm first --allow-empty
         git worktree add -q ../linked
         (cd ../linked; git -c protocol.file.allow=always submodule add -q ../project sub)
         (cd ../linked/sub; touch a; XDG_DATA_HOME=$PWD/data forge-bash trash a)
         git worktree remove --force ../linked
         forge-bash trash --restore ../linked/sub/a",
    );
    assert!(scratch.path("linked/sub/a").exists());
}

#[test]
fn what_lies_in_a_temp_folder_and_in_no_project_stays_in_that_folder() {
    let scratch = Scratch::new();
    let file = scratch.write("job/out", "");
    trash_ok(&scratch, &[&file]);
    let private = scratch.path(private_name());
    assert_eq!(stored(&private).len(), 1);
    assert_eq!(private.metadata().unwrap().mode() & 0o777, 0o700);
    assert!(trash_ok(&scratch, &["--list"]).contains("job/out"));
    assert!(trash(&scratch, &[&private]).stderr.contains("it is a trash folder"));
}

#[test]
fn a_temp_trash_that_someone_has_made_a_symlink_is_passed_over() {
    let scratch = Scratch::new();
    scratch.write("bait/.origins/other", "");
    symlink(scratch.path("bait"), scratch.path(private_name())).unwrap();
    trash_ok(&scratch, &[scratch.write("job/out", "")]);
    assert_eq!((stored(&scratch.path(USUAL)).len(), stored(&scratch.path("bait")).len()), (1, 0));
}

#[test]
fn a_script_can_trash_the_temp_folder_that_it_stands_in() {
    let scratch = Scratch::new();
    let job = scratch.path("job");
    let script = format!(
        "mkdir -p '{0}/sub'; trap \"forge-bash trash -rf '{0}'\" EXIT; cd '{0}/sub'; touch out",
        job.display()
    );
    script_ok(&scratch, &script);
    assert!(!job.exists());
    assert_eq!(stored(&scratch.path(private_name())).len(), 1);
    trash_ok(&scratch, &[Path::new("--restore"), &job]);
    assert!(job.join("sub/out").exists());
}

#[test]
fn it_works_from_a_directory_that_has_been_deleted() {
    let scratch = Scratch::new();
    let file = scratch.write("project/a", "");
    let script = format!("mkdir x; cd x; rmdir ../x; forge-bash trash '{}'", file.display());
    script_ok(&scratch, &script);
    assert!(!file.exists());
}

#[test]
fn list_and_purge_see_one_project_unless_told_all_and_restore_sees_every_one() {
    let scratch = Scratch::new();
    script_ok(
        &scratch,
        "mkdir nested ../other; touch own nested/a ../other/{b,c}
         forge-bash trash own
         (cd nested; forge-bash trash a)
         (cd ../other; forge-bash trash b; forge-bash trash --trash-dir .trash c)",
    );
    let listed = |args: &[&str]| trash_ok(&scratch, args).lines().count();
    assert_eq!((listed(&["--list"]), listed(&["--list", "--all"])), (1, 4));
    assert!(trash_ok(&scratch, &["--purge"]).starts_with("purged 1 entry "));
    trash_ok(&scratch, &["--restore", "../other/b"]);
    assert!(scratch.path("other/b").exists());
    assert!(trash_ok(&scratch, &["--purge", "--all"]).starts_with("purged 2 entries "));
    assert_eq!(listed(&["--list", "--all"]), 0);
}

#[test]
fn a_relative_trash_dir_starts_at_the_project_and_is_made_private_and_ignored() {
    let scratch = Scratch::new();
    let status = script_ok(
        &scratch,
        "git init -q; mkdir -m 755 src .trash; cd src; touch old.rs
         forge-bash trash --trash-dir .trash old.rs
         git status --porcelain; cat ../.trash/.origins/*",
    );
    assert_eq!(status, "{\"v\":1,\"origin\":\"src/old.rs\"}\n");
    assert_eq!(scratch.path("project/.trash").metadata().unwrap().mode() & 0o777, 0o700);
}

#[test]
fn a_folder_with_files_of_its_own_is_not_made_the_trash_unless_it_is_a_dot_trash() {
    let scratch = Scratch::new();
    for file in ["docs/manual.md", ".trash/from-another-tool", "a"] {
        scratch.write(format!("project/{file}"), "");
    }
    let before = snapshot(&scratch.path("project"));
    let ended = trash(&scratch, &["--trash-dir", "docs", "a"]);
    assert!(ended.code == 2 && ended.stderr.contains("a folder of its own"), "{ended:?}");
    assert_eq!(snapshot(&scratch.path("project")), before);
    trash_ok(&scratch, &["--trash-dir", ".trash", "a"]);
    assert_eq!(stored(&scratch.path("project/.trash")).len(), 2);
}

#[test]
fn projects_that_share_a_trash_dir_keep_their_entries_apart() {
    let scratch = Scratch::new();
    let list = script_ok(
        &scratch,
        "export FORGE_BASH_TRASH_DIR='~/bin'; mkdir ../other; touch a ../other/b
         (cd ../other; forge-bash trash b)
         forge-bash trash a; forge-bash trash --list",
    );
    assert!(list.lines().count() == 1 && list.contains("project/a"), "{list}");
    assert_eq!(stored(&scratch.path("home/bin")).len(), 2);
}
