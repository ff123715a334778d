//! Pickling the builtin types.

use super::memo::Written;
use super::opcode::*;
use super::output::Output;
use super::{call_helper, unpicklable};
use crate::builtins::buffer::BytesLike;
use crate::ops::native::prelude::*;

/// The most items that one opcode adds to a container.
pub const BATCH: usize = 1000;

pub struct Options {
    pub protocol: i64,
    pub fix_imports: bool,
    pub buffer_callback: Option<Value>,
    pub persistent_id: Option<Value>,
    pub reducer_override: Option<Value>,
    pub dispatch_table: Option<Value>,
}

impl Options {
    pub fn new(protocol: i64, fix_imports: bool, buffer_callback: Value) -> Options {
        let buffer_callback = buffer_callback.not_none();
        Options {
            protocol,
            fix_imports,
            buffer_callback,
            persistent_id: None,
            reducer_override: None,
            dispatch_table: None,
        }
    }
}

pub struct Saver<'t> {
    pub t: &'t Thread,
    pub out: Output<'t>,
    pub options: Options,
    /// `None` for a `Pickler` that is `fast`.
    memo: Option<Gc<Written>>,
}

pub fn encode(
    t: &Thread,
    object: Value,
    write: Option<Value>,
    memo: Option<Gc<Written>>,
    options: Options,
) -> Result<Gc<Bytes>> {
    let mut out = Output::new(t, write);
    if options.protocol >= 2 {
        out.op_with(PROTO, &[options.protocol as u8]);
    }
    if options.protocol >= 4 {
        out.open_frame();
    }
    let mut saver = Saver { t, out, options, memo };
    saver.save(object)?;
    saver.out.op(STOP);
    Ok(saver.out.finish())
}

/// Two's complement, without the bytes that only repeat the sign.
fn trim_sign(mut bytes: &[u8]) -> &[u8] {
    while let [.., 0..0x80, 0] | [.., 0x80..=0xff, 0xff] = bytes {
        bytes = &bytes[..bytes.len() - 1];
    }
    bytes
}

