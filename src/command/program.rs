//! Running the program as `__main__`, and turning how it ends into an exit status.

use std::io::{self, IsTerminal, Read};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{env, fs};

use super::options::{Program, absolute};
use crate::compile::{Mode, Options};
use crate::embed::boot;
use crate::modules::builtins::{Source, compile_source, run_code};
use crate::modules::host::Host;
use crate::modules::{self, import, sys};
use crate::ops::native::prelude::*;

/// What a shell reports for a process that SIGINT ended.
const INTERRUPTED: i32 = 130;

pub fn run(t: &Thread, program: &Program) -> i32 {
    let inspects = Host::of(t).settings.inspect;
    let main = match prepare(t) {
        Ok(main) => main,
        Err(error) => return status_of(t, error),
    };
    let outcome = match program {
        Program::StandardInput if inspects || io::stdin().is_terminal() => interact(t, true),
        _ if inspects => {
            let ran = execute(t, program, main).or_else(|error| sys::print_uncaught(t, error));
            ran.and_then(|()| interact(t, false))
        }
        _ => execute(t, program, main),
    };
    outcome.map_or_else(|error| status_of(t, error), |()| 0)
}

/// Starts the runtime, and returns the globals of `__main__`.
fn prepare(t: &Thread) -> Result<Gc<Dict>> {
    boot::start(t)?;
    modules::signal::install(t)?;
    let (main, settings) = (Module::new(t, "__main__")?, &Host::of(t).settings);
    main.dict.set_str(t, "__builtins__", ops::import(t, "builtins")?)?;
    import::modules(t).set_str(t, "__main__", main.into())?;
    if let Some(encoding) = env::var_os("PYTHONIOENCODING").filter(|_| !settings.ignore_environment) {
        set_stream_encoding(t, &encoding.to_string_lossy())?;
    }
    if !settings.warning_options.is_empty() {
        ops::import(t, "warnings")?;
    }
    if let Some(root) = env::var_os("VIRTUAL_ENV").filter(|_| !settings.no_site && !settings.ignore_environment) {
        add_environment(t, Path::new(&root))?;
    }
    Ok(main.dict)
}

/// `choice` is `encoding:errors`, of which either may be missing. Standard error keeps its own error handler.
fn set_stream_encoding(t: &Thread, choice: &str) -> Result<()> {
    let (encoding, errors) = choice.split_once(':').unwrap_or((choice, ""));
    for (name, errors) in [("stdin", errors), ("stdout", errors), ("stderr", "backslashreplace")] {
        let Some(stream) = sys::get(t, Name::new(t, name)) else { continue };
        let values =
            [encoding, errors].map(|text| if text.is_empty() { Value::NONE } else { Str::new(t, text).into() });
        let arguments = Arguments { values: &values, names: &[name!(t, "encoding").into(), name!(t, "errors").into()] };
        ops::call_with(t, ops::get_attr(t, stream, name!(t, "reconfigure"))?, arguments)?;
    }
    Ok(())
}

/// Puts the packages of a virtual environment on `sys.path`. Only `.pth` files are worth importing `site` for.
fn add_environment(t: &Thread, root: &Path) -> Result<()> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    for packages in entries(&root.join("lib")).map(|version| version.join("site-packages")).filter(|it| it.is_dir()) {
        let folder = sys::os_text(t, packages.as_os_str()).into();
        if entries(&packages).any(|file| file.extension().is_some_and(|extension| extension == "pth")) {
            ops::call(t, ops::import_from(t, "site", "addsitedir")?, &[folder])?;
        } else {
            ops::call_method(t, sys::require(t, name!(t, "path"))?, name!(t, "append"), &[folder])?;
        }
    }
    Ok(())
}

fn execute(t: &Thread, program: &Program, main: Gc<Dict>) -> Result<()> {
    let run_module = |name: Gc<Str>, sets_argv: bool| {
        ops::call(t, ops::import_from(t, "runpy", "_run_module_as_main")?, &[name.into(), Value::bool(sets_argv)])
            .map(drop)
    };
    match program {
        Program::Module(name) => run_module(sys::os_text(t, name), true),
        Program::Script(path) if path.is_dir() => run_module(Str::new(t, "__main__"), false),
        Program::Script(path) => run_file(t, &absolute(path), t.outside(|| fs::read(path)), main),
        Program::StandardInput => {
            let mut source = Vec::new();
            let read = t.outside(|| io::stdin().read_to_end(&mut source));
            run_file(t, Path::new("<stdin>"), read.map(|_| source), main)
        }
        Program::Code(source) => {
            let filename = Str::new(t, "<string>");
            let code = compile(t, source.as_bytes(), filename)?;
            run_code(t, code, main, main.into(), None).map(drop).inspect_err(|error| {
                if !error.is(&exceptions::SystemExit) {
                    // Without this, the traceback merely lacks its source lines.
                    let arguments = [code.into(), sys::os_text(t, source).into(), filename.into()];
                    let _ =
                        ops::import_from(t, "linecache", "_register_code").and_then(|it| ops::call(t, it, &arguments));
                }
            })
        }
    }
}

fn compile(t: &Thread, source: &[u8], filename: Gc<Str>) -> Result<Gc<Code>> {
    let options = Options { optimize: Host::of(t).settings.optimize, ..Options::new(Mode::Exec) };
    compile_source(t, Source::Encoded(source), filename, options)
}

fn run_file(t: &Thread, path: &Path, source: io::Result<Vec<u8>>, main: Gc<Dict>) -> Result<()> {
    let filename = sys::os_text(t, path.as_os_str());
    let source = source.map_err(|error| {
        let reason = text_of(t, modules::os_error::from_io(t, error).value());
        sys::complain(t, &format!("ophion: can't open file '{filename}': {reason}\n"));
        ops::instantiate_error(t, &exceptions::SystemExit, &[Value::small(super::USAGE_ERROR.into())])
    })?;
    main.set_str(t, "__file__", filename.into())?;
    main.set_str(t, "__cached__", Value::NONE)?;
    run_code(t, compile(t, &source, filename)?, main, main.into(), None).map(drop)
}

fn interact(t: &Thread, has_banner: bool) -> Result<()> {
    let has_banner = Value::bool(has_banner && !Host::of(t).settings.quiet);
    let has_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    let edit_line = if has_terminal { super::editor::function(t)? } else { Value::NONE };
    ops::call(t, ops::import_from(t, "_prompt", "interact")?, &[has_banner, edit_line]).map(drop)
}

fn text_of(t: &Thread, value: Value) -> String {
    ops::str(t, value).map(|text| text.to_string()).unwrap_or_default()
}

/// Reports the error that ended the program.
fn status_of(t: &Thread, error: Error) -> i32 {
    // What the program printed belongs before the report. Shutting down tells of any failure.
    let _ = sys::get(t, name!(t, "stdout")).map(|stdout| sys::flush(t, stdout));
    if !error.is(&exceptions::SystemExit) {
        let status = if error.is(&exceptions::KeyboardInterrupt) { INTERRUPTED } else { 1 };
        return sys::print_uncaught(t, error).map_or_else(|exit| status_of(t, exit), |()| status);
    }
    match ops::get_attr(t, error.value(), name!(t, "code")).unwrap_or(error.value()) {
        Value::NONE => 0,
        code if code.is_int() => code.as_i64().unwrap_or(-1) as i32,
        message => {
            sys::complain(t, &format!("{}\n", text_of(t, message)));
            1
        }
    }
}
