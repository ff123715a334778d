//! Struct sequences: tuples with named fields, some of which may lie outside the sequence.

use crate::ops::native::prelude::*;

/// Declares a [`Record`]. List `&STAT.class` among a module's classes, and make one with `STAT.make(t, &[..])`.
///
/// ```text
/// record! {
///     /// The docstring.
///     pub static STAT = "os.stat_result" [st_mode, st_size], unnamed 1, hidden [st_mtime, st_blocks];
///     static FLAGS = "sys.flags" [debug, inspect], sealed true;
/// }
/// ```
macro_rules! record {
    ($(
        $(#[doc = $doc:literal])*
        $vis:vis static $record:ident = $name:literal [$($field:ident),+ $(,)?] $(, unnamed $unnamed:literal)?
        $(, hidden [$($hidden:ident),+ $(,)?])? $(, sealed $sealed:literal)?;
    )+) => {$(
        $(#[doc = $doc])*
        $vis static $record: $crate::builtins::record::Record = {
            use $crate::object::{ClassDef, Gc, Result, Str, Tuple, Value, classes};
            use $crate::ops::native::methods;

            #[allow(non_camel_case_types, reason = "Python names the fields")]
            enum Place { $($field,)+ $($($hidden,)+)? }

            methods! { MEMBERS:
                $(field fn $field(t, this: Gc<Tuple>) -> Option<Value> { $record.field(this, Place::$field as usize) })+
                $($(field fn $hidden(t, this: Gc<Tuple>) -> Option<Value> {
                    $record.field(this, Place::$hidden as usize)
                })+)?
                const fn n_fields(t) -> usize { $record.field_count() }
                const fn n_sequence_fields(t) -> usize { $record.len() }
                const fn n_unnamed_fields(t) -> usize { $record.unnamed }
                const fn __match_args__(t) -> Gc<Tuple> { $record.match_args(t) }
                fn __repr__(t, this: Gc<Tuple>) -> Result<Gc<Str>> { $record.repr(t, this) }
                fn __reduce__(t, this: Gc<Tuple>) -> Result<Value> { $record.reduce(t, this) }
                fn __replace__(t, this: Gc<Tuple>, /, **changes) -> Result<Value> { $record.replace(t, this, changes) }

                fn __new__(
                    t, class: Value, sequence: Option<Value> = None, dict: Option<Value> = None
                ) -> Result<Value> {
                    $record.construct(t, sequence, dict)
                }
            }

            $crate::builtins::record::Record {
                class: ClassDef::new($name).doc(concat!($($doc, "\n"),*)).bases(&[&classes::TUPLE]).members(&[MEMBERS]),
                named: &[$(stringify!($field)),+],
                unnamed: [$($unnamed,)? 0][0],
                hidden: &[$($(stringify!($hidden)),+)?],
                is_sealed: [$($sealed,)? false][0],
            }
        };
    )+};
}
pub(crate) use record;

pub struct Record {
    pub class: ClassDef,
    /// The first items of the sequence.
    pub named: &'static [&'static str],
    /// How many more items it has. They are older forms of the first hidden fields, which default to them.
    pub unnamed: usize,
    /// The fields that are attributes alone.
    pub hidden: &'static [&'static str],
    /// Whether only Rust can make one.
    pub is_sealed: bool,
}

impl Record {
    /// An instance with `fields` in the order declared: named, unnamed, hidden.
    pub fn make(&'static self, t: &Thread, fields: &[Value]) -> Value {
        assert_eq!(fields.len(), self.field_count());
        let (items, hidden) = fields.split_at(self.len());
        Tuple::with_hidden(t, &self.class, items, hidden).into()
    }

    /// The field at `place` among those that have names.
    #[inline]
    pub fn field(&self, record: Gc<Tuple>, place: usize) -> Option<Value> {
        match place.checked_sub(self.named.len()) {
            None => record.items().get(place).copied(),
            Some(place) => record.hidden().get(place).copied(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.named.len() + self.unnamed
    }

    pub(crate) fn field_count(&self) -> usize {
        self.len() + self.hidden.len()
    }

    fn names(&self) -> impl Iterator<Item = &'static str> {
        self.named.iter().chain(self.hidden).copied()
    }

    pub(crate) fn match_args(&self, t: &Thread) -> Gc<Tuple> {
        Values::collect(t, self.named.iter().map(|&name| Name::new(t, name).into())).into_tuple()
    }

    pub(crate) fn construct(&'static self, t: &Thread, sequence: Option<Value>, dict: Option<Value>) -> Result<Value> {
        let name = self.class.name;
        if self.is_sealed {
            raise!(TypeError, "cannot create '{name}' instances");
        }
        let Some(sequence) = sequence.filter(|&sequence| ops::is_iterable(t, sequence)) else {
            raise!(TypeError, "constructor requires a sequence");
        };
        let mut fields = ops::collect(t, sequence)?;
        let Some(dict) = dict.map_or_else(|| Some(Dict::new(t)), Value::cast::<Dict>) else {
            raise!(TypeError, "{name}() takes a dict as second arg, if any");
        };
        let (given, min, max) = (fields.len(), self.len(), self.field_count());
        if !(min..=max).contains(&given) {
            let bound = match () {
                _ if min == max => format!("a {min}"),
                _ if given < min => format!("an at least {min}"),
                _ => format!("an at most {max}"),
            };
            raise!(TypeError, "{name}() takes {bound}-sequence ({given}-sequence given)");
        }
        let mut used = 0;
        for (place, field) in self.hidden.iter().enumerate().skip(given - min) {
            let value = dict.get_str(t, field).inspect(|_| used += 1).and_then(Value::not_none);
            let default = if place < self.unnamed { fields[self.named.len() + place] } else { Value::NONE };
            fields.push(value.unwrap_or(default));
        }
        if used < dict.len() {
            raise!(TypeError, "{name}() got duplicate or unexpected field name(s)");
        }
        Ok(self.make(t, &fields))
    }

    pub(crate) fn repr(&self, t: &Thread, record: Gc<Tuple>) -> Result<Gc<Str>> {
        let mut text = TextBuf::from(format!("{}(", self.class.name));
        for (place, (name, item)) in self.names().zip(record.iter()).enumerate() {
            text.push(&format!("{}{name}=", if place == 0 { "" } else { ", " }));
            text.push(ops::repr(t, item)?.text());
        }
        text.push(")");
        Ok(Str::new(t, &text))
    }

    pub(crate) fn reduce(&self, t: &Thread, record: Gc<Tuple>) -> Result<Value> {
        let hidden = Dict::new(t);
        self.hidden.iter().zip(record.hidden()).try_for_each(|(name, &value)| hidden.set_str(t, name, value))?;
        (record.class(), (Tuple::new(t, record.items()), hidden)).into_value(t)
    }

    pub(crate) fn replace(&'static self, t: &Thread, record: Gc<Tuple>, changes: Keywords) -> Result<Value> {
        if self.unnamed > 0 {
            raise!(TypeError, "__replace__() is not supported for {} because it has unnamed field(s)", self.class.name);
        }
        let (mut fields, unknown) = (Values::from_slice(t, record.items()), List::new(t));
        fields.extend_from_slice(record.hidden());
        for (changed, value) in changes.iter() {
            match self.names().position(|name| changed.text() == name) {
                Some(place) => fields.set(place, value),
                None => unknown.push(t, changed.into()),
            }
        }
        if !unknown.is_empty() {
            raise!(TypeError, "Got unexpected field name(s): {}", ops::repr(t, unknown.into())?);
        }
        Ok(self.make(t, &fields))
    }
}
