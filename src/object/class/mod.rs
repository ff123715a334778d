//! Classes. The protocol of their tags and locks is `protocol::version`.

mod change;
mod layout;
mod lookup;
mod native;
mod traits;

pub use change::Hierarchy;
pub use layout::Layout;
pub use lookup::{LookupCache, OwnPlan, Resolved};
pub(crate) use native::class;
pub use native::{ClassDef, ClassFlags};
pub(super) use native::{allocate_core_classes, build_core_classes};
pub use traits::Trait;

use super::*;
use crate::heap::{Marker, Raw};
use crate::protocol::seqlock::Entry;
use crate::protocol::split::StorePolicy;
use crate::protocol::version::{Node, Tag};
use crate::sync::{AtomicU32, Relaxed};

#[repr(C)]
pub struct Type {
    pub tag: Tag<Gc<Type>>,
    pub layout: Layout,
    flags: AtomicU32,
    /// `None` for a class written in Python.
    pub native: Option<&'static ClassDef>,
    /// Steps an instance of exactly this class, if it is a native iterator.
    pub next: Option<NextFn>,
    /// What a call to the class does, for as long as its version stands.
    pub constructor: Entry,
    traits: Scalar<usize>,
    lacked_traits: Scalar<usize>,
    pub store_policy: StorePolicy,
    /// The keys that split instances share. It only grows, so a key's position is its index for good.
    pub(super) keys: Field<Gc<Table>>,
    /// How many attributes the methods are known to store.
    pub(super) expected_keys: Scalar<usize>,
    // These are `None` only while the core classes are being built.
    name: Field<Option<Gc<Str>>>,
    qualified_name: Field<Option<Gc<Str>>>,
    dict: Field<Option<Gc<Dict>>>,
    bases: Field<Option<Gc<Tuple>>>,
    /// Empty while `mro()` is first being called.
    mro: Field<Option<Gc<Tuple>>>,
    /// The types that this one depends on: its bases, and all of an MRO that `mro()` made up.
    parents: Field<Option<Gc<Tuple>>>,
    /// The base that gives the layout.
    base: Field<Option<Gc<Type>>>,
    /// The sorted names of the slots that this class adds.
    slot_names: Option<Gc<Tuple>>,
}

impl Trace for Type {
    fn trace(&self, marker: &mut Marker) {
        [self.name.get(), self.qualified_name.get()].trace(marker);
        [self.bases.get(), self.mro.get(), self.parents.get(), self.slot_names].trace(marker);
        self.keys.trace(marker);
        self.dict.trace(marker);
        self.base.trace(marker);
    }
}

impl<'a> Node<'a> for Gc<Type> {
    #[inline(always)]
    fn tag(self) -> &'a Tag<Self> {
        &self.get_ref().tag
    }

    fn parents(self) -> impl Iterator<Item = Self> {
        classes_in(self.parents.get()).iter().copied()
    }
}

#[inline(always)]
fn classes_in<'a>(tuple: Option<Gc<Tuple>>) -> &'a [Gc<Type>] {
    let items = tuple.map_or(&[][..], |tuple| tuple.items());
    // SAFETY: `Hierarchy` admits only tuples of types.
    unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), items.len()) }
}

/// What `type.__new__` has worked out.
pub struct ClassParts<'a> {
    pub name: Gc<Str>,
    pub qualified_name: Gc<Str>,
    /// Becomes the class's own: nothing else may hold it.
    pub dict: Gc<Dict>,
    pub base: Gc<Type>,
    pub bases: Gc<Tuple>,
    pub slots: &'a [Value],
    pub adds_dict: bool,
    pub adds_weak_references: bool,
    pub expected_keys: usize,
}

impl Type {
    #[inline(always)]
    pub fn of(cell: Raw) -> Gc<Type> {
        // SAFETY: the class word of an object always points to a type.
        unsafe { gc::Pointer::of_word(cell.header().class.load()) }
    }

    fn blank(layout: Layout, flags: u32, empty_table: Gc<Table>) -> Type {
        Type {
            tag: Tag::default(),
            layout,
            flags: AtomicU32::new(flags),
            native: None,
            next: None,
            constructor: Entry::default(),
            traits: traits::NONE_KNOWN.into(),
            lacked_traits: traits::NONE_KNOWN.into(),
            store_policy: StorePolicy::default(),
            keys: Field::new(empty_table),
            expected_keys: Scalar::default(),
            name: Field::default(),
            qualified_name: Field::default(),
            dict: Field::default(),
            bases: Field::default(),
            mro: Field::default(),
            parents: Field::default(),
            base: Field::default(),
            slot_names: None,
        }
    }

