//! Everything in this crate that is specific to the operating system.

use rustix::fs::{MemfdFlags, SealFlags, StatVfsMountFlags};
use rustix::process::{Pid, Signal};
use signal_hook::consts::signal::*;
use signal_hook::iterator::{SignalsInfo, exfiltrator::WithRawSiginfo};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

pub use std::os::unix::fs::symlink;
pub use std::os::unix::net::UnixStream as Channel;

const FOLDER_PREFIX: &str = "clreplay-run-";

/// A folder that only this user can enter. It goes when it is dropped, or else with the next one that is made.
pub struct PrivateFolder {
    folder: tempfile::TempDir,
    _in_use: File,
}

impl PrivateFolder {
    /// Prefers a place from which libraries can be loaded.
    pub fn new() -> io::Result<Self> {
        let from = |name: &str| std::env::var_os(name).map(PathBuf::from);
        let fixed = ["/tmp", "/var/tmp", "/dev/shm"].map(PathBuf::from);
        let places = [from("TMPDIR"), from("XDG_RUNTIME_DIR")].into_iter().flatten().chain(fixed).chain([".".into()]);
        let mut places: Vec<_> =
            places.filter_map(|place| place.canonicalize().ok()).filter(|place| is_trusted(place)).collect();
        places.sort_by_key(|place| !allows_libraries(place));
        let mut attempts = places.iter().map(|place| Self::under(place));
        let first = attempts.next().unwrap_or(Err(io::Error::other("no place is safe from other users; set TMPDIR")));
        first.or_else(|error| attempts.find(Result::is_ok).unwrap_or(Err(error)))
    }

    fn under(place: &Path) -> io::Result<Self> {
        remove_abandoned(place);
        let folder = tempfile::Builder::new()
            .prefix(FOLDER_PREFIX)
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir_in(place)?;
        let in_use = File::open(folder.path())?;
        // The mark comes after the lock, so a folder that has it and is not locked has lost its owner.
        if in_use.lock().is_ok() {
            fs::write(folder.path().join(FOLDER_PREFIX), "in use while it is locked\n")?;
        }
        Ok(Self { folder, _in_use: in_use })
    }

