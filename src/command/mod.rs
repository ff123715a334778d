//! The `ophion` command.

mod editor;
mod options;
mod program;

use std::io::{self, Write};
use std::process::{self, ExitCode};

use crate::embed::boot;
use crate::modules::host::{Capability, Host};
use crate::object::{ThreadHandle, set_hash_seed};
use crate::os::signal::{self, Action};
use options::{HELP, Invocation, Request, USAGE};
use program::Status;

/// Calls from Python to Python use none of it, and runaway native recursion must soon reach its end.
const STACK_SIZE: usize = 16 << 20;
const USAGE_ERROR: u8 = 2;
const OUTPUT_LOST: i32 = 120;
/// What a shell reports for a process that SIGINT ended.
const INTERRUPTED: i32 = 130;

/// Does what the process's arguments ask. If that is to run Python, it ends the process rather than return.
pub fn main() -> ExitCode {
    let answer =
        |text: String| if writeln!(io::stdout(), "{text}").is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    match options::parse() {
        Ok(Request::Help) => answer(format!("{USAGE}\n\n{HELP}")),
        Ok(Request::Version) => answer(format!("Python 3.14.0 (ophion {})", env!("CARGO_PKG_VERSION"))),
        // On this thread, since the system sends signals here first, and they must interrupt Python's system calls.
        Ok(Request::Run(invocation)) => stacker::grow(STACK_SIZE, || run(*invocation)),
        Err(error) => {
            eprintln!("ophion: {error}\n{USAGE}\nTry 'ophion -h' for more information.");
            ExitCode::from(USAGE_ERROR)
        }
    }
}

/// Exits from inside the runtime, so that nothing is freed and no daemon thread is waited for.
fn run(Invocation { program, settings, config, hash_seed, max_str_digits }: Invocation) -> ExitCode {
    crate::os::memory::keep_freed_memory();
    hash_seed.inspect(|&seed| set_hash_seed(seed));
    let capabilities = vec![Capability::Files, Capability::Network, Capability::Environment, Capability::Processes];
    ThreadHandle::new(boot::new_runtime(config, Host { capabilities, settings, ..Host::default() })).inside(|t| {
        max_str_digits.inspect(|&digits| crate::builtins::int::set_max_str_digits(t, digits as usize));
        let status = program::run(t, &program);
        let is_written = boot::shut_down(t);
        if Host::of(t).settings.implementation_option("stats").is_some() {
            eprint!("{}", crate::interp::stats::report(t));
        }
        match status {
            Status::Code(code) => process::exit(if is_written { code } else { OUTPUT_LOST }),
            Status::Interrupted => {
                let _ = signal::set_action(libc::SIGINT, Action::Default).and_then(|()| signal::raise(libc::SIGINT));
                process::exit(INTERRUPTED)
            }
        }
    })
}
