//! Names of files and other strings of the system. They are UTF-8, with surrogates for the bytes that break it.

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;

use crate::builtins::codec::basic;
use crate::ops::native::prelude::*;

/// `os.fspath`
pub fn fspath(t: &Thread, path: Value) -> Result<Value> {
    let is_plain = |value: Value| matches!(value.kind(), Kind::Str | Kind::Bytes);
    if is_plain(path) {
        return Ok(path);
    }
    let Some(method) = path.class(t).lookup(t, name!(t, "__fspath__")).and_then(Value::not_none) else {
        raise!(TypeError, "expected str, bytes or os.PathLike object, not {}", path.type_name());
    };
    let plain = ops::call_bound(t, method, path, Arguments::default())?;
    if !is_plain(plain) {
        raise!(
            TypeError,
            "expected {}.__fspath__() to return str or bytes, not {}",
            path.type_name(),
            plain.type_name()
        );
    }
    Ok(plain)
}

/// `os.fsdecode`
pub fn decode(t: &Thread, bytes: &[u8]) -> Result<Value> {
    Ok(basic::decode_utf8(t, bytes, "surrogateescape", true)?.0.into())
}

/// A `str`, a `bytes` or a path-like object, encoded. Like a `Value`, it is a root only while on the stack.
#[derive(Clone, Copy)]
pub struct FsPath {
    pub name: &'static OsStr,
    /// The `str` or `bytes`, for errors.
    pub object: Value,
}

/// Each item of an iterable, for the system.
pub fn c_strings(t: &Thread, items: Value) -> Result<Vec<CString>> {
    scratch::try_collect(ops::collect(t, items)?.iter().map(|&item| FsPath::require(t, item).map(FsPath::to_c_string)))
}

impl FsPath {
    pub fn to_c_string(self) -> CString {
        scratch::admit(self.name.len());
        CString::new(self.name.as_bytes()).unwrap_or_default()
    }

    /// `bytes` in the type that the path was given in.
    pub fn answer(self, t: &Thread, bytes: &[u8]) -> Result<Value> {
        if self.object.kind() == Kind::Bytes { bytes.into_value(t) } else { decode(t, bytes) }
    }
}

impl FromValue for FsPath {
    fn from_value(t: &Thread, value: Value) -> Result<Option<FsPath>> {
        let object = fspath(t, value)?;
        let bytes = match object.cast::<Str>() {
            Some(string) if string.to_str().is_some() => string.as_bytes(),
            Some(string) => basic::encode_utf8(t, string, "surrogateescape")?.as_slice(),
            None => Gc::<Bytes>::require(t, object)?.as_slice(),
        };
        if bytes.contains(&0) {
            raise!(ValueError, "embedded null byte");
        }
        Ok(Some(FsPath { name: OsStr::from_bytes(bytes), object }))
    }
}