    /// Removes another process's folder, if it is one of these.
    pub fn remove(path: &Path) {
        if path.join(FOLDER_PREFIX).exists() {
            let _ = fs::remove_dir_all(path);
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// No other user can rename the way to it, and the dynamic linker's lists can hold its path.
fn is_trusted(place: &Path) -> bool {
    let safe = |folder: fs::Metadata| {
        let (sticky, shared) = (
            folder.mode() & 0o1000 != 0,
            folder.mode() & 0o002 != 0
                || folder.mode() & 0o020 != 0 && folder.gid() != rustix::process::getegid().as_raw(),
        );
        // In a user namespace, root's folders belong to the overflow user.
        [0, 65534, rustix::process::geteuid().as_raw()].contains(&folder.uid()) && (sticky || !shared)
    };
    let listable = !place.to_string_lossy().contains(|c: char| c.is_whitespace() || ":;$".contains(c));
    listable && place.ancestors().all(|folder| folder.metadata().is_ok_and(safe))
}

fn allows_libraries(place: &Path) -> bool {
    rustix::fs::statvfs(place).is_ok_and(|mount| !mount.f_flag.contains(StatVfsMountFlags::NOEXEC))
}

fn remove_abandoned(place: &Path) {
    for entry in fs::read_dir(place).into_iter().flatten().flatten() {
        let named = entry.file_name().as_encoded_bytes().starts_with(FOLDER_PREFIX.as_bytes());
        let ours =
            || entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == rustix::process::geteuid().as_raw());
        let unlocked = || File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok());
        if named && ours() && entry.path().join(FOLDER_PREFIX).exists() && unlocked() {
            PrivateFolder::remove(&entry.path());
        }
    }
}

/// Makes `path` a loadable library for as long as the result lives. Where the folder cannot hold one, the library
/// stays in this process's memory, and `path` is a link to it.
pub fn install_library(path: &Path, bytes: &[u8]) -> io::Result<Option<File>> {
    if path.parent().is_some_and(allows_libraries) && fs::write(path, bytes).is_ok() {
        return Ok(None);
    }
    let _ = fs::remove_file(path);
    let mut memory =
        File::from(rustix::fs::memfd_create("clreplay-layer", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
    memory.write_all(bytes)?;
    rustix::fs::fcntl_add_seals(&memory, SealFlags::WRITE | SealFlags::SHRINK | SealFlags::GROW)?;
    symlink(format!("/proc/{}/fd/{}", std::process::id(), memory.as_raw_fd()), path)?;
    Ok(Some(memory))
}

/// Whether the shell would find a program of this name.
pub fn is_runnable(program: &OsStr) -> bool {
    let runnable = |path: &Path| path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0);
    match program.as_encoded_bytes().contains(&b'/') {
        true => runnable(Path::new(program)),
        false => std::env::split_paths(&std::env::var_os("PATH").unwrap_or("/bin:/usr/bin".into()))
            .any(|dir| runnable(&dir.join(program))),
    }
}

/// Runs a command to its end, and passes on the signals that are meant for it.
pub fn run_forwarding_signals(command: &mut Command) -> io::Result<ExitStatus> {
    const FROM_THE_KERNEL: i32 = 0x80;
    // A handler would undo, for the child, what `nohup` and its like have asked for.
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    let forwarded = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM];
    let heard = forwarded.into_iter().filter(|signal| ignored.unwrap_or(0) & (1 << (signal - 1)) == 0);
    let mut signals = SignalsInfo::<WithRawSiginfo>::new(heard)?;
    let mut child = command.spawn()?;
    let process = std::sync::Arc::new(std::sync::Mutex::new(Some(Pid::from_child(&child))));
    let target = process.clone();
    std::thread::spawn(move || {
        for received in signals.forever() {
            // The terminal sends its keys to the child too.
            let shared = received.si_code == FROM_THE_KERNEL && [SIGINT, SIGQUIT].contains(&received.si_signo);
            match (target.lock().ok().and_then(|child| *child), Signal::from_named_raw(received.si_signo)) {
                (Some(_), _) if shared => {}
                (Some(child), Some(signal)) => _ = rustix::process::kill_process(child, signal),
                _ => _ = signal_hook::low_level::emulate_default_handler(received.si_signo),
            }
        }
    });
    let status = child.wait();
    let _ = process.lock().map(|mut child| child.take());
    status
}

/// As a shell reports it: 128 plus the signal, if there was one.
pub fn status_code(status: ExitStatus) -> u8 {
    status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8
}

pub fn describe_status(status: ExitStatus) -> String {
    match status.signal() {
        Some(signal) => signal_hook::low_level::signal_name(signal).map_or(format!("signal {signal}"), String::from),
        None => format!("exit status {}", status_code(status)),
    }
}

/// Starts this program again, with a two-way channel as its standard input. Whatever it prints goes to standard
/// error. It has a process group of its own, so that Ctrl-C reaches it only as the end of that channel.
pub fn spawn_self(args: &[&OsStr]) -> io::Result<(Child, Channel)> {
    let (ours, theirs) = Channel::pair()?;
    let running = Path::new("/proc/self/exe");
    let program = std::env::current_exe().ok().filter(|path| path.exists()).unwrap_or(running.into());
    let child =
        Command::new(program).args(args).stdin(OwnedFd::from(theirs)).stdout(io::stderr()).process_group(0).spawn()?;
    Ok((child, ours))
}

pub fn channel_to_parent() -> io::Result<Channel> {
    io::stdin().as_fd().try_clone_to_owned().map(Channel::from)
}

/// Ends the process without the drivers' exit handlers, which are slow, and hang behind an endless kernel.
pub fn exit_now() -> ! {
    signal_hook::low_level::exit(0)
}
