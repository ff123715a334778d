//! What a class leaves as it inherits it, so that an operation can skip looking up its special method.
//!
//! A class keeps one word of a version and the traits that were found to hold under it, and one of those that were found
//! not to. Each is learned when first asked for, so a class that stays as it is stops being written to. Racing learners
//! may drop each other's, and learn them again.

use crate::object::*;
use crate::protocol::version::VERSION_STEP;

/// Matches no version, and has no traits.
pub(super) const NONE_KNOWN: usize = !(VERSION_STEP as usize - 1);

#[derive(Clone, Copy)]
pub enum Trait {
    /// It has neither `__bool__` nor `__len__`.
    AlwaysTrue,
    /// It has the `__getattribute__` of `object`.
    PlainGet,
    /// It has the `__setattr__` of `object`.
    PlainSet,
    /// It has `PlainGet` and the `__class__` of `object`, so an instance cannot pass for one of another class.
    Honest,
    /// It has the `__eq__` and `__ne__` of `object`.
    EqualByIdentity,
    /// It has the `__hash__` of `object`.
    HashByIdentity,
    /// For a metaclass: it has the `__instancecheck__` of `type`.
    PlainInstanceCheck,
    // In each of these, the method is that of the core class that gives the layout, such as `list`.
    CoreLen,
    CoreGetItem,
    CoreSetItem,
    CoreContains,
    CoreIter,
}

impl Gc<Type> {
    /// Never a safepoint.
    #[inline(always)]
    pub fn is(self, t: &Thread, wanted: Trait) -> bool {
        self.is_known(wanted) || (!self.is_recorded(&self.lacked_traits, wanted) && self.learn(t, wanted))
    }

    /// Whether `is` has said yes under the current version.
    #[inline(always)]
    pub fn is_known(self, wanted: Trait) -> bool {
        self.is_recorded(&self.traits, wanted)
    }

    #[inline(always)]
    fn is_recorded(self, record: &Scalar<usize>, wanted: Trait) -> bool {
        let bit = 1 << wanted as usize;
        (record.get() ^ self.tag.version() as usize) & (NONE_KNOWN | bit) == bit
    }

    #[inline(never)]
    fn learn(self, t: &Thread, wanted: Trait) -> bool {
        let version = self.version(t);
        let holds = self.examine(t, wanted);
        if self.tag.stands(version) {
            let record = if holds { &self.traits } else { &self.lacked_traits };
            let known = Some(record.get()).filter(|known| known & NONE_KNOWN == version as usize);
            record.set(known.unwrap_or(version as usize) | 1 << wanted as usize);
        }
        holds
    }

    /// Each answer rests on descriptors alone, which cannot change while a version stands.
    fn examine(self, t: &Thread, wanted: Trait) -> bool {
        let shares = |model: Gc<Type>, name| self.lookup(t, name).is_some_and(|own| Some(own) == model.lookup(t, name));
        let plain = |name| shares(t.class_of::<Instance>(), name);
        let core = |name| {
            let kind = self.layout.def.body().kind;
            matches!(kind, Kind::List | Kind::Tuple | Kind::Dict | Kind::Set | Kind::Str)
                && shares(t.core_class(kind), name)
        };
        match wanted {
            Trait::AlwaysTrue => self.lookup(t, name!(t, "__len__")).or(self.lookup(t, name!(t, "__bool__"))).is_none(),
            Trait::PlainGet => plain(name!(t, "__getattribute__")),
            Trait::PlainSet => plain(name!(t, "__setattr__")),
            Trait::Honest => self.is(t, Trait::PlainGet) && plain(name!(t, "__class__")),
            Trait::EqualByIdentity => plain(name!(t, "__eq__")) && plain(name!(t, "__ne__")),
            Trait::HashByIdentity => plain(name!(t, "__hash__")),
            Trait::PlainInstanceCheck => shares(t.class_of::<Type>(), name!(t, "__instancecheck__")),
            Trait::CoreLen => core(name!(t, "__len__")),
            Trait::CoreGetItem => core(name!(t, "__getitem__")),
            Trait::CoreSetItem => core(name!(t, "__setitem__")),
            Trait::CoreContains => core(name!(t, "__contains__")),
            Trait::CoreIter => core(name!(t, "__iter__")),
        }
    }
}

impl Value {
    /// The object as a `T`, if it is exactly one or its class has the trait.
    #[inline(always)]
    pub fn cast_if<T: Object>(self, t: &Thread, wanted: Trait) -> Option<Gc<T>> {
        self.exact().or_else(|| self.cast::<T>().filter(|object| object.class().is(t, wanted)))
    }

    /// As `cast_if`, for a trait that is known.
    #[inline(always)]
    pub fn cast_if_known<T: Object>(self, wanted: Trait) -> Option<Gc<T>> {
        self.exact().or_else(|| self.cast::<T>().filter(|object| object.class().is_known(wanted)))
    }
}
