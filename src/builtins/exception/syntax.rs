//! `SyntaxError`

use super::{init, set_slots, slot};
use crate::object::exceptions::SyntaxError;
use crate::ops::native::prelude::*;

const DETAILS: [&str; 7] = ["filename", "lineno", "offset", "text", "end_lineno", "end_offset", "_metadata"];

fn set_details(t: &Thread, this: Gc<Exception>, details: &[Value]) -> Result<()> {
    match details.len() {
        given @ ..=3 => raise!(TypeError, "function takes at least 4 arguments ({given} given)"),
        5 => raise!(TypeError, "end_offset must be provided when end_lineno is provided"),
        given @ 8.. => raise!(TypeError, "function takes at most 7 arguments ({given} given)"),
        _ => {}
    }
    for (at, name) in DETAILS.into_iter().enumerate() {
        set_slots(t, &SyntaxError, this, [(name, details.get(at).copied())]);
    }
    Ok(())
}

methods! { pub SYNTAX_ERROR:
    fn __init__(t, this: Gc<Exception>, ..arguments) -> Result<()> {
        let args = init(t, this, arguments)?;
        args.first().inspect(|&&message| set_slots(t, &SyntaxError, this, [("msg", Some(message))]));
        if let [_, details] = *args { set_details(t, this, &ops::collect(t, details)?) } else { Ok(()) }
    }

    fn __str__(t, this: Gc<Exception>) -> Result<TextBuf> {
        let [message, path, line] = ["msg", "filename", "lineno"].map(|name| slot(t, &SyntaxError, this, name));
        let path = path.and_then(Value::cast::<Str>).map(|path| path.to_string());
        let file = path.as_deref().and_then(|path| path.rsplit('/').next());
        let line = line.filter(|line| line.exact_kind() == Kind::Int).map(|line| line.as_i64().unwrap_or(-1));
        let place = match (file, line) {
            (Some(file), Some(line)) => format!(" ({file}, line {line})"),
            (Some(file), None) => format!(" ({file})"),
            (None, Some(line)) => format!(" (line {line})"),
            (None, None) => String::new(),
        };
        let mut out = TextBuf::new();
        out.push(ops::str(t, message.unwrap_or(Value::NONE))?.text());
        out.push(place.as_str());
        Ok(out)
    }
}
