//! This process and its children.

use std::os::unix::ffi::OsStrExt;

use rustix::process as system_process;

use super::environment;
use crate::builtins::record::record;
use crate::modules::host::Capability;
use crate::modules::path::{self, FsPath};
use crate::modules::system::{self, Outcome};
use crate::modules::{io, os_error, signal, stoppable};
use crate::ops::native::prelude::*;
use crate::os::process;
use crate::os::spawn::{self, Plan};

record! {
    /// Seconds of processor time, and of real time since a fixed moment.
    pub static TIMES = "posix.times_result" [user, system, children_user, children_system, elapsed];
    /// The names of the system and the machine.
    pub static UNAME = "posix.uname_result" [sysname, nodename, release, version, machine];
}

functions! { pub FUNCTIONS:
    /// Return the id of this process.
    fn getpid(t) -> u32 { std::process::id() }
    /// Return the id of the parent process.
    fn getppid(t) -> Result<u32> { call(t, || Ok(std::os::unix::process::parent_id())) }
    /// Return the real user id.
    fn getuid(t) -> Result<u32> { call(t, || Ok(system_process::getuid().as_raw())) }
    /// Return the effective user id.
    fn geteuid(t) -> Result<u32> { call(t, || Ok(system_process::geteuid().as_raw())) }
    /// Return the real group id.
    fn getgid(t) -> Result<u32> { call(t, || Ok(system_process::getgid().as_raw())) }
    /// Return the effective group id.
    fn getegid(t) -> Result<u32> { call(t, || Ok(system_process::getegid().as_raw())) }
    /// Return the ids of the other groups that this process belongs to.
    fn getgroups(t) -> Result<Gc<List>> {
        let groups = call(t, system_process::getgroups)?;
        Ok(Values::collect(t, groups.iter().map(|group| Value::small(group.as_raw().into()))).into_list())
    }

    /// Return the id of this process's group.
    fn getpgrp(t) -> Result<i32> { call(t, || process::group_of(0)) }
    /// Return the id of a process's group.
    fn getpgid(t, pid: i32) -> Result<i32> { call(t, || process::group_of(pid)) }
    /// Put a process in a group.
    fn setpgid(t, pid: i32, pgrp: i32, /) -> Result<()> { call(t, || process::set_group(pid, pgrp)) }
    /// Return the id of a process's session.
    fn getsid(t, pid: i32, /) -> Result<i32> { call(t, || process::session_of(pid)) }
    /// Start a session that this process leads.
    fn setsid(t) -> Result<()> { call(t, system_process::setsid).map(drop) }
    /// Add to the niceness of this process, and return it.
    fn nice(t, increment: i32, /) -> Result<i32> { call(t, || system_process::nice(increment)) }

    /// Return the set of processors that a process may run on.
    fn sched_getaffinity(t, pid: i32, /) -> Result<Value> {
        let processors = if pid == 0 { process::affinity(0)? } else { call(t, || process::affinity(pid))? };
        let processors = Values::collect(t, processors.into_iter().map(|number| Value::small(number as i64)));
        ops::call(t, t.class_of::<Set>().into(), &[processors.into_tuple().into()])
    }

    /// Return the scheduling policy of a process.
    fn sched_getscheduler(t, pid: i32, /) -> Result<i32> { call(t, || process::scheduling_policy(pid)) }

    /// Return how many processes were ready to run, on average over the last 1, 5 and 15 minutes.
    fn getloadavg(t) -> Result<(f64, f64, f64)> {
        Capability::Environment.require(t)?;
        // The system keeps them with 16 binary places.
        Ok(rustix::system::sysinfo().loads.map(|load| load as f64 / 65536.0).into())
    }

    /// Let another thread run.
    fn sched_yield(t) -> () { t.outside(std::thread::yield_now) }
    /// Return the processor time that this process and its children have used.
    fn times(t) -> Value { TIMES.make(t, &process::times().map(Value::float)) }

    /// Return the names of the system and the machine.
    fn uname(t) -> Result<Value> {
        Capability::Environment.require(t)?;
        let (names, mut fields) = (rustix::system::uname(), Values::new(t));
        for name in [names.sysname(), names.nodename(), names.release(), names.version(), names.machine()] {
            fields.push(path::decode(t, name.to_bytes())?);
        }
        Ok(UNAME.make(t, &fields))
    }

    /// Return a limit or an option of the system, by its name or number.
    fn sysconf(t, name: Value, /) -> Result<i64> {
        let known = |name| process::SETTINGS.iter().find(|(known, _)| name == *known).map(|&(_, number)| number);
        let number = match name.cast::<Str>() {
            Some(name) => known(name.text()).ok_or_else(|| error!(ValueError, "unrecognized configuration name"))?,
            None => i32::require(t, name)?,
        };
        Ok(process::setting(number)?)
    }

    /// Send a signal to a process.
    fn kill(t, pid: i32, signal: i32, /) -> Result<()> { kill(t, pid, signal) }
    /// Send a signal to a group of processes.
    fn killpg(t, pgid: i32, signal: i32, /) -> Result<()> {
        if pgid < 0 || pgid == 1 { Err(rustix::io::Errno::INVAL.into()) } else { kill(t, -pgid, signal) }
    }

    /// End the process at once, with no clean-up.
    fn _exit(t, status: i32) -> Result<()> {
        Capability::Processes.require(t)?;
        io::settle(t)?;
        process::exit_now(status)
    }

    /// End the process with SIGABRT.
    fn abort(t) -> Result<()> { Capability::Processes.require(t).map(|()| std::process::abort()) }

    /// Run a command in the shell, and return its wait status.
    fn system(t, command: FsPath) -> Result<i32> {
        let arguments = vec![c"sh".into(), c"-c".into(), command.to_c_string()];
        let plan = Plan { environment: environment::for_child(t)?, ..Plan::new(vec![c"/bin/sh".into()], arguments) };
        let child = start(t, &plan)?.id;
        call(t, || process::wait(child, 0)).map(|(_, status)| status)
    }

    /// Run another program in place of this one.
    fn execv(t, path: FsPath, argv: Value, /) -> Result<()> { execute(t, path, argv, environment::for_child(t)?) }

    /// Run another program in place of this one, with the given environment.
    fn execve(t, path: FsPath, argv: Value, env: Value) -> Result<()> {
        let mut lines = Vec::new();
        ops::for_each_mapped(t, env, |name, value| {
            let (name, value) = (FsPath::require(t, name)?.name.as_bytes(), FsPath::require(t, value)?.name.as_bytes());
            if name.is_empty() || name[1..].contains(&b'=') {
                raise!(ValueError, "illegal environment variable name");
            }
            scratch::admit(name.len() + value.len());
            lines.extend(std::ffi::CString::new([name, b"=", value].concat()));
            Ok(())
        })?;
        execute(t, path, argv, lines)
    }

    /// Wait for a child, and return its id and its wait status.
    fn waitpid(t, pid: i32, options: i32, /) -> Result<(i32, i32)> { wait_for_child(t, pid, options) }
    /// Wait for any child, and return its id and its wait status.
    fn wait(t) -> Result<(i32, i32)> { wait_for_child(t, -1, 0) }

    /// Return the exit code in a wait status, or minus the signal that ended the process.
    fn waitstatus_to_exitcode(t, status: i32) -> Result<i32> {
        match status {
            _ if libc::WIFEXITED(status) => Ok(libc::WEXITSTATUS(status)),
            _ if libc::WIFSIGNALED(status) => Ok(-libc::WTERMSIG(status)),
            _ if libc::WIFSTOPPED(status) => {
                raise!(ValueError, "process stopped by delivery of signal {}", libc::WSTOPSIG(status))
            }
            _ => raise!(ValueError, "unknown wait status: {status}"),
        }
    }

    fn WCOREDUMP(t, status: i32, /) -> bool { libc::WCOREDUMP(status) }
    fn WEXITSTATUS(t, status: i32) -> i32 { libc::WEXITSTATUS(status) }
    fn WIFCONTINUED(t, status: i32) -> bool { libc::WIFCONTINUED(status) }
    fn WIFEXITED(t, status: i32) -> bool { libc::WIFEXITED(status) }
    fn WIFSIGNALED(t, status: i32) -> bool { libc::WIFSIGNALED(status) }
    fn WIFSTOPPED(t, status: i32) -> bool { libc::WIFSTOPPED(status) }
    fn WSTOPSIG(t, status: i32) -> i32 { libc::WSTOPSIG(status) }
    fn WTERMSIG(t, status: i32) -> i32 { libc::WTERMSIG(status) }
}

