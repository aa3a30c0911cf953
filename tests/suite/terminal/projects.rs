//! Servers in several projects, which share one tmux server.

use super::{Place, SESSION, Terminal};
use crate::support::{Client, finish};

fn two_projects() -> Place {
    let place = Place::new();
    for file in ["a/.git/HEAD", "a/src/file", "b/.git/HEAD"] {
        place.write(file, "");
    }
    place
}

fn agent_in(place: &Place, directory: &str, flags: &[&str]) -> Client {
    let mut server = place.server(flags);
    server.current_dir(place.path(directory));
    Client::initialized(server)
}

#[test]
fn each_project_has_its_own_window_in_the_default_session_and_finds_it_again() {
    let place = two_projects();
    agent_in(&place, "a", &[]).output("v=a; cd /");
    let b = place.path("b").display().to_string();
    assert_eq!(
        agent_in(&place, "b", &[]).enter("echo \"[$v] $PWD\"; v=b").body(),
        format!("[] {b}")
    );

    let mut restarted = agent_in(&place, "a/src", &[]);
    assert_eq!(restarted.enter("echo $v").body(), "a\n[this shell was already open, in /]");
    assert_eq!(restarted.enter("echo $v").body(), "a");
    assert_eq!(agent_in(&place, "home", &["--directory", &b]).output("echo $v"), "b");
    assert_eq!(
        place.tmux(&["list-windows", "-a", "-F", "#S #W"]),
        "local_agent_workspace forge-bash-a\nlocal_agent_workspace forge-bash-b"
    );
    let listed = restarted.list().text;
    assert!(listed.contains(&format!("(of another project, {b})")), "{listed}");
}

#[test]
fn a_session_that_is_named_is_shared() {
    let place = two_projects();
    agent_in(&place, "a", &["--session", "ours"]).output("v=a");
    let answer = agent_in(&place, "b", &["--session", "ours"]).enter("echo $v");
    let a = place.path("a").display().to_string();
    assert_eq!(answer.body(), format!("a\n[this shell was already open, in {a}]"));
}

#[test]
fn attach_selects_the_window_of_the_project_that_it_is_run_in() {
    let place = two_projects();
    for project in ["a", "b"] {
        agent_in(&place, project, &[]).output("true");
    }
    for (directory, window) in [("b", "forge-bash-b"), ("a/src", "forge-bash-a")] {
        // Without a terminal, tmux gets no further than selecting it.
        finish(place.command(&["attach"]).current_dir(place.path(directory)), "");
        assert_eq!(place.tmux(&["display-message", "-p", "-t", SESSION, "#W"]), window);
    }
}