impl Saver<'_> {
    #[inline(always)]
    pub fn save(&mut self, object: Value) -> Result<()> {
        self.out.boundary()?;
        self.t.poll()?;
        match (self.options.persistent_id, object.as_small()) {
            (Some(persistent_id), _) => self.save_by_id(object, persistent_id),
            (None, Some(_)) => self.save_int(object),
            (None, None) => self.save_by_value(object),
        }
    }

    #[inline(never)]
    fn save_by_id(&mut self, object: Value, persistent_id: Value) -> Result<()> {
        let Some(id) = ops::call(self.t, persistent_id, &[object])?.not_none() else {
            return self.save_by_value(object);
        };
        if self.options.protocol > 0 {
            self.save_by_value(id)?;
            self.out.op(BINPERSID);
            return Ok(());
        }
        let id = ops::str(self.t, id)?;
        if !id.is_ascii() {
            return Err(unpicklable("persistent IDs in protocol 0 must be ASCII strings"));
        }
        self.out.line(PERSID, id.as_bytes());
        Ok(())
    }

    /// Saves a part of `whole`, and notes which part on an error.
    #[inline]
    pub fn save_part(&mut self, part: Value, whole: Value, role: &str, key: Option<Value>) -> Result<()> {
        self.save(part).map_err(|error| self.explain(error, whole, role, key))
    }

    #[cold]
    pub fn explain(&self, error: Error, whole: Value, role: &str, key: Option<Value>) -> Error {
        if !error.is(&exceptions::RecursionError) {
            let key = Tuple::new(self.t, key.as_slice()).into();
            // The error itself matters more than a failure to describe it.
            let _ = call_helper(self.t, "_explain", &[error.value(), whole, Str::new(self.t, role).into(), key]);
        }
        error
    }

    fn save_by_value(&mut self, object: Value) -> Result<()> {
        let (t, protocol) = (self.t, self.options.protocol);
        if object.is_none() {
            self.out.op(NONE);
        } else if let Some(truth) = object.as_bool() {
            match protocol {
                ..2 => self.out.line(INT, if truth { "01" } else { "00" }),
                _ => self.out.op(if truth { NEWTRUE } else { NEWFALSE }),
            }
        } else if object.as_small().is_some() || object.exact::<Int>().is_some() {
            self.save_int(object)?;
        } else if let Some(float) = object.as_float().filter(|_| object.class(t) == t.class_of::<Float>()) {
            match protocol {
                0 => self.out.line(FLOAT, ops::repr(t, object)?.as_bytes()),
                _ => self.out.op_with(BINFLOAT, &float.to_be_bytes()),
            }
        } else if let Some(index) = self.recall(object) {
            self.fetch(index);
        } else if let Some(string) = object.exact::<Str>() {
            self.save_str(string)?;
        } else {
            t.check_stack(" while pickling an object")?;
            self.save_compound(object)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn save_compound(&mut self, object: Value) -> Result<()> {
        let class = object.class(self.t);
        if let Some(tuple) = object.exact::<Tuple>() {
            self.save_tuple(tuple)
        } else if let Some(list) = object.exact::<List>() {
            self.save_list(list)
        } else if let Some(dict) = object.exact::<Dict>().filter(|_| class == self.t.class_of::<Dict>()) {
            self.save_dict(dict)
        } else if let Some(bytes) = object.exact::<Bytes>() {
            self.save_bytes(object, bytes.as_slice())
        } else if object.exact::<ByteArray>().is_some() {
            self.save_bytearray(object, BytesLike::require(self.t, object)?.as_slice())
        } else if let Some(set) = object.exact::<Set>() {
            self.save_set(set)
        } else {
            self.save_instance(object)
        }
    }

    #[inline]
    pub fn recall(&self, object: Value) -> Option<usize> {
        self.memo?.index_of(object)
    }

    #[inline(always)]
    pub fn remember(&mut self, object: Value) -> Result<()> {
        let Some(memo) = self.memo else { return Ok(()) };
        let index = memo.len();
        memo.insert(self.t, object, index);
        match self.options.protocol {
            4.. => self.out.op(MEMOIZE),
            _ => self.memo_op([PUT, BINPUT, LONG_BINPUT], index),
        }
        Ok(())
    }

    pub fn fetch(&mut self, index: usize) {
        self.memo_op([GET, BINGET, LONG_BINGET], index);
    }

    #[inline]
    fn memo_op(&mut self, [text, short, long]: [u8; 3], index: usize) {
        match u8::try_from(index) {
            _ if self.options.protocol == 0 => self.out.number_line(text, index as i64),
            Ok(index) => self.out.op_with(short, &[index]),
            Err(_) => self.out.op_with(long, &(index as u32).to_le_bytes()),
        }
    }

    fn save_int(&mut self, int: Value) -> Result<()> {
        match (self.options.protocol, int.as_i64().and_then(|int| i32::try_from(int).ok())) {
            (0, Some(int)) => self.out.number_line(INT, int.into()),
            (_, Some(int @ 0..0x100)) => self.out.op_with(BININT1, &[int as u8]),
            (_, Some(int @ 0..0x10000)) => self.out.op_with(BININT2, &(int as u16).to_le_bytes()),
            (_, Some(int)) => self.out.op_with(BININT, &int.to_le_bytes()),
            (..2, None) => self.out.line(LONG, format!("{}L", ops::repr(self.t, int)?)),
            (_, None) => match int.as_i128() {
                Some(int) => self.out.counted(LONG1, 1, trim_sign(&int.to_le_bytes()))?,
                None => {
                    let bytes = BytesLike::require(self.t, call_helper(self.t, "_long_bytes", &[int])?)?;
                    let bytes = trim_sign(&bytes);
                    let (opcode, width) = if bytes.len() < 0x100 { (LONG1, 1) } else { (LONG4, 4) };
                    self.out.counted(opcode, width, bytes)?;
                }
            },
        }
        Ok(())
    }

    /// Writes `data` after the narrowest length that fits.
    #[inline(always)]
    fn sized(&mut self, short: Option<u8>, usual: u8, long: u8, data: &[u8]) -> Result<()> {
        match short {
            Some(short) if data.len() < 0x100 => self.out.counted(short, 1, data),
            _ if u32::try_from(data.len()).is_ok() => self.out.counted(usual, 4, data),
            _ if self.options.protocol >= 4 => self.out.counted(long, 8, data),
            _ => Err(error!(OverflowError, "serializing more than 4 GiB requires pickle protocol 4 or higher")),
        }
    }

    fn save_str(&mut self, string: Gc<Str>) -> Result<()> {
        if self.options.protocol == 0 {
            let escaped = call_helper(self.t, "_escape", &[string.into()])?;
            self.out.line(UNICODE, BytesLike::require(self.t, escaped)?.as_slice());
        } else {
            // Pickles encode surrogates just as strings store them.
            let short = (self.options.protocol >= 4).then_some(SHORT_BINUNICODE);
            self.sized(short, BINUNICODE, BINUNICODE8, string.as_bytes())?;
        }
        self.remember(string.into())
    }

    pub fn save_bytes(&mut self, object: Value, data: &[u8]) -> Result<()> {
        if self.options.protocol < 3 {
            return self.save_by_helper("_reduce_bytes", object);
        }
        self.sized(Some(SHORT_BINBYTES), BINBYTES, BINBYTES8, data)?;
        self.remember(object)
    }

    pub fn save_bytearray(&mut self, object: Value, data: &[u8]) -> Result<()> {
        if self.options.protocol < 5 {
            return self.save_by_helper("_reduce_bytearray", object);
        }
        self.out.counted(BYTEARRAY8, 8, data)?;
        self.remember(object)
    }

    fn save_tuple(&mut self, tuple: Gc<Tuple>) -> Result<()> {
        let (len, protocol) = (tuple.len(), self.options.protocol);
        if len == 0 && protocol > 0 {
            self.out.op(EMPTY_TUPLE);
            return Ok(());
        }
        let is_marked = len > 3 || protocol < 2;
        if is_marked {
            self.out.op(MARK);
        }
        for (index, item) in tuple.iter().enumerate() {
            self.save_part(item, tuple.into(), "item", Some(Value::small(index as i64)))?;
        }
        // A tuple that contains itself was completed while its items were saved.
        if let Some(index) = self.recall(tuple.into()) {
            if is_marked && protocol > 0 {
                self.out.op(POP_MARK);
            } else {
                (0..len + usize::from(is_marked)).for_each(|_| self.out.op(POP));
            }
            self.fetch(index);
            return Ok(());
        }
        self.out.op(if is_marked { TUPLE } else { [TUPLE1, TUPLE2, TUPLE3][len - 1] });
        if len == 0 { Ok(()) } else { self.remember(tuple.into()) }
    }

    /// Starts a list or a dict, and says whether its items go in one at a time.
    fn start(&mut self, object: Value, len: usize, marked: u8, empty: u8) -> Result<bool> {
        match self.options.protocol {
            0 => self.out.op_with(MARK, &[marked]),
            _ => self.out.op(empty),
        }
        self.remember(object)?;
        Ok(len == 1 || self.options.protocol == 0)
    }

    /// Saves `items` in batches that `closer` ends, or singly if `is_single`.
    #[inline(always)]
    fn batches<T>(
        &mut self,
        items: impl Iterator<Item = T>,
        is_single: bool,
        closer: u8,
        mut save: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        let (batch, mut count) = (if is_single { 1 } else { BATCH }, 0);
        for item in items {
            if count == 0 && !is_single {
                self.out.op(MARK);
            }
            save(self, item)?;
            count += 1;
            if count == batch {
                self.out.op(closer);
                count = 0;
            }
        }
        if count > 0 {
            self.out.op(closer);
        }
        Ok(())
    }

    fn save_list(&mut self, list: Gc<List>) -> Result<()> {
        let is_single = self.start(list.into(), list.len(), LIST, EMPTY_LIST)?;
        self.batches(
            list.iter().zip(0..),
            is_single,
            if is_single { APPEND } else { APPENDS },
            |this, (item, index)| this.save_part(item, list.into(), "item", Some(Value::small(index))),
        )
    }

    fn save_dict(&mut self, dict: Gc<Dict>) -> Result<()> {
        let len = dict.len();
        let is_single = self.start(dict.into(), len, DICT, EMPTY_DICT)?;
        self.batches(dict.iter(), is_single, if is_single { SETITEM } else { SETITEMS }, |this, (key, value)| {
            this.save(key)?;
            this.save_part(value, dict.into(), "item", Some(key))?;
            if dict.len() != len {
                raise!(RuntimeError, "dictionary changed size during iteration");
            }
            Ok(())
        })?;
        self.end_full_batches(len, SETITEMS);
        Ok(())
    }

    /// CPython follows a dict or a set that fills its last batch with an empty one.
    fn end_full_batches(&mut self, len: usize, closer: u8) {
        if self.options.protocol > 0 && len > 0 && len.is_multiple_of(BATCH) {
            self.out.op_with(MARK, &[closer]);
        }
    }

    fn save_set(&mut self, set: Gc<Set>) -> Result<()> {
        if self.options.protocol < 4 {
            return self.save_by_helper("_reduce_set", set.into());
        }
        let members = set.to_values(self.t);
        let save = |this: &mut Self, &member: &Value| this.save_part(member, set.into(), "element", None);
        if set.class() == self.t.class_of::<Set>() {
            self.out.op(EMPTY_SET);
            self.remember(set.into())?;
            self.batches(members.iter(), false, ADDITEMS, save)?;
            self.end_full_batches(members.len(), ADDITEMS);
            return Ok(());
        }
        self.out.op(MARK);
        members.iter().try_for_each(|member| save(self, member))?;
        if let Some(index) = self.recall(set.into()) {
            self.out.op(POP_MARK);
            self.fetch(index);
            return Ok(());
        }
        self.out.op(FROZENSET);
        self.remember(set.into())
    }
}
