//! The launches that the layer lists in a session's folder: a file of lines for each process, and each program once.

use crate::session::Session;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{fs, io};

const LINES_PREFIX: &str = "launches-";
const PROGRAM_PREFIX: &str = "program-";

/// One line of a process's list. `D` describes a dispatch.
#[derive(Serialize, Deserialize)]
pub enum ListEntry<D> {
    /// It is written before the driver gets the call, since the kernel may crash the process.
    Launch { number: u64, dispatch: D },
    /// Takes back the latest launch with this number.
    Rejected { number: u64 },
}

impl<D: Serialize> ListEntry<D> {
    pub fn to_line(&self) -> io::Result<Vec<u8>> {
        let mut line = serde_json::to_vec(self)?;
        line.push(b'\n');
        Ok(line)
    }
}

impl Session {
    pub fn list_of_this_process(&self) -> PathBuf {
        self.folder.join(format!("{LINES_PREFIX}{}", std::process::id()))
    }

    /// The file for the program with this hash.
    pub fn listed_program(&self, identity: &str) -> PathBuf {
        self.folder.join(format!("{PROGRAM_PREFIX}{identity}"))
    }
}

/// All that the processes of a session have listed, in memory.
#[derive(Debug, Default)]
pub struct LaunchList {
    lines_of_processes: Vec<Vec<u8>>,
    /// The packed programs, by their hashes.
    pub programs: BTreeMap<String, Vec<u8>>,
}

impl LaunchList {
    pub fn read(session: &Session) -> io::Result<Self> {
        let mut paths = Vec::new();
        for entry in fs::read_dir(&session.folder)? {
            paths.push(entry?.path());
        }
        paths.sort();

        let mut list = Self::default();
        for path in paths {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(LINES_PREFIX) {
                list.lines_of_processes.push(fs::read(&path)?);
            } else if let Some(identity) = name.strip_prefix(PROGRAM_PREFIX) {
                list.programs.insert(identity.into(), fs::read(&path)?);
            }
        }
        Ok(list)
    }

    /// The dispatches that the driver has not rejected.
    pub fn dispatches<D: DeserializeOwned>(&self) -> io::Result<Vec<D>> {
        let mut all = Vec::new();
        for lines in &self.lines_of_processes {
            let mut launches = Vec::new();
            // A line without an end is that of a process that was killed, before the driver got its call.
            for line in lines.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n")) {
                match serde_json::from_slice(line)? {
                    ListEntry::Launch { number, dispatch } => launches.push((number, dispatch)),
                    ListEntry::Rejected { number } => {
                        if let Some(position) = launches.iter().rposition(|launch| launch.0 == number) {
                            launches.remove(position);
                        }
                    }
                }
            }
            all.extend(launches.into_iter().map(|(_, dispatch)| dispatch));
        }
        Ok(all)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(number: u64, dispatch: char) -> Vec<u8> {
        ListEntry::Launch { number, dispatch }.to_line().unwrap()
    }

    fn dispatches(lines_of_processes: &[Vec<u8>]) -> io::Result<Vec<char>> {
        LaunchList { lines_of_processes: lines_of_processes.into(), ..LaunchList::default() }.dispatches()
    }

    #[test]
    fn a_rejection_takes_back_one_launch_of_its_own_process() {
        let rejected = ListEntry::<char>::Rejected { number: 0 }.to_line().unwrap();
        let second = [launch(0, 'b'), launch(1, 'c'), rejected, launch(0, 'd')].concat();
        assert_eq!(dispatches(&[launch(0, 'a'), second]).unwrap(), ['a', 'c', 'd']);
    }

    #[test]
    fn only_the_last_line_may_be_cut_short() {
        let cut = launch(1, 'b')[..9].to_vec();
        assert_eq!(dispatches(&[[launch(0, 'a'), cut.clone()].concat()]).unwrap(), ['a']);
        assert!(dispatches(&[[cut, launch(0, 'a')].concat()]).is_err());
    }
}
