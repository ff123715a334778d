//! The descriptors that attribute access knows by kind.

use super::*;

traced! {
    #[derive(Default)]
    pub struct Property {
        pub getter: Field<Option<Value>>,
        pub setter: Field<Option<Value>>,
        pub deleter: Field<Option<Value>>,
        pub doc: Field<Option<Value>>,
        pub name: Field<Option<Value>>,
        /// Whether `doc` was taken from the getter.
        pub has_getter_doc: Scalar<bool>,
    }

    #[derive(Default)]
    pub struct ClassMethod {
        /// `None` until `__init__` has run.
        pub function: Field<Option<Value>>,
        pub dict: Field<Option<Gc<Dict>>>,
    }

    #[derive(Default)]
    pub struct StaticMethod {
        /// `None` until `__init__` has run.
        pub function: Field<Option<Value>>,
        pub dict: Field<Option<Gc<Dict>>>,
    }

    /// A member of `__slots__`, or a slot or a read-only field of a native class.
    pub struct SlotDescriptor {
        pub owner: Gc<Type>,
        pub name: Name,
        pub word: usize,
        /// For a field: what reads it, in place of `word`.
        pub field: Option<&'static Member>,
    }

    /// An attribute that Rust code computes.
    pub struct Accessor {
        pub owner: Gc<Type>,
        pub getter: &'static Member,
        /// It gets no value for `del`.
        pub setter: Option<&'static Member>,
    }

    #[derive(Default)]
    pub struct Super {
        /// `__thisclass__`
        pub skipped: Field<Option<Gc<Type>>>,
        /// `__self__`
        pub object: Field<Option<Value>>,
        /// `__self_class__`
        pub start: Field<Option<Gc<Type>>>,
    }
}
