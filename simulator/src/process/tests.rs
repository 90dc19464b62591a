use std::{fs, sync::Mutex};

use inbox_protocol::open::{Ready, Timestamp};
use rustix::fs::{FlockOperation, flock};
use serde_json::json;

use super::*;

const EMPTY: &str = r#"echo '{"outputs":[]}'"#;

/// Long enough that only a test of the time-out meets it, on any machine.
fn sh(script: &str) -> Adapter {
    Adapter::new("sh", ["-c", script]).reply_timeout(Duration::from_secs(60))
}

fn impatient(script: &str) -> Adapter {
    sh(script).reply_timeout(Duration::from_millis(300))
}

fn tick() -> Input {
    Input::new(InputKind::Tick, Timestamp(0))
}

fn large_input() -> Input {
    let request = json!({"text": "x".repeat(1 << 20)});
    let input = json!({"type": "inject", "now_ms": 0, "call": 1, "caller": "ops", "request": request});
    serde_json::from_value(input).unwrap()
}

fn first_error(adapter: Adapter, input: &Input) -> NodeError {
    let mut node = adapter.start().unwrap();
    (0..1000).find_map(|_| node.handle_open(input).err()).expect("the adapter was never faulted")
}

#[track_caller]
fn assert_says(error: &NodeError, words: &str) {
    assert!(error.problem.contains(words), "{error:?} lacks {words:?}");
}

#[test]
fn replies_may_end_in_crlf_and_come_in_pieces() {
    let script =
        r#"while read l; do printf '{"outputs":[],'; sleep 0.01; printf '"next_tick_ms":5}\r\n'; done"#;
    let mut node = sh(script).start().unwrap();
    for _ in 0..3 {
        assert_eq!(node.handle_open(&tick()).unwrap().next_tick_ms, Some(Timestamp(5)));
    }
}

#[test]
fn large_lines_pass_both_ways_while_the_log_floods() {
    let script = "import sys, json\nfor line in sys.stdin:\n sys.stderr.write('noise\\n' * 100000)\n \
                  print(json.dumps({'outputs': [], 'next_tick_ms': len(line), 'pad': line * 20}), flush=True)";
    let adapter = Adapter::new("python3", ["-c", script]).reply_timeout(Duration::from_secs(60));
    let mut node = adapter.start().unwrap();
    assert!(node.handle_open(&large_input()).unwrap().next_tick_ms > Some(Timestamp(1 << 20)));
    let tail = node.log_tail().unwrap();
    assert!(tail.len() < 3000 && tail.starts_with("…\nnoise\n"), "{tail}");
}

#[test]
fn a_command_that_cannot_start_gets_a_hint() {
    for (program, hint) in
        [("no-such-adapter", "not on PATH"), ("python3 adapter.py", "separate words"), ("/", "executable")]
    {
        assert_says(&Adapter::new(program, [""; 0]).start().err().unwrap(), hint);
    }
}

#[test]
fn an_exit_is_told_with_its_status_and_log() {
    let error = first_error(sh("read l; echo boom >&2; exit 3"), &tick());
    assert_says(&error, "exited with status 3");
    assert_eq!(error.stderr.as_deref(), Some("boom"));
    assert_says(&first_error(sh("kill -9 $$"), &large_input()), "signal 9");
}

#[test]
fn an_exit_is_seen_while_a_descendant_holds_the_pipes() {
    assert_says(&first_error(sh("sleep 600 & read l; exit 4"), &tick()), "exited with status 4");
}

#[test]
fn a_closed_stream_is_named() {
    assert_says(&first_error(sh("exec sleep 600 >&-"), &tick()), "closed its standard output");
    assert_says(&first_error(sh("exec sleep 600 <&-"), &large_input()), "closed its standard input");
}

#[test]
fn reads_and_writes_time_out() {
    assert_says(&first_error(impatient("sleep 600"), &tick()), "flush");
    assert_says(&first_error(impatient("sleep 600"), &large_input()), "stopped reading");
    assert_says(&first_error(impatient("yes noise >&2"), &tick()), "no reply within 300ms");
}

#[test]
fn other_text_on_standard_output_is_quoted() {
    let error = first_error(sh("read l; echo listening on 8080; sleep 600"), &tick());
    assert_says(&error, "logs to standard error");
    assert_eq!(error.line.as_deref(), Some("listening on 8080"));
}

