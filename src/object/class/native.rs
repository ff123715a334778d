//! Classes written in Rust. A static describes one, and each runtime builds it on first use.

use crate::heap::{Header, Mutator, TraceFn};
use crate::object::runtime::Roots;
use crate::object::trace::trace_body;
use crate::object::*;

/// Declares a native class: the `static` that describes it and, after `for`, the struct that is its body.
///
/// ```text
/// class! {
///     /// The docstring.
///     pub static DEQUE = "collections.deque" for Deque, members [DEQUE_METHODS], flags [BASE, WEAK];
/// }
/// ```
/// A class with no struct inherits that of its first base (`bases [classes::DICT]`), and may add `slots ["name"]`.
/// `like Deque` shares a struct that another class is declared `for`.
macro_rules! class {
    ($(
        $(#[doc = $doc:literal])*
        $vis:vis static $def:ident = $name:literal $(for $body:ty)? $(, like $shared:ty)?
        $(, bases [$($base:expr),+])? $(, slots [$($slot:literal),+])? $(, members [$($members:expr),+])?
        $(, flags [$($flag:ident),+])? $(, snapshot $snapshot:path)? $(, item_index $item_index:expr)?
        $(, reader $reader:path)? $(, pairs $pairs:path)? $(, resume $resume:path)?
        $(, finalizes_if $is_due:path)? $(, hasher $hasher:path)? $(, length $length:expr)?;
    )+) => {$(
        $(#[doc = $doc])*
        $vis static $def: $crate::object::ClassDef = $crate::object::ClassDef::new($name)
            .doc(concat!($($doc, "\n"),*))
            $(.body_of::<$body>())? $(.body_of::<$shared>())? $(.bases(&[$(&$base),+]))? $(.slots(&[$($slot),+]))?
            $(.members(&[$($members),+]))? $($(.flag($crate::object::ClassFlags::$flag))+)? $(.snapshot($snapshot))?
            $(.item_index($item_index))? $(.reader($reader))? $(.pairs($pairs))? $(.resume($resume))?
            $(.finalizes_if($is_due))? $(.hasher($hasher))? $(.length($length))?;

        $(impl $crate::object::Object for $body {
            const KIND: $crate::object::Kind = $crate::object::Kind::Native;
            fn def() -> &'static $crate::object::ClassDef {
                &$def
            }
        })?
    )+};
}
pub(crate) use class;

pub struct ClassFlags;

impl ClassFlags {
    /// It can be subclassed.
    pub const BASE: u32 = 1;
    /// Its instances can be referred to weakly.
    pub const WEAK: u32 = 1 << 1;
    /// For a native class: its instances have a `__dict__`.
    pub const DICT: u32 = 1 << 2;
    /// It matches sequence patterns.
    pub const SEQUENCE: u32 = 1 << 3;
    /// It matches mapping patterns.
    pub const MAPPING: u32 = 1 << 4;
    /// `case C(x)` binds the subject itself.
    pub const MATCHES_SELF: u32 = 1 << 5;
    /// It has abstract methods.
    pub const ABSTRACT: u32 = 1 << 6;
    /// It has, or has had, a `__del__`.
    pub const FINALIZES: u32 = 1 << 7;
    /// For a native class: it has a `__get__`.
    pub const DESCRIPTOR: u32 = 1 << 8;
    /// A dict of its MRO has, or has had, a key that is no string.
    pub const ODD_KEYS: u32 = 1 << 9;
    /// For a native class: other finalizers may still use its instances, as they do files, so theirs run last.
    pub const FINALIZES_LAST: u32 = 1 << 12;
    pub(super) const INHERITED: u32 = ClassFlags::WEAK | ClassFlags::MATCHES_SELF | ClassFlags::DESCRIPTOR;
}

pub type SnapshotFn = fn(&Thread, Value) -> Result<Values<'_>>;

/// Takes a descriptor, and the object that it is read through.
pub type ReadFn = fn(&Thread, Value, Value) -> Result<Value>;

/// Returns the first item of the next pair. The second goes in the cell, since a larger result would go through memory.
pub type PairFn = fn(&Thread, Value, &std::cell::Cell<Value>) -> Result<Option<Value>>;

/// Takes an iterator, and the value that is sent to it.
pub type ResumeFn = fn(&Thread, Value, Value) -> Result<Resumed>;

pub type HashFn = fn(Value) -> Option<i64>;

pub struct ClassDef {
    /// With its module, unless that is `builtins`.
    pub name: &'static str,
    pub doc: &'static str,
    /// For a view or a container: all its items at one instant, which is what `list()` of it gives.
    pub snapshot: Option<SnapshotFn>,
    /// For a descriptor that reads one item of a tuple: which.
    pub item_index: Option<fn(Value) -> Option<usize>>,
    /// For a descriptor: its `__get__`, which a specialized site calls directly.
    pub reader: Option<ReadFn>,
    /// For a container with no `__bool__`: its `__len__`, which `len()` and truth tests call directly.
    pub length: Option<fn(Value) -> Option<usize>>,
    /// For an iterator over pairs: its step for a loop that unpacks them, which makes no tuple.
    pub pairs: Option<PairFn>,
    /// For an iterator that is awaited: its `send`, without the `StopIteration`.
    pub resume: Option<ResumeFn>,
    /// For a body whose `__del__` seldom has work: whether it has, asked of a dead object while the world is stopped.
    /// The class calls `finalize_when_dead` itself, for the objects that may come to need it.
    pub finalizes_if: Option<fn(Value) -> bool>,
    /// Its `__hash__`, which allocates nothing. `None` leaves it to the method.
    pub hasher: Option<HashFn>,
    body: Option<Body>,
    dict_word: usize,
    bases: &'static [&'static ClassDef],
    slots: &'static [&'static str],
    members: &'static [&'static [Member]],
    flags: u32,
    class: PerRuntime<Gc<Type>>,
}

