//! Processes, which a Python program names by any number that the system gives a meaning to.

use std::mem;

use rustix::io::Result;

use super::descriptor::checked;

/// The names that `os.sysconf` knows.
pub const SETTINGS: &[(&str, i32)] = &[
    ("SC_ARG_MAX", libc::_SC_ARG_MAX),
    ("SC_AVPHYS_PAGES", libc::_SC_AVPHYS_PAGES),
    ("SC_CHILD_MAX", libc::_SC_CHILD_MAX),
    ("SC_CLK_TCK", libc::_SC_CLK_TCK),
    ("SC_IOV_MAX", libc::_SC_IOV_MAX),
    ("SC_NPROCESSORS_CONF", libc::_SC_NPROCESSORS_CONF),
    ("SC_NPROCESSORS_ONLN", libc::_SC_NPROCESSORS_ONLN),
    ("SC_OPEN_MAX", libc::_SC_OPEN_MAX),
    ("SC_PAGESIZE", libc::_SC_PAGESIZE),
    ("SC_PAGE_SIZE", libc::_SC_PAGE_SIZE),
    ("SC_PHYS_PAGES", libc::_SC_PHYS_PAGES),
    ("SC_SEM_NSEMS_MAX", libc::_SC_SEM_NSEMS_MAX),
];

/// -1 means that there is no limit.
pub fn setting(number: i32) -> Result<i64> {
    // SAFETY: `errno` is this thread's own, and the call takes any number.
    let (value, errno) = unsafe {
        libc::__errno_location().write(0);
        (libc::sysconf(number), libc::__errno_location().read())
    };
    if errno == 0 { Ok(value) } else { checked(value) }
}

pub fn processor_count() -> Option<usize> {
    setting(libc::_SC_NPROCESSORS_ONLN).ok()?.try_into().ok()
}

/// The processors that a process may run on.
pub fn affinity(process: i32) -> Result<Vec<usize>> {
    // SAFETY: the set is plain data, the call gets its size, and each number is inside it.
    unsafe {
        let mut set: libc::cpu_set_t = mem::zeroed();
        checked(libc::sched_getaffinity(process, size_of_val(&set), &mut set))?;
        Ok((0..libc::CPU_SETSIZE as usize).filter(|&number| libc::CPU_ISSET(number, &set)).collect())
    }
}

/// Seconds in the program and in the system, for this process and then its children, and seconds of real time.
pub fn times() -> [f64; 5] {
    let mut used = libc::tms { tms_utime: 0, tms_stime: 0, tms_cutime: 0, tms_cstime: 0 };
    // SAFETY: the call only fills the struct.
    let elapsed = unsafe { libc::times(&mut used) };
    let rate = setting(libc::_SC_CLK_TCK).unwrap_or(100) as f64;
    [used.tms_utime, used.tms_stime, used.tms_cutime, used.tms_cstime, elapsed].map(|ticks| ticks as f64 / rate)
}

/// The id of the child that changed, or 0, and its wait status.
pub fn wait(target: i32, options: i32) -> Result<(i32, i32)> {
    let mut status = 0;
    // SAFETY: the call only fills the status.
    checked(unsafe { libc::waitpid(target, &mut status, options) }).map(|child| (child, status))
}

pub fn kill(target: i32, signal: i32) -> Result<()> {
    // SAFETY: it has no preconditions.
    checked(unsafe { libc::kill(target, signal) }).map(drop)
}

pub fn group_of(process: i32) -> Result<i32> {
    // SAFETY: it has no preconditions.
    checked(unsafe { libc::getpgid(process) })
}

pub fn set_group(process: i32, group: i32) -> Result<()> {
    // SAFETY: it has no preconditions.
    checked(unsafe { libc::setpgid(process, group) }).map(drop)
}

pub fn session_of(process: i32) -> Result<i32> {
    // SAFETY: it has no preconditions.
    checked(unsafe { libc::getsid(process) })
}

pub fn scheduling_policy(process: i32) -> Result<i32> {
    // SAFETY: it has no preconditions.
    checked(unsafe { libc::sched_getscheduler(process) })
}

pub fn exit_now(status: i32) -> ! {
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(status) }
}

/// The soft and the hard limit on a resource. -1 means none.
pub fn limits(resource: i32) -> Result<[i64; 2]> {
    let mut limits = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the call only fills the struct.
    checked(unsafe { libc::getrlimit(resource as _, &mut limits) })?;
    Ok([limits.rlim_cur as i64, limits.rlim_max as i64])
}

pub fn set_limits(resource: i32, [soft, hard]: [i64; 2]) -> Result<()> {
    // SAFETY: the call only reads the struct.
    checked(unsafe { libc::setrlimit(resource as _, &libc::rlimit { rlim_cur: soft as u64, rlim_max: hard as u64 }) })
        .map(drop)
}

/// What this process, its children or this thread has used.
pub fn usage(who: i32) -> Result<libc::rusage> {
    // SAFETY: the struct is plain numbers, and the call only fills it.
    unsafe {
        let mut usage = mem::zeroed();
        checked(libc::getrusage(who, &mut usage)).map(|_| usage)
    }
}
