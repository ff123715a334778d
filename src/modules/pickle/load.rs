//! The stack machine that runs a pickle.

use dashu_int::IBig;

use super::input::Input;
use super::memo::Loaded;
use super::opcode::*;
use super::{call_helper, corrupt, loaded_global};
use crate::builtins::codec;
use crate::ops::native::prelude::*;

/// The `Unpickler` that deals with the rare opcodes. `load` and `loads` make one only if they meet any.
#[derive(Clone, Copy)]
pub enum Unpickler<'a> {
    Made(Value),
    Unmade { fix_imports: bool, encoding: &'a str, errors: &'a str, buffers: Value },
}

struct Loader<'t> {
    t: &'t Thread,
    unpickler: Unpickler<'t>,
    protocol: i64,
    memo: Gc<Loaded>,
    input: Input<'t>,
    stack: Values<'t>,
    /// The height of the stack at each open mark. Nothing below the last may be popped.
    marks: Values<'t>,
}

pub fn decode<'t>(t: &'t Thread, unpickler: Unpickler<'t>, memo: Gc<Loaded>, input: Input<'t>) -> Result<Value> {
    let mut loader = Loader {
        t,
        unpickler,
        protocol: 0,
        memo,
        input,
        stack: Values::with_capacity(t, 16),
        marks: Values::with_capacity(t, 4),
    };
    loop {
        t.poll()?;
        match loader.input.opcode()? {
            STOP => return loader.pop(),
            opcode => loader.run(opcode)?,
        }
    }
}

#[inline]
fn string(t: &Thread, utf8: &[u8]) -> Result<Value> {
    match codec::basic::count_if_valid(utf8) {
        Some(len) => Ok(Str::with_len(t, Text::from_encoded(utf8), len).into()),
        None => Ok(codec::decode(t, utf8, "utf-8", "surrogatepass")?.into()),
    }
}

fn long(t: &Thread, bytes: &[u8]) -> Value {
    Value::from_big(t, &IBig::from_le_bytes(bytes))
}

fn set_items(t: &Thread, target: Value, items: &[Value], opcode: &str) -> Result<()> {
    let (pairs, []) = items.as_chunks::<2>() else {
        return Err(corrupt(format_args!("odd number of items for {opcode}")));
    };
    if let Some(dict) = target.exact::<Dict>().filter(|dict| dict.class() == t.class_of::<Dict>()) {
        return pairs.iter().try_for_each(|&[key, value]| dict.set(t, key, value));
    }
    pairs.iter().try_for_each(|&[key, value]| ops::set_item(t, target, key, value))
}

fn append(t: &Thread, target: Value, items: &[Value]) -> Result<()> {
    if let Some(list) = target.exact::<List>() {
        list.write(t).extend(items);
        Ok(())
    } else if items.is_empty() {
        Ok(())
    } else if let Some(extend) = ops::get_optional_attr(t, target, name!(t, "extend"))? {
        ops::call(t, extend, &[List::from_slice(t, items).into()]).map(drop)
    } else {
        items.iter().try_for_each(|&item| ops::call_method(t, target, name!(t, "append"), &[item]).map(drop))
    }
}

fn add(t: &Thread, target: Value, items: &[Value]) -> Result<()> {
    let set = target.cast::<Set>().filter(|set| set.class() == t.class_of::<Set>());
    items.iter().try_for_each(|&item| match set {
        Some(set) => set.add(t, item).map(drop),
        None => ops::call_method(t, target, name!(t, "add"), &[item]).map(drop),
    })
}

fn create(t: &Thread, opcode: &str, class: Value, arguments: Value, keywords: Option<Value>) -> Result<Value> {
    let wrong = |role: &str, wanted: &str, found: Value| {
        corrupt(format_args!("{opcode} {role} argument must be a {wanted}, not {}", found.type_name()))
    };
    class.cast::<Type>().ok_or_else(|| wrong("class", "type", class))?;
    let arguments = arguments.cast::<Tuple>().ok_or_else(|| wrong("args", "tuple", arguments))?;
    let keywords = keywords.map(|dict| dict.cast().ok_or_else(|| wrong("kwargs", "dict", dict))).transpose()?;
    let new = ops::get_attr(t, class, name!(t, "__new__"))?;
    Arguments::new(arguments.items()).prepend(t, class, |all| ops::call_with_dict(t, new, all.values, keywords))
}

