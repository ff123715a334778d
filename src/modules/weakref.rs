//! `_weakref`

use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef = ModuleDef {
    name: "_weakref",
    doc: "Weak-reference support module.",
    members: &[FUNCTIONS],
    classes: &[&classes::WEAK_REF, &classes::WEAK_PROXY, &classes::WEAK_CALLABLE_PROXY],
    init: None,
};

functions! { FUNCTIONS:
    const fn r#ref(t) -> Gc<Type> { t.class_of::<WeakRef>() }

    /// Create a proxy object that weakly refers to 'object'.
    ///
    /// 'callback', if given, is called with the proxy once 'object' is unreachable.
    fn proxy(t, object: Value, callback: Value = Value::NONE, /) -> Result<Gc<WeakRef>> {
        let class = if ops::is_callable(t, object) { &classes::WEAK_CALLABLE_PROXY } else { &classes::WEAK_PROXY };
        WeakRef::new(t, class.get(t), object, callback.not_none())
    }

    /// Return the number of weak references to 'object'.
    fn getweakrefcount(t, object: Value, /) -> usize { WeakRef::all_to(t, object).len() }

    /// Return a list of all weak reference objects pointing to 'object'.
    fn getweakrefs(t, object: Value, /) -> Gc<List> { WeakRef::all_to(t, object).into_list() }

    /// Delete 'key' from 'dct' if its value is a dead weak reference, in one step.
    fn _remove_dead_weakref(t, dct: Gc<Dict>, key: Value, /) -> Result<()> {
        dct.remove_if(t, key, |value| value.cast::<WeakRef>().is_some_and(|reference| !reference.is_alive())).map(drop)
    }
}
