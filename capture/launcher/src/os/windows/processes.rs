//! The processes of an application, which a job object keeps together.

use clreplay_protocol::injection::LAYER_FILE;
use std::collections::BTreeSet;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::Path;
use std::process::Child;
use std::{io, ptr};
use windows_sys::Win32::Foundation::{HANDLE, INVALID_HANDLE_VALUE, MAX_PATH};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JobObjectBasicProcessIdList, JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
};
use windows_sys::Win32::System::ProcessStatus::{K32EnumProcessModulesEx, K32GetModuleBaseNameW, LIST_MODULES_ALL};
use windows_sys::Win32::System::Threading::{
    OpenProcess, OpenThread, PROCESS_QUERY_INFORMATION, PROCESS_VM_READ, QueryFullProcessImageNameW,
    THREAD_SET_CONTEXT, THREAD_SUSPEND_RESUME,
};

const MOST_LISTED: usize = 1024;
/// What the system starts on a program's behalf, and what may well outlive that.
const OF_THE_SYSTEM: [&str; 3] = ["conhost.exe", "explorer.exe", "werfault.exe"];

/// The processes that an application consists of.
pub(crate) struct Family {
    job: OwnedHandle,
}

/// `JOBOBJECT_BASIC_PROCESS_ID_LIST`, with room.
#[repr(C)]
struct MemberList {
    assigned: u32,
    listed: u32,
    ids: [usize; MOST_LISTED],
}

impl Family {
    /// An empty family. Its members do not end with it.
    pub(crate) fn of_session(_folder: &Path) -> io::Result<Self> {
        // SAFETY: no rights and no name.
        let job = owned(unsafe { CreateJobObjectW(ptr::null(), ptr::null()) })?;

        // Or else the application could not start a process that asks to be in no job.
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        let (kind, size) = (JobObjectExtendedLimitInformation, size_of_val(&limits) as u32);
        // SAFETY: an open job, and a record of that kind and size.
        unsafe { SetInformationJobObject(job.as_raw_handle(), kind, (&raw const limits).cast(), size) };
        Ok(Self { job })
    }

    /// Takes in a process that has not begun to run, and so all that it will start.
    pub(crate) fn adopt(&self, application: &Child) {
        // SAFETY: open handles.
        if unsafe { AssignProcessToJobObject(self.job.as_raw_handle(), application.as_raw_handle()) } == 0 {
            log::debug!("the application's other processes cannot be followed: {}", io::Error::last_os_error());
        }
    }

    /// The members that still run. `joined` are those that have introduced themselves, and may have left the job.
    pub(crate) fn living(&self, joined: &BTreeSet<Process>) -> BTreeSet<Process> {
        let mut living = self.members();
        living.retain(|process| !OF_THE_SYSTEM.contains(&process.name().to_lowercase().as_str()));
        living.extend(joined.iter().filter(|process| has_the_layer(&process.libraries())));
        living
    }

    pub(super) fn members(&self) -> BTreeSet<Process> {
        let mut list = MemberList { assigned: 0, listed: 0, ids: [0; MOST_LISTED] };
        let (kind, size) = (JobObjectBasicProcessIdList, size_of_val(&list) as u32);
        // SAFETY: an open job, and a place of that size.
        unsafe {
            QueryInformationJobObject(self.job.as_raw_handle(), kind, (&raw mut list).cast(), size, ptr::null_mut())
        };
        list.ids.iter().take(list.listed as usize).map(|&id| Process(id as u32)).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Process(pub u32);

impl Process {
    /// Its name and number, for a message.
    pub(crate) fn describe(self) -> String {
        format!("`{}` (process {})", self.name(), self.0)
    }

    pub(super) fn open(self) -> io::Result<OwnedHandle> {
        // SAFETY: it has no conditions.
        owned(unsafe { OpenProcess(PROCESS_QUERY_INFORMATION | PROCESS_VM_READ, 0, self.0) })
    }

    fn name(self) -> String {
        let Ok(process) = self.open() else { return String::new() };
        let mut path = vec![0; 1 << 15];
        let mut length = path.len() as u32;
        // SAFETY: an open process, and a buffer of that length.
        if unsafe { QueryFullProcessImageNameW(process.as_raw_handle(), 0, path.as_mut_ptr(), &mut length) } == 0 {
            return String::new();
        }
        String::from_utf16_lossy(&path[..length as usize]).rsplit('\\').next().unwrap_or_default().into()
    }

    /// The names of what it has loaded, in lower case. Empty if it has ended, or is another user's.
    pub(super) fn libraries(self) -> Vec<String> {
        let Ok(process) = self.open() else { return Vec::new() };
        let mut modules = [ptr::null_mut(); MOST_LISTED];
        let room = size_of_val(&modules) as u32;
        let mut size = 0;
        // SAFETY: an open process, and a buffer of that size.
        unsafe {
            K32EnumProcessModulesEx(process.as_raw_handle(), modules.as_mut_ptr(), room, &mut size, LIST_MODULES_ALL)
        };

        let mut names = Vec::new();
        for &module in modules.iter().take(size as usize / size_of::<HANDLE>()) {
            let mut name = [0; MAX_PATH as usize];
            // SAFETY: as above.
            let length = unsafe { K32GetModuleBaseNameW(process.as_raw_handle(), module, name.as_mut_ptr(), MAX_PATH) };
            names.push(String::from_utf16_lossy(&name[..length as usize]).to_lowercase());
        }
        names
    }

    /// The one thread of a process that was started suspended.
    pub(super) fn first_thread(self) -> io::Result<OwnedHandle> {
        // SAFETY: it has no conditions.
        let snapshot = owned(unsafe { CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0) })?;
        let mut thread = THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };

        // SAFETY: an open snapshot, and a record that has its size.
        unsafe {
            let mut is_filled = Thread32First(snapshot.as_raw_handle(), &mut thread) != 0;
            while is_filled {
                if thread.th32OwnerProcessID == self.0 {
                    return owned(OpenThread(THREAD_SET_CONTEXT | THREAD_SUSPEND_RESUME, 0, thread.th32ThreadID));
                }
                is_filled = Thread32Next(snapshot.as_raw_handle(), &mut thread) != 0;
            }
        }
        Err(io::Error::other("it ended before it began"))
    }
}

pub(super) fn has_the_layer(libraries: &[String]) -> bool {
    libraries.iter().any(|name| name == LAYER_FILE)
}

/// Takes what a function has just returned that makes a handle.
fn owned(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: a new handle, which nothing else owns.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}
