//! Masking, in both backends. Every secret here is made up when the test runs.

mod cuts;
mod log;
mod markers;

use serde_json::json;

use super::{Place, Terminal, UNTIL_GO, assert_refused};
use crate::support::{Answer, Client};

/// Letters and digits that look generated, the same for each seed.
fn made_up(seed: u64, length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| random.alphanumeric()).collect()
}

fn github_token(seed: u64) -> String {
    ["gh", "p_", &made_up(seed, 36)].concat()
}

/// A key in PEM form, and the lines of its body.
fn private_key(seed: u64, lines: u64) -> (String, Vec<String>) {
    let mut body: Vec<_> = (0..lines).map(|line| made_up(seed * 100 + line, 64)).collect();
    body.push(made_up(seed * 100 + 99, 22) + "==");
    let armour = |side: &str| format!("-----{side} {} KEY-----", "PRIVATE");
    ([armour("BEGIN"), body.join("\n"), armour("END")].join("\n"), body)
}

#[track_caller]
fn assert_hidden(secret: &str, text: &str) {
    for at in 0..=secret.len() - 8 {
        assert!(!text.contains(&secret[at..at + 8]), "{secret} shows from {at} on in:\n{text}");
    }
}

/// `text` without the tags of its markers, which differ from one home folder to another.
fn untagged(text: &str) -> String {
    let tag = regex::Regex::new(r"(\[masked:[\w.-]+):[a-z]{6}\]").unwrap();
    tag.replace_all(text, "$1]").into_owned()
}

/// The command's own lines, untagged.
fn masked(answer: &Answer) -> String {
    let mut lines = answer.shown();
    lines.retain(|line| !line.starts_with("[secrets hidden: "));
    untagged(&lines.join("\n"))
}

fn agent_with(place: &Place, variables: &[(&str, &str)]) -> Client {
    let mut server = place.server(&[]);
    server.envs(variables.iter().copied());
    Client::initialized(server)
}

#[test]
fn the_usual_ways_to_print_a_credential_show_a_marker_in_both_backends() {
    let (place, key, stripe, token) =
        (Place::new(), made_up(1, 32), made_up(2, 24), github_token(3));
    place
        .write("project/.env", format!("\u{feff}export BILLING_KEY=\"{stripe}\"\r\nPORT=3000\r\n"));
    place.write(
        "project/apps/api/.env.local",
        format!("DB=postgres://app:{}@db/app\n", made_up(4, 14)),
    );
    place.write("project/deploy.sh", ": --header \"X-Key: $API_KEY\"\n");
    place.write("project/remote", format!("origin\thttps://{token}@github.com/a/b.git (fetch)\n"));
    place.write("project/bare", format!("{}\n", made_up(4, 14)));
    let mut agent = agent_with(&place, &[("API_KEY", &key)]);
    for (command, shown) in [
        ("env | grep ^API_", "API_KEY=[masked:API_KEY]"),
        ("grep -o 'B.*\"' .env", "BILLING_KEY=\"[masked:BILLING_KEY]\""),
        ("grep -rn DB= apps", "apps/api/.env.local:1:DB=postgres://app:[masked:DB]@db/app"),
        ("cat bare", "[masked:DB]"),
        ("bash -x deploy.sh 2>&1", "+ : --header 'X-Key: [masked:API_KEY]'"),
        ("cat remote", "origin\thttps://[masked:github-token]@github.com/a/b.git (fetch)"),
        ("echo $API_KEY >&2", "[masked:API_KEY]"),
        ("echo $API_KEY | cut -c1-24", "[masked:API_KEY]"),
        ("echo $API_KEY | grep --color=always '[0-9]'", "[masked:API_KEY]"),
    ] {
        for answer in [agent.run(command), agent.enter(command)] {
            assert_eq!(masked(&answer), shown);
            assert!(answer.text.contains("\n[secrets hidden: 1; the real text is "), "{answer:?}");
        }
    }
    let answer = agent.run("echo $API_KEY; echo $API_KEY >copy; cat .env");
    assert!(answer.text.contains("hidden: 2; the real text is unchanged, so use $API_KEY, $BILL"));
    assert_eq!(std::fs::read_to_string(place.path("project/copy")).unwrap(), format!("{key}\n"));
    assert_eq!(place.serve(&["--mask", "off"]).run("cat copy remote").shown()[0], key);
    let printed = place.cli(&["run", "cat .env remote"]).stdout;
    assert_eq!(printed.matches("[masked:").count(), 2, "{printed}");
}

