//! `_posixsubprocess`: starting a child for `subprocess`.

use super::path::{self, FsPath};
use super::posix::files::Id;
use super::posix::{environment, process};
use super::system::Fd;
use crate::ops::native::prelude::*;
use crate::os::spawn::{Plan, Stage};

pub static MODULE: ModuleDef = ModuleDef {
    name: "_posixsubprocess",
    doc: "Starts the child processes of the subprocess module.",
    members: &[FUNCTIONS],
    ..ModuleDef::EMPTY
};

functions! { FUNCTIONS:
    /// Start the first program that can be run, and return the child's id. A failure is written to `errpipe_write`.
    fn fork_exec(
        t, args: Value, executable_list: Value, close_fds: bool, pass_fds: Gc<Tuple>, cwd: Option<FsPath>, env: Value,
        p2cread: i32, p2cwrite: i32, c2pread: i32, c2pwrite: i32, errread: i32, errwrite: i32, errpipe_read: i32,
        errpipe_write: Fd, restore_signals: bool, call_setsid: bool, pgid_to_set: i32, gid: Option<Id>,
        extra_groups: Option<Gc<List>>, uid: Option<Id>, child_umask: i32, preexec_fn: Value, /
    ) -> Result<i32> {
        if !preexec_fn.is_none() {
            raise!(RuntimeError, "preexec_fn is not supported: use start_new_session, process_group, user or umask");
        }
        let kept = pass_fds.iter().map(|fd| i32::require(t, fd)).collect::<Result<Vec<_>>>()?;
        if !kept.is_sorted_by(|a, b| a < b) || kept.first().is_some_and(|&lowest| lowest < 0) {
            raise!(ValueError, "bad value(s) in fds_to_keep");
        }
        let plan = Plan {
            environment: env.not_none().map_or_else(|| environment::for_child(t), |env| path::c_strings(t, env))?,
            directory: cwd.map(FsPath::to_c_string),
            streams: [p2cread, c2pwrite, errwrite].map(|fd| (fd >= 0).then_some(fd)),
            kept: kept.into_iter().filter(|&fd| fd != errpipe_write.0).collect(),
            closes_others: close_fds,
            restores_signals: restore_signals,
            starts_session: call_setsid,
            process_group: (pgid_to_set >= 0).then_some(pgid_to_set),
            user: uid.and_then(|id| id.0),
            group: gid.and_then(|id| id.0),
            other_groups: extra_groups.map(|groups| group_numbers(t, groups)).transpose()?,
            umask: child_umask.try_into().ok(),
            ..Plan::new(path::c_strings(t, executable_list)?, path::c_strings(t, args)?)
        };
        let child = process::start(t, &plan)?;
        if let Some((stage, errno)) = child.failure {
            let remark = match stage {
                Stage::Preparing => "noexec",
                Stage::ChangingDirectory => "noexec:chdir",
                Stage::Executing => "",
            };
            rustix::io::write(errpipe_write, format!("OSError:{:x}:{remark}", errno.raw_os_error()).as_bytes())?;
        }
        Ok(child.id)
    }
}

fn group_numbers(t: &Thread, groups: Gc<List>) -> Result<Vec<u32>> {
    groups.iter().map(|group| u32::require(t, group).map_err(|_| error!(ValueError, "invalid group id"))).collect()
}
