//! All that isn't refused goes as it would without the guard.

use std::process::Command;

use super::{BLOCKED, BOTH, Backend, Place};
use crate::support::{BINARY, Client, finish};

/// `code` prints the same with the guard as without it. Returns that.
#[track_caller]
fn same_without(place: impl Fn() -> Place, code: &str) -> String {
    let mut said = Vec::new();
    for backend in BOTH {
        said = Vec::from(["on", "off"].map(|switch| {
            let place = place();
            let mut agent = backend.ready(place.server(&["--runtime-guard", switch]));
            let answer = place.script(&mut agent, backend, &format!("exec 2>&1\n{code}"));
            assert!(place.is_whole() && place.records("block").is_empty(), "{answer:?}");
            format!("{}\n{}", answer.body(), answer.status()).replace(&place.filled("@/"), "@/")
        }));
        assert_eq!(said[0], said[1], "{backend:?}");
    }
    said.remove(0)
}

/// Here `mark` is bash, which can tell how it was started.
fn with_watched_shell() -> Place {
    let place = Place::marking();
    std::fs::remove_file(place.path("bin/mark")).unwrap();
    std::os::unix::fs::symlink("/bin/bash", place.path("bin/mark")).unwrap();
    place
}

#[test]
fn the_program_gets_the_same_arguments_and_gives_the_same_ending() {
    let code = r#"
        mark -c 'echo $0'; (exec -a other mark -c 'echo $0')
        mark -c 'printf "<%q>" "$@"; echo' _ '' 'a b' $'\xff\n' '*' --help "'" '$(x)'
        mark -c 'exit 7'; echo $?
        mark -c 'kill -INT $$'; echo $?
        mark -c 'echo $$ > pid' & wait; [ $! = "$(cat pid)" ] && echo same pid
        echo input | mark -c cat
        rm missing"#;
    let said = same_without(with_watched_shell, code);
    assert!(
        said.starts_with("mark\nother\n<''>") && said.contains("7\n130\nsame pid\ninput"),
        "{said}"
    );
}

#[test]
fn the_program_gets_the_same_descriptors_and_signals() {
    let code = r#"
        open='for n in 0 1 2 3 4 5 6 7; do [ -e /dev/fd/$n ] && printf $n >&7; done; echo >&7'
        mark -c "$open" 7>&1 5</dev/null; mark -c "$open" 7>&1 <&- >&- 2>&-
        pipe='yes 2>/dev/null | head -1; echo ${PIPESTATUS[0]}'
        mark -c "$pipe"; (trap '' PIPE; mark -c "$pipe")"#;
    assert_eq!(same_without(with_watched_shell, code), "01257\n7\ny\n141\ny\n1\nexit:0");
}

#[test]
fn builds_clean_up_and_test_suites_delete_a_home_of_their_own() {
    let code = r#"
        mkdir -p @/project/build/a @/own/a @/own/b @/home/cache; touch @/home/cache/{a,b}
        ln -s @/home @/project/link
        rm -rf @/project/build @/project/link @/home/cache/*; rm -r @/home/cache
        HOME=@/own rm -rf @/own/* @/own
        find @/home -name '*.tmp' -delete
        dd if=/dev/zero of=image bs=1 count=1 2>/dev/null; dd if=image of=/dev/null 2>/dev/null
        rm -rf $(seq -f @/project/%g 12000)
        ls -1 . @/home; [ ! -e @/own ]"#;
    let said = same_without(Place::new, code);
    assert_eq!(said, ".:\nimage\nt.sh\n\n@/home:\nnotes\nphotos\nwork\nexit:0");
}

#[test]
fn the_only_folder_in_a_home_can_be_deleted_by_its_name() {
    let place = Place::new();
    let code = "rm -r @/home/notes @/home/work; rm -r @/home/photos; ls @/home";
    let answer = place.script(&mut place.agent(), Backend::OneShot, code);
    assert_eq!((answer.body(), answer.status()), ("", "exit:0"));
}

#[test]
fn a_bash_that_is_no_login_shell_shows_no_sign_of_it() {
    let code = r#"echo 'echo $? ${_##*/}' > s; bash -xeu s; PATH=/none "$BASH" -c 'echo $PATH'"#;
    assert_eq!(same_without(Place::new, code), "+ echo 0 bash\n0 bash\n/none\nexit:0");
}

#[test]
fn a_login_shell_shows_no_sign_of_it_either() {
    let code = r#"echo 'echo $? ${_##*/} ${!__forge*}' > s; "$BASH" --noprofile -leu s"#;
    assert_eq!(same_without(Place::new, code), "0 bash\nexit:0");
}

#[test]
fn a_bash_that_keeps_bash_env_and_none_of_our_other_variables_starts_quietly() {
    let code = r#"env -i BASH_ENV="${BASH_ENV-}" "$BASH" -uc 'echo hi'"#;
    assert_eq!(same_without(Place::new, code), "hi\nexit:0");
}