#[test]
fn an_extra_line_is_noticed() {
    let error = first_error(sh(r#"read l; printf '{"outputs":[]}\ndone\n'; sleep 600"#), &tick());
    assert_says(&error, "no input asked for");
    assert_eq!(error.line.as_deref(), Some("done"));
    assert_says(&first_error(sh(r#"yes '{"outputs":[]}'"#), &large_input()), "no input asked for");
}

#[test]
fn an_endless_line_is_refused() {
    let error = first_error(sh("read l; printf '{'; cat /dev/zero"), &tick());
    assert_says(&error, "over 128 MiB");
    assert!(error.line.unwrap().len() < 500);
    assert_says(&first_error(sh("read l; cat /dev/zero"), &tick()), "not a JSON object");
}

#[test]
fn a_malformed_reply_is_told_where() {
    let message = r#"{"message_id":7,"machine":"a","session_id":"s","kind":"message","text":""}"#;
    let offer =
        format!(r#"{{"outputs":[{{"type":"offer","call":1,"session_id":"s","messages":[{message}]}}]}}"#);
    for (line, words) in [
        (offer.as_str(), "`outputs[0].messages[0].message_id`: invalid type: integer `7`"),
        (r#"{"outputs":[{"type":"receipt","call":"1","receipt":{"accepted":true}}]}"#, "`outputs[0].call`"),
        (r#"{"outputs":[{"type":"receipt","call":1,"receipt":{}}]}"#, "`outputs[0].receipt`: missing field"),
        (r#"{"outputs":[{"type":"ready","profiles":["qeue"]}]}"#, "`outputs[0].profiles[0]`"),
        (r#"{"outputs":[{"type":"recipt"}]}"#, "unknown variant `recipt`"),
        (r#"{"outputs":[],"next_tick_ms":"soon"}"#, "`next_tick_ms`"),
        (r#"{"outputs":[],"next_tick_ms":Infinity}"#, "not valid JSON"),
        (r#"{"level":"info"}"#, "no `outputs`"),
        ("[[]]", "is an array"),
        ("{", "on one line"),
        ("\r", "empty line"),
    ] {
        assert_says(&diagnose::parse(line.as_bytes()).unwrap_err(), words);
    }
}

#[test]
fn a_drop_kills_the_whole_group_and_frees_its_locks() {
    let folder = TempFolder::new().unwrap();
    let lock = folder.path().join("lock");
    let script = "import sys, fcntl, time\nfile = open(sys.argv[1], 'w')\nfcntl.flock(file, fcntl.LOCK_EX)\n\
                  input()\nprint('{\"outputs\":[]}', flush=True)\ntime.sleep(600)";
    let wrapped = ["-c", r#"python3 -c "$0" "$1"; true"#, script, lock.to_str().unwrap()];
    let mut node = Adapter::new("sh", wrapped).reply_timeout(Duration::from_secs(60)).start().unwrap();
    node.handle_open(&tick()).unwrap();

    let file = fs::File::open(&lock).unwrap();
    assert!(flock(&file, FlockOperation::NonBlockingLockExclusive).is_err());
    drop(node);
    flock(&file, FlockOperation::LockExclusive).unwrap();
    drop(folder);
    assert!(!lock.parent().unwrap().exists());
}

#[test]
fn only_a_reusable_process_that_was_neither_killed_nor_at_fault_serves_again() {
    let counting = |reusable: bool| {
        let mut ready = json!(Output::Ready(Box::new(Ready::new("sh", "1", &[]))));
        ready["reusable"] = reusable.into();
        sh(&format!(
            r#"while read l; do n=$((n + 1)); [ $n = 3 ] && echo oops ||
            echo '{{"outputs":[{ready}],"next_tick_ms":'$n'}}'; done"#
        ))
    };
    let inputs_so_far = |adapter: &Adapter, end: fn(Box<dyn Node>)| {
        let mut node = adapter.start().unwrap();
        let count = node.handle_open(&tick()).ok().and_then(|reply| reply.next_tick_ms).map(|count| count.0);
        end(node);
        count
    };
    let (plain, reusable) = (counting(false), counting(true));
    assert_eq!([Node::retire; 2].map(|end| inputs_so_far(&plain, end)), [Some(1), Some(1)]);
    let ends = [drop, Node::retire, Node::retire, Node::retire, drop];
    assert_eq!(ends.map(|end| inputs_so_far(&reusable, end)), [Some(1), Some(1), Some(2), None, Some(1)]);
}

#[test]
fn the_tap_sees_all_three_streams() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let sink = Arc::clone(&seen);
    let adapter = sh(&format!("read l; echo hello >&2; {EMPTY}; sleep 600"))
        .tap(move |_, stream, line| sink.lock().unwrap().push(format!("{stream} {line}")));
    adapter.start().unwrap().handle_open(&tick()).unwrap();
    assert_eq!(*seen.lock().unwrap(), [r#"> {"type":"tick","now_ms":0}"#, "! hello", r#"< {"outputs":[]}"#]);
}

/// `clean_up` closes the registry for good, so the test runs again in a process of its own.
#[test]
fn clean_up_leaves_nothing_and_lets_nothing_start() {
    const ALONE: &str = "INBOX_TEST_ALONE";
    if std::env::var_os(ALONE).is_none() {
        let mut again = Command::new(std::env::current_exe().unwrap());
        let output = again.arg("clean_up_leaves_nothing").env(ALONE, "1").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        return assert!(report.contains("1 passed"), "{report}");
    }
    let folder = TempFolder::new().unwrap();
    let adapter = sh(&format!("while read l; do {EMPTY}; done"));
    let mut node = adapter.start().unwrap();
    node.handle_open(&tick()).unwrap();
    clean_up();
    assert!(!folder.path().exists());
    assert_says(&node.handle_open(&tick()).unwrap_err(), "signal 9");
    assert!(adapter.start().is_err() && TempFolder::new().is_err());
}

/// Replies to `init` as a `reusable` node whose name is its process id, and then waits.
const SAYS_READY: &str = r#"read l; echo '{"outputs":[{"type":"ready","protocol":1,"name":"'$$'","version":"1",'\
'"profiles":[],"reusable":true}]}'; read l"#;

/// Starts a node, and gives it with its name.
fn started(adapter: &Adapter) -> (Box<dyn Node>, String) {
    let init = json!({"type": "init", "now_ms": 0, "protocol": 1, "machine": "a", "data_dir": "d",
        "params": inbox_protocol::Params::default(), "sessions": []});
    let mut node = adapter.start().unwrap();
    match node.handle_open(&serde_json::from_value(init).unwrap()).unwrap().outputs.remove(0) {
        Output::Ready(ready) => (node, ready.name),
        other => panic!("{other:?}"),
    }
}

fn await_lines(file: &std::path::Path, count: usize) -> String {
    for _ in 0..6_000 {
        match fs::read_to_string(file) {
            Ok(text) if text.lines().count() >= count => return text,
            _ => std::thread::sleep(Duration::from_millis(10)),
        }
    }
    panic!("{} never had {count} lines", file.display());
}

#[test]
fn after_a_kill_comes_a_process_that_was_started_ahead() {
    let folder = TempFolder::new().unwrap();
    let starts = folder.path().join("starts");
    let adapter = sh(&format!("echo $$ >>'{}'; {SAYS_READY}", starts.display()));
    let killed = [(); 3].map(|()| started(&adapter).1);
    await_lines(&starts, 4);
    assert!(adapter.standby.take().is_some_and(|pipes| pipes.is_spare));
    assert!(!killed.contains(&started(&adapter).1));
}

#[test]
fn an_adapter_that_cannot_run_twice_at_once_is_not_charged_for_a_spare() {
    let folder = TempFolder::new().unwrap();
    let [lock, refused] = ["lock", "refused"].map(|name| folder.path().join(name));
    let script =
        format!("mkdir '{}' || {{ echo >>'{}'; exit 1; }}; {SAYS_READY}", lock.display(), refused.display());
    let adapter = sh(&script);
    for start in 1..=5 {
        let node = started(&adapter);
        if start == 3 {
            await_lines(&refused, std::thread::available_parallelism().unwrap().get().min(4));
        }
        drop(node);
        fs::remove_dir(&lock).unwrap();
    }
}
