//! The builtin types and functions, as Python sees them. Safe Rust throughout.

#![forbid(unsafe_code)]

pub mod buffer;
pub mod bytearray;
pub mod bytes;
pub mod class;
pub mod codec;
pub mod complex;
pub mod container;
pub mod descriptor;
pub mod dict;
mod exception;
pub mod float;
pub mod frame;
mod function;
pub mod generator;
pub mod generic_alias;
pub mod int;
pub mod intrinsics;
pub mod iteration;
pub mod list;
pub mod mapping_proxy;
pub mod memoryview;
mod module;
pub mod namespace;
mod none;
pub mod numeric;
mod range;
pub mod record;
pub mod set;
mod slice;
pub mod string;
mod template;
pub mod tuple;
mod type_arguments;
pub mod typing;
pub mod union;
mod weak;

use crate::object::{ClassDef, Member, classes};

/// The members of the classes that `object` declares.
static MEMBERS: &[(&ClassDef, &[&[Member]])] = &[
    (&classes::OBJECT, &[class::OBJECT, class::PICKLING]),
    (&classes::TYPE, &[class::TYPE, class::ATTRIBUTES, class::ANNOTATIONS, union::OPERATORS]),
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
    (&classes::BASE_EXCEPTION, &[exception::BASE_EXCEPTION]),
    (&crate::object::exceptions::AttributeError, &[exception::simple::ATTRIBUTE_ERROR]),
    (&crate::object::exceptions::BaseExceptionGroup, &[exception::group::GROUP]),
    (&crate::object::exceptions::ImportError, &[exception::simple::IMPORT_ERROR]),
    (&crate::object::exceptions::KeyError, &[exception::simple::KEY_ERROR]),
    (&crate::object::exceptions::NameError, &[exception::simple::NAME_ERROR]),
    (&crate::object::exceptions::OSError, &[exception::os::OS_ERROR]),
    (&crate::object::exceptions::StopIteration, &[exception::simple::STOP_ITERATION]),
    (&crate::object::exceptions::SyntaxError, &[exception::syntax::SYNTAX_ERROR]),
    (&crate::object::exceptions::SystemExit, &[exception::simple::SYSTEM_EXIT]),
    (&crate::object::exceptions::UnicodeDecodeError, &[exception::unicode::DECODE_ERROR]),
    (&crate::object::exceptions::UnicodeEncodeError, &[exception::unicode::ENCODE_ERROR]),
    (&crate::object::exceptions::UnicodeTranslateError, &[exception::unicode::TRANSLATE_ERROR]),
    (&classes::GENERATOR, &[generator::GENERATOR, generator::RESUMING, generator::COMMON]),
    (&classes::COROUTINE, &[generator::COROUTINE, generator::RESUMING, generator::COMMON]),
    (&classes::ASYNC_GENERATOR, &[generator::asynchronous::ASYNC_GENERATOR, generator::COMMON]),
    (&classes::WEAK_REF, &[weak::REFERENCE]),
    (&classes::WEAK_PROXY, &[weak::PROXY, weak::PROXY_OPERATORS]),
    (&classes::WEAK_CALLABLE_PROXY, &[weak::PROXY, weak::PROXY_OPERATORS, weak::CALLABLE_PROXY]),
    (&classes::NONE, &[none::NONE]),
    (&classes::STR, &[string::STR, string::SHARED]),
    (&classes::BYTES, &[bytes::BYTES, bytes::BINARY, bytes::SHARED]),
    (&classes::INT, &[int::INT, int::OPERATORS, int::COMPARISONS]),
    (&classes::BOOL, &[int::BOOL, int::BOOL_OPERATORS]),
    (&classes::FLOAT, &[float::FLOAT, float::OPERATORS, float::COMPARISONS]),
    (&classes::COMPLEX, &[complex::COMPLEX, complex::OPERATORS, complex::COMPARISONS]),
    (&classes::RANGE, &[range::RANGE, range::COMPARISONS]),
    (&classes::SLICE, &[slice::SLICE, slice::COMPARISONS]),
    (&classes::LIST, &[list::LIST, list::ORDER, container::GENERIC]),
    (&classes::TUPLE, &[tuple::TUPLE, tuple::ORDER, container::GENERIC]),
    (&classes::DICT, &[dict::DICT, container::GENERIC]),
    (&classes::SET, &[set::SET, set::ANY_SET, set::ORDER, container::GENERIC]),
    (&classes::FROZEN_SET, &[set::FROZEN_SET, set::ANY_SET, set::ORDER, container::GENERIC]),
    (&classes::ELLIPSIS, &[none::ELLIPSIS]),
    (&classes::NOT_IMPLEMENTED, &[none::NOT_IMPLEMENTED]),
];

pub fn members_of(class: &'static ClassDef) -> &'static [&'static [Member]] {
    MEMBERS.iter().find(|(listed, _)| listed.is(class)).map_or(&[], |&(_, members)| members)
}
