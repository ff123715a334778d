//! `object`, `type`, `super` and the `class` statement.

mod annotations;
mod attributes;
mod create;
mod hierarchy;
mod instance_dict;
mod linearize;
mod object;
mod pickling;
mod statement;
mod super_proxy;
mod r#type;

pub(super) use annotations::{ANNOTATIONS, check_annotate, evaluate_annotations};
pub(super) use attributes::ATTRIBUTES;
pub(crate) use instance_dict::INSTANCE_DICT;
pub(super) use object::OBJECT;
pub(super) use pickling::PICKLING;
pub(crate) use statement::BUILD_CLASS;
pub(super) use super_proxy::SUPER;
pub(super) use r#type::TYPE;

use crate::ops::native::prelude::*;

/// The name in a `repr`: the qualified name, after the module unless that is `builtins`.
pub(crate) fn full_name(t: &Thread, class: Gc<Type>) -> String {
    match attributes::module_of(t, class).and_then(Value::cast::<Str>) {
        Some(module) if module.text() != "builtins" => format!("{module}.{}", class.qualified_name()),
        _ => class.display_name(),
    }
}

/// The items of a tuple or a vector that holds only classes.
fn classes_among(values: &[Value]) -> impl DoubleEndedIterator<Item = Gc<Type>> + Clone {
    values.iter().filter_map(|value| value.cast())
}

/// Guards the setters of `type`, which can be reached without `type.__setattr__`.
fn check_mutable(class: Gc<Type>, attribute: &str) -> Result<()> {
    if !class.is_mutable() {
        raise!(TypeError, "cannot set '{attribute}' attribute of immutable type '{}'", class.display_name());
    }
    Ok(())
}
