//! The `ophion` command.

fn main() -> std::process::ExitCode {
    ophion::command::main()
}
