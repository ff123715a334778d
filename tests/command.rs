//! The command's options, exit codes and error output.

#![cfg(feature = "cli")]

use std::fs;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

#[derive(Debug, PartialEq)]
struct Outcome {
    status: i32,
    out: String,
    err: String,
}

/// A folder of files in which to run the command.
struct Project {
    folder: PathBuf,
    variables: Vec<(&'static str, &'static str)>,
    input: &'static str,
}

impl Project {
    /// Named after the running test.
    fn with(files: &[(&str, &str)]) -> Project {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(std::thread::current().name().unwrap());
        fs::create_dir_all(&folder).unwrap();
        for (name, contents) in files {
            fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
            fs::write(folder.join(name), contents).unwrap();
        }
        Project { folder: folder.canonicalize().unwrap(), variables: Vec::new(), input: "" }
    }

    fn file(self, name: &str, contents: &[u8]) -> Project {
        fs::write(self.folder.join(name), contents).unwrap();
        self
    }

    fn variable(mut self, name: &'static str, value: &'static str) -> Project {
        self.variables.push((name, value));
        self
    }

    fn input(self, input: &'static str) -> Project {
        Project { input, ..self }
    }

    fn run(&self, arguments: &[&str]) -> Outcome {
        self.run_into(Stdio::piped(), arguments)
    }

