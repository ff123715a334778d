//! Serializing into Python objects.

use serde::ser::{self, Serialize, Serializer};

use super::step_to;
use crate::embed::Binary;
use crate::embed::prelude::*;

pub struct Writer<'py>(pub Python<'py>);

/// A collection that is being written. A mapping's parts are its keys and values in turn.
pub struct Parts<'py> {
    py: Python<'py>,
    parts: Vec<Local<'py>>,
    variant: Option<&'static str>,
}

impl<'py> Writer<'py> {
    fn parts(self, variant: Option<&'static str>) -> Result<Parts<'py>> {
        // Fails before a deeply nested value overflows the stack.
        self.0.enter(|_| Ok(Parts { py: self.0, parts: Vec::new(), variant }))
    }
}

impl<'py> Parts<'py> {
    fn push(&mut self, part: &(impl Serialize + ?Sized), step: impl FnOnce(&[Local]) -> String) -> Result<()> {
        let written = part.serialize(Writer(self.py)).map_err(|error| {
            error.within(step(&self.parts)).within(self.variant.map(|name| format!(".{name}")).unwrap_or_default())
        })?;
        self.parts.push(written);
        Ok(())
    }

    fn push_item(&mut self, item: &(impl Serialize + ?Sized)) -> Result<()> {
        self.push(item, |before| format!("[{}]", before.len()))
    }

    fn push_value(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.push(value, |before| before.last().map(step_to).unwrap_or_default())
    }

    fn finish(self, build: fn(&Thread, Values) -> Fallible<Value>) -> Result<Local<'py>> {
        self.py.make(|t| {
            let mut parts = Values::with_capacity(t, self.parts.len());
            for part in &self.parts {
                parts.push(part.value());
            }
            let built = build(t, parts)?;
            let Some(variant) = self.variant else { return Ok(built) };
            dict(t, Values::from_slice(t, &[Name::new(t, variant).into(), built]))
        })
    }
}

fn list(_: &Thread, parts: Values) -> Fallible<Value> {
    Ok(parts.into_list().into())
}

fn tuple(_: &Thread, parts: Values) -> Fallible<Value> {
    Ok(parts.into_tuple().into())
}

fn dict(t: &Thread, parts: Values) -> Fallible<Value> {
    let dict = Dict::with_capacity(t, parts.len() / 2);
    parts.as_chunks().0.iter().try_for_each(|&[key, value]| dict.set(t, key, value))?;
    Ok(dict.into())
}

macro_rules! scalars {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method(self, value: $kind) -> Result<Local<'py>> {
            self.0.value(value)
        }
    )*};
}

impl<'py> Serializer for Writer<'py> {
    type Ok = Local<'py>;
    type Error = Error;
    type SerializeSeq = Parts<'py>;
    type SerializeTuple = Parts<'py>;
    type SerializeTupleStruct = Parts<'py>;
    type SerializeTupleVariant = Parts<'py>;
    type SerializeMap = Parts<'py>;
    type SerializeStruct = Parts<'py>;
    type SerializeStructVariant = Parts<'py>;

    scalars! {
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128,
        serialize_bool: bool, serialize_f32: f32, serialize_f64: f64, serialize_char: char, serialize_str: &str
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<Local<'py>> {
        self.0.value(Binary(bytes))
    }

    fn serialize_none(self) -> Result<Local<'py>> {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, inner: &T) -> Result<Local<'py>> {
        inner.serialize(self)
    }

    fn serialize_unit(self) -> Result<Local<'py>> {
        Ok(self.0.none())
    }

    fn serialize_unit_struct(self, _: &'static str) -> Result<Local<'py>> {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Result<Local<'py>> {
        self.0.make(|t| Ok(Name::new(t, variant).into()))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, inner: &T) -> Result<Local<'py>> {
        inner.serialize(self)
    }

    fn serialize_newtype_variant<T>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        inner: &T,
    ) -> Result<Local<'py>>
    where
        T: Serialize + ?Sized,
    {
        let mut parts = self.parts(None)?;
        ser::SerializeStruct::serialize_field(&mut parts, variant, inner)?;
        parts.finish(dict)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'py>> {
        self.parts(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'py>> {
        self.parts(None)
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Parts<'py>> {
        self.parts(None)
    }

    fn serialize_tuple_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Result<Parts<'py>> {
        self.parts(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'py>> {
        self.parts(None)
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Parts<'py>> {
        self.parts(None)
    }

    fn serialize_struct_variant(self, _: &'static str, _: u32, variant: &'static str, _: usize) -> Result<Parts<'py>> {
        self.parts(Some(variant))
    }
}

macro_rules! collections {
    ($($kind:ident => $build:ident { $(fn $method:ident($this:ident, $($key:ident: $key_kind:ty,)? [$part:ident]) $body:block)+ })*) => {$(
        impl<'py> ser::$kind for Parts<'py> {
            type Ok = Local<'py>;
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut $this, $($key: $key_kind,)? $part: &T) -> Result<()> $body)+

            fn end(self) -> Result<Local<'py>> {
                self.finish($build)
            }
        }
    )*};
}

collections! {
    SerializeSeq => list { fn serialize_element(self, [item]) { self.push_item(item) } }
    SerializeTuple => tuple { fn serialize_element(self, [item]) { self.push_item(item) } }
    SerializeTupleStruct => tuple { fn serialize_field(self, [item]) { self.push_item(item) } }
    SerializeTupleVariant => tuple { fn serialize_field(self, [item]) { self.push_item(item) } }
    SerializeMap => dict {
        fn serialize_key(self, [key]) { self.push(key, |_| String::new()) }
        fn serialize_value(self, [value]) { self.push_value(value) }
    }
    SerializeStruct => dict {
        fn serialize_field(self, name: &'static str, [value]) {
            self.parts.push(self.py.make(|t| Ok(Name::new(t, name).into()))?);
            self.push_value(value)
        }
    }
    SerializeStructVariant => dict {
        fn serialize_field(self, name: &'static str, [value]) { ser::SerializeStruct::serialize_field(self, name, value) }
    }
}
