//! The processes of this machine, as `/proc` shows them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::Duration;
use std::{fs, io, thread};

/// The processes that an application consists of.
pub(crate) struct Family {
    folder: PathBuf,
}

impl Family {
    /// The family of those that are started with a session's folder.
    pub(crate) fn of_session(folder: &Path) -> io::Result<Self> {
        Ok(Self { folder: folder.into() })
    }

    /// Does nothing: a member is known by its environment.
    pub(crate) fn adopt(&self, _application: &Child) {}

    /// The members that still run. `joined` are those that have introduced themselves.
    pub(crate) fn living(&self, joined: &BTreeSet<Process>) -> BTreeSet<Process> {
        let folder = self.folder.to_string_lossy();
        let mut living = Process::using(&self.folder);
        // A server may write its title over its environment, but it still has the session's board mapped.
        living.extend(joined.iter().filter(|process| process.mappings().contains(&*folder)));
        living
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Process(pub u32);

impl Process {
    pub(super) fn all() -> BTreeSet<Self> {
        let Ok(entries) = fs::read_dir("/proc") else { return BTreeSet::new() };
        entries.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).map(Self).collect()
    }

    /// The living processes whose environments lead into a folder, whoever their parents have become.
    pub(super) fn using(folder: &Path) -> BTreeSet<Self> {
        const MOST_LISTINGS: usize = 10;
        let folder = folder.to_string_lossy();
        let mut examined = BTreeSet::from([Self(std::process::id())]);
        let mut users = BTreeSet::new();

        // One that ends before its turn may have started another, which only the next listing has.
        for _ in 0..MOST_LISTINGS {
            let new: Vec<_> = Self::all().into_iter().filter(|&process| examined.insert(process)).collect();
            if new.is_empty() {
                break;
            }
            users.extend(new.into_iter().filter(|process| process.uses(&folder)));
        }
        users
    }

    fn uses(self, folder: &str) -> bool {
        let environment = self.environment();
        // The list of mappings is slow to read, so it is left for the few that need it.
        environment.contains(folder) || (is_overwritten(&environment) && self.mappings().contains(folder))
    }

    /// Whether it is known to have started without a variable.
    pub(super) fn lacks_variable(self, name: &str) -> bool {
        let environment = self.environment();
        !environment.is_empty() && !is_overwritten(&environment) && !environment.contains(&format!("{name}="))
    }

    /// Its name and number, for a message.
    pub(crate) fn describe(self) -> String {
        format!("`{}` (process {})", self.read("comm").trim_end(), self.0)
    }

    pub(super) fn parent(self) -> Option<Self> {
        let status = self.read("status");
        status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok().map(Self)
    }

    /// The list of what it has in its memory. Empty if it has ended, or is another user's.
    pub(super) fn mappings(self) -> String {
        self.read("maps")
    }

    fn environment(self) -> String {
        const MOST_PAUSES: usize = 500;
        let environment = self.read("environ");
        if !environment.is_empty() {
            return environment;
        }

        // In the middle of `exec`, a process has a program, but neither arguments nor an environment.
        for _ in 0..MOST_PAUSES {
            if fs::read_link(self.file("exe")).is_err() || !self.read("cmdline").is_empty() {
                break;
            }
            thread::sleep(Duration::from_millis(1));
        }
        self.read("environ")
    }

    fn file(self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.0).into()
    }

    fn read(self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.file(name)).unwrap_or_default()).into_owned()
    }
}

/// Whether a server has written its title over the environment that it started with.
fn is_overwritten(environment: &str) -> bool {
    environment.split_terminator('\0').next().is_some_and(|first| !first.contains('='))
}
