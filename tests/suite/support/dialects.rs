//! One scripted turn, as each vendor's API streams it.

use serde_json::{Value, json};

use super::server::Reply;

/// From a turn, the request and a fresh id to the stream's events.
pub type Dialect = fn(&Value, &Value, &str) -> Vec<Value>;

pub fn spoken_at(url: &str) -> Option<Dialect> {
    match url.split('?').next()? {
        "/v1/messages" => Some(anthropic),
        "/v1/responses" => Some(openai),
        path if path.ends_with(":streamGenerateContent") => Some(google),
        _ => None,
    }
}

pub fn stream(dialect: Dialect, turn: &Value, request: &Value) -> Reply {
    let events = dialect(
        turn,
        request,
        &jiff::Timestamp::now().as_nanosecond().to_string(),
    );
    let name = |event: &Value| {
        event["type"]
            .as_str()
            .map(|name| format!("event: {name}\n"))
            .unwrap_or_default()
    };
    let body = events
        .iter()
        .map(|event| format!("{}data: {event}\n\n", name(event)))
        .collect();
    Reply {
        status: 200,
        headers: vec![("Content-Type", "text/event-stream".into())],
        body,
    }
}

/// `@PLAN@` in a call stands for the plan file, whose name the client makes up and tells the model.
fn anthropic(turn: &Value, request: &Value, id: &str) -> Vec<Value> {
    let told = request.to_string();
    let plan_file = regex::Regex::new(r"/[\w/.-]+/\.claude/plans/[\w-]+\.md")
        .unwrap()
        .find(&told);
    let input = turn["input"]
        .to_string()
        .replace("@PLAN@", plan_file.map_or("", |file| file.as_str()));
    let (block, delta, stop) = match turn["tool"].as_str() {
        Some(name) => (
            json!({ "type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input }),
            "tool_use",
        ),
        None => (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": turn["text"] }),
            "end_turn",
        ),
    };
    let usage = json!({ "input_tokens": 1000, "output_tokens": 100 });
    let message = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": request["model"], "content": [],
        "usage": usage,
    });
    vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]
}

fn openai(turn: &Value, _request: &Value, id: &str) -> Vec<Value> {
    let item = match (turn["tool"].as_str(), &turn["input"]) {
        (Some(name), Value::String(text)) => {
            json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": text })
        }
        (Some(name), input) => {
            json!({ "type": "function_call", "call_id": id, "name": name, "arguments": input.to_string() })
        }
        (None, _) => {
            let content = json!([{ "type": "output_text", "text": turn["text"] }]);
            json!({ "type": "message", "role": "assistant", "id": id, "content": content })
        }
    };
    vec![
        json!({ "type": "response.created", "response": { "id": id } }),
        json!({ "type": "response.output_item.done", "item": item }),
        json!({ "type": "response.completed", "response": { "id": id } }),
    ]
}

fn google(turn: &Value, _request: &Value, _id: &str) -> Vec<Value> {
    let part = match turn["tool"].as_str() {
        Some(name) => json!({ "functionCall": { "name": name, "args": turn["input"] } }),
        None => json!({ "text": turn["text"] }),
    };
    vec![
        json!({ "candidates": [{ "content": { "role": "model", "parts": [part] }, "finishReason": "STOP" }] }),
    ]
}
