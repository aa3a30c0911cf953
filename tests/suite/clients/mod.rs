//! `setup`, `hook`, `doctor`, completions, and the client files that the repository ships.

mod doctor;
mod hook;
mod setup;
mod shipped;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{BINARY, Scratch, finish};

fn binary() -> String {
    Path::new(BINARY).canonicalize().unwrap().to_str().unwrap().to_owned()
}

fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap()
}

#[test]
fn completions_know_the_subcommands_in_each_shell() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let ended = scratch.cli(&["completions", shell]);
        let knows = |word: &&str| ended.stdout.contains(word);
        assert!(ended.code == 0 && ["doctor", "older-than"].iter().all(knows), "{shell}");
    }
}

#[test]
fn bash_completes_a_subcommand_a_client_and_a_flag() {
    let scratch = Scratch::new();
    let script = scratch.write("completions", scratch.cli(&["completions", "bash"]).stdout);
    let driver = r#"source "$0"; read -r _ _ complete _ < <(complete -p forge-bash | grep -o '. -F .*')
        COMP_WORDS=(forge-bash "$@"); COMP_CWORD=$#
        "$complete" forge-bash "${COMP_WORDS[$#]}" "${COMP_WORDS[$#-1]}"; echo "${COMPREPLY[@]}""#;
    for (typed, offered) in
        [("doc", "doctor\n"), ("setup cla", "claude-code\n"), ("trash --res", "--restore\n")]
    {
        let mut bash = std::process::Command::new("bash");
        bash.args(["-c", driver]).arg(&script).args(typed.split(' '));
        assert_eq!(finish(&mut bash, "").stdout, offered, "{typed}");
    }
}
