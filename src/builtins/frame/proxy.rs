//! `frame.f_locals`: a mapping that reads and writes the variables themselves.

use super::locals;
use crate::ops::native::prelude::*;

traced! {
    struct LocalsProxy {
        frame: Gc<FrameObject>,
    }
}

class! {
    /// A live view of the variables of a frame.
    static LOCALS_PROXY = "FrameLocalsProxy" for LocalsProxy, members [METHODS], flags [MAPPING];
}

pub(super) fn new(t: &Thread, frame: Gc<FrameObject>) -> Value {
    t.new(LocalsProxy { frame }).into()
}

methods! { METHODS:
    fn __new__(t, class: Gc<Type>, frame: Gc<FrameObject>, /) -> Value { new(t, frame) }

    fn __getitem__(t, this: Gc<LocalsProxy>, key: Value, /) -> Result<Value> {
        this.get(t, key)?.ok_or_else(|| Error::key(t, key))
    }

    fn __setitem__(t, this: Gc<LocalsProxy>, key: Value, value: Value, /) -> Result<()> { this.set(t, key, value) }

    fn __delitem__(t, this: Gc<LocalsProxy>, key: Value, /) -> Result<()> {
        this.remove(t, key)?.map(drop).ok_or_else(|| Error::key(t, key))
    }

    fn __contains__(t, this: Gc<LocalsProxy>, key: Value, /) -> Result<bool> { Ok(this.get(t, key)?.is_some()) }
    fn __len__(t, this: Gc<LocalsProxy>) -> Result<usize> { Ok(this.copy(t)?.len()) }
    fn __iter__(t, this: Gc<LocalsProxy>) -> Result<Value> { ops::iter(t, this.list(t, |key, _| key)?.into()) }

    fn __reversed__(t, this: Gc<LocalsProxy>) -> Result<Gc<List>> {
        let mut keys = this.copy(t)?.to_values(t, |key, _| key);
        keys.reverse();
        Ok(keys.into_list())
    }

    fn keys(t, this: Gc<LocalsProxy>) -> Result<Gc<List>> { this.list(t, |key, _| key) }
    fn values(t, this: Gc<LocalsProxy>) -> Result<Gc<List>> { this.list(t, |_, value| value) }
    fn items(t, this: Gc<LocalsProxy>) -> Result<Gc<List>> {
        this.list(t, |key, value| Tuple::new(t, &[key, value]).into())
    }
    fn copy(t, this: Gc<LocalsProxy>) -> Result<Gc<Dict>> { this.copy(t) }

    fn get(t, this: Gc<LocalsProxy>, key: Value, default: Value = Value::NONE, /) -> Result<Value> {
        Ok(this.get(t, key)?.unwrap_or(default))
    }

    fn setdefault(t, this: Gc<LocalsProxy>, key: Value, default: Value = Value::NONE, /) -> Result<Value> {
        this.get(t, key)?.map_or_else(|| this.set(t, key, default).map(|()| default), Ok)
    }

    fn pop(t, this: Gc<LocalsProxy>, key: Value, default: Option<Value> = None, /) -> Result<Value> {
        this.remove(t, key)?.or(default).ok_or_else(|| Error::key(t, key))
    }

    fn update(t, this: Gc<LocalsProxy>, other: Value, /) -> Result<()> {
        let Some(other) = as_dict(t, other)? else {
            raise!(TypeError, "update() argument must be dict or another FrameLocalsProxy");
        };
        this.update(t, other)
    }

    fn __ior__(t, this: Gc<LocalsProxy>, value: Value, /) -> Result<Value> {
        as_dict(t, value)?.map_or(Ok(Value::NOT_IMPLEMENTED), |other| this.update(t, other).map(|()| this.into()))
    }

    fn __or__(t, this: Value, value: Value, /) -> Result<Value> { merge(t, this, value) }
    fn __ror__(t, this: Value, value: Value, /) -> Result<Value> { merge(t, value, this) }

    fn __eq__(t, this: Gc<LocalsProxy>, value: Value, /) -> Result<Value> {
        match value.cast::<LocalsProxy>() {
            Some(other) => Ok(Value::bool(this.frame == other.frame)),
            None if value.kind() == Kind::Dict => ops::equal(t, this.copy(t)?.into(), value).map(Value::bool),
            None => Ok(Value::NOT_IMPLEMENTED),
        }
    }

    fn __repr__(t, this: Gc<LocalsProxy>) -> Result<Gc<Str>> {
        let text = ops::unless_recursive(t, this.into(), || ops::repr(t, this.copy(t)?.into()))?;
        Ok(text.unwrap_or_else(|| Str::new(t, "{...}")))
    }
}

impl LocalsProxy {
    fn copy(&self, t: &Thread) -> Result<Gc<Dict>> {
        locals::snapshot(t, self.frame)
    }

    fn list(&self, t: &Thread, pick: impl FnMut(Value, Value) -> Value) -> Result<Gc<List>> {
        Ok(self.copy(t)?.to_values(t, pick).into_list())
    }

    fn extra(&self, t: &Thread) -> Gc<Dict> {
        self.frame.extra_locals.get_or_init(|| Dict::new(t))
    }

    fn get(&self, t: &Thread, key: Value) -> Result<Option<Value>> {
        locals::load(t, self.frame, key).map_or_else(|| self.extra(t).get(t, key), Ok)
    }

    fn set(&self, t: &Thread, key: Value, value: Value) -> Result<()> {
        if locals::store(t, self.frame, key, value) { Ok(()) } else { self.extra(t).set(t, key, value) }
    }

    fn remove(&self, t: &Thread, key: Value) -> Result<Option<Value>> {
        if locals::load(t, self.frame, key).is_some() {
            raise!(ValueError, "cannot remove local variables from FrameLocalsProxy");
        }
        self.extra(t).remove(t, key)
    }

    fn update(&self, t: &Thread, other: Gc<Dict>) -> Result<()> {
        ops::for_each_mapped(t, other.into(), |key, value| self.set(t, key, value))
    }
}

fn as_dict(t: &Thread, value: Value) -> Result<Option<Gc<Dict>>> {
    value.cast::<LocalsProxy>().map_or(Ok(value.cast()), |proxy| proxy.copy(t).map(Some))
}

fn merge(t: &Thread, lhs: Value, rhs: Value) -> Result<Value> {
    let (Some(lhs), Some(rhs)) = (as_dict(t, lhs)?, as_dict(t, rhs)?) else { return Ok(Value::NOT_IMPLEMENTED) };
    let merged = lhs.copy(t);
    merged.update(t, rhs).map(|()| merged.into())
}