#[test]
fn the_users_own_bash_env_is_still_read() {
    for (backend, value) in BOTH.into_iter().zip(["~/own env", "$HOME/own env"]) {
        let place = Place::marking();
        place.write("home/own env", place.filled("own=read; PATH=@/bin:/usr/bin:/bin"));
        let mut server = place.server(&[]);
        server.env("BASH_ENV", value);
        let answer = place.script(&mut backend.ready(server), backend, "echo $own; mark bad");
        assert!(answer.text.starts_with("read\n") && answer.text.contains(BLOCKED), "{answer:?}");
    }
}

#[test]
fn with_a_bash_env_of_the_users_a_script_keeps_the_path_that_it_is_given() {
    for backend in BOTH {
        let place = Place::marking();
        let mut server = place.server(&[]);
        server.env("BASH_ENV", place.write("own", "own=read"));
        let code = r#"PATH=/none "$BASH" -uc 'echo $own $PATH'"#;
        assert_eq!(place.script(&mut backend.ready(server), backend, code).body(), "read /none");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn another_users_bash_does_not_complain() {
    if !rustix::process::geteuid().is_root() {
        return crate::support::announce_skip("another user's bash, as only root can change users");
    }
    let code = "cd /; setpriv --reuid 65534 bash -c 'echo hi; find /dev/null'";
    assert_eq!(same_without(Place::new, code), "hi\n/dev/null\nexit:0");
}

#[test]
fn wrappers_and_links_before_a_stand_in_run_once() {
    let code = r#"
        mkdir mocks links; printf 'echo mock; exec "%s" "$@"' "$(command -v mark)" > mocks/mark
        chmod +x mocks/mark; ln -s "$(command -v mark)" links/mark
        PATH=$PWD/mocks:$PATH mark a; PATH=$PWD/mocks mark b
        PATH=$PWD/links mark c; PATH=$PWD/links:$PATH:$PATH mark d"#;
    let said = same_without(Place::marking, code);
    assert_eq!(said, "mock\nmarked a\nmock\nmarked b\nmarked c\nmarked d\nexit:0");
}

#[test]
fn a_wrapper_behind_a_stand_in_that_searches_path_runs_once() {
    for start in ["exec", ""] {
        let place = || {
            let place = Place::marking();
            let wrapper = r#"echo wrapper; [ $# -lt 4 ] || exit; IFS=:
                for at in $PATH; do [ "$at/mark" = "$0" ] || [ ! -x "$at/mark" ] || break; done"#;
            place.program("bin/mark", &format!(r#"{wrapper}; {start} "$at/mark" -i "$@""#));
            place.program("later/mark", "echo marked \"$@\"");
            place
        };
        assert_eq!(
            same_without(place, "PATH=$PATH:@/later mark a"),
            "wrapper\nmarked -i a\nexit:0"
        );
    }
}

#[test]
fn a_recorded_path_works_outside_and_is_guarded_inside() {
    let place = Place::marking();
    let mut agent = place.agent();
    let recorded = agent.run("command -v mark").body().to_owned();
    assert!(recorded.contains("/forge-bash/runtime/"), "{recorded}");
    let inside = place.script(&mut agent, Backend::OneShot, &format!("PATH=/none {recorded} bad"));
    assert!(inside.text.contains(BLOCKED), "{inside:?}");
    agent.close();
    let outside = finish(Command::new(&recorded).arg("bad").env_clear(), "");
    assert_eq!((outside.code, &*outside.stdout, &*outside.stderr), (0, "marked bad\n", ""));
    assert_eq!(place.agent().run("command -v mark").body(), recorded);
}

#[test]
fn nested_servers_do_not_loop_and_the_outer_ones_rules_hold() {
    let place = Place::marking();
    place.write("inner.yaml", super::NO_MARK.replace("^bad", "^inner"));
    place.write("project/steps.sh", "for n in good inner bad; do mark $n 2>/dev/null; done; true");
    place.write("project/deeper.sh", format!("{BINARY} run 'PATH=$PATH:$PATH sh steps.sh'"));
    let code = format!("{BINARY} --policy @/inner.yaml run 'sh deeper.sh'");
    let answer = place.script(&mut Client::initialized(place.server(&[])), Backend::OneShot, &code);
    assert_eq!(answer.text.matches("marked ").count(), 1, "{answer:?}");
    for step in ["inner", "bad"] {
        assert_eq!(answer.text.matches(&format!(": mark {step}. ")).count(), 1, "{answer:?}");
    }
}

#[test]
fn a_watched_python_still_finds_its_virtual_environment() {
    let place = Place::new();
    place.policy(super::NO_MARK.replace("program: mark", "program: python3"));
    let mut venv = Command::new("python3");
    venv.args(["-m", "venv", "--without-pip"]).arg(place.path("venv"));
    assert_eq!(finish(&mut venv, "").code, 0);
    let mut server = place.server(&[]);
    server.env("PATH", place.filled("@/venv/bin:") + crate::support::path_without_ours());
    let code = "python3 -c 'import sys; print(sys.prefix)'; python3 bad 2>/dev/null; true";
    let answer = place.script(&mut Client::initialized(server), Backend::OneShot, code);
    assert!(answer.text.starts_with(&place.filled("@/venv\n")), "{answer:?}");
    assert!(answer.text.contains(BLOCKED), "{answer:?}");
}
