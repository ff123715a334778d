//! `print`, `input` and `breakpoint`.

use crate::modules::sys;
use crate::ops::native::prelude::*;

functions! { pub FUNCTIONS:
    /// Write the values to a stream, sys.stdout by default, with sep between them and end after them.
    fn print(
        t, *args, sep: Option<Value> = None, end: Option<Value> = None, file: Option<Value> = None, flush: bool = false
    ) -> Result<()> {
        let file = file.and_then(Value::not_none).map_or_else(|| sys::require(t, name!(t, "stdout")), Ok)?;
        if file.is_none() {
            return Ok(());
        }
        let (sep, end) = (delimiter("sep", sep, name!(t, " "))?, delimiter("end", end, name!(t, "\n"))?);
        print_to(t, file, args, sep, end)?;
        if flush { sys::flush(t, file) } else { Ok(()) }
    }

    /// Write the prompt, then read a line from standard input and return it without its newline.
    fn input(t, prompt: Option<Value> = None, /) -> Result<Value> { read_line(t, prompt) }

    /// Call sys.breakpointhook(), which by default starts the debugger.
    fn breakpoint(t, ..arguments) -> Result<Value> {
        ops::call_with(t, sys::require(t, name!(t, "breakpointhook"))?, arguments)
    }
}

fn delimiter(parameter: &str, given: Option<Value>, default: Name) -> Result<Gc<Str>> {
    let Some(given) = given.and_then(Value::not_none) else { return Ok(default.string()) };
    given.cast().ok_or_else(|| error!(TypeError, "{parameter} must be None or a string, not {}", given.type_name()))
}

fn print_to(t: &Thread, file: Value, values: &[Value], sep: Gc<Str>, end: Gc<Str>) -> Result<()> {
    let (write, receiver) = ops::get_method(t, file, name!(t, "write"))?;
    let write = |text: Gc<Str>| match receiver {
        Some(file) => ops::call(t, write, &[file, text.into()]).map(drop),
        None => ops::call(t, write, &[text.into()]).map(drop),
    };
    for (index, &value) in values.iter().enumerate() {
        if index > 0 {
            write(sep)?;
        }
        write(ops::str(t, value)?)?;
    }
    write(end)
}

fn read_line(t: &Thread, prompt: Option<Value>) -> Result<Value> {
    let stream = |name| sys::get(t, name).ok_or_else(|| error!(RuntimeError, "lost sys.{name}"));
    let (input, output, errors) =
        (stream(name!(t, "stdin"))?, stream(name!(t, "stdout"))?, stream(name!(t, "stderr"))?);
    // A stream that cannot be flushed does not stop the reading.
    let _ = sys::flush(t, errors);
    if let Some(prompt) = prompt {
        sys::write(t, output, ops::str(t, prompt)?)?;
    }
    let _ = sys::flush(t, output);
    let line = ops::call_method(t, input, name!(t, "readline"), &[])?;
    let content = line.cast::<Str>().map(|text| text.as_bytes()).or_else(|| line.cast().map(Gc::<Bytes>::as_slice));
    match content {
        None => raise!(TypeError, "object.readline() returned non-string"),
        Some([]) => raise!(EOFError, "EOF when reading a line"),
        Some([.., b'\n']) => ops::get_slice(t, line, Value::NONE, Value::small(-1)),
        Some(_) => Ok(line),
    }
}
