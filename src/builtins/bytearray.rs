//! `bytearray`.

use crate::ops::native::prelude::*;

class! {
    /// A mutable sequence of bytes.
    pub static BYTEARRAY = "bytearray" for ByteArray, flags [BASE, MATCHES_SELF];
}

impl ByteArray {
    pub fn new(t: &Thread, bytes: &[u8]) -> Gc<ByteArray> {
        t.new(ByteArray::filled(t, bytes.len(), |room| room.copy_from_slice(bytes)))
    }
}