#[test]
fn a_known_value_is_hidden_in_json_in_a_url_and_in_base64() {
    let (place, password) = (Place::new(), "it's a \"long\" pass/word & more");
    place.write("project/json", json!({"p": password}).to_string());
    place.write("project/url", "p=it%27s%20a%20%22long%22%20pass%2Fword%20%26%20more&q=1");
    let mut agent = agent_with(&place, &[("DB_PASSWORD", password)]);
    assert_eq!(masked(&agent.run("cat json")), r#"{"p":"[masked:DB_PASSWORD]"}"#);
    assert_eq!(masked(&agent.run("cat url")), "p=[masked:DB_PASSWORD]&q=1");
    assert!(masked(&agent.run("set -x; : \"$DB_PASSWORD\"")).contains(": '[masked:DB_PASSWORD]'"));
    for user in ["", "a", "me", "you"] {
        let shown = masked(&agent.run(&format!("echo \"{user}$DB_PASSWORD\" | base64")));
        let rest = shown.replace("[masked:DB_PASSWORD]", "");
        assert!(rest.len() <= 8 && rest != shown, "{shown}");
    }
}

#[test]
fn a_value_is_hidden_in_the_reply_of_the_command_that_makes_it_and_after_it_is_gone() {
    let place = Place::new();
    let mut agent = place.agent();
    let make = "$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')";
    let answer = agent.run(&format!("k={make}; echo A_SECRET=$k >.env; echo $k | tee old"));
    assert_eq!(masked(&answer), "[masked:A_SECRET]");
    let answer = agent.enter(&format!("mkdir -p a/b; echo B_TOKEN={make} | tee a/b/.env"));
    assert_eq!(masked(&answer), "B_TOKEN=[masked:B_TOKEN]");
    assert_eq!(masked(&agent.run(": >.env; cat old")), "[masked:A_SECRET]");
    let answer = agent.run(&format!("echo C_KEY={} >>.env; cat .env", made_up(1, 20)));
    assert_eq!(masked(&answer), "C_KEY=[masked:C_KEY]");
}

#[test]
fn ordinary_code_and_values_that_are_no_secrets_pass_unchanged() {
    let place = Place::new();
    let values = "PASSWORD=postgres\nJWT_SECRET=development-only-secret\nAPI_KEY=your-api-key-here\n\
                  TLS_KEY=/run/secrets/tls_key\nGOOGLE_CREDENTIALS=keys/service.json\n\
                  TOKEN_URL=https://auth.example.com/token\nNEXT_PUBLIC_KEY=a1B2c3D4e5F6g7H8\n\
                  DATABASE_URL=postgres://postgres:postgres@localhost:5432/app\n";
    place.write("project/.env", format!("{values}SESSION_SECRET=production-session-of-{}\n", 2031));
    place.write("project/.env.example", "JWT_SECRET=development-only-secret\n");
    let code = format!(
        "{values}token = getToken()\nmode = \"production-session\"\ncommit {}\n\
         \"integrity\": \"sha512-{}==\"\nif (pem.startsWith(\"-----BEGIN PRIVATE KEY-----\"))\n  parse()",
        "3f786850e387550fdab836ed7e6dc881de23001b",
        made_up(1, 86)
    );
    place.write("project/code", format!("{code}\n"));
    // A password manager's pipe would block a reader.
    place.agent().run("mkfifo .env.local");
    assert_eq!(place.agent().run("cat code").body(), code);
}

#[test]
fn a_value_is_found_wherever_a_line_of_an_env_file_assigns_it() {
    let place = Place::new();
    let mut agent = place.agent();
    let lines = [
        "export\tA_KEY=VALUE",
        "DSN=app:VALUE@tcp(db:3306)/app",
        "AUTH_HEADER=\"Bearer VALUE\"",
        "stripeKey=VALUE",
        "declare -x A_KEY=\"VALUE\"",
        "export B=1 A_KEY=VALUE",
        "A_KEY=${A_KEY:-VALUE}",
        "B=1\n\u{feff}A_KEY=VALUE",
        "API_KEY2=VALUE",
        "AUTH_GITHUB=VALUE",
        "DB_URL=postgres://db/app?password=VALUE&ssl=1",
        "DB=\"Server=db;Password=VALUE;\"",
    ];
    for (seed, line) in (1..).zip(lines) {
        let value = made_up(seed, 24);
        place.write("project/.env", line.replace("VALUE", &value) + "\n");
        let answer = agent.run("cat .env");
        assert_hidden(&value, &answer.text);
        assert!(answer.text.contains("[secrets hidden: 1;"), "{answer:?}");
    }
}

#[test]
fn a_key_stays_hidden_when_env_is_copied_to_start_an_example() {
    let place = Place::new();
    place.write("project/.env", format!("API_KEY={}\n", made_up(1, 32)));
    let answer = place.agent().run("cp .env .env.example && cat .env.example");
    assert!(masked(&answer).starts_with("API_KEY=[masked:API_KEY]"), "{answer:?}");
}

#[test]
fn the_password_from_a_git_credential_helper_is_hidden_with_or_without_the_other_lines() {
    let (place, password) = (Place::new(), made_up(1, 20));
    place.write("project/store", format!("https://ann:{password}@example.test\n"));
    let fill = "echo url=https://example.test | git -c credential.helper='store --file store' \
                credential fill";
    let mut agent = place.agent();
    for command in [fill.to_owned(), format!("{fill} | grep ^pass")] {
        for answer in [agent.run(&command), agent.enter(&command)] {
            assert!(masked(&answer).contains("password=[masked:"), "{answer:?}");
            assert_hidden(&password, &answer.text);
        }
    }
}

#[test]
fn a_setting_about_authentication_puts_no_marker_in_code() {
    let place = Place::new();
    let settings = "AUTH_GRANT=authorization_code\nCOOKIE_SAMESITE=strict-origin\n\
                    TOKEN_SERVICE=http://localhost:4000\nKEY_VAULT=production-vault\n\
                    PASSWORD_HASHER=hashers.ScryptHasher";
    place.write("project/.env", format!("{settings}\nAUTH_PASS=correct-horse-battery\n"));
    let shown = masked(&place.agent().run("cat .env"));
    assert_eq!(shown, format!("{settings}\nAUTH_PASS=[masked:AUTH_PASS]"));
}

#[test]
fn check_hides_what_a_variable_expands_to() {
    let (place, key) = (Place::new(), made_up(1, 32));
    place.policy("version: 1\nblocks:\n  - {id: no-mark, program: mark, message: No.}\n");
    for flag in ["--json", "--explain", "--"] {
        let mut check = place.server(&[]);
        let output = check.args(["check", flag, "mark $API_KEY"]).env("API_KEY", &key).output();
        let printed = String::from_utf8(output.unwrap().stdout).unwrap();
        assert_hidden(&key, &printed);
        assert!(printed.contains("mark [masked:API_KEY:"), "{printed}");
    }
}

#[test]
fn a_private_key_is_hidden_whatever_stands_around_its_lines() {
    let (place, (key, body)) = (Place::new(), private_key(1, 25));
    place.write("project/id", format!("{key}\n"));
    place.write("project/account", json!({"private_key": key, "type": "service"}).to_string());
    let mut agent = place.agent();
    for command in [
        "cat id",
        "cat -n id",
        "grep -Hn . id",
        "head -5 id",
        "tail -4 id",
        "echo $(cat id)",
        "cat account",
    ] {
        let answer = agent.run(command);
        body.iter().for_each(|line| assert_hidden(line, &answer.text));
        assert!(answer.text.contains("[secrets hidden: 1;"), "{answer:?}");
    }
    let shown = masked(&agent.run("grep -Hn . id | tail -3"));
    let expected = "id:26:[masked:private-key]\nid:27:[masked:private-key]\nid:28:-----END";
    assert!(shown.starts_with(expected), "{shown}");
}

#[test]
fn screens_matches_lists_and_notes_are_masked_and_the_agents_own_words_are_not() {
    let (place, key, token) = (Place::new(), made_up(1, 32), github_token(2));
    place.policy(
        "version: 1\nblocks:\n  - {id: no-mark, program: mark, message: No., replace: stamp}\n",
    );
    let mut agent = agent_with(&place, &[("API_KEY", &key)]);
    let refusal = agent.run(&format!("mark $API_KEY; echo {token}"));
    assert_refused(&refusal, "mark [masked:API_KEY:");
    assert_hidden(&key, &refusal.text);
    assert!(
        refusal.text.ends_with(&format!("resend: stamp $API_KEY; echo {token}")),
        "{refusal:?}"
    );
    assert_eq!(agent.run(&format!("echo {token}")).body(), token);

    // The list shortens this command in the middle of the token.
    let padding = "x".repeat(175);
    agent.launch(&format!(": {padding} {token}; echo \"key: $API_KEY\"; seq 9; {UNTIL_GO}"));
    assert_hidden(&token, &agent.list().text);
    assert_hidden(&token, &agent.enter("true").text);
    let read = json!({"until": "key: \\w{20}", "wait_s": 30, "lines": 1});
    let answer = agent.call("read_terminal_buffer", read);
    assert!(untagged(&answer.text).contains("this line: key: [masked:API_KEY]]"), "{answer:?}");
    let screen = agent.call("read_terminal_buffer", json!({})).text;
    [&key, &token].into_iter().for_each(|secret| assert_hidden(secret, &screen));
    place.go();
    agent.await_end();

    // A full-screen program wraps a line by itself.
    place.write("project/rows", format!("{:>190}{}\n{}\n", "", &token[..10], &token[10..]));
    agent.launch("printf '\\033[?1049h'; cat rows; echo drawn; read -r");
    let screen = agent.await_text("drawn").text;
    assert_hidden(&token, &screen);
    assert!(screen.contains("[masked:github-token:"), "{screen}");
}

#[test]
fn a_spill_file_keeps_the_real_bytes_and_reading_it_hides_them() {
    let (place, token) = (Place::new(), github_token(1));
    let line = format!("{} {token} {}", "a".repeat(780), "b".repeat(60_000));
    place.write("project/output", format!("{line}\n"));
    let mut agent = place.agent();
    let answer = agent.run("cat output");
    assert_eq!(std::fs::read_to_string(answer.spills()[0]).unwrap().trim_end(), line);
    assert!(!answer.text.contains("[masked"), "half a marker is shown: {answer:?}");
    let fetch = answer.text.split_once(" left out: ").unwrap().1.split_once(" ---").unwrap().0;
    let rest = agent.run(fetch);
    assert!(untagged(&rest.text).starts_with("[masked:github-token] bbb"), "{rest:?}");
}

#[test]
fn undo_shows_neither_the_old_value_nor_the_new() {
    let (place, old, new) = (Place::new(), made_up(1, 24), made_up(2, 24));
    place.write("project/.env", format!("API_KEY={old}\n"));
    place.cli(&["run", &format!("echo API_KEY={new} >.env")]);
    let diff = place.cli(&["undo", "--diff"]).stdout;
    assert!(untagged(&diff).ends_with("-API_KEY=[masked:API_KEY]\n+API_KEY=[masked:API_KEY]\n"));
    let markers: Vec<_> = diff.lines().rev().map(|line| &line[1..]).collect();
    assert_ne!(markers[0], markers[1], "two values must not look equal");
    assert_hidden(&new, &place.cli(&["undo", "--list", "--json"]).stdout);
    assert!(place.cli(&["undo", "--diff", "--mask", "off"]).stdout.contains(&old));
}

#[test]
fn the_rest_of_a_key_is_hidden_when_many_short_lines_came_between() {
    let (place, (key, body)) = (Place::new(), private_key(1, 6));
    place.write("project/key", key);
    let mut agent = place.agent();
    agent.output("head -3 key; seq 60");
    assert_hidden(&body[3], &agent.enter("sed -n 4,6p key").text);
}
