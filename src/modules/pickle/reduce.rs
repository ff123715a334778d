//! Pickling by name, and by what `__reduce_ex__` returns.

use super::opcode::*;
use super::save::{BATCH, Saver};
use super::{call_helper, loaded_global, unpicklable};
use crate::builtins::buffer::BytesLike;
use crate::ops::native::prelude::*;

static BUFFER_CLASS: PerRuntime<Value> = PerRuntime::new();
static EXTENSIONS: PerRuntime<Value> = PerRuntime::new();
static REDUCERS: PerRuntime<Value> = PerRuntime::new();

fn must_be(subject: &str, wanted: &str, found: Value) -> Error {
    unpicklable(format_args!("{subject} must be {wanted}, not {}", found.type_name()))
}

/// A copy of the object's attributes, if it has no slots and leaves its pickling wholly to `object`.
fn plain_attributes(t: &Thread, object: Value) -> Option<Gc<Dict>> {
    let (class, base) = (object.class(t), t.class_of::<Instance>());
    let methods = [name!(t, "__reduce_ex__"), name!(t, "__reduce__"), name!(t, "__getstate__")];
    let others = [name!(t, "__getattribute__"), name!(t, "__getnewargs__"), name!(t, "__getnewargs_ex__")];
    // The first time that one of its kind is reduced in full, the names of the slots are left here.
    let has_no_slots = class.dict().get_name(name!(t, "__slotnames__"))?.cast::<List>()?.is_empty();
    let is_inherited = |&name: &Name| class.lookup(t, name) == base.lookup(t, name);
    let is_plain = has_no_slots && class.has_layout::<Instance>() && methods.iter().chain(&others).all(is_inherited);
    let attributes = is_plain.then(|| object.own_dict(t, class))??.copy(t);
    methods.iter().all(|&name| attributes.get_name(name).is_none()).then_some(attributes)
}

/// The module and the name by which `object` is found, if that takes no search, import or extension code.
fn plain_location(t: &Thread, object: Value) -> Result<Option<[Value; 2]>> {
    let string = |name| Ok::<_, Error>(ops::get_optional_attr(t, object, name)?.and_then(Value::exact::<Str>));
    let Some((name, module)) = string(name!(t, "__qualname__"))?.zip(string(name!(t, "__module__"))?) else {
        return Ok(None);
    };
    let extensions = EXTENSIONS.get_or_try_init(t, || ops::import_from(t, "copyreg", "_extension_registry"))?;
    let is_found = ops::len(t, extensions)? == 0 && loaded_global(t, module, name) == Some(object);
    Ok(is_found.then_some([module.into(), name.into()]))
}

