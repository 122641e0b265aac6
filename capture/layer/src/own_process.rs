//! Gives a test a process of its own, since most of the layer's state is global.

use std::env;
use std::process::{self, Command, Output};

const CHILD_VARIABLE: &str = "CLREPLAY_TEST_CHILD";
/// Tells a child that ran its body from one that found no test to run.
const BODY_RAN: i32 = 42;

/// Runs `body` in a new process, and fails if that does.
pub fn in_own_process(body: impl FnOnce()) {
    let output = command_for(body).output().unwrap();
    assert_ran(&output, "");
}

/// The command that runs the current test again. In that process, this runs `body` and exits.
pub fn command_for(body: impl FnOnce()) -> Command {
    if env::var_os(CHILD_VARIABLE).is_some() {
        body();
        process::exit(BODY_RAN);
    }

    let thread = std::thread::current();
    let test = thread.name().expect("a test's thread has its name");
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", test, "--nocapture"]).env(CHILD_VARIABLE, "1");
    command.env_remove(clreplay_protocol::LOG_VARIABLE);
    command.env_remove(clreplay_protocol::SOURCE_STORE_VARIABLE);
    command
}

/// Fails, showing `context`, unless the child ran its body to the end.
pub fn assert_ran(output: &Output, context: &str) {
    assert_eq!(output.status.code(), Some(BODY_RAN), "{}{context}", String::from_utf8_lossy(&output.stderr));
}