#[derive(Clone, Copy)]
pub struct Body {
    pub kind: Kind,
    pub trace: TraceFn,
    words: usize,
    declarer: fn() -> &'static ClassDef,
}

impl ClassDef {
    pub const fn new(name: &'static str) -> ClassDef {
        let class = PerRuntime::new();
        ClassDef {
            name,
            doc: "",
            snapshot: None,
            item_index: None,
            reader: None,
            length: None,
            pairs: None,
            resume: None,
            finalizes_if: None,
            hasher: None,
            body: None,
            dict_word: 0,
            bases: &[],
            slots: &[],
            members: &[],
            flags: 0,
            class,
        }
    }

    pub const fn with_body<T: Object>(name: &'static str) -> ClassDef {
        ClassDef::new(name).body_of::<T>()
    }

    pub const fn body_of<T: Object>(self) -> ClassDef {
        let body = Body { kind: T::KIND, trace: trace_body::<T>, words: Gc::<T>::END / 8, declarer: T::def };
        ClassDef { body: Some(body), ..self }
    }

    pub const fn doc(self, doc: &'static str) -> ClassDef {
        ClassDef { doc, ..self }
    }

    pub const fn snapshot(self, snapshot: SnapshotFn) -> ClassDef {
        ClassDef { snapshot: Some(snapshot), ..self }
    }

    pub const fn item_index(self, item_index: fn(Value) -> Option<usize>) -> ClassDef {
        ClassDef { item_index: Some(item_index), ..self }
    }

    pub const fn length(self, length: fn(Value) -> Option<usize>) -> ClassDef {
        ClassDef { length: Some(length), ..self }
    }

    pub const fn reader(self, reader: ReadFn) -> ClassDef {
        ClassDef { reader: Some(reader), ..self }
    }

    pub const fn pairs(self, pairs: PairFn) -> ClassDef {
        ClassDef { pairs: Some(pairs), ..self }
    }

    pub const fn resume(self, resume: ResumeFn) -> ClassDef {
        ClassDef { resume: Some(resume), ..self }
    }

    pub const fn finalizes_if(self, is_due: fn(Value) -> bool) -> ClassDef {
        ClassDef { finalizes_if: Some(is_due), ..self }
    }

    pub const fn hasher(self, hasher: HashFn) -> ClassDef {
        ClassDef { hasher: Some(hasher), ..self }
    }

