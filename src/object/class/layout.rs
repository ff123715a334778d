//! Where the parts of a class's instances lie. See `instance` for the picture.

use std::mem::offset_of;

use crate::heap::Header;
use crate::object::kind::SUBCLASS;
use crate::object::*;

/// Inline values are addressed by one byte, so they cannot follow more words than this.
const MAX_WORDS_BEFORE_VALUES: usize = 200;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Layout {
    pub fixed_words: usize,
    pub body_words: usize,
    /// 0 for none.
    pub dict_word: usize,
    /// The class that declares the body's struct.
    pub def: &'static ClassDef,
    pub kind_byte: u8,
    /// Whether instances start with inline values.
    pub is_split: bool,
}

impl Layout {
    pub(super) fn of_body(def: &'static ClassDef, kind: Kind, words: usize, dict_word: usize) -> Layout {
        Layout { fixed_words: words, body_words: words, dict_word, def, kind_byte: kind as u8, is_split: false }
    }

    /// The layout of a subclass. `None` if it asks for slots where a variable part lies.
    pub(super) fn extended(mut self, slot_count: usize, adds_dict: bool) -> Option<Layout> {
        let kind = self.def.body().kind;
        let spare_dict = match kind {
            Kind::Tuple => Some(offset_of!(Tuple, dict)),
            Kind::Bytes => Some(offset_of!(Bytes, dict)),
            Kind::Int => Some(offset_of!(Int, dict)),
            _ => None,
        };
        if slot_count > 0 && (spare_dict.is_some() || kind == Kind::Type) {
            return None;
        }
        self.kind_byte |= SUBCLASS;
        self.fixed_words += slot_count;
        // A class keeps its attributes in a dict that nothing else may write.
        if adds_dict && self.dict_word == 0 && kind != Kind::Type {
            self.dict_word = spare_dict.map_or(self.fixed_words, |offset| (size_of::<Header>() + offset) / 8);
            self.fixed_words += usize::from(spare_dict.is_none());
        }
        self.is_split = kind == Kind::Instance && self.dict_word != 0 && self.fixed_words < MAX_WORDS_BEFORE_VALUES;
        Some(self)
    }
}

impl Type {
    #[inline(always)]
    pub fn has_layout<T: Object>(&self) -> bool {
        self.layout.kind_byte & !SUBCLASS == T::KIND as u8 && (T::KIND != Kind::Native || self.layout.def.is(T::def()))
    }

    #[inline(always)]
    pub fn check_layout<T: Object>(&self) -> Result<()> {
        if self.has_layout::<T>() { Ok(()) } else { Err(self.wrong_layout(T::def())) }
    }

    #[cold]
    fn wrong_layout(&self, maker: &ClassDef) -> Error {
        let (maker, name) = (maker.name, self.display_name());
        let native = self.mro().iter().find_map(|class| class.native).map_or("object", |def| def.name);
        error!(TypeError, "{maker}.__new__({name}) is not safe, use {native}.__new__()")
    }

    pub fn has_dict(&self) -> bool {
        self.layout.dict_word != 0 || self.has_layout::<Type>()
    }

    fn slot_names<'a>(&self) -> &'a [Value] {
        self.slot_names.map_or(&[], |names| names.items())
    }
}

impl Gc<Type> {
    /// The nearest class, from this one up, that adds a body or slots. Bases combine only if theirs form a chain.
    pub fn solid_base(self) -> Gc<Type> {
        let is_solid =
            |class: &Gc<Type>| class.native.is_some_and(ClassDef::is_solid) || !class.slot_names().is_empty();
        self.layout_chain().find(is_solid).unwrap_or(self)
    }

    /// Whether an instance of one can become an instance of the other.
    pub fn shares_layout_with(self, other: Gc<Type>) -> bool {
        let shape = |class: Gc<Type>| (class.layout.fixed_words, class.layout.dict_word, class.has(ClassFlags::WEAK));
        let (mine, theirs) = (self.solid_base(), other.solid_base());
        let are_twins = || {
            let parents = [mine, theirs].map(|class| class.base().map(Gc::solid_base));
            let names = [mine, theirs].map(|class| class.slot_names());
            !names[0].is_empty() && names[0] == names[1] && parents[0] == parents[1] && shape(mine) == shape(theirs)
        };
        shape(self) == shape(other) && (mine == theirs || are_twins())
    }
}
