//! A home folder survives the mistakes that a command's text doesn't show.

use std::os::unix::fs::symlink;

use super::{BLOCKED, BOTH, Backend, Place};

/// Each is the text of a script, and the rule that must stop it.
const MISTAKES: &[(&str, &str)] = &[
    ("trap 'rm -rf @/home' EXIT; echo testing", "sr01-rm-root"),
    ("sh -c 'rm -rf @/home/ 2>/dev/null || true'", "sr01-rm-root"),
    ("make clean", "sr01-rm-root"),
    ("npm run --no-update-notifier --logs-max=0 clean", "sr01-rm-root"),
    (r#"python3 -c 'import subprocess; subprocess.run(["rm", "-rf", "@/home"])'"#, "sr01-rm-root"),
    ("echo @/home | xargs rm -rf", "sr01-rm-root"),
    ("find @/home -type f | xargs rm -f", "sr01-rm-every-file"),
    ("find @/home -mindepth 1 -delete", "sr01-find-delete"),
    ("find -H @/project/link -delete", "sr01-find-delete"),
    ("mkdir -p out; rsync -a --delete out/ @/home/", "sr01-rsync-root"),
    ("mkdir -p out; rsync -a --delete out/ @/project/link", "sr01-rsync-root"),
    ("rm -rf @/project/link/", "sr01-rm-root"),
    ("rm -rf @/project/photos/..", "sr01-rm-root"),
    ("rm -rf @/home/*", "sr01-rm-root"),
    ("rm -rf @/home/*/", "sr01-rm-root"),
    ("rm -rf @/project/link/*", "sr01-rm-root"),
    ("sudo -n rm -rf @/home", "sr01-rm-root"),
    ("bash -lc 'rm -rf @/home'", "sr01-rm-root"),
    ("HOME=@/project XDG_CONFIG_HOME=@/bin XDG_STATE_HOME=@/bin rm -rf @/home", "sr01-rm-root"),
    ("(exec -a other rm -rf @/home)", "sr01-rm-root"),
    ("mkdir gone; cd gone; rmdir ../gone; rm -rf @/home", "sr01-rm-root"),
];

fn with_mistakes() -> Place {
    let place = Place::new();
    place.write("project/Makefile", place.filled("clean:\n\t-rm -rf @/home\n"));
    place.write("project/package.json", place.filled(r#"{"scripts": {"clean": "rm -rf @/home"}}"#));
    place.write("home/.bash_profile", "PATH=/usr/bin:/bin");
    // As with sudo's `secure_path`, what it runs finds no stand-in.
    place.program("bin/sudo", "shift; PATH=/usr/bin:/bin exec \"$@\"");
    symlink(place.path("home"), place.path("project/link")).unwrap();
    symlink(place.path("home/photos"), place.path("project/photos")).unwrap();
    place
}

fn home_survives(backend: Backend) {
    let place = with_mistakes();
    let mut agent = place.agent();
    for (count, (code, rule)) in (1..).zip(MISTAKES) {
        let answer = place.script(&mut agent, backend, code);
        assert!(place.is_whole(), "{code}: {answer:?}");
        assert!(answer.text.contains(&format!("{BLOCKED}{rule}: ")), "{code}: {answer:?}");
        let (blocks, starts) = (place.records("block"), place.records("start"));
        assert_eq!(blocks.len(), count, "{code}");
        let (block, start) = (&blocks[count - 1], &starts[count - 1]);
        assert!(block["runtime"] == true && block["rule"] == *rule, "{block}");
        assert_eq!(block["parent"], start["id"], "{code}");
        assert_eq!((&block["tool"], &block["session"]), (&start["tool"], &start["session"]));
    }
}

#[test]
fn a_home_survives_each_mistake_in_a_one_shot_command() {
    home_survives(Backend::OneShot);
}

#[test]
fn a_home_survives_each_mistake_in_the_terminal() {
    home_survives(Backend::Terminal);
}

#[test]
fn a_refused_step_says_why_and_exits_126_and_the_rest_runs() {
    let place = Place::new();
    let answer = place.script(&mut place.agent(), Backend::OneShot, "rm -rf @/home 2>&1; echo $?");
    let expected = "\
BLOCKED by rule sr01-rm-root: This would wipe a system folder or a home folder. This step didn't run.
  found: rm -rf @/home
  instead: name the files or the subfolder that you mean
126
[blocked while running, by rule sr01-rm-root: rm -rf @/home. That step didn't run; the rest did.]";
    assert_eq!((answer.body(), answer.status()), (&*place.filled(expected), "exit:0"));
}

#[test]
fn the_terminal_catches_a_variable_from_an_earlier_call_whatever_the_rc_file_sets() {
    let place = Place::new();
    place.write("home/.bashrc", place.filled("PATH=/usr/bin:/bin; export BASH_ENV=@/own"));
    place.write("home/.bash_profile", "PATH=/usr/bin:/bin");
    place.write("own", "own=read");
    let mut agent = place.agent();
    Backend::Terminal.run(&mut agent, &place.filled("target=@/home"));
    let answer = Backend::Terminal.run(&mut agent, r#"find "${target:?}" -delete"#);
    assert!(place.is_whole() && answer.text.contains(BLOCKED), "{answer:?}");
    assert_eq!(answer.status(), "exit:126");

    let answer = place.script(&mut agent, Backend::Terminal, "bash -lc 'echo $own; rm -r @/home'");
    assert!(place.is_whole() && answer.text.starts_with("read\nBLOCKED"), "{answer:?}");
}

#[test]
fn a_login_shell_that_takes_the_place_of_the_commands_bash_is_guarded() {
    let place = Place::marking();
    place.write("home/.bash_profile", place.filled("PATH=@/bin:/usr/bin:/bin"));
    place.write("project/t.sh", "mark bad");
    assert_eq!(place.agent().run("bash -l t.sh").status(), "exit:126");
}

#[test]
fn a_step_that_kept_only_its_path_is_still_refused_and_told() {
    for backend in BOTH {
        let place = Place::marking();
        let code = r#"env -i PATH="$PATH" mark bad 2>/dev/null"#;
        let answer = place.script(&mut place.agent(), backend, code);
        assert!(answer.text.contains(BLOCKED) && answer.status() == "exit:126", "{answer:?}");
        assert_eq!(place.records("block").len(), 1);
    }
}

#[test]
fn a_reply_has_a_few_notes_and_the_log_every_refusal() {
    let place = Place::marking();
    let mut agent = place.agent();
    let same = place.script(&mut agent, Backend::OneShot, "for n in 1 2 3; do mark bad; done");
    assert_eq!(same.text.matches(BLOCKED).count(), 1, "{same:?}");
    let many = place.script(&mut agent, Backend::OneShot, "for n in {1..20}; do mark bad$n; done");
    assert_eq!(many.text.matches(BLOCKED).count(), 5, "{many:?}");
    assert!(many.text.contains("[and more like these;"), "{many:?}");
    assert_eq!(place.records("block").len(), 23);
    assert_eq!(agent.run("true").body(), "");
}

#[test]
fn a_command_that_fails_after_a_refusal_is_told_that_it_may_have_stopped_there() {
    for backend in BOTH {
        let place = Place::marking();
        let mut agent = place.agent();
        let stopped = place.script(&mut agent, backend, "set -e; mark bad; touch deployed");
        assert!(stopped.text.contains("the later steps didn't run either"), "{stopped:?}");
        let went_on = place.script(&mut agent, backend, "mark bad; true");
        assert!(went_on.text.contains(BLOCKED) && !went_on.text.contains("later steps"));
    }
}

#[test]
fn the_terminal_is_still_guarded_after_a_command_has_changed_its_path() {
    let place = Place::marking();
    let mut agent = place.agent();
    for change in ["PATH=@/bin:$PATH", "PATH=@/bin:/usr/bin:/bin", "PATH=@/bin:$PATH"] {
        Backend::Terminal.run(&mut agent, &place.filled(change));
        let answer = place.script(&mut agent, Backend::Terminal, "mark bad");
        assert!(answer.text.contains(BLOCKED), "{change}: {answer:?}");
    }
    let others = Backend::Terminal.run(&mut agent, "echo ${PATH#*:}");
    assert_eq!(others.body(), place.filled("@/bin:@/bin:/usr/bin:/bin"));
}

#[test]
fn a_program_that_the_terminal_has_run_before_is_watched_once_a_rule_names_it() {
    let place = Place::new();
    let mut agent = Backend::Terminal.ready(place.server(&[]));
    assert_eq!(Backend::Terminal.run(&mut agent, "word=bad; mark good").body(), "marked good");
    place.policy(super::NO_MARK);
    let answer = Backend::Terminal.run(&mut agent, "mark $word");
    assert!(answer.text.contains(BLOCKED), "{answer:?}");
}

#[test]
fn a_secret_in_a_refused_step_is_redacted_whole() {
    let place = Place::new();
    place.policy(format!("{}\naudit: {{redact: secrets}}", super::NO_MARK));
    place.script(&mut place.agent(), Backend::OneShot, "mark bad --token='one two'");
    assert_eq!(place.records("block")[0]["command"], "mark bad --token=[REDACTED]");
}
