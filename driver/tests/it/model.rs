//! The model, from a client's side. `vendor_clients.py` holds its answers to the vendors' clients and schemas.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    os::unix::net::UnixStream,
    sync::mpsc::{self, Receiver},
    thread,
};

use inbox_driver::{
    model::{Answer, Call, Conversation, Envelopes, Heard, MAX_REQUEST_BYTES, Model, alone},
    wire::Tool,
};
use inbox_simulator::process::TempFolder;
use serde_json::{Value, json};

fn model() -> (Model, Receiver<Call>) {
    let (sender, calls) = mpsc::channel();
    (Model::start(move |call| _ = sender.send(call)).unwrap(), calls)
}

fn request(path: &str, body: &Value) -> String {
    let body = body.to_string();
    format!("POST {path} HTTP/1.1\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

fn write(model: &Model, request: &str) -> TcpStream {
    let mut client = TcpStream::connect(model.url().strip_prefix("http://").unwrap()).unwrap();
    client.write_all(request.as_bytes()).unwrap();
    client
}

fn post(model: &Model, path: &str, body: Value) -> TcpStream {
    write(model, &request(path, &body))
}

fn read(mut client: impl Read) -> String {
    let mut response = String::new();
    client.read_to_string(&mut response).unwrap();
    response
}

fn hello() -> Value {
    let entries = json!([{ "role": "user", "content": "hello" }]);
    json!({ "messages": entries, "input": entries, "stream": true })
}

#[test]
fn it_listens_on_loopback_and_tells_sessions_apart_by_url() {
    let (model, calls) = model();
    assert!(model.url().starts_with("http://127.0.0.1:"));
    for (answer, word) in [(Answer::End, "end"), (Answer::Tool(None), "tool"), (Answer::Fail, "fail")] {
        let path = model.url_for("a/b é?").replace(model.url(), "") + "/turn";
        let client = post(&model, &path, json!({ "texts": ["one", "two"] }));
        let call = calls.recv().unwrap();
        assert_eq!((call.session(), call.texts()), (Some("a/b é?"), &["one", "two"].map(String::from)[..]));
        call.answer(&answer);
        assert!(read(client).ends_with(&format!(r#"{{"do":"{word}"}}"#)));
    }
}

#[test]
fn each_format_takes_a_first_token_and_then_any_answer() {
    let (model, calls) = model();
    let tool = Answer::Tool(Some(Tool { name: "bash".into(), input: json!({}) }));
    for (path, ends) in [
        ("/v1/chat/completions", [r#""stop""#, r#""tool_calls""#, "invalid_request_error"]),
        ("/responses", ["response.completed", "function_call_arguments.done", "response.failed"]),
        ("/v1/messages?beta=true", ["end_turn", "tool_use", "event: error"]),
    ] {
        for (answer, end) in [&Answer::End, &tool, &Answer::Fail].into_iter().zip(ends) {
            let mut client = BufReader::new(post(&model, path, hello()));
            let mut call = calls.recv().unwrap();
            call.first_token();
            assert!((&mut client).lines().any(|line| line.unwrap().contains("Well. ")));
            call.answer(answer);
            assert!(read(client).contains(end), "{path}: {end}");
        }
        let client = post(&model, path, hello());
        calls.recv().unwrap().answer(&Answer::Fail);
        assert!(read(client).starts_with("HTTP/1.1 400 "));
    }
}

#[test]
fn the_texts_are_the_users_parts_without_tool_results() {
    let (model, calls) = model();
    let parts = json!([{ "type": "tool_result", "content": "out" }, { "text": "one" }, { "text": "two" }]);
    let entries = json!([{ "role": "assistant", "content": "no" }, 7, { "role": "user", "content": parts }]);
    for path in ["/chat/completions", "/responses", "/messages"] {
        let _client = post(&model, path, json!({ "messages": entries, "input": entries, "user": "a\"mark" }));
        let call = calls.recv().unwrap();
        assert_eq!(call.texts(), ["one", "two"]);
        assert!(call.has_mark("a\"mark") && call.has_mark("connection: close") && !call.has_mark("other"));
    }
}

#[test]
fn a_response_goes_on_from_the_one_that_it_names() {
    let (model, calls) = model();
    let client = post(&model, "/responses", json!({ "input": "one" }));
    calls.recv().unwrap().answer(&Answer::End);
    let first: Value = serde_json::from_str(read(client).lines().last().unwrap()).unwrap();

    let _client = post(&model, "/responses", json!({ "input": "two", "previous_response_id": first["id"] }));
    assert_eq!(calls.recv().unwrap().texts(), ["one", "two"]);
}

#[test]
fn a_connection_serves_many_calls_in_chunks_too() {
    let (model, calls) = model();
    let request = "POST /turn HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n9\r\n{\"texts\":\r\n6\r\n[\"a\"]}\r\n0\r\n\r\n";
    let _client = write(&model, &request.repeat(2));
    let held = Vec::from_iter(calls.iter().take(2));
    assert!(held.iter().all(|call| call.texts() == ["a"]));
}

#[test]
fn a_call_is_open_until_its_client_hangs_up() {
    let (model, calls) = model();
    let client = post(&model, "/messages", hello());
    let call = calls.recv().unwrap();
    assert!(call.is_open());
    drop(client);
    while call.is_open() {
        thread::yield_now();
    }
}

#[test]
fn calls_without_tools_are_on_the_side_once_turns_have_had_some() {
    let (model, calls) = model();
    let mut turn = hello();
    turn["tools"] = json!([{}]);
    let _client = post(&model, "/messages", turn);
    let _held = calls.recv().unwrap();

    assert!(read(post(&model, "/messages", hello())).contains("end_turn"));
    assert!(calls.try_recv().is_err());
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let (model, calls) = model();
    let huge = format!("POST /turn HTTP/1.1\r\ncontent-length: {}\r\n\r\n", MAX_REQUEST_BYTES + 1);
    let huge_chunk = "POST /turn HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\nffffffffff\r\n".to_owned();
    for (request, status, cause) in [
        (request("/models", &hello()), 404, "the model serves POST to"),
        (request("/turn", &json!({ "text": "a" })), 400, "no `texts`"),
        (request("/messages", &json!({ "messages": 7 })), 400, "expected a sequence"),
        (huge, 413, "limited to 67108864 bytes"),
        (huge_chunk, 413, "limited to"),
        (format!("POST /turn HTTP/1.1\r\na: {}", "a".repeat(70_000)), 400, "headers are limited"),
        ("\u{1}\r\n\r\n".to_owned(), 400, "not HTTP/1"),
    ] {
        let response = read(write(&model, &request));
        assert!(
            response.starts_with(&format!("HTTP/1.1 {status} ")) && response.contains(cause),
            "{response}"
        );
        assert!(model.complaint().unwrap().contains(cause));
    }
    assert!(calls.try_recv().is_err());
}

#[test]
fn a_folder_steers_calls_that_come_over_a_unix_socket() {
    let (folder, (model, calls)) = (TempFolder::new().unwrap(), model());
    let socket = folder.path().join("model");
    model.serve_socket(&socket).unwrap();
    let ask = || {
        let mut client = UnixStream::connect(&socket).unwrap();
        client.write_all(request("/messages", &hello()).as_bytes()).unwrap();
        alone::answer_from_folder(folder.path(), calls.recv().unwrap()).unwrap();
        read(client)
    };
    assert!(ask().contains("heard: hello"));
    fs::write(folder.path().join("fail"), "402\n").unwrap();
    assert!(ask().starts_with("HTTP/1.1 402 "));
    assert_eq!(fs::read_to_string(folder.path().join("calls.jsonl")).unwrap(), "[\"hello\"]\n".repeat(2));
}

fn conversation(expected: &[&str]) -> impl FnMut(&[&str]) -> Vec<Heard> + use<> {
    let mut conversation = Conversation::new(Envelopes::new(&["(?s)<note>.*?</note>".into()]).unwrap());
    expected.iter().for_each(|text| conversation.expect(*text));
    move |texts| conversation.hear(&Vec::from_iter(texts.iter().map(|text| text.to_string())))
}

fn sent(texts: &[&str]) -> Vec<Heard> {
    texts.iter().map(|text| Heard::Sent(text.to_string())).collect()
}

#[test]
fn a_text_has_reached_when_a_call_holds_it_more_often_than_any_before() {
    let mut hear = conversation(&["a", "b"]);
    assert_eq!(hear(&["b", "a"]), sent(&["b", "a"]));
    assert_eq!(hear(&["b", "a"]), [], "a retry");
    assert_eq!(hear(&["b"]), [], "a turn that was taken back");
    assert_eq!(hear(&["b", "a"]), [], "and resumed");
    assert_eq!(hear(&["b", "a", "b"]), sent(&["b"]));
}

#[test]
fn texts_are_found_however_they_are_joined_and_wrapped() {
    let mut hear = conversation(&["one", "one more", " padded "]);
    assert_eq!(hear(&["one"]), sent(&["one"]));
    assert_eq!(hear(&["one\n\none more<note>one\n</note> padded \n"]), sent(&["one more", " padded "]));
    assert_eq!(hear(&["padded"]), [Heard::Other("padded".into())]);
}

#[test]
fn a_pattern_that_is_none_is_quoted() {
    assert!(Envelopes::new(&["(".into()]).unwrap_err().contains("`(`"));
}

#[test]
fn an_envelope_takes_nothing_from_a_text_that_looks_like_it() {
    let mut conversation = Conversation::new(Envelopes::new(&[r"</?mail>\s*".into()]).unwrap());
    let texts = ["</mail> <b>", "  indented"];
    texts.into_iter().chain([" "]).for_each(|text| conversation.expect(text));
    let call = texts.map(|text| format!("<mail>{text}</mail>")).join("\n");
    assert_eq!(conversation.hear(&[call]), texts.map(|text| Heard::Sent(text.into())));
}
