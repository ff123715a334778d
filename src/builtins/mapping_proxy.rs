//! `types.MappingProxyType`.

use super::generic_alias;
use crate::bytecode::{BinaryOp, CompareOp};
use crate::ops::native::prelude::*;

traced! {
    pub struct MappingProxy {
        mapping: Value,
    }
}

class! {
    /// A read-only view of a mapping.
    pub static MAPPING_PROXY = "mappingproxy" for MappingProxy, members [METHODS], flags [MAPPING];
}

pub fn new(t: &Thread, mapping: Value) -> Value {
    t.new(MappingProxy { mapping }).into()
}

methods! { METHODS:
    class fn __class_getitem__(t, class: Value, key: Value, /) -> Result<Value> { generic_alias::new(t, class, key) }

    fn __new__(t, class: Gc<Type>, mapping: Value) -> Result<Value> {
        let is_sequence = matches!(mapping.kind(), Kind::List | Kind::Tuple);
        if is_sequence || !ops::has_special(t, mapping, name!(t, "__getitem__")) {
            raise!(TypeError, "mappingproxy() argument must be a mapping, not {}", mapping.type_name());
        }
        Ok(new(t, mapping))
    }

    fn __getitem__(t, this: Gc<MappingProxy>, key: Value, /) -> Result<Value> { ops::get_item(t, this.mapping, key) }
    fn __contains__(t, this: Gc<MappingProxy>, key: Value, /) -> Result<bool> { ops::contains(t, this.mapping, key) }
    fn __len__(t, this: Gc<MappingProxy>) -> Result<usize> { ops::len(t, this.mapping) }
    fn __iter__(t, this: Gc<MappingProxy>) -> Result<Value> { ops::iter(t, this.mapping) }
    fn __hash__(t, this: Gc<MappingProxy>) -> Result<i64> { ops::hash(t, this.mapping) }
    fn __str__(t, this: Gc<MappingProxy>) -> Result<Gc<Str>> { ops::str(t, this.mapping) }

    fn __repr__(t, this: Gc<MappingProxy>) -> Result<String> {
        Ok(format!("mappingproxy({})", ops::repr(t, this.mapping)?))
    }

    /// The value for a key, or the default if there is none.
    fn get(t, this: Gc<MappingProxy>, key: Value, default: Value = Value::NONE, /) -> Result<Value> {
        match this.mapping.exact::<Dict>() {
            Some(dict) => Ok(dict.get(t, key)?.unwrap_or(default)),
            None => ops::call_method(t, this.mapping, name!(t, "get"), &[key, default]),
        }
    }

    /// A view of the keys.
    fn keys(t, this: Gc<MappingProxy>) -> Result<Value> { this.ask(t, name!(t, "keys")) }
    /// A view of the values.
    fn values(t, this: Gc<MappingProxy>) -> Result<Value> { this.ask(t, name!(t, "values")) }
    /// A view of the pairs of key and value.
    fn items(t, this: Gc<MappingProxy>) -> Result<Value> { this.ask(t, name!(t, "items")) }
    /// A shallow copy of the mapping.
    fn copy(t, this: Gc<MappingProxy>) -> Result<Value> { this.ask(t, name!(t, "copy")) }
    fn __reversed__(t, this: Gc<MappingProxy>) -> Result<Value> { this.ask(t, name!(t, "__reversed__")) }

    fn __or__(t, this: Value, value: Value, /) -> Result<Value> { merge(t, this, value) }
    fn __ror__(t, this: Value, value: Value, /) -> Result<Value> { merge(t, value, this) }
    fn __ior__(t, this: Value, value: Value, /) -> Result<Value> {
        raise!(TypeError, "'|=' is not supported by mappingproxy; use '|' instead")
    }

    fn __eq__(t, this: Value, value: Value, /) -> Result<Value> { compare(t, CompareOp::Eq, this, value) }
    fn __ne__(t, this: Value, value: Value, /) -> Result<Value> { compare(t, CompareOp::Ne, this, value) }
    fn __lt__(t, this: Value, value: Value, /) -> Result<Value> { compare(t, CompareOp::Lt, this, value) }
    fn __le__(t, this: Value, value: Value, /) -> Result<Value> { compare(t, CompareOp::Le, this, value) }
    fn __gt__(t, this: Value, value: Value, /) -> Result<Value> { compare(t, CompareOp::Gt, this, value) }
    fn __ge__(t, this: Value, value: Value, /) -> Result<Value> { compare(t, CompareOp::Ge, this, value) }
}

impl MappingProxy {
    fn ask(&self, t: &Thread, method: Name) -> Result<Value> {
        ops::call_method(t, self.mapping, method, &[])
    }
}

/// What stands for a proxy in an operation. The other operand's reflected method would get hold of it, and a dict may
/// be that of a class, into which caches point. So it gets a copy.
fn operand(t: &Thread, value: Value) -> Value {
    let Some(proxy) = value.cast::<MappingProxy>() else { return value };
    proxy.mapping.exact::<Dict>().map_or(proxy.mapping, |dict| dict.copy(t).into())
}

fn compare(t: &Thread, operator: CompareOp, proxy: Value, other: Value) -> Result<Value> {
    ops::compare(t, operator, operand(t, proxy), other)
}

fn merge(t: &Thread, lhs: Value, rhs: Value) -> Result<Value> {
    ops::binary(t, BinaryOp::Or, operand(t, lhs), operand(t, rhs))
}