    pub const fn flag(self, flag: u32) -> ClassDef {
        ClassDef { flags: self.flags | flag, ..self }
    }

    pub const fn bases(self, bases: &'static [&'static ClassDef]) -> ClassDef {
        ClassDef { bases, ..self }
    }

    /// They read as `None` while unset.
    pub const fn slots(self, slots: &'static [&'static str]) -> ClassDef {
        ClassDef { slots, ..self }
    }

    pub const fn members(self, members: &'static [&'static [Member]]) -> ClassDef {
        ClassDef { members, ..self }
    }

    /// The body has the dict pointer at this offset.
    pub(in crate::object) const fn dict_at(self, offset: usize) -> ClassDef {
        ClassDef { dict_word: (size_of::<Header>() + offset) / 8, ..self }
    }

    #[inline(always)]
    pub fn is(&self, other: &ClassDef) -> bool {
        std::ptr::eq(self, other)
    }

    #[inline]
    pub(in crate::object) fn body(&self) -> &Body {
        self.body.as_ref().expect("a layout names a class with a body")
    }

    pub(super) fn is_solid(&self) -> bool {
        self.body.is_some() || !self.slots.is_empty()
    }

    /// The module and the bare name.
    pub fn split_name(&self) -> (&'static str, &'static str) {
        self.name.rsplit_once('.').unwrap_or(("builtins", self.name))
    }

    /// This runtime's class.
    #[inline(always)]
    pub fn get(&'static self, t: &Thread) -> Gc<Type> {
        self.class.get(t).unwrap_or_else(|| self.build(t))
    }

    /// The slot `name` of an instance of this class or a subclass.
    #[inline]
    pub fn slot(&'static self, t: &Thread, object: Value, name: &str) -> Option<Slot> {
        let index = self.slots.iter().position(|slot| *slot == name)?;
        let class = Some(self.get(t)).filter(|&class| object.is_a(t, class))?;
        object.slot_at(class.base()?.layout.fixed_words + index)
    }

    fn base_defs(&self) -> &'static [&'static ClassDef] {
        static ONLY_OBJECT: [&ClassDef; 1] = [&classes::OBJECT];
        if self.bases.is_empty() && !self.is(&classes::OBJECT) { &ONLY_OBJECT } else { self.bases }
    }

    fn layout(&'static self) -> Layout {
        let start = match self.body {
            Some(body) => Layout::of_body((body.declarer)(), body.kind, body.words, self.dict_word),
            None => self.base_defs()[0].layout(),
        };
        let layout = start.extended(self.slots.len(), self.flags & ClassFlags::DICT != 0);
        let mut layout = Layout { is_split: false, ..layout.expect("a native class has room for its slots") };
        if let Some(&(kind, _)) = Kind::CLASSES.iter().find(|(_, def)| def.is(self)) {
            layout.kind_byte = kind as u8;
        } else if self.body.is_some() {
            layout.kind_byte = start.kind_byte;
        }
        layout
    }

    fn own_members(&'static self, hooks: &Hooks) -> impl Iterator<Item = &'static Member> + Clone + use<> {
        self.members.iter().chain((hooks.members_of)(self)).copied().flatten()
    }

    fn blank(&'static self, hooks: &Hooks, empty_table: Gc<Table>) -> Type {
        let members = self.own_members(hooks);
        let flag_if = |name, flag| if members.clone().any(|member| member.name == name) { flag } else { 0 };
        let layout = self.layout();
        let finalizes = if layout.def.finalizes_if.is_some() { 0 } else { ClassFlags::FINALIZES };
        let flags = self.flags | flag_if("__get__", ClassFlags::DESCRIPTOR) | flag_if("__del__", finalizes);
        let next = members.clone().find_map(|member| member.step);
        Type { native: Some(self), next, ..Type::blank(layout, flags, empty_table) }
    }

    /// Racing builders each make a class. All but one are dropped unseen.
    #[cold]
    #[inline(never)]
    fn build(&'static self, t: &Thread) -> Gc<Type> {
        let class = t.new(self.blank(t.hooks, t.roots().empty_table));
        self.link(t, class);
        self.populate(t, class);
        let winner = self.class.get_or_init(t, || class);
        if winner != class {
            class.bases().iter().for_each(|base| base.tag.lock().retain(|&listed| listed != class));
        }
        winner
    }

    fn link(&'static self, t: &Thread, class: Gc<Type>) {
        let bases: Vec<_> = self.base_defs().iter().map(|base| base.get(t)).collect();
        let ancestors: Vec<_> = bases.iter().flat_map(|base| base.mro()).collect();
        let last_of_each =
            ancestors.iter().enumerate().filter(|&(at, ancestor)| !ancestors[at + 1..].contains(ancestor));
        let mro = Values::collect(t, [class.value()].into_iter().chain(last_of_each.map(|(_, class)| class.value())));
        let base = bases.first().copied();
        let bases = Values::collect(t, bases.iter().map(|base| base.value())).into_tuple();
        class.name.set(Some(Str::new(t, self.split_name().1)));
        class.set_flag(base.map_or(0, |base| base.flags.load(crate::sync::Relaxed) & ClassFlags::INHERITED), true);
        class.dict.set(Some(Dict::with_capacity(t, self.own_members(t.hooks).count() + self.slots.len() + 2)));
        class.place(t, Hierarchy { base, bases, mro: mro.into_tuple(), is_custom: false });
    }

    fn populate(&'static self, t: &Thread, class: Gc<Type>) {
        let dict = class.dict();
        let members = self.own_members(t.hooks);
        for member in members.clone().chain(class.next.map(|_| &builtin::ITER_SELF)) {
            let name = Name::new(t, member.python_name());
            if let Some(value) = member.attribute(t, class, members.clone()).filter(|_| dict.get_name(name).is_none()) {
                dict.set_exclusively(t, name, value);
            }
        }
        let first_slot = class.base().map_or(0, |base| base.layout.fixed_words);
        let first_slot = if self.body.is_some() { class.layout.body_words } else { first_slot };
        class.add_slot_descriptors(t, first_slot, self.slots.iter().map(|&slot| Name::new(t, slot)));
        let lacks = |name| dict.get_name(name).is_none();
        if lacks(name!(t, "__hash__")) && !lacks(name!(t, "__eq__")) {
            dict.set_exclusively(t, name!(t, "__hash__"), Value::NONE);
        }
        if lacks(name!(t, "__doc__")) {
            dict.set_exclusively(t, name!(t, "__doc__"), builtin::docstring(t, self.doc));
        }
    }
}

