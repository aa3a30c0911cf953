//! What masking adds to a call and to a flood of output, with 30 secrets in `.env`.

use crate::bench::{Bench, Contender, compare, output};
use crate::server::Server;

const FLOOD: &str = "yes 'a line of some length, as a build might print it' | head -c 200000000";

pub fn all() {
    let bench = &Bench::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut value = || (0..40).map(|_| random.alphanumeric()).collect::<String>();
    let secrets: String = (0..30).map(|at| format!("SERVICE{at}_KEY={}\n", value())).collect();
    bench.write("project/.env", secrets);
    bench.write("project/source", "    let token = get_token(&request)?;\n".repeat(200));
    bench.write("keep-all.yaml", "version: 1\naudit: {redact: []}\n");

    let mut off =
        Server::start(&mut bench.forge_bash(&["--mask", "off", "--policy", "../keep-all.yaml"]));
    let mut on = Server::start(&mut bench.forge_bash(&[]));
    assert!(on.one_shot("cat .env").contains("[secrets hidden: 30;"));
    for command in ["echo hi", "cat source"] {
        let calls = vec![call("no masking", &mut off, command), call("on", &mut on, command)];
        compare(&format!("Masking: {command}"), 200, 10, calls);
    }

    let mut pipe = bench.command("bash");
    pipe.args(["-c", &format!("{FLOOD} | cat >../piped")]);
    let contenders: Vec<Contender> = vec![
        ("a plain pipe to a file", Box::new(|| drop(output(&mut pipe, "")))),
        call("no masking", &mut off, FLOOD),
        call("on", &mut on, FLOOD),
    ];
    compare("Masking: 200 MB of output", 5, 1, contenders);
}

fn call<'a>(name: &'a str, server: &'a mut Server, command: &'a str) -> Contender<'a> {
    (name, Box::new(move || assert!(server.one_shot(command).contains("[exit:0 "))))
}
