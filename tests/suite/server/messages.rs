//! Every request with an id gets an answer, alone or in a batch, however it is malformed.

use serde_json::{Value, json};

use crate::support::process::pid_in;
use crate::support::{Client, Scratch, finish};

/// `command` is the inside of a JSON string. The id comes last, as in TypeScript's SDK.
fn call(id: u32, command: &str) -> String {
    let params = format!(r#"{{"name":"forge-bash","arguments":{{"id":0,"command":"{command}"}}}}"#);
    format!(r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":{id}}}"#)
}

/// The answers of the next batch, by their ids.
fn answers(client: &mut Client) -> Vec<Value> {
    let mut answers = client.receive(Value::is_array).as_array().unwrap().clone();
    answers.sort_by_key(|answer| answer["id"].as_u64());
    answers
}

#[test]
fn a_request_that_cannot_be_read_gets_an_error_with_its_id_and_the_cause() {
    let scratch = Scratch::new();
    let mut client = scratch.serve(&[]);
    let nested = format!(r#"touch ran","x":{}{},"y":""#, "[".repeat(500), "]".repeat(500));
    let cases = [
        (call(70, r"touch ran \ud83d"), "lone surrogate"),
        (call(70, r#"touch ran \udc00 \"id\":1 }"#), "lone surrogate"),
        (call(70, "touch ran \u{1}"), "control character"),
        (call(70, &nested), "recursion limit"),
        (call(70, &"x".repeat(17 << 20)), "longer than 16.0 MB"),
        (
            r#"{"jsonrpc":"2.0","id":70,"method":"tools/call","params":{"na"#.into(),
            "not valid JSON",
        ),
        (r#"{"id":70,"method":"ping"}"#.into(), "not a JSON-RPC request"),
    ];
    for (request, cause) in cases {
        client.write_line(request);
        let answer = client.receive(|message| message.get("id").is_some());
        assert_eq!(answer["id"], 70);
        assert!(answer["error"]["message"].to_string().contains(cause), "{cause}: {answer}");
    }
    client.write_line(r#"{"jsonrpc":"2.0","id":1.5,"method":"ping"}"#);
    assert!(client.receive(|message| message["id"] == 1.5)["error"].is_object());
    assert_eq!(client.run(r"ls; echo 😀").body(), "😀");
}

#[test]
fn a_last_request_without_its_newline_is_answered_before_the_server_exits() {
    let ended = finish(&mut Scratch::new().command(&[]), call(7, r"\ud83d"));
    assert!(ended.stdout.contains(r#""id":7,"error""#), "{ended:?}");
}

#[test]
fn a_batch_gets_one_list_with_an_answer_to_each_of_its_requests() {
    let scratch = Scratch::new();
    let mut client = scratch.serve(&[]);
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    client.write_line(format!("[{notification}]"));
    let (first, broken, last) = (call(71, "echo a"), call(72, r"\ud83d"), call(73, "echo b"));
    client.write_line(format!("[{first}, {notification},{broken} ,{last}]"));
    let answers = answers(&mut client);
    let [first, broken, last] = &answers[..] else { panic!("{answers:?}") };
    let text = |answer: &Value| answer["result"]["content"][0]["text"].as_str().unwrap().to_owned();
    assert!(text(first).starts_with("a\n") && text(last).starts_with("b\n"));
    assert!(broken["id"] == 72 && broken["error"].is_object(), "{broken}");
}

#[test]
fn the_calls_of_a_batch_start_in_their_order() {
    let scratch = Scratch::new();
    let mut client = scratch.serve(&[]);
    let commands: Vec<_> = (100..130).map(|id| format!("echo {id}")).collect();
    let calls: Vec<_> = (100..).zip(&commands).map(|(id, command)| call(id, command)).collect();
    client.write_line(format!("[{}]", calls.join(",")));
    assert_eq!(answers(&mut client).len(), commands.len());
    let started = scratch.records("start");
    assert!(started.iter().map(|record| record["command"].as_str().unwrap()).eq(&commands));
}

#[test]
fn a_batch_does_not_wait_for_a_request_that_was_cancelled() {
    let scratch = Scratch::new();
    let mut client = scratch.serve(&[]);
    client.write_line(format!("[{},{}]", call(71, "true"), call(72, "echo $$ > pid; sleep 600")));
    pid_in(&scratch.path("project/pid"));
    client.cancel(72);
    let ids: Vec<_> = answers(&mut client).iter().map(|answer| answer["id"].clone()).collect();
    assert_eq!(ids, [71]);
}
