//! `Template` and `Interpolation`, which t-strings make.

use super::generic_alias;
use crate::ops::native::prelude::*;

traced! {
    pub struct Template {
        /// One more than there are interpolations.
        pub strings: Gc<Tuple>,
        pub interpolations: Gc<Tuple>,
    }

    pub struct Interpolation {
        pub value: Value,
        pub expression: Gc<Str>,
        pub conversion: Value,
        pub format_spec: Gc<Str>,
    }
}

class! {
    /// Template object
    static TEMPLATE = "string.templatelib.Template" for Template, members [TEMPLATE_METHODS];
    /// Interpolation object
    static INTERPOLATION = "string.templatelib.Interpolation" for Interpolation, members [INTERPOLATION_METHODS];
}

impl Template {
    /// From strings and interpolations in any order.
    fn of(t: &Thread, parts: impl Iterator<Item = Value>) -> Result<Gc<Template>> {
        let (mut strings, mut interpolations, mut pending) = (Values::new(t), Values::new(t), TextBuf::new());
        for part in parts {
            if let Some(string) = part.cast::<Str>() {
                pending.push(string.text());
            } else if part.cast::<Interpolation>().is_some() {
                strings.push(Str::new(t, &std::mem::take(&mut pending)).into());
                interpolations.push(part);
            } else {
                let got = part.type_name();
                raise!(TypeError, "Template.__new__ *args need to be of type 'str' or 'Interpolation', got {got}");
            }
        }
        strings.push(Str::new(t, &pending).into());
        Ok(t.new(Template { strings: strings.into_tuple(), interpolations: interpolations.into_tuple() }))
    }

    /// The interpolations and the strings that are not empty, in order.
    fn parts(&self) -> impl Iterator<Item = Value> + use<> {
        let mut interpolations = self.interpolations.iter();
        let all = self.strings.iter().flat_map(move |string| [Some(string), interpolations.next()]).flatten();
        all.filter(|part| part.cast::<Str>().is_none_or(|string| !string.is_empty()))
    }
}

impl Interpolation {
    fn fields(&self, t: &Thread) -> Gc<Tuple> {
        Tuple::new(t, &[self.value, self.expression.into(), self.conversion, self.format_spec.into()])
    }
}

methods! { TEMPLATE_METHODS:
    fn __new__(t, class: Value, *parts) -> Result<Gc<Template>> { Template::of(t, parts.iter().copied()) }
    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> { generic_alias::new(t, class, key) }
    field fn strings(t, this: Gc<Template>) -> Gc<Tuple> { this.strings }
    field fn interpolations(t, this: Gc<Template>) -> Gc<Tuple> { this.interpolations }

    get fn values(t, this: Gc<Template>) -> Gc<Tuple> {
        let interpolations = this.interpolations.iter().filter_map(Value::cast::<Interpolation>);
        Values::collect(t, interpolations.map(|interpolation| interpolation.value)).into_tuple()
    }

    fn __iter__(t, this: Gc<Template>) -> Result<Value> {
        ops::iter(t, Values::collect(t, this.parts()).into_tuple().into())
    }

    fn __add__(t, this: Gc<Template>, other: Value, /) -> Result<Value> {
        match other.cast::<Template>() {
            Some(other) => Template::of(t, this.parts().chain(other.parts())).map(Value::from),
            None if ops::has_special(t, other, name!(t, "__radd__")) && other.exact_kind() == Kind::Instance => {
                Ok(Value::NOT_IMPLEMENTED)
            }
            None => {
                raise!(TypeError, "can only concatenate {0} (not \"{1}\") to {0}", TEMPLATE.name, other.type_name())
            }
        }
    }

    fn __repr__(t, this: Gc<Template>) -> Result<String> {
        let (strings, interpolations) = (ops::repr(t, this.strings.into())?, ops::repr(t, this.interpolations.into())?);
        Ok(format!("Template(strings={strings}, interpolations={interpolations})"))
    }

    fn __reduce__(t, this: Gc<Template>) -> Result<Value> {
        let rebuild = ops::import_from(t, "string.templatelib", "_template_unpickle")?;
        (rebuild, (this.strings, this.interpolations)).into_value(t)
    }
}

methods! { INTERPOLATION_METHODS:
    fn __new__(
        t, class: Value, value: Value, expression: Gc<Str> = Str::new(t, ""), conversion: Option<Gc<Str>> = None,
        format_spec: Gc<Str> = Str::new(t, "")
    ) -> Result<Gc<Interpolation>> {
        if conversion.is_some_and(|letter| !matches!(letter.as_bytes(), b"a" | b"r" | b"s")) {
            raise!(ValueError, "Interpolation() argument 'conversion' must be one of 's', 'a' or 'r'");
        }
        Ok(t.new(Interpolation { value, expression, conversion: conversion.into_value(t)?, format_spec }))
    }

    const fn __match_args__(t) -> Result<Value> { ("value", "expression", "conversion", "format_spec").into_value(t) }
    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> { generic_alias::new(t, class, key) }
    field fn value(t, this: Gc<Interpolation>) -> Value { this.value }
    field fn expression(t, this: Gc<Interpolation>) -> Gc<Str> { this.expression }
    field fn conversion(t, this: Gc<Interpolation>) -> Value { this.conversion }
    field fn format_spec(t, this: Gc<Interpolation>) -> Gc<Str> { this.format_spec }
    fn __reduce__(t, this: Gc<Interpolation>) -> (Gc<Type>, Gc<Tuple>) { (this.class(), this.fields(t)) }

    fn __repr__(t, this: Gc<Interpolation>) -> Result<String> {
        Ok(format!("Interpolation{}", ops::repr(t, this.fields(t).into())?))
    }
}
