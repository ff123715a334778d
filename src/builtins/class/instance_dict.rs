//! The `__dict__` and `__weakref__` of instances.

use crate::builtins::mapping_proxy;
use crate::ops::native::prelude::*;

methods! { pub INSTANCE_DICT:
    /// The object's own attributes.
    get fn __dict__(t, this: Value) -> Result<Value> {
        // A metaclass can inherit this from an ordinary class.
        let dict = this.cast::<Type>().map(|class| mapping_proxy::new(t, class.dict().into()));
        let dict = dict.or_else(|| this.own_dict(t, this.class(t)).map(Gc::value));
        dict.ok_or_else(|| error!(AttributeError, "This object has no __dict__"))
    }

    set fn __dict__(t, this: Value, dict: Option<Value> = None) -> Result<()> { replace(t, this, dict) }
}

methods! { WEAK_REFERENCE:
    /// The first weak reference to the object, if there is one.
    get fn __weakref__(t, this: Value) -> Option<Value> { WeakRef::all_to(t, this).first().copied() }
}

fn replace(t: &Thread, object: Value, dict: Option<Value>) -> Result<()> {
    if matches!(object.kind(), Kind::Type | Kind::Module) {
        raise!(AttributeError, "attribute '__dict__' of '{}' objects is not writable", object.type_name());
    }
    let dict = match dict {
        Some(dict) => dict
            .cast()
            .ok_or_else(|| error!(TypeError, "__dict__ must be set to a dictionary, not a '{}'", dict.type_name()))?,
        None if object.kind() == Kind::Exception || has_native_dict(t, object) => {
            raise!(TypeError, "cannot delete __dict__")
        }
        None => Dict::new(t),
    };
    object.replace_dict(t, dict);
    Ok(())
}

fn has_native_dict(t: &Thread, object: Value) -> bool {
    object.class(t).layout_chain().any(|class| !class.is_mutable() && class.has_dict())
}

/// The `__dict__` descriptor of a class whose base has none.
pub(super) fn dict_accessor(t: &Thread, owner: Gc<Type>) -> Value {
    t.new(Accessor { owner, getter: &INSTANCE_DICT[0], setter: Some(&INSTANCE_DICT[1]) }).into()
}

pub(super) fn weak_reference_accessor(t: &Thread, owner: Gc<Type>) -> Value {
    t.new(Accessor { owner, getter: &WEAK_REFERENCE[0], setter: None }).into()
}