impl Saver<'_> {
    pub fn save_by_helper(&mut self, helper: &str, object: Value) -> Result<()> {
        self.save_parts(object, call_helper(self.t, helper, &[object])?)
    }

    pub fn save_instance(&mut self, object: Value) -> Result<()> {
        let (t, class) = (self.t, object.class(self.t));
        if class.value() == BUFFER_CLASS.get_or_try_init(t, || ops::import_from(t, "_pickle", "PickleBuffer"))? {
            return self.save_buffer(object);
        }
        if let Some(reducer) = self.options.reducer_override {
            let reduced = ops::call(t, reducer, &[object])?;
            if reduced != Value::NOT_IMPLEMENTED {
                return self.save_reduced(object, reduced);
            }
        }
        if class == t.class_of::<Type>() {
            let mut singletons = [Value::NONE, Value::ELLIPSIS, Value::NOT_IMPLEMENTED].into_iter();
            let Some(only) = singletons.find(|only| only.class(t).value() == object) else {
                return self.save_global(object, Value::NONE);
            };
            return self.save_reduced(object, Tuple::new(t, &[class.into(), Tuple::new(t, &[only]).into()]).into());
        }
        if object.exact::<Function>().is_some() {
            return self.save_global(object, Value::NONE);
        }
        let table = match self.options.dispatch_table {
            Some(table) => table,
            None => REDUCERS.get_or_try_init(t, || ops::import_from(t, "copyreg", "dispatch_table"))?,
        };
        let reduced = if let Some(reducer) = ops::get_optional_item(t, table, class.into())? {
            ops::call(t, reducer, &[object])?
        } else if object.cast::<Type>().is_some() {
            return self.save_global(object, Value::NONE);
        } else if self.options.protocol >= 2
            && let Some(attributes) = plain_attributes(t, object)
        {
            return self.save_plain(object, attributes).map_err(|error| self.explain(error, object, "object", None));
        } else if let Some(method) = ops::get_optional_attr(t, object, name!(t, "__reduce_ex__"))? {
            ops::call(t, method, &[Value::int(t, self.options.protocol)])?
        } else if let Some(method) = ops::get_optional_attr(t, object, name!(t, "__reduce__"))? {
            ops::call(t, method, &[])?
        } else {
            return Err(unpicklable(format_args!("Can't pickle {} object", object.type_name())));
        };
        self.save_reduced(object, reduced)
    }

    /// Writes what `object.__reduce_ex__` would describe, without asking it.
    fn save_plain(&mut self, object: Value, attributes: Gc<Dict>) -> Result<()> {
        self.save_part(object.class(self.t).into(), object, "class", None)?;
        self.save_part(Tuple::empty(self.t).into(), object, "__new__ arguments", None)?;
        self.out.op(NEWOBJ);
        self.remember_created(object)?;
        if !attributes.is_empty() {
            self.save_part(attributes.into(), object, "state", None)?;
            self.out.op(BUILD);
        }
        Ok(())
    }

    /// Its arguments may have led back to it, and then the first copy is the one to keep.
    fn remember_created(&mut self, object: Value) -> Result<()> {
        let Some(index) = self.recall(object) else { return self.remember(object) };
        self.out.op(POP);
        Ok(self.fetch(index))
    }

    fn save_buffer(&mut self, buffer: Value) -> Result<()> {
        let t = self.t;
        if self.options.protocol < 5 {
            return Err(unpicklable("PickleBuffer can only be pickled with protocol >= 5"));
        }
        let view = call_helper(t, "_contiguous", &[buffer])?;
        let is_read_only = ops::get_attr(t, view, name!(t, "readonly"))? == Value::TRUE;
        if let Some(callback) = self.options.buffer_callback
            && !ops::is_true(t, ops::call(t, callback, &[buffer])?)?
        {
            self.out.op_with(NEXT_BUFFER, if is_read_only { &[READONLY_BUFFER] } else { &[] });
        } else if is_read_only {
            self.save_bytes(buffer, &BytesLike::require(t, view)?)?;
        } else {
            self.save_bytearray(buffer, &BytesLike::require(t, view)?)?;
        }
        ops::call_method(t, view, name!(t, "release"), &[]).map(drop)
    }

    fn save_global(&mut self, object: Value, name: Value) -> Result<()> {
        let (t, protocol) = (self.t, self.options.protocol);
        if protocol >= 4
            && name.is_none()
            && let Some(parts) = plain_location(t, object)?
        {
            return self.save_location(object, &parts);
        }
        let arguments = [object, name, Value::int(t, protocol), Value::bool(self.options.fix_imports)];
        let found = call_helper(t, "_locate", &arguments)?;
        if let Some([opcode, code @ ..]) = found.cast::<Bytes>().map(|extension| extension.as_slice()) {
            self.out.op_with(*opcode, code);
            return Ok(());
        }
        let parts = ops::unpack(t, found, 2)?;
        if protocol >= 4 {
            return self.save_location(object, &parts);
        }
        // Older protocols reach a nested name through calls of `getattr`.
        let attributes = ops::to_tuple(t, parts[1])?;
        for _ in attributes.iter() {
            self.save(ops::import_from(t, "builtins", "getattr")?)?;
            if protocol < 2 {
                self.out.op(MARK);
            }
        }
        self.out.line(GLOBAL, BytesLike::require(t, parts[0])?.as_slice());
        for attribute in attributes.iter() {
            self.save(attribute)?;
            self.out.op_with(if protocol < 2 { TUPLE } else { TUPLE2 }, &[REDUCE]);
        }
        self.remember(object)
    }

    fn save_location(&mut self, object: Value, module_and_name: &[Value]) -> Result<()> {
        module_and_name.iter().try_for_each(|&part| self.save(part))?;
        self.out.op(STACK_GLOBAL);
        self.remember(object)
    }

    /// The parts of a reduction, checked, with `None` for those left out.
    fn parts_of(&self, reduced: Value) -> Result<(Gc<Tuple>, [Value; 6])> {
        let t = self.t;
        let Some(tuple) = reduced.cast::<Tuple>() else {
            return Err(unpicklable(format_args!(
                "__reduce__ must return a string or tuple, not {}",
                reduced.type_name()
            )));
        };
        if !(2..=6).contains(&tuple.len()) {
            return Err(unpicklable("tuple returned by __reduce__ must contain 2 through 6 elements"));
        }
        let mut parts = [Value::NONE; 6];
        parts[..tuple.len()].copy_from_slice(tuple.items());
        let wrong = |ordinal: &str, wanted, found| {
            Err(must_be(&format!("{ordinal} item of the tuple returned by __reduce__"), wanted, found))
        };
        let [callable, arguments, _, items, pairs, setter] = parts;
        match arguments.cast() {
            _ if !ops::is_callable(t, callable) => wrong("first", "callable", callable),
            None => wrong("second", "a tuple", arguments),
            _ if !items.is_none() && !ops::is_iterator(t, items) => wrong("fourth", "an iterator", items),
            _ if !pairs.is_none() && !ops::is_iterator(t, pairs) => wrong("fifth", "an iterator", pairs),
            _ if !setter.is_none() && !ops::is_callable(t, setter) => wrong("sixth", "callable", setter),
            Some(arguments) => Ok((arguments, parts)),
        }
    }

    fn save_reduced(&mut self, object: Value, reduced: Value) -> Result<()> {
        if reduced.cast::<Str>().is_some() {
            return self.save_global(object, reduced);
        }
        self.save_parts(object, reduced).map_err(|error| self.explain(error, object, "object", None))
    }

    fn save_parts(&mut self, object: Value, reduced: Value) -> Result<()> {
        let (arguments, [callable, _, state, items, pairs, setter]) = self.parts_of(reduced)?;
        self.save_creation(object, callable, arguments)?;
        self.remember_created(object)?;
        if !items.is_none() {
            self.save_iterated(items, [APPEND, APPENDS], |this, item, index| {
                this.save_part(item, object, "item", Some(Value::small(index)))
            })?;
        }
        if !pairs.is_none() {
            self.save_iterated(pairs, [SETITEM, SETITEMS], |this, pair, _| {
                let Some(&[key, value]) = pair.cast::<Tuple>().map(|pair| pair.items()) else {
                    raise!(TypeError, "dict items iterator must return 2-tuples");
                };
                this.save(key)?;
                this.save_part(value, object, "item", Some(key))
            })?;
        }
        if state.is_none() {
            return Ok(());
        }
        if setter.is_none() {
            self.save_part(state, object, "state", None)?;
            self.out.op(BUILD);
        } else {
            self.save_part(setter, object, "state setter", None)?;
            self.save(object)?;
            self.save_part(state, object, "state", None)?;
            self.out.op_with(TUPLE2, &[REDUCE, POP]);
        }
        Ok(())
    }

    /// Writes the call that makes `object`.
    fn save_creation(&mut self, object: Value, mut callable: Value, mut arguments: Gc<Tuple>) -> Result<()> {
        let (t, protocol) = (self.t, self.options.protocol);
        let name = if protocol < 2 { None } else { ops::get_optional_attr(t, callable, name!(t, "__name__"))? };
        match name.and_then(|name| name.cast::<Str>()?.to_str()) {
            Some("__newobj__") => {
                let is_plain = arguments.get_signed(0) == Some(object.class(t).into());
                if !is_plain {
                    call_helper(t, "_check_new", &[object, arguments.into()])?;
                }
                if let [class, rest @ ..] = arguments.items() {
                    self.save_part(*class, object, "class", None)?;
                    self.save_part(Tuple::new(t, rest).into(), object, "__new__ arguments", None)?;
                    self.out.op(NEWOBJ);
                    return Ok(());
                }
            }
            Some("__newobj_ex__") => {
                let partial = call_helper(t, "_bind_new", &[arguments.into(), Value::int(t, protocol)])?;
                if partial.is_none() {
                    for (part, role) in arguments.iter().zip(["class", "__new__ arguments", "__new__ arguments"]) {
                        self.save_part(part, object, role, None)?;
                    }
                    self.out.op(NEWOBJ_EX);
                    return Ok(());
                }
                (callable, arguments) = (partial, Tuple::empty(t));
            }
            _ => {}
        }
        self.save_part(callable, object, "reconstructor", None)?;
        self.save_part(arguments.into(), object, "reconstructor arguments", None)?;
        self.out.op(REDUCE);
        Ok(())
    }

    /// Looks only one item ahead, since an iterator may yield one object in changing states.
    fn save_iterated(
        &mut self,
        iterator: Value,
        [one, many]: [u8; 2],
        mut save: impl FnMut(&mut Self, Value, i64) -> Result<()>,
    ) -> Result<()> {
        let t = self.t;
        let mut index = 0;
        while let Some(first) = ops::next(t, iterator)? {
            let mut following = if self.options.protocol == 0 { None } else { ops::next(t, iterator)? };
            if following.is_some() {
                self.out.op(MARK);
            }
            save(self, first, index)?;
            let mut count = 1;
            while let Some(item) = following {
                save(self, item, index + count as i64)?;
                count += 1;
                following = if count == BATCH { None } else { ops::next(t, iterator)? };
            }
            self.out.op(if count == 1 { one } else { many });
            index += count as i64;
            if self.options.protocol > 0 && count < BATCH {
                break;
            }
        }
        Ok(())
    }
}