fn build(t: &Thread, object: Value, state: Value) -> Result<()> {
    if let Some(method) = ops::get_optional_attr(t, object, name!(t, "__setstate__"))? {
        return ops::call(t, method, &[state]).map(drop);
    }
    let (state, slots) = match state.cast::<Tuple>().map(|pair| pair.items()) {
        Some(&[state, slots]) => (state, Some(slots)),
        _ => (state, None),
    };
    if !state.is_none() {
        let state = state.cast::<Dict>().ok_or_else(|| corrupt("state is not a dictionary"))?;
        let dict = ops::get_attr(t, object, name!(t, "__dict__"))?;
        for (key, value) in state.iter() {
            let key = if key.exact::<Str>().is_some() { Name::require(t, key)?.into_value(t)? } else { key };
            ops::set_item(t, dict, key, value)?;
        }
    }
    if let Some(slots) = slots {
        let slots = slots.cast::<Dict>().ok_or_else(|| corrupt("slot state is not a dictionary"))?;
        slots.iter().try_for_each(|(key, value)| ops::set_attr(t, object, Name::require(t, key)?, value))?;
    }
    Ok(())
}

fn height(mark: Value) -> Option<usize> {
    mark.as_small().map(|height| height as usize)
}

impl Loader<'_> {
    #[inline(always)]
    fn last_mark(&self) -> Option<usize> {
        height(*self.marks.last()?)
    }

    /// Where the top `count` values start.
    #[inline(always)]
    fn start_of(&self, count: usize) -> Result<usize> {
        match (self.stack.len().checked_sub(count), self.last_mark()) {
            (Some(start), None) => Ok(start),
            (Some(start), Some(mark)) if start >= mark => Ok(start),
            (_, Some(_)) => Err(corrupt("unexpected MARK found")),
            (None, None) => Err(corrupt("unpickling stack underflow")),
        }
    }

    #[inline(always)]
    fn top(&self) -> Result<Value> {
        Ok(self.stack[self.start_of(1)?])
    }

    fn pop(&mut self) -> Result<Value> {
        self.pop_many().map(|[value]| value)
    }

    fn pop_many<const COUNT: usize>(&mut self) -> Result<[Value; COUNT]> {
        let start = self.start_of(COUNT)?;
        let values = std::array::from_fn(|index| self.stack[start + index]);
        self.stack.truncate(start);
        Ok(values)
    }

    fn pop_mark(&mut self) -> Result<usize> {
        self.marks.pop().and_then(height).ok_or_else(|| corrupt("could not find MARK"))
    }

    /// Pops the values above the last mark, for `make`.
    fn gather(&mut self, make: impl FnOnce(&[Value]) -> Result<Value>) -> Result<Value> {
        let start = self.pop_mark()?;
        let made = make(&self.stack[start..]);
        self.stack.truncate(start);
        made
    }

    /// Pops the top `count` values, or those above the last mark, into the container below them.
    fn pour(&mut self, count: Option<usize>, fill: impl FnOnce(&Thread, Value, &[Value]) -> Result<()>) -> Result<()> {
        let count = match count {
            Some(count) => count,
            None => self.stack.len() - self.pop_mark()?,
        };
        let target = self.start_of(count + 1)?;
        fill(self.t, self.stack[target], &self.stack[target + 1..])?;
        self.stack.truncate(target + 1);
        Ok(())
    }

    #[inline]
    fn memo_key(&mut self, opcode: u8) -> Result<Value> {
        match opcode {
            BINGET | BINPUT => Ok(Value::small(self.input.number::<1>()? as i64)),
            LONG_BINGET | LONG_BINPUT => Ok(Value::small(self.input.number::<4>()? as i64)),
            _ => self.parse_line("_parse_index"),
        }
    }

    fn line(&mut self) -> Result<Value> {
        Ok(Bytes::new(self.t, self.input.line()?).into())
    }

    fn parse_line(&mut self, helper: &str) -> Result<Value> {
        call_helper(self.t, helper, &[self.line()?])
    }

    fn ask(&mut self, method: Name, arguments: &[Value]) -> Result<Value> {
        let t = self.t;
        let unpickler = match self.unpickler {
            Unpickler::Made(unpickler) => unpickler,
            Unpickler::Unmade { fix_imports, encoding, errors, buffers } => {
                let options = [Value::bool(fix_imports), encoding.into_value(t)?, errors.into_value(t)?, buffers];
                call_helper(t, "_unpickler", &options)?
            }
        };
        self.unpickler = Unpickler::Made(unpickler);
        self.set_protocol(self.protocol)?;
        ops::call_method(t, unpickler, method, arguments)
    }

    fn set_protocol(&mut self, protocol: i64) -> Result<()> {
        self.protocol = protocol;
        let Unpickler::Made(unpickler) = self.unpickler else { return Ok(()) };
        ops::set_attr(self.t, unpickler, name!(self.t, "_protocol"), Value::small(protocol))
    }

    fn find_class(&mut self, module: Gc<Str>, name: Gc<Str>) -> Result<Value> {
        let (t, is_usual) = (self.t, self.protocol >= 3 && matches!(self.unpickler, Unpickler::Unmade { .. }));
        match loaded_global(t, module, name).zip(t.sys().get_name(name!(t, "audit"))) {
            Some((found, audit)) if is_usual => {
                ops::call(t, audit, &[name!(t, "pickle.find_class").into(), module.into(), name.into()]).map(|_| found)
            }
            _ => self.ask(name!(t, "find_class"), &[module.into(), name.into()]),
        }
    }

    fn global(&mut self) -> Result<Value> {
        let names = [self.line()?, self.line()?];
        self.ask(name!(self.t, "_load_global"), &names)
    }

    #[inline(always)]
    fn run(&mut self, opcode: u8) -> Result<()> {
        let t = self.t;
        match opcode {
            MARK => self.marks.push(Value::small(self.stack.len() as i64)),
            MEMOIZE => self.memo.push(t, self.top()?)?,
            PUT | BINPUT | LONG_BINPUT => {
                let key = self.memo_key(opcode)?;
                self.memo.put(t, key, self.top()?)?;
            }
            APPEND => self.pour(Some(1), append)?,
            APPENDS => self.pour(None, append)?,
            SETITEM | SETITEMS => {
                self.pour((opcode == SETITEM).then_some(2), |t, dict, items| set_items(t, dict, items, "SETITEMS"))?;
            }
            ADDITEMS => self.pour(None, add)?,
            BUILD => self.pour(Some(1), |t, object, state| build(t, object, state[0]))?,
            POP if self.last_mark() != Some(self.stack.len()) => self.pop().map(drop)?,
            POP | POP_MARK => self.gather(|_| Ok(Value::NONE)).map(drop)?,
            FRAME => {
                let len = self.input.length::<8>()?;
                self.input.start_frame(len)?;
            }
            PROTO => match self.input.number::<1>()? as i64 {
                protocol @ ..=5 => self.set_protocol(protocol)?,
                protocol => raise!(ValueError, "unsupported pickle protocol: {protocol}"),
            },
            _ => {
                let value = self.produce(opcode)?;
                self.stack.push(value);
            }
        }
        Ok(())
    }

    /// Runs an opcode that pushes one value.
    #[inline(always)]
    fn produce(&mut self, opcode: u8) -> Result<Value> {
        let t = self.t;
        Ok(match opcode {
            NONE => Value::NONE,
            NEWTRUE => Value::TRUE,
            NEWFALSE => Value::FALSE,
            BININT1 => Value::small(self.input.number::<1>()? as i64),
            BININT2 => Value::small(self.input.number::<2>()? as i64),
            BININT => Value::small(i64::from(self.input.number::<4>()? as i32)),
            LONG1 => long(t, self.input.counted::<1>()?),
            LONG4 => long(t, self.input.signed_counted("LONG")?),
            BINFLOAT => Value::float(f64::from_bits(self.input.number::<8>()?.swap_bytes())),
            SHORT_BINUNICODE => string(t, self.input.counted::<1>()?)?,
            BINUNICODE => string(t, self.input.counted::<4>()?)?,
            BINUNICODE8 => string(t, self.input.counted::<8>()?)?,
            SHORT_BINBYTES => Bytes::new(t, self.input.counted::<1>()?).into(),
            BINBYTES => Bytes::new(t, self.input.counted::<4>()?).into(),
            BINBYTES8 => Bytes::new(t, self.input.counted::<8>()?).into(),
            BYTEARRAY8 => ByteArray::new(t, self.input.counted::<8>()?).into(),
            EMPTY_TUPLE => Tuple::empty(t).into(),
            EMPTY_LIST => List::new(t).into(),
            EMPTY_DICT => Dict::new(t).into(),
            EMPTY_SET => Set::new(t).into(),
            TUPLE1 => Tuple::new(t, &self.pop_many::<1>()?).into(),
            TUPLE2 => Tuple::new(t, &self.pop_many::<2>()?).into(),
            TUPLE3 => Tuple::new(t, &self.pop_many::<3>()?).into(),
            TUPLE => self.gather(|items| Ok(Tuple::new(t, items).into()))?,
            LIST => self.gather(|items| Ok(List::from_slice(t, items).into()))?,
            DICT => self.gather(|items| {
                let dict = Dict::new(t).into();
                set_items(t, dict, items, "DICT").map(|()| dict)
            })?,
            FROZENSET => self.gather(|items| {
                let set = Set::new_frozen(t);
                items.iter().try_for_each(|&item| set.add(t, item).map(drop)).map(|()| set.into())
            })?,
            DUP => self.top()?,
            GET | BINGET | LONG_BINGET => {
                let key = self.memo_key(opcode)?;
                match self.memo.get(t, key)? {
                    Some(value) => value,
                    None => return Err(corrupt(format_args!("Memo value not found at index {}", ops::repr(t, key)?))),
                }
            }
            REDUCE => {
                let [callable, arguments] = self.pop_many()?;
                let Some(arguments) = arguments.cast::<Tuple>() else {
                    raise!(TypeError, "argument list must be a tuple")
                };
                ops::call(t, callable, arguments.items())?
            }
            NEWOBJ => {
                let [class, arguments] = self.pop_many()?;
                create(t, "NEWOBJ", class, arguments, None)?
            }
            NEWOBJ_EX => {
                let [class, arguments, keywords] = self.pop_many()?;
                create(t, "NEWOBJ_EX", class, arguments, Some(keywords))?
            }
            STACK_GLOBAL => {
                let [Some(module), Some(name)] = self.pop_many()?.map(Value::exact) else {
                    return Err(corrupt("STACK_GLOBAL requires str"));
                };
                self.find_class(module, name)?
            }
            _ => self.produce_rare(opcode)?,
        })
    }

    #[cold]
    fn produce_rare(&mut self, opcode: u8) -> Result<Value> {
        let t = self.t;
        let (method, argument) = match opcode {
            INT => return self.parse_line("_parse_int"),
            LONG => return self.parse_line("_parse_long"),
            FLOAT => return self.parse_line("_parse_float"),
            UNICODE => return Ok(codec::decode(t, self.input.line()?, "raw-unicode-escape", "strict")?.into()),
            GLOBAL => return self.global(),
            OBJ => return self.gather(|items| call_helper(t, "_instantiate", items)),
            INST => {
                let arguments = self.gather(|items| Ok(Tuple::new(t, items).into()))?;
                let (class, arguments) = (self.global()?, ops::to_tuple(t, arguments)?);
                return Arguments::new(arguments.items())
                    .prepend(t, class, |all| call_helper(t, "_instantiate", all.values));
            }
            NEXT_BUFFER => return self.ask(name!(t, "_next_buffer"), &[]),
            READONLY_BUFFER => return call_helper(t, "_read_only", &[self.pop()?]),
            STRING => (name!(t, "_load_string"), self.parse_line("_parse_string")?),
            BINSTRING => (name!(t, "_load_string"), Bytes::new(t, self.input.signed_counted("BINSTRING")?).into()),
            SHORT_BINSTRING => (name!(t, "_load_string"), Bytes::new(t, self.input.counted::<1>()?).into()),
            PERSID => (name!(t, "persistent_load"), self.parse_line("_parse_id")?),
            BINPERSID => (name!(t, "persistent_load"), self.pop()?),
            EXT1 => (name!(t, "_load_extension"), Value::small(self.input.number::<1>()? as i64)),
            EXT2 => (name!(t, "_load_extension"), Value::small(self.input.number::<2>()? as i64)),
            EXT4 => (name!(t, "_load_extension"), Value::small(i64::from(self.input.number::<4>()? as i32))),
            _ => return Err(corrupt(format_args!("invalid load key, '{}'.", opcode.escape_ascii()))),
        };
        self.ask(method, &[argument])
    }
}
