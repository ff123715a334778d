//! The descriptors of slots, and of attributes that Rust code computes.

use super::reduce_to_attribute;
use crate::ops::native::prelude::*;

methods! { pub SLOT:
    field fn __name__(t, this: Gc<SlotDescriptor>) -> Name { this.name }
    get fn __qualname__(t, this: Gc<SlotDescriptor>) -> String {
        format!("{}.{}", this.owner.qualified_name(), this.name)
    }
    field fn __objclass__(t, this: Gc<SlotDescriptor>) -> Gc<Type> { this.owner }
    get fn __doc__(t, this: Gc<SlotDescriptor>) -> Option<Value> { this.field.map(|field| docstring(t, field.doc)) }
    fn __reduce__(t, this: Gc<SlotDescriptor>) -> Result<Value> { reduce_to_attribute(t, this.owner.into(), this.name) }

    fn __repr__(t, this: Gc<SlotDescriptor>) -> String {
        format!("<member '{}' of '{}' objects>", this.name, this.owner.display_name())
    }
}

methods! { pub ACCESSOR:
    field fn __name__(t, this: Gc<Accessor>) -> &'static str { this.getter.python_name() }
    field fn __objclass__(t, this: Gc<Accessor>) -> Gc<Type> { this.owner }
    get fn __doc__(t, this: Gc<Accessor>) -> Value { docstring(t, this.getter.doc) }

    get fn __qualname__(t, this: Gc<Accessor>) -> String {
        format!("{}.{}", this.owner.qualified_name(), this.getter.python_name())
    }

    fn __repr__(t, this: Gc<Accessor>) -> String {
        format!("<attribute '{}' of '{}' objects>", this.getter.python_name(), this.owner.display_name())
    }
}
