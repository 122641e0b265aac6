//! The signals that this process was started with ignored or blocked, which the application must find the same.

use libc::{SIG_DFL, SIG_IGN, SIGCHLD, SIGPIPE};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::{mem, ptr};

/// A bit for each signal that was ignored before Rust's runtime or this crate changed that.
static IGNORED: AtomicU64 = AtomicU64::new(0);

/// Rust's runtime ignores SIGPIPE before `main`, and forgets what it found.
#[used]
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = remember_sigpipe;

extern "C" fn remember_sigpipe() {
    remember_if_ignored(SIGPIPE);
}

/// A signal's bit in the masks of `/proc`.
pub(super) fn bit(signal: i32) -> u64 {
    1 << (signal - 1)
}

fn handler_of(signal: i32) -> libc::sighandler_t {
    // SAFETY: zeros are a valid action, and without a new action this only asks.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action.sa_sigaction
    }
}

/// Makes a signal ignored, or gives it its default action.
fn set_action(signal: i32, action: libc::sighandler_t) {
    // SAFETY: neither action runs any code.
    unsafe { libc::signal(signal, action) };
}

pub(super) fn has_default_action(signal: i32) -> bool {
    handler_of(signal) == SIG_DFL
}

/// Call this before a signal gets a handler, which a child would not inherit.
pub(super) fn remember_if_ignored(signal: i32) {
    if handler_of(signal) == SIG_IGN {
        IGNORED.fetch_or(bit(signal), SeqCst);
    }
}

/// Stops ignoring SIGCHLD, for good: the system discards the exit statuses of a process's children while it does.
pub(super) fn keep_exit_statuses() {
    remember_if_ignored(SIGCHLD);
    if handler_of(SIGCHLD) == SIG_IGN {
        set_action(SIGCHLD, SIG_DFL);
    }
}

/// Makes a command start with the signals ignored that this process did, and catch up on the `handled` ones that
/// its group got before it could: those that are pending in the process whose `status` file this is.
pub(super) fn pass_on(command: &mut Command, handled: &'static [i32], status: Option<File>) {
    let ignored = IGNORED.load(SeqCst);
    let prepare = move || {
        for signal in 1..32 {
            if ignored & bit(signal) != 0 {
                set_action(signal, SIG_IGN);
            } else if handled.contains(&signal) {
                set_action(signal, SIG_DFL);
            }
        }

        let missed = status.as_ref().map_or(0, pending_in);
        for &signal in handled.iter().filter(|&&signal| missed & bit(signal) != 0) {
            // SAFETY: plain calls.
            unsafe { libc::kill(libc::getpid(), signal) };
        }
        Ok(())
    };
    // SAFETY: this allocates nothing and takes no lock, and its calls may be made between `fork` and `exec`.
    unsafe { command.pre_exec(prepare) };
}

/// The signals that are pending in a process, from its `status` file. This allocates nothing.
pub(super) fn pending_in(status: &File) -> u64 {
    let mut bytes = [0; 16 << 10];
    let size = status.read_at(&mut bytes, 0).unwrap_or(0);
    let text = str::from_utf8(&bytes[..size]).unwrap_or_default();

    let digits = text.lines().find_map(|line| line.strip_prefix("ShdPnd:")).unwrap_or_default();
    u64::from_str_radix(digits.trim(), 16).unwrap_or(0)
}

/// Makes a command start with these signals blocked.
pub(super) fn block_in(command: &mut Command, signals: &'static [i32]) {
    let block = move || {
        change_mask(libc::SIG_BLOCK, signals);
        Ok(())
    };
    // SAFETY: the calls of `change_mask` may be made between `fork` and `exec`.
    unsafe { command.pre_exec(block) };
}

pub(super) fn unblock_in_this_thread(signals: &[i32]) {
    change_mask(libc::SIG_UNBLOCK, signals);
}

fn change_mask(how: i32, signals: &[i32]) {
    // SAFETY: the set is initialized before it is used.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&mut set);
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        libc::pthread_sigmask(how, &set, ptr::null_mut());
    }
}
