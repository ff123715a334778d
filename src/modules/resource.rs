//! `resource`: what the process has used, and the limits on that.

use rustix::io::Errno;

use super::host::Capability;
use super::system::{self, Outcome, constants};
use crate::builtins::record::record;
use crate::ops::native::prelude::*;
use crate::os::process;

pub static MODULE: ModuleDef = ModuleDef {
    name: "resource",
    doc: "Measures and limits what the process uses.",
    members: &[FUNCTIONS],
    classes: &[&USAGE.class],
    init: Some(|t, module| system::add_constants(t, module, CONSTANTS)),
};

const CONSTANTS: &[(&str, i64)] = constants! {
    RLIMIT_AS RLIMIT_CORE RLIMIT_CPU RLIMIT_DATA RLIMIT_FSIZE RLIMIT_MEMLOCK RLIMIT_NOFILE RLIMIT_NPROC RLIMIT_RSS
    RLIMIT_STACK RLIM_INFINITY RUSAGE_CHILDREN RUSAGE_SELF RUSAGE_THREAD
};

record! {
    /// What `getrusage` returns.
    static USAGE = "resource.struct_rusage" [
        ru_utime, ru_stime, ru_maxrss, ru_ixrss, ru_idrss, ru_isrss, ru_minflt, ru_majflt, ru_nswap, ru_inblock,
        ru_oublock, ru_msgsnd, ru_msgrcv, ru_nsignals, ru_nvcsw, ru_nivcsw,
    ];
}

functions! { FUNCTIONS:
    const fn error(t) -> Gc<Type> { exceptions::OSError.get(t) }

    /// Return the size of a page of memory, in bytes.
    fn getpagesize(t) -> Result<i64> { Ok(process::setting(libc::_SC_PAGESIZE)?) }

    /// Return the soft and the hard limit on a resource.
    fn getrlimit(t, resource: i32, /) -> Result<(i64, i64)> { limits(resource).map(Into::into) }

    /// Set the soft and the hard limit on a resource.
    fn setrlimit(t, resource: i32, limits: Value, /) -> Result<()> { set_limits(t, resource, limits) }

    /// Return what this process, its children or this thread has used.
    fn getrusage(t, who: i32, /) -> Result<Value> { usage(t, who) }
}

fn explained<R>(outcome: Outcome<R>, if_invalid: &str) -> Result<R> {
    outcome.map_err(|errno| match errno {
        Errno::INVAL => error!(ValueError, "{if_invalid}"),
        Errno::PERM => error!(ValueError, "not allowed to raise maximum limit"),
        _ => errno.into(),
    })
}

fn limits(resource: i32) -> Result<[i64; 2]> {
    explained(process::limits(resource), "invalid resource specified")
}

fn set_limits(t: &Thread, resource: i32, pair: Value) -> Result<()> {
    Capability::Processes.require(t)?;
    limits(resource)?;
    let &[soft, hard] = ops::to_tuple(t, pair)?.items() else { raise!(ValueError, "expected a tuple of 2 integers") };
    let outcome = process::set_limits(resource, [ops::to_i64(t, soft)?, ops::to_i64(t, hard)?]);
    explained(outcome, "current limit exceeds maximum limit")
}

fn usage(t: &Thread, who: i32) -> Result<Value> {
    let used = explained(process::usage(who), "invalid who parameter")?;
    let times = [used.ru_utime, used.ru_stime].map(|time| Value::float(time.tv_sec as f64 + time.tv_usec as f64 / 1e6));
    let memory =
        [used.ru_maxrss, used.ru_ixrss, used.ru_idrss, used.ru_isrss, used.ru_minflt, used.ru_majflt, used.ru_nswap];
    let traffic = [used.ru_inblock, used.ru_oublock, used.ru_msgsnd, used.ru_msgrcv, used.ru_nsignals];
    let counts =
        memory.into_iter().chain(traffic).chain([used.ru_nvcsw, used.ru_nivcsw]).map(|count| Value::int(t, count));
    Ok(USAGE.make(t, &Values::collect(t, times.into_iter().chain(counts))))
}
