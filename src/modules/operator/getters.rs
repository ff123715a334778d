//! `attrgetter`, `itemgetter` and `methodcaller`.

use crate::builtins::container::concatenated;
use crate::builtins::iteration::gather;
use crate::modules::functools::call_repr;
use crate::ops::native::prelude::*;

traced! {
    pub struct Getter {
        /// What it was made with.
        arguments: Gc<Tuple>,
        /// For `attrgetter`, the parts of each dotted name. For `methodcaller`, the keywords of its last arguments.
        names: Gc<Tuple>,
    }
}

class! {
    /// A callable that gets an attribute of its operand, or a tuple of several. A name may be dotted.
    pub static ATTR_GETTER = "operator.attrgetter" for Getter, members [ATTR_METHODS, COMMON];
    /// A callable that gets an item of its operand, or a tuple of several.
    pub static ITEM_GETTER = "operator.itemgetter", like Getter, members [ITEM_METHODS, COMMON];
    /// A callable that calls a method of its operand, with the arguments given here.
    pub static METHOD_CALLER = "operator.methodcaller", like Getter, members [CALLER_METHODS, COMMON];
}

/// What `get` gives for the one key, or a tuple of that for each of several.
#[inline(always)]
fn get_each(t: &Thread, keys: &[Value], get: impl Fn(Value) -> Result<Value>) -> Result<Option<Value>> {
    match *keys {
        [key] => get(key).map(Some),
        _ => gather(t, keys.len(), |at| get(keys[at]).map(Some), |all| Ok(Tuple::new(t, all).into())),
    }
}

fn split_dotted(t: &Thread, dotted: Value) -> Result<Value> {
    let dotted = dotted.cast::<Str>().ok_or_else(|| error!(TypeError, "attribute name must be a string"))?;
    let mut start = 0;
    let ends = memchr::memchr_iter(b'.', dotted.as_bytes()).chain([dotted.byte_len()]);
    let parts = ends.map(|end| Name::new(t, dotted.text().slice(std::mem::replace(&mut start, end + 1)..end)).into());
    Ok(Values::collect(t, parts).into_tuple().into())
}

methods! { ATTR_METHODS:
    fn __new__(t, class: Gc<Type>, attr: Value, /, *attrs) -> Result<Gc<Getter>> {
        let (arguments, mut names) = (concatenated(t, &[attr], attrs)?.into_tuple(), Values::new(t));
        arguments.iter().try_for_each(|dotted| split_dotted(t, dotted).map(|parts| names.push(parts)))?;
        t.new_as(class, Getter { arguments, names: names.into_tuple() })
    }

    fn __call__(t, this: Gc<Getter>, obj: Value, /) -> Result<Option<Value>> {
        let get = |object, name| ops::get_attr(t, object, Name::require(t, name)?);
        get_each(t, this.names.items(), |parts| Gc::<Tuple>::require(t, parts)?.iter().try_fold(obj, get))
    }
}

methods! { ITEM_METHODS:
    fn __new__(t, class: Gc<Type>, item: Value, /, *items) -> Result<Gc<Getter>> {
        t.new_as(class, Getter { arguments: concatenated(t, &[item], items)?.into_tuple(), names: Tuple::empty(t) })
    }

    fn __call__(t, this: Gc<Getter>, obj: Value, /) -> Result<Option<Value>> {
        get_each(t, this.arguments.items(), |key| {
            ops::simple_item(t, obj, key).map_or_else(|| ops::get_item(t, obj, key), Ok)
        })
    }
}

methods! { CALLER_METHODS:
    fn __new__(t, class: Gc<Type>, name: Value, /, ..arguments) -> Result<Gc<Getter>> {
        let name = t.intern(name.cast().ok_or_else(|| error!(TypeError, "method name must be a string"))?);
        let names = Tuple::new(t, arguments.names);
        t.new_as(class, Getter { arguments: concatenated(t, &[name.into()], arguments.values)?.into_tuple(), names })
    }

    fn __call__(t, this: Gc<Getter>, obj: Value, /) -> Result<Value> {
        let (name, all) = (Name::require(t, this.arguments.items()[0])?, this.given());
        let arguments = Arguments { values: &all.values[1..], ..all };
        match ops::get_method(t, obj, name)? {
            (method, Some(receiver)) => ops::call_on(t, method, receiver, arguments),
            (callable, None) => ops::call_with(t, callable, arguments),
        }
    }
}

methods! { COMMON:
    get fn __text_signature__(t, this: Value) -> &'static str { "(obj, /)" }

    fn __repr__(t, this: Gc<Getter>) -> Result<Gc<Str>> {
        let (name, given) = (this.value().type_name(), this.given());
        let keywords = given.keywords().map(|(name, value)| (name.into(), value));
        call_repr(t, this.into(), [&name, &format!("{name}(...)")], given.positional().iter().copied(), keywords)
    }

    fn __reduce__(t, this: Gc<Getter>) -> Result<Value> {
        let given = this.given();
        if given.names.is_empty() {
            return (this.class(), this.arguments).into_value(t);
        }
        let keywords = concatenated(t, &[this.class().into()], &given.values[given.positional().len()..])?;
        let partial = ops::import_from(t, "functools", "partial")?;
        let maker = ops::call_with(t, partial, Arguments { values: &keywords, ..given })?;
        (maker, Tuple::new(t, given.positional())).into_value(t)
    }
}

impl Gc<Getter> {
    fn given<'a>(self) -> Arguments<'a> {
        let has_keywords = self.class().native.is_some_and(|def| def.is(&METHOD_CALLER));
        Arguments { values: self.arguments.items(), names: if has_keywords { self.names.items() } else { &[] } }
    }
}
