//! What `os.path` works out from the text of a path alone.

use crate::modules::path;
use crate::ops::native::prelude::*;

functions! { pub FUNCTIONS:
    /// Return the path without repeated slashes, and with each `.` and `..` resolved.
    fn _path_normpath(t, path: Value) -> Result<Value> {
        let path = path::fspath(t, path)?;
        Ok(respell(t, path, &normalize(bytes_of(path))))
    }

    /// Split a path into a drive, which is always empty, a root and the rest.
    fn _path_splitroot_ex(t, p: Value) -> Result<(Value, Value, Value)> {
        let path = path::fspath(t, p)?;
        let (root, rest) = split_root(bytes_of(path));
        Ok((respell(t, path, b""), respell(t, path, root), respell(t, path, rest)))
    }
}

fn bytes_of<'a>(path: Value) -> &'a [u8] {
    let text = path.cast::<Str>().map(|text| text.as_bytes());
    text.or_else(|| path.cast().map(Gc::<Bytes>::as_slice)).unwrap_or_default()
}

/// `bytes` in the type of `path`, from which they were cut at slashes.
fn respell(t: &Thread, path: Value, bytes: &[u8]) -> Value {
    if path.kind() == Kind::Str { Str::new(t, Text::from_encoded(bytes)).into() } else { Bytes::new(t, bytes).into() }
}

/// POSIX lets exactly two slashes mean something other than one.
fn split_root(path: &[u8]) -> (&[u8], &[u8]) {
    path.split_at(match path {
        [b'/', b'/', b'/', ..] => 1,
        [b'/', b'/', ..] => 2,
        [b'/', ..] => 1,
        _ => 0,
    })
}

fn normalize(path: &[u8]) -> Vec<u8> {
    let (root, rest) = split_root(path);
    let mut normal = scratch::with_capacity(path.len().max(1));
    normal.extend_from_slice(root);
    // Before this are only the root and the leading `..`s, which a later one cannot undo.
    let mut floor = root.len();
    for part in rest.split(|&byte| byte == b'/') {
        match part {
            b"" | b"." => {}
            b".." if normal.len() > floor || !root.is_empty() => {
                normal.truncate(floor + normal[floor..].iter().rposition(|&byte| byte == b'/').unwrap_or(0));
            }
            _ => {
                normal.extend((normal.len() > root.len()).then_some(b'/'));
                normal.extend_from_slice(part);
                floor = if part == b".." { normal.len() } else { floor };
            }
        }
    }
    normal.extend(normal.is_empty().then_some(b'.'));
    normal
}
