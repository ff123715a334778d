//! Deserializing from Python objects.

use serde::de::{self, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::step_to;
use crate::embed::Binary;
use crate::embed::from_python::{mapping_snapshot, snapshot};
use crate::embed::local::mismatch;
use crate::embed::prelude::*;
use crate::object::{ByteArray, Kind};

#[derive(Clone, Copy)]
pub struct Reader<'a, 'py>(pub &'a Local<'py>);

/// What an object is, in the terms of serde's data model.
enum Form {
    Unit,
    Bool,
    Int,
    Float,
    Text,
    Bytes,
    Sequence,
    Mapping,
    Other,
}

/// The items of a sequence, or the keys and values of a mapping in turn.
struct Parts<'py> {
    parts: Vec<Local<'py>>,
    taken: usize,
}

impl<'py> Reader<'_, 'py> {
    fn form(self) -> Result<Form> {
        let value = self.0.value();
        self.0.py().enter(|t| {
            Ok(match value.kind() {
                Kind::None => Form::Unit,
                Kind::Bool => Form::Bool,
                Kind::Int => Form::Int,
                Kind::Float => Form::Float,
                Kind::Str => Form::Text,
                Kind::Bytes => Form::Bytes,
                _ if value.cast::<ByteArray>().is_some() => Form::Bytes,
                _ if ops::has_special(t, value, name!(t, "keys")) => Form::Mapping,
                _ if ops::is_iterable(t, value) => Form::Sequence,
                _ => Form::Other,
            })
        })
    }

    fn parts(self, split: fn(&Thread, Value) -> Fallible<Values<'_>>) -> Result<Parts<'py>> {
        let hold_all = |t| Ok(split(t, self.0.value())?.iter().map(|&part| Local::new(t, part)).collect());
        Ok(Parts { parts: self.0.py().enter(hold_all)?, taken: 0 })
    }

    fn refuse<T>(self, expected: &dyn de::Expected) -> Result<T> {
        let expected = expected.to_string();
        self.0.py().enter(|_| Err(mismatch(&expected, self.0.value())))
    }
}

impl<'de> Deserializer<'de> for Reader<'_, '_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let object = self.0;
        match self.form()? {
            Form::Unit => visitor.visit_unit(),
            Form::Bool => visitor.visit_bool(object.extract()?),
            Form::Int if let Ok(int) = object.extract() => visitor.visit_i64(int),
            Form::Int if let Ok(int) = object.extract() => visitor.visit_u64(int),
            Form::Int if let Ok(int) = object.extract() => visitor.visit_u128(int),
            Form::Int => visitor.visit_i128(object.extract()?),
            Form::Float => visitor.visit_f64(object.extract()?),
            Form::Text => visitor.visit_str(object.as_str()?),
            Form::Bytes => visitor.visit_byte_buf(object.extract::<Binary>()?.0),
            Form::Sequence => self.deserialize_seq(visitor),
            Form::Mapping => visitor.visit_map(self.parts(mapping_snapshot)?),
            Form::Other => self.refuse(&visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_none() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let mut items = self.parts(snapshot)?;
        let read = visitor.visit_seq(&mut items)?;
        let (taken, given) = (items.taken, items.parts.len());
        if taken == given {
            Ok(read)
        } else {
            Err(de::Error::custom(format_args!("expected {taken} items, not {given}")))
        }
    }

    fn deserialize_struct<V>(self, _: &'static str, fields: &'static [&'static str], visitor: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        if !matches!(self.form()?, Form::Other) {
            return self.deserialize_any(visitor);
        }
        let mut parts = Vec::new();
        for field in fields {
            if let Some(value) = self.0.optional_attr(field).map_err(|error| error.within(format_args!(".{field}")))? {
                parts.extend([self.0.py().value(field)?, value]);
            }
        }
        visitor.visit_map(Parts { parts, taken: 0 })
    }

    fn deserialize_enum<V>(self, _: &'static str, _: &'static [&'static str], visitor: V) -> Result<V::Value>
    where
        V: Visitor<'de>,
    {
        match self.form()? {
            Form::Text => visitor.visit_enum(self.0.as_str()?.into_deserializer()),
            Form::Mapping if self.0.len()? == 1 => {
                visitor.visit_enum(de::value::MapAccessDeserializer::new(self.parts(mapping_snapshot)?))
            }
            _ => self.refuse(&"the name of a variant, or a dict with that as its one key"),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct tuple
        tuple_struct map identifier
    }
}

impl Parts<'_> {
    fn read_next<'de, S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(part) = self.parts.get(self.taken) else { return Ok(None) };
        self.taken += 1;
        seed.deserialize(Reader(part)).map(Some)
    }
}

impl<'de> de::SeqAccess<'de> for Parts<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.read_next(seed).map_err(|error| error.within(format_args!("[{}]", self.taken - 1)))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.parts.len() - self.taken)
    }
}

impl<'de> de::MapAccess<'de> for Parts<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.read_next(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        let key = self.taken.saturating_sub(1);
        let value = self.read_next(seed).map_err(|error| error.within(step_to(&self.parts[key])))?;
        value.ok_or_else(|| de::Error::custom("a value was asked for before its key"))
    }
}
