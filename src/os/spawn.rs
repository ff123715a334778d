//! Starting programs.
//!
//! The child runs in the parent's memory until it executes its program, while the thread that started it waits. So a
//! large heap costs nothing, and the child may not allocate, lock or unwind: all that it needs is made beforehand.

use std::ffi::{CString, c_char, c_int, c_void};
use std::ptr;

use rustix::io::{Errno, Result};

use super::descriptor::{checked, close_range, control, duplicate_onto, errno_of};
use super::memory::Mapping;
use super::signal::{self, Action, SignalSet};

const STACK_SIZE: usize = 128 << 10;

#[derive(Default)]
pub struct Plan {
    /// The paths to try, in order.
    pub programs: Vec<CString>,
    pub arguments: Vec<CString>,
    pub environment: Vec<CString>,
    pub directory: Option<CString>,
    /// What becomes descriptors 0, 1 and 2.
    pub streams: [Option<i32>; 3],
    /// Descriptors to pass on, in ascending order.
    pub kept: Vec<i32>,
    pub closes_others: bool,
    /// Whether the signals that Python ignores get their default action back.
    pub restores_signals: bool,
    pub starts_session: bool,
    pub process_group: Option<i32>,
    pub user: Option<u32>,
    pub group: Option<u32>,
    pub other_groups: Option<Vec<u32>>,
    pub umask: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Stage {
    Preparing,
    ChangingDirectory,
    Executing,
}

pub struct Child {
    pub id: i32,
    /// A child that failed has exited, and must still be waited for.
    pub failure: Option<(Stage, Errno)>,
}

struct Launch<'a> {
    plan: &'a Plan,
    arguments: Vec<*const c_char>,
    environment: Vec<*const c_char>,
    signal_mask: SignalSet,
    stage: Stage,
    error: Option<Errno>,
}

impl Plan {
    pub fn new(programs: Vec<CString>, arguments: Vec<CString>) -> Plan {
        Plan { programs, arguments, ..Plan::default() }
    }
}

pub fn start(plan: &Plan) -> Result<Child> {
    extern "C" fn run(launch: *mut c_void) -> c_int {
        // SAFETY: `start` passed its own `Launch`, and is suspended until this process executes or exits.
        let launch = unsafe { &mut *launch.cast::<Launch>() };
        launch.error = Some(launch.prepare().err().unwrap_or_else(|| launch.execute()));
        255
    }

    let stack = Mapping::new(STACK_SIZE, 16).ok_or(Errno::NOMEM)?;
    let set_mask = |mask| signal::change_mask(libc::SIG_SETMASK, mask).map_err(|error| errno_of(&error));
    // No handler of the parent's may run in the child.
    let mut launch = Launch::new(plan, set_mask(SignalSet::valid())?);
    let (top, flags) = (stack.start() + STACK_SIZE, libc::CLONE_VM | libc::CLONE_VFORK | libc::SIGCHLD);
    // SAFETY: the stack and the launch outlast the child's use of them, since the call returns only after that.
    let id = checked(unsafe { libc::clone(run, top as *mut c_void, flags, (&raw mut launch).cast()) });
    set_mask(launch.signal_mask)?;
    Ok(Child { id: id?, failure: launch.error.map(|errno| (launch.stage, errno)) })
}

/// Runs the program in place of this one, and returns only if it cannot.
pub fn replace(plan: &Plan) -> Errno {
    Launch::new(plan, SignalSet(0)).execute()
}

impl Launch<'_> {
    fn new(plan: &Plan, signal_mask: SignalSet) -> Launch<'_> {
        let pointers =
            |strings: &[CString]| strings.iter().map(|string| string.as_ptr()).chain([ptr::null()]).collect();
        let (arguments, environment) = (pointers(&plan.arguments), pointers(&plan.environment));
        Launch { plan, arguments, environment, signal_mask, stage: Stage::Preparing, error: None }
    }

    fn prepare(&mut self) -> Result<()> {
        self.arrange_descriptors()?;
        if let Some(directory) = &self.plan.directory {
            rustix::process::chdir(directory.as_c_str()).inspect_err(|_| self.stage = Stage::ChangingDirectory)?;
        }
        self.change_identity()?;
        for number in SignalSet::valid().iter() {
            let is_restored = self.plan.restores_signals && matches!(number, libc::SIGPIPE | libc::SIGXFSZ);
            if is_restored || signal::action(number).is_none() {
                signal::set_action(number, Action::Default).map_err(|error| errno_of(&error))?;
            }
        }
        signal::change_mask(libc::SIG_SETMASK, self.signal_mask).map(drop).map_err(|error| errno_of(&error))
    }

    fn arrange_descriptors(&self) -> Result<()> {
        let mut streams = self.plan.streams;
        // A source among the standard descriptors could be overwritten before its turn.
        for source in streams.iter_mut().flatten().filter(|source| **source < 3) {
            *source = control(*source, libc::F_DUPFD_CLOEXEC, 3)?;
        }
        for (target, source) in (0..).zip(streams) {
            source.map(|source| duplicate_onto(source, target, true)).transpose()?;
        }
        let mut next = 3;
        for &kept in &self.plan.kept {
            control(kept, libc::F_SETFD, 0)?;
            close_range(next..if self.plan.closes_others { kept } else { 0 });
            next = next.max(kept + 1);
        }
        close_range(next..if self.plan.closes_others { i32::MAX } else { 0 });
        Ok(())
    }

    /// The C library's own calls would change the ids of the parent's threads too.
    fn change_identity(&self) -> Result<()> {
        let plan = self.plan;
        plan.umask.map(|mask| rustix::process::umask(rustix::fs::Mode::from_bits_retain(mask)));
        plan.starts_session.then(rustix::process::setsid).transpose()?;
        plan.process_group.map(|group| super::process::set_group(0, group)).transpose()?;
        if let Some(groups) = &plan.other_groups {
            // SAFETY: the pointer and the length are those of one slice.
            checked(unsafe { libc::syscall(libc::SYS_setgroups, groups.len(), groups.as_ptr()) })?;
        }
        for (call, id) in [(libc::SYS_setregid, plan.group), (libc::SYS_setreuid, plan.user)] {
            // SAFETY: both calls take two ids.
            id.map(|id| checked(unsafe { libc::syscall(call, id, id) })).transpose()?;
        }
        Ok(())
    }

    /// The first failure that is not just a missing file, or else the last.
    fn execute(&mut self) -> Errno {
        self.stage = Stage::Executing;
        let mut worst = Errno::NOENT;
        for program in &self.plan.programs {
            // SAFETY: both arrays point into the plan's strings, and end in a null.
            let tried =
                checked(unsafe { libc::execve(program.as_ptr(), self.arguments.as_ptr(), self.environment.as_ptr()) });
            if let (Errno::NOENT | Errno::NOTDIR, Err(errno)) = (worst, tried) {
                worst = errno;
            }
        }
        worst
    }
}
