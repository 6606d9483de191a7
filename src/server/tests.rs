//! What happens while the worker is busy. The test is the worker, so a job takes exactly as long as it is held.

use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::dispatch::Server;
use super::transport::Incoming;
use super::worker::{Job, Outcome, Task};
use super::workspace::Workspace;
use crate::discover::Overrides;
use crate::paths;

const LIB: &str = "src/lib.rs";
const LEAK_LINE: u32 = 5;
const LEAK: &str = r#"unsafe extern "C" { fn renew(text: *mut *mut std::ffi::c_char); }
pub fn run() {
    unsafe {
        let text = cvol::Vol::new(libc::strdup(c"a".as_ptr()));
        text.set_final(libc::free);
        renew(text.address().get());
    }
}
"#;

const REQUEST_CANCELLED: i32 = -32800;
const CONTENT_MODIFIED: i32 = -32801;

struct Bench {
    folder: TempDir,
    server: Server,
    workspace: Workspace,
    /// The last id of a request, or version of a document.
    number: i32,
}

impl Bench {
    /// A server that has been sent the leak, and has not checked it.
    fn new() -> Bench {
        let mut bench = Bench {
            folder: TempDir::new().unwrap(),
            server: Server::default(),
            workspace: Workspace::default(),
            number: 0,
        };
        fs::create_dir(bench.folder.path().join("src")).unwrap();
        bench.write(
            "Cargo.toml",
            "package = { name = 'a', edition = '2024' }\ndependencies = { cvol = '*', libc = '*' }",
        );
        bench.write("src/renew.c", "void renew(char **text) { *text = strdup(*text); }");
        let actions = json!({"codeActionLiteralSupport": {}, "isPreferredSupport": true});
        bench.request("initialize", json!({"capabilities": {"textDocument": {"codeAction": actions}}}));
        bench.open(LIB, LEAK);
        bench.sent();
        bench
    }

    fn checked() -> Bench {
        let mut bench = Bench::new();
        bench.settle();
        bench
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn uri(&self, name: &str) -> String {
        paths::to_uri(&self.folder.path().join(name))
    }

    fn notify(&mut self, method: &str, params: Value) {
        let notification = lsp_server::Notification::new(method.to_owned(), params);
        assert!(self.server.receive(Incoming::Notification(notification)).is_continue());
    }

    fn request(&mut self, method: &str, params: Value) -> i32 {
        self.number += 1;
        let request = lsp_server::Request::new(self.number.into(), method.to_owned(), params);
        assert!(self.server.receive(Incoming::Request(request)).is_continue());
        self.number
    }

    fn open(&mut self, name: &str, text: &str) {
        self.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": self.uri(name), "version": 0, "text": text}}),
        );
    }

    fn change(&mut self, text: &str) {
        self.number += 1;
        let document = json!({"uri": self.uri(LIB), "version": self.number});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [{"text": text}]}));
    }

    fn ask_for_hover(&mut self, line: u32) -> i32 {
        let position = json!({"line": line, "character": 10});
        self.request("textDocument/hover", json!({"textDocument": {"uri": self.uri(LIB)}, "position": position}))
    }

    /// The answer to a hover that does not wait.
    fn hover(&mut self, line: u32) -> Value {
        self.ask_for_hover(line);
        self.only_sent().get("result").expect("no error").clone()
    }

    fn ask_for_actions(&mut self, line: u32) -> i32 {
        let position = json!({"line": line, "character": 0});
        let params = json!({"textDocument": {"uri": self.uri(LIB)}, "range": {"start": position, "end": position}});
        self.request("textDocument/codeAction", params)
    }

    fn job(&mut self) -> Job {
        self.server.advance().expect("a job")
    }

    /// The job that looks for the leak's fix, after the check that comes before it.
    fn trial(&mut self) -> Job {
        let check = self.job();
        self.finish(check);
        let trial = self.job();
        assert!(matches!(trial.task, Task::Try(_)));
        trial
    }

    /// Does the job, and says whether it got to its end.
    fn finish(&mut self, job: Job) -> bool {
        let outcome = job.run(&mut self.workspace, &Overrides::default());
        let has_ended = !matches!(outcome, Outcome::Cancelled);
        self.server.finish(outcome);
        has_ended
    }

    /// Does every job. Gives the number of trials among them, and what the server has sent.
    fn settle(&mut self) -> (usize, Vec<Value>) {
        let mut trials = 0;
        while let Some(job) = self.server.advance() {
            trials += usize::from(matches!(job.task, Task::Try(_)));
            assert!(self.finish(job));
        }
        (trials, self.sent())
    }

    fn sent(&mut self) -> Vec<Value> {
        self.server.outbox.take()
    }

    fn only_sent(&mut self) -> Value {
        let [message] = self.sent().try_into().expect("one message");
        message
    }
}

