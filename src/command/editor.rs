//! Line editing and history for the interactive prompt.

use std::cell::RefCell;
use std::env;
use std::path::PathBuf;

use rustyline::error::ReadlineError;
use rustyline::{Cmd, DefaultEditor, KeyEvent};

use crate::ops::native::prelude::*;

functions! { FUNCTIONS:
    /// Show the prompt, and return the line that the user enters.
    fn edit_line(t, prompt: &str, /) -> Result<String> {
        t.outside(|| read(prompt)).map_err(|error| match error {
            ReadlineError::Eof => Error::with_args(t, &exceptions::EOFError, &[]),
            ReadlineError::Interrupted => Error::with_args(t, &exceptions::KeyboardInterrupt, &[]),
            other => error!(OSError, "cannot read from the terminal: {other}"),
        })
    }
}

/// `edit_line`, for Python to call.
pub fn function(t: &Thread) -> Result<Value> {
    FUNCTIONS[0].unbound(t, Value::NONE)
}

fn history_file() -> PathBuf {
    env::home_dir().unwrap_or_default().join(".ophion_history")
}

/// The prompt works on without a history file that cannot be read or written.
fn read(prompt: &str) -> rustyline::Result<String> {
    thread_local!(static EDITOR: RefCell<Option<DefaultEditor>> = const { RefCell::new(None) });
    EDITOR.with_borrow_mut(|slot| {
        let editor = slot.take().map_or_else(open, Ok)?;
        let editor = slot.insert(editor);
        let line = editor.readline(prompt)?;
        if editor.add_history_entry(&line)? {
            let _ = editor.append_history(&history_file());
        }
        Ok(line)
    })
}

fn open() -> rustyline::Result<DefaultEditor> {
    let mut editor = DefaultEditor::new()?;
    editor.bind_sequence(KeyEvent::from('\t'), Cmd::Insert(1, "    ".into()));
    let _ = editor.load_history(&history_file());
    Ok(editor)
}
