//! The builtin types and functions, as Python sees them. Safe Rust throughout.

#![forbid(unsafe_code)]

pub mod buffer;
pub mod bytearray;
pub mod bytes;
pub mod codec;
pub mod generic_alias;
pub mod string;
pub mod class;
pub mod codec;
pub mod descriptor;
pub mod frame;
mod function;
pub mod mapping_proxy;
mod module;
pub mod namespace;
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
    (&classes::OBJECT, &[class::OBJECT, class::PICKLING]),
    (&classes::TYPE, &[class::TYPE, class::ATTRIBUTES, class::ANNOTATIONS]),
    (&classes::SUPER, &[class::SUPER, descriptor::GET]),
    (&classes::PROPERTY, &[descriptor::PROPERTY, descriptor::GET, descriptor::SET]),
    (&classes::CLASS_METHOD, &[descriptor::CLASS_METHOD, descriptor::WRAPPER, descriptor::GET, class::INSTANCE_DICT]),
    (&classes::STATIC_METHOD, &[descriptor::STATIC_METHOD, descriptor::WRAPPER, descriptor::GET, class::INSTANCE_DICT]),
    (&classes::MEMBER_DESCRIPTOR, &[descriptor::SLOT, descriptor::GET, descriptor::SET]),
    (&classes::GETSET_DESCRIPTOR, &[descriptor::ACCESSOR, descriptor::GET, descriptor::SET]),
    (&classes::METHOD_DESCRIPTOR, function::UNBOUND),
    (&classes::WRAPPER_DESCRIPTOR, function::UNBOUND),
    (&classes::CLASS_METHOD_DESCRIPTOR, function::UNBOUND),
    (&classes::BUILTIN_FUNCTION, &[function::BUILTIN, function::BOUND, function::BUILTIN_FUNCTION]),
    (&classes::METHOD_WRAPPER, &[function::BUILTIN, function::BOUND, function::OF_CLASS]),
    (&classes::FUNCTION, &[function::FUNCTION, descriptor::GET, class::INSTANCE_DICT]),
    (&classes::METHOD, &[function::METHOD, descriptor::GET]),
    (&classes::CELL, &[function::CELL]),
    (&classes::CODE, &[function::CODE]),
    (&classes::MODULE, &[module::MODULE]),
    (&classes::FRAME, &[frame::FRAME]),
    (&classes::TRACEBACK, &[frame::TRACEBACK]),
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