/// The classes refer to each other in circles, so all are allocated before any is filled in.
pub(in crate::object) fn allocate_core_classes(mutator: &Mutator, hooks: &Hooks, roots: &mut Roots) {
    for &(kind, def) in Kind::CLASSES {
        let cell = mutator.allocate(Gc::<Type>::END, 0, Kind::Type as u8, 0);
        // SAFETY: the cell has that kind and size, and gets its class below.
        roots.classes[kind as usize] = Some(unsafe { Gc::init(cell, def.blank(hooks, roots.empty_table)) });
    }
    let metaclass = roots.classes[Kind::Type as usize].map_or(0, Gc::bits);
    roots.classes.iter().flatten().for_each(|class| class.raw().header().class.store(metaclass));
}

pub(in crate::object) fn build_core_classes(t: &Thread) {
    let mut all: Vec<_> = Kind::CLASSES.iter().map(|&(kind, def)| (def, t.core_class(kind))).collect();
    all.iter().for_each(|&(_, class)| t.drop_when_dead(class));
    let descriptors = [&classes::METHOD_DESCRIPTOR, &classes::WRAPPER_DESCRIPTOR, &classes::CLASS_METHOD_DESCRIPTOR];
    all.extend(descriptors.map(|def| (def, t.new(def.blank(t.hooks, t.roots().empty_table)))));
    all.iter().for_each(|&(def, class)| def.class.set(t, class));
    all.iter().for_each(|&(def, class)| def.link(t, class));
    all.iter().for_each(|&(def, class)| def.populate(t, class));
}
