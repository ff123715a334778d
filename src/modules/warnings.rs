//! `_warnings`, which the import system loads before it can load anything else. Its `warn` is that of `warnings` too.
//! It settles a warning that shows nothing, without a lock or a write, and leaves the rest to the library.

use crate::object::exceptions::{UserWarning, Warning};
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef =
    ModuleDef { name: "_warnings", doc: "Basic warning support.", members: &[FUNCTIONS], ..ModuleDef::EMPTY };

struct Notice {
    text: Value,
    category: Value,
    /// The name of the module that is blamed.
    module: Value,
    line: Value,
}

/// The globals and the line that a warning is blamed on, unless the import system has frames among those counted.
fn blamed(t: &Thread, level: i64) -> Option<(Gc<Dict>, u32)> {
    let frames = t.stack.frames();
    let counted = &frames[frames.len().checked_sub(level.max(1) as usize)?..];
    let is_importing = |frame: &Frame| frame.code.filename.to_str().is_none_or(|name| name.contains("_bootstrap"));
    let frame = counted.first().filter(|_| level <= 1 || !counted.iter().any(is_importing))?;
    Some((frame.function.globals, frame.code.note(frame.index()).span.line))
}

impl Notice {
    fn is_selected(&self, t: &Thread, [text, category, module, line]: [Value; 4]) -> Result<bool> {
        let matches = |pattern: Value, subject| -> Result<bool> {
            Ok(pattern.is_none() || ops::is_true(t, ops::call_method(t, pattern, name!(t, "match"), &[subject])?)?)
        };
        Ok(ops::is_subclass(t, self.category, category)?
            && (ops::equal(t, line, Value::small(0))? || ops::equal(t, line, self.line)?)
            && matches(text, self.text)?
            && matches(module, self.module)?)
    }

    /// The action of the first filter that selects it.
    fn action(&self, t: &Thread, library: Gc<Dict>) -> Result<Option<Gc<Str>>> {
        let filters = match library.get_name(name!(t, "_use_context")).and_then(ops::simple_truth) {
            Some(false) => library.get_name(name!(t, "filters")),
            _ => library.get_name(name!(t, "_get_filters")).map(|get| ops::call(t, get, &[])).transpose()?,
        };
        for filter in filters.and_then(Value::exact::<List>).into_iter().flat_map(|filters| filters.iter()) {
            let Some(&[action, text, category, module, line]) = filter.cast::<Tuple>().map(|parts| parts.items())
            else {
                return Ok(None);
            };
            if self.is_selected(t, [text, category, module, line])? {
                return Ok(action.cast());
            }
        }
        Ok(None)
    }
}

/// Tells whether the warning is ignored or has been shown.
fn is_settled(t: &Thread, library: Gc<Dict>, message: Value, category: Value, level: i64) -> Result<bool> {
    let is_instance = message.is_a(t, Warning.get(t));
    let category = if is_instance { Some(message.class(t)) } else { category.cast::<Type>() };
    let category =
        category.filter(|class| class.derives_from(&Warning) && (is_instance || message.kind() == Kind::Str));
    let (Some(category), Some((globals, line))) = (category, blamed(t, level)) else { return Ok(false) };
    let registry = globals.get_name(name!(t, "__warningregistry__")).and_then(Value::exact::<Dict>);
    let (Some(registry), Some(module)) = (registry, globals.get_name(name!(t, "__name__"))) else { return Ok(false) };
    let text = if is_instance { ops::str(t, message)?.into() } else { message };
    let notice = Notice { text, category: category.into(), module, line: Value::small(line.into()) };
    if registry.get_name(name!(t, "version")) != library.get_name(name!(t, "_filters_version")) {
        return Ok(false);
    } else if registry.len() > 1
        && let Some(mark) = registry.get(t, Tuple::new(t, &[text, notice.category, notice.line]).into())?
    {
        return ops::is_true(t, mark);
    }
    Ok(notice.action(t, library)?.is_some_and(|action| action.text() == "ignore"))
}

functions! { FUNCTIONS:
    /// Issue a warning, or maybe ignore it or raise an exception.
    fn warn(
        t, message: Value, category: Value = Value::NONE, stacklevel: i64 = 1, source: Value = Value::NONE, *,
        skip_file_prefixes: Option<Value> = None
    ) -> Result<()> {
        let library = Gc::<Module>::require(t, ops::import(t, "warnings")?)?;
        let category = category.not_none().unwrap_or_else(|| UserWarning.get(t).into());
        if skip_file_prefixes.is_some() || !is_settled(t, library.dict, message, category, stacklevel)? {
            let prefixes = skip_file_prefixes.unwrap_or_else(|| Tuple::empty(t).into());
            let values = &[message, category, Value::int(t, stacklevel), source, prefixes];
            // The pure module may stand in for `warnings`, and then has just the one function.
            let own = library.dict.get_name(name!(t, "_warn_in_full"));
            let in_full = own.map_or_else(|| ops::get_attr(t, library.into(), name!(t, "warn")), Ok)?;
            t.check_stack(" while warning")?;
            ops::call_with(t, in_full, Arguments { values, names: &[name!(t, "skip_file_prefixes").into()] })?;
        }
        Ok(())
    }

    /// Issue a warning that is blamed on the given place.
    fn warn_explicit(t, ..arguments) -> Result<Value> {
        ops::call_with(t, ops::import_from(t, "warnings", "warn_explicit")?, arguments)
    }
}
