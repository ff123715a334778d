//! `str.translate` and `str.maketrans`.

use crate::object::exceptions::LookupError;
use crate::ops::native::prelude::*;

/// `table[code]`, or `None` for a `LookupError`.
pub fn look_up(t: &Thread, table: Value, code: u32) -> Result<Option<Value>> {
    match ops::get_optional_item(t, table, Value::small(code.into())) {
        Err(error) if error.is(&LookupError) => Ok(None),
        found => found,
    }
}

pub fn apply(t: &Thread, string: Gc<Str>, table: Value) -> Result<TextBuf> {
    let mut out = TextBuf::with_capacity(string.byte_len());
    let mut known = [None; 128];
    for c in string.text().code_points() {
        let mapped = match known.get(c as usize) {
            Some(&Some(mapped)) => mapped,
            _ => {
                t.poll()?;
                let mapped = look_up(t, table, c)?.unwrap_or(Value::small(c.into()));
                known.get_mut(c as usize).into_iter().for_each(|slot| *slot = Some(mapped));
                mapped
            }
        };
        match (mapped.as_i64(), mapped.cast::<Str>()) {
            (Some(code @ 0..=0x10_ffff), _) => out.push_code_point(code as u32),
            (_, Some(text)) => out.push(text.text()),
            _ if mapped.is_none() => {}
            _ if mapped.is_int() => raise!(ValueError, "character mapping must be in range(0x110000)"),
            _ => raise!(TypeError, "character mapping must return integer, None or str"),
        }
    }
    Ok(out)
}

fn codes(text: Text) -> impl Iterator<Item = Value> {
    text.code_points().map(|c| Value::small(c.into()))
}

pub fn table_from_dict(t: &Thread, source: Value) -> Result<Gc<Dict>> {
    let Some(source) = source.exact::<Dict>() else {
        raise!(TypeError, "if you give only one argument to maketrans it must be a dict");
    };
    let table = Dict::new(t);
    for (key, value) in source.copy(t).iter() {
        let code = match key.cast::<Str>() {
            Some(key) => codes(key.text()).next().filter(|_| key.len() == 1),
            None if key.is_int() => Some(key),
            None => raise!(TypeError, "keys in translate table must be strings or integers"),
        };
        table.set(
            t,
            code.ok_or_else(|| error!(ValueError, "string keys in translate table must be of length 1"))?,
            value,
        )?;
    }
    Ok(table)
}

pub fn table_from_strings(t: &Thread, from: Value, to: Gc<Str>, dropped: Text) -> Result<Gc<Dict>> {
    let Some(from) = from.cast::<Str>() else {
        raise!(TypeError, "first maketrans argument must be a string if there is a second argument");
    };
    if from.len() != to.len() {
        raise!(ValueError, "the first two maketrans arguments must have equal length");
    }
    let table = Dict::new(t);
    let mut pairs = codes(from.text()).zip(codes(to.text())).chain(codes(dropped).map(|code| (code, Value::NONE)));
    pairs.try_for_each(|(key, value)| table.set(t, key, value))?;
    Ok(table)
}
