//! The builtin functions that ask something of one object.

use super::run::current_locals;
use crate::builtins::buffer::BytesLike;
use crate::ops::native::prelude::*;

functions! { pub FUNCTIONS:
    /// The attribute of that name. If there is none, default if it is given, or else AttributeError.
    fn getattr(t, object: Value, name: Name, default: Option<Value> = None, /) -> Result<Value> {
        match default {
            Some(default) => Ok(ops::get_optional_attr(t, object, name)?.unwrap_or(default)),
            None => ops::get_attr(t, object, name),
        }
    }

    /// Whether getting the attribute succeeds, rather than raise AttributeError.
    fn hasattr(t, obj: Value, name: Name, /) -> Result<bool> { Ok(ops::get_optional_attr(t, obj, name)?.is_some()) }
    /// Assign to the attribute of that name.
    fn setattr(t, obj: Value, name: Name, value: Value, /) -> Result<()> { ops::set_attr(t, obj, name, value) }
    /// Delete the attribute of that name.
    fn delattr(t, obj: Value, name: Name, /) -> Result<()> { ops::delete_attr(t, obj, name) }

    /// Whether the object is an instance of the class, or of any in a tuple or union of classes.
    fn isinstance(t, obj: Value, class_or_tuple: Value, /) -> Result<bool> { ops::is_instance(t, obj, class_or_tuple) }
    /// Whether cls is, or derives from, the class or any in a tuple or union of classes.
    fn issubclass(t, cls: Value, class_or_tuple: Value, /) -> Result<bool> { ops::is_subclass(t, cls, class_or_tuple) }
    /// Whether the object can be called.
    fn callable(t, obj: Value, /) -> bool { ops::is_callable(t, obj) }

    /// Text that shows the object, often as an expression that would make it.
    fn repr(t, obj: Value, /) -> Result<Gc<Str>> { ops::repr(t, obj) }
    /// As repr(), with escapes for all that is not ASCII.
    fn ascii(t, obj: Value, /) -> Result<Gc<Str>> { ops::ascii(t, obj) }
    /// What the value's __format__ makes of format_spec.
    fn format(t, value: Value, format_spec: Gc<Str> = Str::new(t, ""), /) -> Result<Gc<Str>> {
        ops::format(t, value, Some(format_spec))
    }

    /// The string of one character with that code point.
    fn chr(t, i: Clamped, /) -> Result<Gc<Str>> {
        match i.0 {
            code_point @ 0..=0x10_ffff => Ok(Str::from_code_point(t, code_point as u32)),
            _ => raise!(ValueError, "chr() arg not in range(0x110000)"),
        }
    }

    /// The code point of a string of one character, or the value of a single byte.
    fn ord(t, character: Value, /) -> Result<u32> { code_point_of(t, character) }
    /// The hash of the object. Equal objects have equal hashes.
    fn hash(t, obj: Value, /) -> Result<i64> { ops::hash(t, obj) }
    /// A number that no other object has while this one lives.
    fn id(t, obj: Value, /) -> u64 { obj.bits() }

    /// The sorted names of the object's attributes, or of the local variables.
    fn dir(t, object: Option<Value> = None, /) -> Result<Gc<List>> {
        let names = match object {
            Some(object) => ops::call_special(t, object, name!(t, "__dir__"), &[])?,
            None => Some(ops::call_method(t, current_locals(t)?, name!(t, "keys"), &[])?),
        };
        let names = names.ok_or_else(|| error!(TypeError, "object does not provide __dir__"))?;
        let names = ops::collect(t, names)?.into_list();
        ops::call_method(t, names.into(), name!(t, "sort"), &[]).map(|_| names)
    }

    /// The object's __dict__, or locals().
    fn vars(t, object: Option<Value> = None, /) -> Result<Value> {
        let Some(object) = object else { return current_locals(t) };
        let dict = ops::get_optional_attr(t, object, name!(t, "__dict__"))?;
        dict.ok_or_else(|| error!(TypeError, "vars() argument must have __dict__ attribute"))
    }
}

#[inline]
fn code_point_of(t: &Thread, character: Value) -> Result<u32> {
    let (len, first) = if let Some(string) = character.cast::<Str>() {
        (string.len(), string.text().code_points().next())
    } else {
        if character.kind() != Kind::Bytes && character.cast::<ByteArray>().is_none() {
            raise!(TypeError, "ord() expected string of length 1, but {} found", character.type_name());
        }
        BytesLike::peek(t, character, |bytes| (bytes.len(), bytes.first().map(|&byte| byte.into())))?
    };
    first
        .filter(|_| len == 1)
        .ok_or_else(|| error!(TypeError, "ord() expected a character, but string of length {len} found"))
}
