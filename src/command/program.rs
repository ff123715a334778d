//! Running the program as `__main__`, and turning how it ends into an exit status.

use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Read};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::{env, fs};

use super::options::{Program, absolute};
use crate::compile::{Mode, Options};
use crate::embed::boot;
use crate::modules::builtins::{Source, compile_source, run_code};
use crate::modules::host::Host;
use crate::modules::{self, import, sys};
use crate::ops::native::prelude::*;

/// How the process is to end.
pub enum Status {
    Code(i32),
    /// By SIGINT, so that a shell which started it stops too.
    Interrupted,
}

pub fn run(t: &Thread, program: &Program) -> Status {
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
    outcome.map_or_else(|error| status_of(t, error), |()| Status::Code(0))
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
        Program::Script(path) => match t.outside(|| fs::read(path)) {
            contents if holds_modules(&contents) => {
                search_first(t, &absolute(path))?;
                run_module(Str::new(t, "__main__"), false)
            }
            contents => run_file(t, &absolute(path), contents, main),
        },
        Program::StandardInput => {
            let mut source = Vec::new();
            let read = t.outside(|| io::stdin().read_to_end(&mut source));
            run_file(t, Path::new("<stdin>"), read.map(|_| source), main)
        }
        Program::Code(source) => {
            let filename = Str::new(t, "<string>");
            let source = &dedent(source);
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

/// Whether what was read for a script is a folder, a zip archive, or a place inside an archive.
fn holds_modules(contents: &io::Result<Vec<u8>>) -> bool {
    const ARCHIVE_END: &[u8] = b"PK\x05\x06\0";
    match contents {
        Ok(bytes) => memchr::memmem::rfind(bytes, ARCHIVE_END).is_some(),
        Err(error) => matches!(error.kind(), io::ErrorKind::IsADirectory | io::ErrorKind::NotADirectory),
    }
}

/// Puts `place` first on `sys.path`, instead of the folder that it is in.
fn search_first(t: &Thread, place: &Path) -> Result<()> {
    let replaced = usize::from(!Host::of(t).settings.safe_path);
    let (path, entry) =
        (Gc::<List>::require(t, sys::require(t, name!(t, "path"))?)?, sys::os_text(t, place.as_os_str()));
    let mut entries = path.write(t);
    entries.splice(0..replaced.min(path.len()), &[entry.into()]);
    Ok(())
}

/// The code without the indentation that all of its lines share.
fn dedent(code: &OsStr) -> OsString {
    let lines = || code.as_bytes().split_inclusive(|&byte| byte == b'\n');
    let shared = |one: &[u8], other: &[u8]| {
        one.iter().zip(other).take_while(|&(one, other)| one == other && matches!(one, b' ' | b'\t')).count()
    };
    let filled = || lines().filter(|line| !line.trim_ascii().is_empty());
    let first = filled().next().unwrap_or_default();
    let margin = &first[..filled().map(|line| shared(first, line)).min().unwrap_or(0)];
    OsString::from_vec(lines().flat_map(|line| &line[shared(margin, line)..]).copied().collect())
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
fn status_of(t: &Thread, error: Error) -> Status {
    // What the program printed belongs before the report. Shutting down tells of any failure.
    let _ = sys::get(t, name!(t, "stdout")).map(|stdout| sys::flush(t, stdout));
    if !error.is(&exceptions::SystemExit) {
        let status = if error.is(&exceptions::KeyboardInterrupt) { Status::Interrupted } else { Status::Code(1) };
        return sys::print_uncaught(t, error).map_or_else(|exit| status_of(t, exit), |()| status);
    }
    Status::Code(match ops::get_attr(t, error.value(), name!(t, "code")).unwrap_or(error.value()) {
        Value::NONE => 0,
        code if code.is_int() => code.as_i64().unwrap_or(-1) as i32,
        message => {
            sys::complain(t, &format!("{}\n", text_of(t, message)));
            1
        }
    })
}