fn call<R>(t: &Thread, call: impl FnMut() -> Outcome<R> + Send) -> Result<R> {
    Capability::Processes.require(t)?;
    system::call(t, call)
}

fn kill(t: &Thread, target: i32, number: i32) -> Result<()> {
    call(t, || process::kill(target, number))?;
    signal::handle_pending(t)
}

pub fn start(t: &Thread, plan: &Plan) -> Result<spawn::Child> {
    io::settle(t)?;
    call(t, || spawn::start(plan))
}

fn execute(t: &Thread, program: FsPath, arguments: Value, environment: Vec<std::ffi::CString>) -> Result<()> {
    if !matches!(arguments.kind(), Kind::List | Kind::Tuple) {
        raise!(TypeError, "argv must be a tuple or list");
    }
    let plan = Plan { environment, ..Plan::new(vec![program.to_c_string()], path::c_strings(t, arguments)?) };
    if plan.arguments.first().is_none_or(|first| first.is_empty()) {
        raise!(ValueError, "argv and its first element must not be empty");
    }
    io::settle(t)?;
    Err(os_error::with_filename(t, call(t, || Ok(spawn::replace(&plan)))?, program.object))
}

fn wait_for_child(t: &Thread, target: i32, options: i32) -> Result<(i32, i32)> {
    Capability::Processes.require(t)?;
    stoppable::wait_for_child(t, target, options)
}
