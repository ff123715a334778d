//! `memoryview`.

use super::buffer::View;
use crate::ops::native::prelude::*;

class! {
    /// A view of the bytes of another object, which copies none of them.
    pub static MEMORYVIEW = "memoryview" for View, flags [WEAK, SEQUENCE];
}