    /// The folder's path reads as `HERE` in the output.
    fn run_into(&self, out: impl Into<Stdio>, arguments: &[&str]) -> Outcome {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ophion"));
        command.args(arguments).current_dir(&self.folder).env_clear().envs(self.variables.clone());
        let mut child = command.stdin(Stdio::piped()).stdout(out).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(self.input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().replace(self.folder.to_str().unwrap(), "HERE");
        Outcome {
            status: output.status.code().unwrap_or_else(|| -output.status.signal().unwrap()),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

fn run(arguments: &[&str]) -> Outcome {
    Project::with(&[]).run(arguments)
}

fn prints(out: &str) -> Outcome {
    Outcome { status: 0, out: out.into(), err: String::new() }
}

fn fails(status: i32, err: &str) -> Outcome {
    Outcome { status, out: String::new(), err: err.into() }
}

const WHERE_AM_I: &str = "import sys; print(__name__, sys.argv, repr(sys.path[0]))";

#[test]
fn each_way_to_name_a_program_sets_the_arguments_and_the_path() {
    let project = Project::with(&[("app/tool.py", WHERE_AM_I), ("app/__main__.py", WHERE_AM_I)]);
    assert_eq!(project.run(&["app/tool.py", "-h"]), prints("__main__ ['app/tool.py', '-h'] 'HERE/app'\n"));
    assert_eq!(project.run(&["app", "x"]), prints("__main__ ['app', 'x'] 'HERE/app'\n"));
    assert_eq!(project.run(&["-m", "app.tool", "-V"]), prints("__main__ ['HERE/app/tool.py', '-V'] 'HERE'\n"));
    assert_eq!(project.run(&["-Bc", WHERE_AM_I, "--", "x"]), prints("__main__ ['-c', '--', 'x'] ''\n"));
    assert_eq!(project.input(WHERE_AM_I).run(&["-", "x"]), prints("__main__ ['-', 'x'] ''\n"));
}

#[test]
fn version_and_help_are_printed() {
    assert_eq!(run(&["-V"]), prints(&format!("Python 3.14.0 (ophion {})\n", env!("CARGO_PKG_VERSION"))));
    assert!(run(&["--help"]).out.starts_with("usage: ophion"));
}

#[test]
fn a_bad_command_line_is_explained() {
    for (arguments, explanation) in [
        (&["-Z"][..], "invalid option '-Z'"),
        (&["-c"], "missing argument for option '-c'"),
        (&["-X", "gcstress=often", "-c", ""], "-X gcstress must be a number"),
        (&["absent.py"], "can't open file 'HERE/absent.py': [Errno 2] No such file or directory"),
    ] {
        let outcome = run(arguments);
        assert!(outcome.status == 2 && outcome.err.contains(explanation), "{outcome:?}");
    }
}

#[test]
fn code_on_the_command_line_may_be_indented() {
    assert_eq!(run(&["-c", "\n    if 1:\n        print(2)\n  "]), prints("2\n"));
}

#[test]
fn a_zip_archive_runs_its_main_module() {
    let project = Project::with(&[("app/__main__.py", "import helper"), ("app/helper.py", "print(__file__)")]);
    assert_eq!(project.run(&["-m", "zipapp", "app"]), prints(""));
    assert_eq!(project.run(&["app.pyz"]), prints("HERE/app.pyz/helper.py\n"));
    assert_eq!(project.run(&["-I", "app"]), prints("HERE/app/helper.py\n"));
}

#[test]
fn system_exit_chooses_the_status() {
    assert_eq!(run(&["-c", "raise SystemExit"]), prints(""));
    assert_eq!(run(&["-c", "import sys; sys.exit(7)"]), fails(7, ""));
    assert_eq!(run(&["-c", "exit(3)"]), fails(3, ""));
    assert_eq!(run(&["-c", "raise SystemExit('no good')"]), fails(1, "no good\n"));
    assert_eq!(run(&["-c", "raise KeyboardInterrupt"]).status, -libc::SIGINT);
}

#[test]
fn a_traceback_shows_the_source_and_hides_the_import_machinery() {
    let project = Project::with(&[("main.py", "import helper\n"), ("helper.py", "total = 1\nprint(totl)\n")]);
    let expected = "\
Traceback (most recent call last):
  File \"HERE/main.py\", line 1, in <module>
    import helper
  File \"HERE/helper.py\", line 2, in <module>
    print(totl)
          ^^^^
NameError: name 'totl' is not defined. Did you mean: 'total'?
";
    assert_eq!(project.run(&["main.py"]), fails(1, expected));
}

#[test]
fn a_traceback_shows_the_source_of_the_embedded_library() {
    let outcome = run(&["-c", "import json; json.loads('{')"]);
    assert!(
        outcome.err.contains("json.loads('{')") && outcome.err.contains("_default_decoder.decode(s)"),
        "{outcome:?}"
    );
}

#[test]
fn a_traceback_is_printed_without_the_traceback_module() {
    let expected = "Traceback (most recent call last):\n  File \"<string>\", line 1, in <module>\nKeyError: 1\n";
    assert_eq!(run(&["-c", "import sys; sys.modules['traceback'] = None; {}[1]"]), fails(1, expected));
}

#[test]
fn a_syntax_error_shows_the_file_the_line_and_a_caret() {
    let expected =
        "  File \"HERE/bad.py\", line 2\n    return x\n    ^^^^^^^^\nSyntaxError: 'return' outside function\n";
    assert_eq!(Project::with(&[("bad.py", "x = 1\nreturn x\n")]).run(&["bad.py"]), fails(1, expected));
}

#[test]
fn source_runs_however_it_was_saved() {
    let plain = "def größe():\n    return '''é\nb''' + \\\n        'c'\nprint(ascii(größe()))\n";
    let latin_1 = |text: String| text.chars().map(|letter| letter as u8).collect::<Vec<_>>();
    for source in [
        plain.into(),
        format!("\u{feff}{plain}").into_bytes(),
        plain.replace('\n', "\r\n").into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.replace("    ", "\t").into_bytes(),
        plain.trim_end().into(),
        format!("\x0c\n{plain}  ").into_bytes(),
        latin_1(format!("# -*- coding: latin-1 -*-\n{plain}")),
        latin_1(format!("#!/usr/bin/env python\r\n# vim: set fileencoding=cp1252 :\r\n{plain}")),
    ] {
        let project = Project::with(&[]).file("prüfung 1.py", &source);
        for arguments in [&["prüfung 1.py"][..], &["-m", "prüfung 1"]] {
            assert_eq!(project.run(arguments), prints("'\\xe9\\nbc'\n"), "{}", source.escape_ascii());
        }
    }
}

#[test]
fn unreadable_source_is_a_syntax_error_at_its_line() {
    for (source, cause) in [
        (&b"x = 1\ny = '\xe9'\n"[..], "Non-UTF-8 code starting with '\\xe9'"),
        (b"# coding: ascii\ny = '\xe9'\n", "can't decode byte 0xe9"),
        (b"x = 1\r\ny = \0\r\n", "null bytes"),
    ] {
        let Outcome { status, err, .. } = Project::with(&[]).file("bad.py", source).run(&["bad.py"]);
        let names_the_place = err.starts_with("  File \"HERE/bad.py\", line 2\n");
        assert!(status == 1 && names_the_place && err.contains("SyntaxError: ") && err.contains(cause), "{err}");
    }
}

#[test]
fn output_that_cannot_be_written_fails_the_run() {
    let project = Project::with(&[]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let outcome = project.run_into(writer, &["-c", "while True: print('more')"]);
    assert!(outcome.status != 0 && outcome.err.contains("BrokenPipeError: [Errno 32]"), "{outcome:?}");

    // The line is still in the buffer when the program ends.
    let outcome = project.run_into(fs::File::create("/dev/full").unwrap(), &["-c", "print('all')"]);
    assert!(outcome.status == 120 && outcome.err.contains("OSError: [Errno 28]"), "{outcome:?}");
}

#[test]
fn an_unclosed_file_is_written_however_the_program_ends() {
    let project = Project::with(&[]);
    for ending in ["pass", "1 / 0", "sys.exit(3)", "os._exit(0)"] {
        let program = format!("import os, sys; open('kept', 'w').write(sys.argv[1]); {ending}");
        project.run(&["-c", &program, ending]);
        assert_eq!(fs::read_to_string(project.folder.join("kept")).unwrap(), ending);
    }
    assert!(project.run(&["-c", "open('/dev/full', 'w').write('lost')"]).err.contains("OSError: [Errno 28]"));
}

#[test]
fn the_script_s_folder_and_pythonpath_shadow_the_library() {
    let files =
        [("main.py", "import glob, shlex"), ("glob.py", "print('beside')"), ("extra/shlex.py", "print('extra')")];
    let project = Project::with(&files).variable("PYTHONPATH", "extra");
    assert_eq!(project.run(&["main.py"]), prints("beside\nextra\n"));
    assert_eq!(project.run(&["-E", "main.py"]), prints("beside\n"));
    assert_eq!(project.run(&["-I", "main.py"]), prints(""));
    assert!(!project.folder.join("__pycache__").exists());
}

#[test]
fn an_active_virtual_environment_is_searched() {
    let project = Project::with(&[("env/lib/python3.14/site-packages/added.py", "print('found')")]);
    let project = project.variable("VIRTUAL_ENV", "env");
    assert_eq!(project.run(&["-c", "import added"]), prints("found\n"));
    assert!(project.run(&["-S", "-c", "import added"]).err.ends_with("No module named 'added'\n"));
}

#[test]
fn a_c_extension_says_why_it_cannot_load() {
    let outcome = Project::with(&[("fast.abi3.so", "")]).run(&["-c", "import fast"]);
    assert!(outcome.err.ends_with("cannot load 'fast': it is a C extension, and ophion has no C API\n"), "{outcome:?}");
}

#[test]
fn a_hash_seed_fixes_the_hashes() {
    let hash = |seed| Project::with(&[]).variable("PYTHONHASHSEED", seed).run(&["-c", "print(hash('text'))"]);
    assert_eq!(hash("1"), hash("1"));
    assert_ne!(hash("1"), hash("2"));
    assert_eq!(hash("-1").status, 2);
}

#[test]
fn the_encoding_of_the_streams_can_be_chosen() {
    let project = Project::with(&[]).variable("PYTHONIOENCODING", "ascii:replace");
    assert_eq!(project.run(&["-c", "print('café')"]), prints("caf?\n"));
}

#[test]
fn options_reach_the_program() {
    assert_eq!(run(&["-O", "-c", "assert False; print(__debug__)"]), prints("False\n"));
    assert_eq!(run(&["-X", "a=b", "-Xc", "-c", "import sys; print(sys._xoptions)"]), prints("{'a': 'b', 'c': True}\n"));
    assert_eq!(run(&["-u", "-c", "import os; print('kept'); os._exit(0)"]), prints("kept\n"));
    assert_eq!(run(&["-W", "error", "-c", "import warnings; warnings.warn('stop')"]).status, 1);
    assert_eq!(
        run(&["-X", "nospecialize", "-X", "gcstress=5", "-c", "print(sum([i for i in range(99)]))"]),
        prints("4851\n")
    );
}

#[test]
fn the_prompt_takes_several_lines_and_survives_errors() {
    let outcome =
        Project::with(&[]).input("def f():\n    y = x\n    return y\n\n1 / 0\nf() + 1\n").run(&["-i", "-c", "x = 41"]);
    assert_eq!((outcome.status, &*outcome.out), (0, "42\n"));
    assert!(
        outcome.err.starts_with(">>> ... ... ... >>> ") && outcome.err.contains("ZeroDivisionError"),
        "{outcome:?}"
    );
}

#[test]
fn shutting_down_waits_for_threads_then_runs_handlers_and_finalizers() {
    let program = "\
import atexit, threading
class Mortal:
    def __del__(self): print('finalizer')
mortal = Mortal()
atexit.register(print, 'handler')
threading.Thread(target=threading.Event().wait, daemon=True).start()
threading.Thread(target=lambda: (threading.main_thread().join(), print('thread'))).start()
";
    assert_eq!(run(&["-c", program]), prints("thread\nhandler\nfinalizer\n"));
}
