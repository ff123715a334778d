//! `str.translate` and `str.maketrans`.

use crate::object::exceptions::LookupError;
use crate::ops::native::prelude::*;
use crate::text::{Buffer, StrLike};

/// `table[code]`, or `None` for a `LookupError`.
pub fn look_up(t: &Thread, table: Value, code: u32) -> Result<Option<Value>> {
    match ops::get_optional_item(t, table, Value::small(code.into())) {
        Err(error) if error.is(&LookupError) => Ok(None),
        found => found,
    }
}

pub fn apply(t: &Thread, string: Gc<Str>, table: Value) -> Result<TextBuf> {
    // What each ASCII character that has been met becomes: another, or one of these.
    const DROPPED: u8 = 0x80;
    const OTHER: u8 = 0xff;
    let (mut out, mut rest) = (TextBuf::with_capacity(string.byte_len()), string.text());
    let (mut known, mut bytes) = ([None; 128], [OTHER; 256]);
    loop {
        let batch = &rest.as_bytes()[..rest.len().min(4096)];
        let (room, mut read, mut written) = (out.raw_mut().spare(batch.len()), 0, 0);
        for mapped in batch.iter().map(|&byte| bytes[usize::from(byte)]).take_while(|&mapped| mapped != OTHER) {
            room[written] = mapped;
            (read, written) = (read + 1, written + usize::from(mapped != DROPPED));
        }
        out.raw_mut().advance(written);
        let Some((c, len)) = rest.char_at(read) else { return Ok(out) };
        rest = rest.slice(read + len..);
        let mapped = match known.get(c as usize) {
            Some(&Some(mapped)) => mapped,
            _ => {
                t.poll()?;
                let mapped = look_up(t, table, c)?.unwrap_or(Value::small(c.into()));
                known.get_mut(c as usize).into_iter().for_each(|slot| *slot = Some(mapped));
                mapped
            }
        };
        if c < 128 {
            let ascii = mapped.as_small().and_then(|code| u8::try_from(code).ok()).filter(u8::is_ascii);
            bytes[c as usize] = ascii.unwrap_or(if mapped.is_none() { DROPPED } else { OTHER });
        }
        match (mapped.as_i64(), mapped.cast::<Str>()) {
            (Some(code @ 0..=0x10_ffff), _) => out.push_code_point(code as u32),
            (_, Some(text)) => out.push(text.text()),
            _ if mapped.is_none() => {}
            _ if mapped.is_int() => raise!(ValueError, "character mapping must be in range(0x110000)"),
            _ => raise!(TypeError, "character mapping must return integer, None or str"),
        }
    }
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
