//! The builtin types and functions, as Python sees them. Safe Rust throughout.

#![forbid(unsafe_code)]

pub mod buffer;
pub mod bytearray;
pub mod bytes;
pub mod codec;
pub mod generic_alias;
pub mod string;
pub mod int;
pub mod memoryview;
pub mod complex;
pub mod float;
pub mod numeric;
mod range;
mod slice;
mod none;
pub mod record;
mod type_arguments;
pub mod union;

use crate::object::{ClassDef, Member, classes};

/// The members of the classes that `object` declares.
static MEMBERS: &[(&ClassDef, &[&[Member]])] = &[
    (&classes::NONE, &[none::NONE]),
    (&classes::STR, &[string::STR, string::SHARED]),
    (&classes::BYTES, &[bytes::BYTES, bytes::BINARY, bytes::SHARED]),
    (&classes::INT, &[int::INT, int::OPERATORS, int::COMPARISONS]),
    (&classes::BOOL, &[int::BOOL, int::BOOL_OPERATORS]),
    (&classes::FLOAT, &[float::FLOAT, float::OPERATORS, float::COMPARISONS]),
    (&classes::COMPLEX, &[complex::COMPLEX, complex::OPERATORS, complex::COMPARISONS]),
    (&classes::RANGE, &[range::RANGE, range::COMPARISONS]),
    (&classes::SLICE, &[slice::SLICE, slice::COMPARISONS]),
    (&classes::ELLIPSIS, &[none::ELLIPSIS]),
    (&classes::NOT_IMPLEMENTED, &[none::NOT_IMPLEMENTED]),
];

pub fn members_of(class: &'static ClassDef) -> &'static [&'static [Member]] {
    MEMBERS.iter().find(|(listed, _)| listed.is(class)).map_or(&[], |&(_, members)| members)
}
