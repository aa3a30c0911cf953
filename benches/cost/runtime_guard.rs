//! What the run-time guard adds: to a call, to each watched program, and to a real `configure`.

use std::path::Path;

use crate::bench::{Bench, Contender, compare, output};
use crate::server::Server;

pub fn all(bench: &Bench, autoconf_project: Option<&Path>) {
    compare("echo hi, one-shot round trip", 200, 10, off_and_on(bench, "echo hi"));

    bench.write("project/rm.sh", "for n in $(seq 200); do rm -f missing; rm -rf missing; done");
    compare("A script with 400 rm, half of them recursive", 9, 1, off_and_on(bench, "sh rm.sh"));

    let Some(project) = autoconf_project else {
        return println!("\nTo time a configure too, give --configure DIR");
    };
    let project = std::path::absolute(project).unwrap();
    output(bench.command("cp").arg("-Rp").arg(project).arg("source"), "");
    compare("configure", 9, 1, off_and_on(bench, "cd source && ./configure"));
}

fn off_and_on(bench: &Bench, command: &'static str) -> Vec<Contender<'static>> {
    let contender = |name: &'static str| -> Contender {
        let mut server = Server::start(&mut bench.forge_bash(&[name]));
        let run = move || {
            let reply = server.one_shot(command);
            assert!(reply.contains("[exit:0") && !reply.contains("[blocked"), "{reply}");
            assert!(!reply.contains("guard"), "{reply}");
        };
        (name, Box::new(run))
    };
    vec![contender("--runtime-guard=off"), contender("--runtime-guard=on")]
}
