//! Turns a line from the client into messages, and into an error for each request that is unusable.

use rmcp::model::{
    CallToolRequest, ClientJsonRpcMessage, ErrorCode, JsonRpcMessage, JsonRpcRequest,
};
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value, json};

use super::lines::{ClientLine, LONGEST_LINE};
use super::top_level::TopLevel;
use crate::reply::show::size;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

const NOT_A_REQUEST: &str = r#"this is not a JSON-RPC request, with "jsonrpc": "2.0", a method, and a string or an integer for its id"#;

#[derive(Default)]
pub struct Incoming {
    /// Requests and notifications.
    pub messages: Vec<ClientJsonRpcMessage>,
    /// The client's responses to requests of the server.
    pub responses: Vec<ClientJsonRpcMessage>,
    /// The server's error for each unusable request, as JSON.
    pub errors: Vec<String>,
    pub is_batch: bool,
}

impl Incoming {
    pub fn read(line: ClientLine) -> Self {
        let mut incoming = Self::default();
        match line {
            ClientLine::TooLong(top_level) => {
                let cause = format!("the request is longer than {}", size(LONGEST_LINE as u64));
                incoming.refuse(top_level.ids(), ErrorCode::INVALID_REQUEST, &cause);
            }
            ClientLine::Whole(bytes) => {
                let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes).trim_ascii();
                let batch = batch_elements(text).filter(|_| text.contains(&b'{'));
                incoming.is_batch = batch.is_some();
                for text in batch.unwrap_or_else(|| vec![text]) {
                    incoming.add(text);
                }
            }
        }
        incoming
    }

    fn add(&mut self, text: &[u8]) {
        // Nearly every message is a call of a tool, which rmcp would try after 13 other kinds.
        if let Ok(call) = serde_json::from_slice::<JsonRpcRequest<CallToolRequest>>(text) {
            return self.messages.push(JsonRpcMessage::request(call.request.into(), call.id));
        }
        let ids = || TopLevel::of(text).ids();
        match serde_json::from_slice(text) {
            Ok(request @ JsonRpcMessage::Request(_)) => self.messages.push(request),
            // A request with an id of the wrong type parses as a notification.
            Ok(notification @ JsonRpcMessage::Notification(_))
                if ids().iter().all(Value::is_null) =>
            {
                self.messages.push(notification);
            }
            Ok(response @ (JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_))) => {
                self.responses.push(response);
            }
            Err(error) if !error.is_data() => {
                self.refuse(ids(), ErrorCode::PARSE_ERROR, &unparsable(&error));
            }
            _ => {
                let mut ids = ids();
                // JSON-RPC answers what isn't even a notification under a null id.
                if ids.is_empty() && !has_method(text) {
                    ids.push(Value::Null);
                }
                self.refuse(ids, ErrorCode::INVALID_REQUEST, NOT_A_REQUEST);
            }
        }
    }

    fn refuse(&mut self, ids: Vec<Value>, code: ErrorCode, cause: &str) {
        for id in ids {
            let error = json!({"code": code, "message": format!("{cause}. Nothing was run.")});
            self.errors.push(json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string());
        }
    }
}

/// Splits a non-empty JSON list. The elements aren't decoded, so bad Unicode in one doesn't spoil
/// the others.
fn batch_elements(text: &[u8]) -> Option<Vec<&[u8]>> {
    let (mut rest, mut elements) = (text.strip_prefix(b"[")?, Vec::new());
    loop {
        let mut values = Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let (element, after) = rest.split_at(values.byte_offset());
        elements.push(element);
        match after.trim_ascii_start() {
            [b',', more @ ..] => rest = more,
            b"]" => return Some(elements),
            _ => return None,
        }
    }
}

fn has_method(text: &[u8]) -> bool {
    serde_json::from_slice::<Value>(text).is_ok_and(|value| value.get("method").is_some())
}

/// serde_json speaks of a "hex escape" where a client has cut a string in the middle of an emoji.
fn unparsable(error: &serde_json::Error) -> String {
    let cause = error.to_string();
    if cause.contains("hex escape") {
        let column = error.column();
        return format!("a string has a lone surrogate (half of a \\u pair) near byte {column}");
    }
    format!("the request is not valid JSON: {cause}")
}
