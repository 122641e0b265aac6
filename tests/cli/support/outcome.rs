//! What a command printed, and how it ended.

use serde_json::Value;
use std::fmt;
use std::process::Output;

pub struct Outcome {
    line: String,
    /// The exit code, or -1 if a signal ended the command.
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { line, code, out, err } = self;
        write!(formatter, "`{line}` exited {code}\n--- stdout\n{out:.6000}\n--- stderr\n{err:.6000}")
    }
}

impl Outcome {
    pub(super) fn new(line: &str, output: &Output) -> Self {
        Self {
            line: line.into(),
            code: output.status.code().unwrap_or(-1),
            out: String::from_utf8_lossy(&output.stdout).into_owned(),
            err: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(!text.is_empty(), "every command says the empty text, also {self}");
        assert!(self.contains(text), "expected {text:?} from {self}");
        self
    }

    #[track_caller]
    pub fn omits(&self, text: &str) -> &Self {
        assert!(!self.contains(text), "did not expect {text:?} from {self}");
        self
    }

    fn contains(&self, text: &str) -> bool {
        self.out.contains(text) || self.err.contains(text)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.out) {
            Ok(value) => value,
            Err(error) => panic!("{error} in {self}"),
        }
    }

    /// The dispatches of a JSON report.
    #[track_caller]
    pub fn dispatches(&self) -> Vec<Value> {
        self.json()["dispatches"].as_array().unwrap().clone()
    }

    /// One field of each dispatch of a JSON report.
    #[track_caller]
    pub fn each(&self, field: &str) -> Vec<Value> {
        self.dispatches().iter().map(|dispatch| dispatch[field].clone()).collect()
    }

    /// The arguments of the first dispatch of a JSON report.
    #[track_caller]
    pub fn args(&self) -> Vec<Value> {
        self.each("args")[0].as_array().unwrap().clone()
    }

    /// An argument of the first dispatch of a JSON report.
    #[track_caller]
    pub fn arg(&self, position: usize) -> Value {
        self.each("args")[0][position].clone()
    }

    /// Demands a JSON report that passes, with some dispatches, each of them identical. Names all that are not.
    #[track_caller]
    pub fn assert_all_identical(&self) {
        let dispatches = self.dispatches();
        let others: Vec<_> = dispatches
            .iter()
            .filter(|dispatch| dispatch["verdict"] != "identical")
            .map(|dispatch| format!("{}: {} {}", dispatch["path"], dispatch["verdict"], dispatch["error"]))
            .collect();

        assert!(others.is_empty(), "{}\n{self}", others.join("\n"));
        assert!(!dispatches.is_empty(), "no dispatch in {self}");
        assert_eq!(self.code, 0, "{self}");
    }
}

/// A report without what differs from run to run.
pub fn without_times(mut report: Value) -> Value {
    for dispatch in report["dispatches"].as_array_mut().unwrap() {
        dispatch.as_object_mut().unwrap().remove("seconds").unwrap();
    }
    report
}
