//! The limits that `ulimit -v` and `ulimit -d` put on the memory of the process.

use std::fs;

/// The fields of `statm` that count the pages under each limit.
const ALL_PAGES: usize = 0;
const DATA_PAGES: usize = 5;

/// The limits on the address space and on the data, in bytes.
fn limits() -> [Option<usize>; 2] {
    [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(|resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: a place for the answer.
        unsafe { libc::getrlimit(resource, &mut limit) };
        if limit.rlim_cur == libc::RLIM_INFINITY { None } else { Some(limit.rlim_cur as usize) }
    })
}

pub fn is_limited() -> bool {
    limits() != [None, None]
}

/// How many more bytes the process may take. None if it has no limit, or if the system does not say.
///
/// A trial allocation would tell as well, but could make one of the application's fail.
pub fn left() -> Option<usize> {
    if !is_limited() {
        return None;
    }

    let usage = fs::read_to_string("/proc/self/statm").ok()?;
    let pages: Vec<usize> = usage.split_whitespace().map(str::parse).collect::<Result<_, _>>().ok()?;
    // SAFETY: it has no conditions.
    let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;

    let [all, data] = limits();
    let under = |limit: Option<usize>, field: usize| Some(limit?.saturating_sub(pages.get(field)? * page_size));
    [under(all, ALL_PAGES), under(data, DATA_PAGES)].into_iter().flatten().min()
}