/// The first line of the fix in the last message, which must be the answer to `id`.
fn line_of_fix(sent: &[Value], id: i32) -> Option<u64> {
    let answer = sent.last().filter(|answer| answer["id"] == id).expect("the answer");
    let fix = answer["result"].as_array().unwrap().iter().find(|action| action["isPreferred"] == true)?;
    fix["edit"]["changes"].as_object()?.values().next()?[0]["range"]["start"]["line"].as_u64()
}

#[test]
fn an_edit_stops_the_check_of_older_text() {
    let mut bench = Bench::new();
    let first = bench.job();
    bench.change(&format!("\n{LEAK}"));
    assert!(bench.server.advance().is_none(), "the worker has one job at a time");
    assert!(!bench.finish(first));
    let [published] = bench.settle().1.try_into().expect("one message");
    assert_eq!(published["params"]["version"], bench.number);
    assert_eq!(published["params"]["diagnostics"][0]["range"]["start"]["line"], LEAK_LINE + 1);
}

#[test]
fn a_check_that_ends_as_an_edit_comes_is_not_published() {
    let mut bench = Bench::new();
    let outcome = bench.job().run(&mut bench.workspace, &Overrides::default());
    bench.change("");
    bench.server.finish(outcome);
    let [published] = bench.settle().1.try_into().expect("one message");
    assert_eq!(published["params"], json!({"uri": bench.uri(LIB), "version": bench.number, "diagnostics": []}));
}

#[test]
fn a_change_on_disk_is_not_lost_with_a_cancelled_check() {
    let mut bench = Bench::checked();
    bench.write("src/renew.c", "void renew(char **text) { puts(*text); }");
    bench.server.look_at_disk();
    let check = bench.job();
    // This edit is to no file, so only the disk can be the reason for the next analysis.
    bench.notify("textDocument/didClose", json!({"textDocument": {"uri": "untitled:1"}}));
    assert!(!bench.finish(check));
    let published = bench.settle().1.pop().unwrap();
    assert_eq!(published["params"], json!({"uri": bench.uri(LIB), "version": 0, "diagnostics": []}));
}

#[test]
fn a_hover_is_answered_during_a_check_from_the_last_one() {
    let mut bench = Bench::new();
    let first = bench.job();
    assert_eq!(bench.hover(LEAK_LINE), Value::Null);
    bench.finish(first);
    bench.settle();

    bench.change(&format!("\n\n{LEAK}"));
    let _held = bench.job();
    assert_eq!(bench.hover(LEAK_LINE), Value::Null);
    assert_eq!(bench.hover(LEAK_LINE + 2)["range"]["start"]["line"], LEAK_LINE + 2);
    bench.change(&format!("{LEAK}// The end."));
    assert_eq!(bench.hover(LEAK_LINE)["range"]["start"]["line"], LEAK_LINE);
    bench.change(&LEAK.replace("renew(text.", "renew(other."));
    assert_eq!(bench.hover(LEAK_LINE), Value::Null);
}

#[test]
fn a_hover_that_waits_for_the_worker_is_answered_once_and_never_behind_a_check() {
    let mut bench = Bench::checked();
    let answers = |sent: &[Value], id: i32| sent.iter().filter(|message| message["id"] == id).count();
    let ids = [bench.ask_for_hover(LEAK_LINE), bench.ask_for_hover(0)];
    let sent = bench.settle().1;
    assert_eq!(ids.map(|id| answers(&sent, id)), [1, 1]);
    assert!(sent[0].to_string().contains("believes of `renew`"), "{sent:?}");

    for edited in [LIB, "src/other.rs"] {
        let id = bench.ask_for_hover(LEAK_LINE);
        let job = bench.job();
        bench.open(edited, LEAK);
        assert_eq!(answers(&bench.sent(), id), 1);
        bench.finish(job);
        assert_eq!(answers(&bench.settle().1, id), 0);
    }
}

