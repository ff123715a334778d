//! The kind byte of the header, and the classes that the core itself makes instances of.

use super::dict::{Split, Table};
use super::string::Buffer;
use super::trace::trace_body;
use super::*;
use crate::heap::{Marker, Raw};

/// Set in the kind byte of an instance of a class written in Python.
pub const SUBCLASS: u8 = 0x80;

/// Defines the classes that a `Kind` stands for. Their methods are attached by `builtins`.
macro_rules! core_kinds {
    (
        objects { $($(#[doc = $doc:literal])? $kind:ident: $class:ident = $name:literal $(, $flag:ident)* $([$dict:ident])?;)* }
        without_body { $($bare:ident: $bare_class:ident = $bare_name:literal $(, base $bare_base:ident)?;)* }
        internal { $($internal:ident)* }
    ) => {
        /// Which struct a cell holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
        #[repr(u8)]
        pub enum Kind {
            /// The struct of a native class, which says which.
            Native = 1,
            $($kind,)* $($bare,)* $($internal,)*
        }

        impl Kind {
            pub(super) const CLASSES: &[(Kind, &ClassDef)] =
                &[$((Kind::$kind, &classes::$class),)* $((Kind::$bare, &classes::$bare_class),)*];

            /// Whether the cell is storage with no class, which Python never sees.
            #[inline(always)]
            pub(super) fn is_internal(self) -> bool {
                matches!(self, $(Kind::$internal)|*)
            }

            #[inline(always)]
            pub(super) fn trace_body(self, cell: Raw, marker: &mut Marker) {
                match self {
                    Kind::Native => (Type::of(cell).layout.def.body().trace)(cell, marker),
                    $(Kind::$kind => trace_body::<$kind>(cell, marker),)*
                    $(Kind::$internal => trace_body::<$internal>(cell, marker),)*
                    $(Kind::$bare)|* => {}
                }
            }
        }

        $(impl Object for $kind {
            const KIND: Kind = Kind::$kind;
            fn def() -> &'static ClassDef {
                &classes::$class
            }
        })*

        mod kind_classes {
            use super::*;
            $(pub static $class: ClassDef = ClassDef::with_body::<$kind>($name)$(.doc($doc))?$(.flag(ClassFlags::$flag))*
                $(.dict_at(std::mem::offset_of!($kind, $dict)))?;)*
            $(pub static $bare_class: ClassDef = ClassDef::new($bare_name)$(.bases(&[&$bare_base]))?;)*
        }
    };
}

core_kinds! {
    objects {
        Instance: OBJECT = "object", BASE;
        /// type(object) gives the class of an object, and type(name, bases, dict) makes a new class.
        Type: TYPE = "type", BASE, WEAK;
        /// An integer of any size, converted from a number or from digits in a base.
        Int: INT = "int", BASE, MATCHES_SELF;
        /// A floating-point number, converted from a number or from text.
        Float: FLOAT = "float", BASE, MATCHES_SELF;
        Complex: COMPLEX = "complex", BASE;
        /// An immutable sequence of Unicode code points.
        Str: STR = "str", BASE, MATCHES_SELF;
        /// An immutable sequence of bytes.
        Bytes: BYTES = "bytes", BASE, MATCHES_SELF;
        Tuple: TUPLE = "tuple", BASE, MATCHES_SELF, SEQUENCE;
        List: LIST = "list", BASE, MATCHES_SELF, SEQUENCE;
        Dict: DICT = "dict", BASE, MATCHES_SELF, MAPPING;
        Set: SET = "set", BASE, MATCHES_SELF, WEAK;
        Range: RANGE = "range", SEQUENCE;
        Slice: SLICE = "slice";
        /// A function written in Python: its code, and the globals and cells with which that runs.
        Function: FUNCTION = "function", WEAK [dict];
        /// A callable with its first argument bound.
        Method: METHOD = "method", WEAK;
        Builtin: BUILTIN_FUNCTION = "builtin_function_or_method", WEAK;
        /// The compiled form of a function, a class body or a module.
        Code: CODE = "code", WEAK;
        Cell: CELL = "cell";
        Module: MODULE = "module", BASE, WEAK [dict];
        /// An attribute that calls fget when it is read, fset when it is assigned and fdel when it is deleted.
        Property: PROPERTY = "property", BASE;
        ClassMethod: CLASS_METHOD = "classmethod", BASE [dict];
        StaticMethod: STATIC_METHOD = "staticmethod", BASE [dict];
        SlotDescriptor: MEMBER_DESCRIPTOR = "member_descriptor";
        Accessor: GETSET_DESCRIPTOR = "getset_descriptor";
        Super: SUPER = "super", BASE;
        Generator: GENERATOR = "generator", WEAK;
        Exception: BASE_EXCEPTION = "BaseException", BASE [dict];
        Traceback: TRACEBACK = "traceback";
        FrameObject: FRAME = "frame";
        WeakRef: WEAK_REF = "weakref.ReferenceType", BASE;
    }
    without_body {
        Bool: BOOL = "bool", base INT;
        None: NONE = "NoneType";
        Ellipsis: ELLIPSIS = "ellipsis";
        NotImplemented: NOT_IMPLEMENTED = "NotImplementedType";
    }
    internal { Array Table Split Buffer }
}

/// The definitions of the core classes.
pub mod classes {
    pub use super::kind_classes::*;
    use super::{Builtin, ClassDef, ClassFlags, Generator, Set, WeakRef};

    // These share a kind with another class.
    pub static FROZEN_SET: ClassDef = ClassDef::with_body::<Set>("frozenset")
        .flag(ClassFlags::BASE)
        .flag(ClassFlags::MATCHES_SELF)
        .flag(ClassFlags::WEAK);
    pub static COROUTINE: ClassDef = ClassDef::with_body::<Generator>("coroutine").flag(ClassFlags::WEAK);
    pub static ASYNC_GENERATOR: ClassDef = ClassDef::with_body::<Generator>("async_generator").flag(ClassFlags::WEAK);
    pub static METHOD_DESCRIPTOR: ClassDef = ClassDef::with_body::<Builtin>("method_descriptor");
    pub static WRAPPER_DESCRIPTOR: ClassDef = ClassDef::with_body::<Builtin>("wrapper_descriptor");
    pub static CLASS_METHOD_DESCRIPTOR: ClassDef = ClassDef::with_body::<Builtin>("classmethod_descriptor");
    pub static METHOD_WRAPPER: ClassDef = ClassDef::with_body::<Builtin>("method-wrapper");
    pub static WEAK_PROXY: ClassDef = ClassDef::with_body::<WeakRef>("weakref.ProxyType");
    pub static WEAK_CALLABLE_PROXY: ClassDef = ClassDef::with_body::<WeakRef>("weakref.CallableProxyType");
}

impl Kind {
    pub(super) const COUNT: usize = Kind::Buffer as usize + 1;

    #[inline(always)]
    pub fn of(cell: Raw) -> Kind {
        // SAFETY: every cell is allocated with a `Kind`, with or without `SUBCLASS`.
        unsafe { std::mem::transmute(cell.header().kind & !SUBCLASS) }
    }

    #[inline(always)]
    pub fn exactly_of(cell: Raw) -> Kind {
        if cell.header().kind & SUBCLASS == 0 { Kind::of(cell) } else { Kind::Instance }
    }
}