    /// A class written in Python, with its slot descriptors but with no MRO yet.
    pub fn incomplete(t: &Thread, metaclass: Gc<Type>, parts: ClassParts) -> Result<Gc<Type>> {
        assert!(parts.bases.iter().all(|base| base.kind() == Kind::Type));
        let layout = parts.base.layout.extended(parts.slots.len(), parts.adds_dict).ok_or_else(|| {
            error!(TypeError, "nonempty __slots__ not supported for subtype of '{}'", parts.base.display_name())
        })?;
        let inherited = parts.base.flags.load(Relaxed) & ClassFlags::INHERITED;
        let weak = if parts.adds_weak_references { ClassFlags::WEAK } else { 0 };
        let has_odd_key = parts.dict.iter().any(|(key, _)| key.kind() != Kind::Str);
        let odd_keys = if has_odd_key { ClassFlags::ODD_KEYS } else { 0 };
        let body = Type {
            expected_keys: (parts.expected_keys + parts.base.expected_keys.get()).into(),
            name: Field::new(Some(parts.name)),
            qualified_name: Field::new(Some(parts.qualified_name)),
            dict: Field::new(Some(parts.dict)),
            bases: Field::new(Some(parts.bases)),
            base: Field::new(Some(parts.base)),
            slot_names: Some(Tuple::new(t, parts.slots)),
            ..Type::blank(layout, inherited | weak | odd_keys | ClassFlags::BASE, t.roots().empty_table)
        };
        let class = t.new_as(metaclass, body)?;
        let names = parts.slots.iter().filter_map(|name| name.cast().map(|name| t.intern(name)));
        class.add_slot_descriptors(t, parts.base.layout.fixed_words, names);
        Ok(class)
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> bool {
        self.flags.load(Relaxed) & flag != 0
    }

    /// For `ABSTRACT`, `SEQUENCE`, `MAPPING` and `FINALIZES`. Call `touch` after a change that a cache may depend on.
    pub fn set_flag(&self, flag: u32, is_on: bool) {
        match is_on {
            true => self.flags.fetch_or(flag, Relaxed),
            false => self.flags.fetch_and(!flag, Relaxed),
        };
    }

    /// Whether Python code may change the class.
    #[inline]
    pub fn is_mutable(&self) -> bool {
        self.native.is_none()
    }

    pub fn name(&self) -> Gc<Str> {
        self.name.get().expect("the core classes are built")
    }

    pub fn qualified_name(&self) -> Gc<Str> {
        self.qualified_name.get().unwrap_or_else(|| self.name())
    }

    pub fn set_name(&self, name: Gc<Str>) {
        self.name.set(Some(name));
    }

    pub fn set_qualified_name(&self, name: Gc<Str>) {
        self.qualified_name.set(Some(name));
    }

    /// The name in error messages, which for a native class includes its module.
    pub fn display_name(&self) -> String {
        self.native.map_or_else(|| self.name().to_string(), |def| def.name.to_owned())
    }

    /// The class's own attributes, to be read only. Python code must never get hold of this dict: caches point into it.
    #[inline]
    pub fn dict(&self) -> Gc<Dict> {
        self.dict.get().expect("the core classes are built")
    }

    pub fn base(&self) -> Option<Gc<Type>> {
        self.base.get()
    }

    pub fn bases<'a>(&self) -> &'a [Gc<Type>] {
        classes_in(self.bases.get())
    }

    pub fn bases_tuple(&self) -> Option<Gc<Tuple>> {
        self.bases.get()
    }

    #[inline(always)]
    pub fn mro<'a>(&self) -> &'a [Gc<Type>] {
        classes_in(self.mro.get())
    }

    pub fn mro_tuple(&self) -> Option<Gc<Tuple>> {
        self.mro.get()
    }

    /// Whether the class is, or inherits from, the native class `def`.
    #[inline]
    pub fn derives_from(&self, def: &ClassDef) -> bool {
        self.mro().iter().any(|class| class.native.is_some_and(|native| native.is(def)))
    }

    #[inline]
    pub fn key_index(&self, name: Name) -> Option<usize> {
        self.keys.get().find_name(name).map(|(index, _)| index)
    }
}

impl Gc<Type> {
    /// Whether `ancestor` is in the MRO. It ignores `__subclasscheck__`.
    #[inline]
    pub fn inherits(self, ancestor: Gc<Type>) -> bool {
        let mro = self.mro();
        self == ancestor
            || mro.contains(&ancestor)
            || (mro.is_empty() && self.layout_chain().any(|base| base == ancestor))
    }

    /// The class, its `__base__`, and so on.
    pub fn layout_chain(self) -> impl Iterator<Item = Gc<Type>> {
        std::iter::successors(Some(self), |class| class.base())
    }

    /// The classes that list this one among their bases.
    pub fn subclasses(self, t: &Thread) -> Values<'_> {
        let dependents = self.tag.lock();
        Values::collect(
            t,
            dependents.all().iter().filter(|class| class.bases().contains(&self)).map(|class| class.value()),
        )
    }

    fn add_slot_descriptors(self, t: &Thread, first_word: usize, names: impl Iterator<Item = Name>) {
        for (name, word) in names.zip(first_word..) {
            if self.dict().get_name(name).is_none() {
                let descriptor = SlotDescriptor { owner: self, name, word, field: None };
                self.dict().set_exclusively(t, name, t.new(descriptor).into());
            }
        }
    }
}

impl Value {
    /// Whether the value's class is `class` or inherits from it. It ignores `__instancecheck__` and `__class__`.
    #[inline]
    pub fn is_a(self, t: &Thread, class: Gc<Type>) -> bool {
        self.class(t).inherits(class)
    }
}