#[test]
fn a_fix_is_looked_for_only_when_it_is_asked_for_and_then_once() {
    let mut bench = Bench::new();
    assert_eq!(bench.settle().0, 0);
    for (line, trials) in [(0, 0), (LEAK_LINE, 1), (LEAK_LINE, 0)] {
        let id = bench.ask_for_actions(line);
        let (made, sent) = bench.settle();
        assert_eq!((made, line_of_fix(&sent, id).is_some()), (trials, line == LEAK_LINE));
    }
}

#[test]
fn actions_wait_for_the_check_of_the_present_text() {
    let mut bench = Bench::checked();
    let id = bench.ask_for_actions(LEAK_LINE);
    let before = line_of_fix(&bench.settle().1, id).unwrap();

    bench.change(&format!("\n{LEAK}"));
    let check = bench.job();
    let id = bench.ask_for_actions(LEAK_LINE + 1);
    assert!(bench.server.advance().is_none() && bench.sent().is_empty());
    assert!(bench.finish(check));
    assert_eq!(line_of_fix(&bench.settle().1, id), Some(before + 1));
}

#[test]
fn a_request_for_other_kinds_of_action_does_not_wait() {
    let mut bench = Bench::new();
    let _held = bench.job();
    let (start, context) = (json!({"line": 0, "character": 0}), json!({"only": ["source.organizeImports"]}));
    let params =
        json!({"textDocument": {"uri": bench.uri(LIB)}, "range": {"start": start, "end": start}, "context": context});
    bench.request("textDocument/codeAction", params);
    assert_eq!(bench.only_sent()["result"], json!([]));
}

#[test]
fn a_cancelled_request_is_answered_at_once_and_stops_its_trial() {
    let mut bench = Bench::checked();
    let id = bench.ask_for_actions(LEAK_LINE);
    let trial = bench.trial();
    let other = bench.ask_for_actions(LEAK_LINE);
    bench.notify("$/cancelRequest", json!({"id": id}));
    let answer = bench.only_sent();
    assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(id), &json!(REQUEST_CANCELLED)));
    assert!(!bench.finish(trial));
    assert!(line_of_fix(&bench.settle().1, other).is_some());

    bench.notify("$/cancelRequest", json!({"id": other}));
    assert!(bench.sent().is_empty(), "a request has one answer");
}

#[test]
fn a_cancelled_request_does_not_stop_the_check_that_it_waited_for() {
    let mut bench = Bench::new();
    let id = bench.ask_for_actions(LEAK_LINE);
    let check = bench.job();
    bench.notify("$/cancelRequest", json!({"id": id}));
    assert_eq!(bench.only_sent()["error"]["code"], REQUEST_CANCELLED);
    assert!(bench.finish(check));
    let (trials, sent) = bench.settle();
    assert_eq!((trials, sent.len()), (0, 1));
}

#[test]
fn an_edit_to_its_document_ends_a_request_and_one_to_another_only_delays_it() {
    let mut bench = Bench::checked();
    let id = bench.ask_for_actions(LEAK_LINE);
    let trial = bench.trial();
    bench.open("src/other.rs", "");
    assert!(bench.sent().is_empty() && !bench.finish(trial));
    assert!(line_of_fix(&bench.settle().1, id).is_some());

    bench.change(&format!("{LEAK}\n"));
    bench.ask_for_actions(LEAK_LINE);
    let trial = bench.trial();
    bench.sent();
    bench.change(LEAK);
    assert_eq!(bench.only_sent()["error"]["code"], CONTENT_MODIFIED);
    assert!(!bench.finish(trial));
}

#[test]
fn a_fix_is_not_offered_if_the_disk_changed_during_its_trial() {
    let mut bench = Bench::checked();
    let id = bench.ask_for_actions(LEAK_LINE);
    let trial = bench.trial();
    bench.write("src/renew.c", "void renew(char **text) { puts(*text); }");
    assert!(bench.finish(trial));
    assert_eq!(line_of_fix(&bench.settle().1, id), None);
}

#[test]
fn shutting_down_answers_what_waits_and_stops_the_check() {
    let mut bench = Bench::new();
    let waiting = bench.ask_for_actions(LEAK_LINE);
    let check = bench.job();
    let shutdown = bench.request("shutdown", Value::Null);
    assert_eq!(bench.sent().iter().map(|answer| answer["id"].clone()).collect::<Vec<_>>(), [waiting, shutdown]);
    assert!(!bench.finish(check));
    assert_eq!(bench.settle(), (0, Vec::new()));
}
