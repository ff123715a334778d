//! Strings, stored as UTF-8 in which surrogates are allowed.

use siphasher::sip::SipHasher13;

use super::*;
use crate::sync::{AtomicUsize, OnceLock, Relaxed};
use crate::text::{Text, encode_code_point};

/// From this length, a concatenation leaves room to append in place, so that `s += t` in a loop is linear.
const APPENDABLE_LEN: usize = 256;
/// The index of a long non-ASCII string has the byte offset of every so many code points.
const INDEX_STRIDE: usize = 32;

static HASH_KEY: OnceLock<[u8; 16]> = OnceLock::new();

/// Fixes the hashes of strings and bytes for the process, unless one has been computed. Otherwise the key is random.
/// It is derived as `PYTHONHASHSEED` derives it, so ASCII text then hashes as in CPython.
pub fn set_hash_seed(seed: u32) {
    let mut state = seed;
    let _ = HASH_KEY.set(std::array::from_fn(|_| {
        state = state.wrapping_mul(214_013).wrapping_add(2_531_011);
        if seed == 0 { 0 } else { (state >> 16) as u8 }
    }));
}

/// The hash of a string or of bytes. It is keyed, so that input cannot be chosen to collide.
#[inline]
pub fn hash_bytes(bytes: &[u8]) -> i64 {
    if bytes.is_empty() {
        return 0;
    }
    let key = HASH_KEY.get_or_init(|| {
        let mut key = [0; 16];
        getrandom::fill(&mut key).expect("the system has a source of randomness");
        key
    });
    match SipHasher13::new_with_key(key).hash(bytes) as i64 {
        -1 => -2,
        hash => hash,
    }
}

traced! {
    /// The text follows, unless it lies in `support`.
    pub struct Str {
        /// 0 until it is asked for.
        hash: Scalar<i64>,
        address: usize,
        byte_len: u32,
        len: u32,
        /// The `Buffer` or `Str` that holds the text; or an index, whose first word is what was here before.
        support: Field<Option<Gc<Buffer>>>,
    }

    /// Text that several strings share a prefix of. Whoever claims the bytes after `used` may write them.
    pub struct Buffer {
        used: AtomicUsize,
        capacity: usize,
    }
}

impl Str {
    /// The longest string, in bytes.
    pub const MAX_BYTES: usize = Text::MAX_LEN;

    #[inline]
    pub fn new<'a>(t: &Thread, text: impl Into<Text<'a>>) -> Gc<Str> {
        let text = text.into();
        Str::with_len(t, text, text.count_code_points())
    }

    /// As `new`, when the count of code points is known.
    #[inline]
    pub fn with_len(t: &Thread, text: Text, len: usize) -> Gc<Str> {
        match *text.as_bytes() {
            [] => Str::tiny(t, 128),
            [byte] => Str::tiny(t, usize::from(byte & 127)),
            ref bytes => Str::filled(t, bytes.len(), len, |room| room.copy_from_slice(bytes)),
        }
    }

    #[inline]
    pub fn from_code_point(t: &Thread, code_point: u32) -> Gc<Str> {
        if code_point < 128 {
            return Str::tiny(t, code_point as usize);
        }
        Str::with_len(t, encode_code_point(code_point, &mut [0; 4]), 1)
    }

    /// One ASCII character, or for 128 the empty string.
    #[inline(always)]
    fn tiny(t: &Thread, index: usize) -> Gc<Str> {
        static TINY: PerRuntime<Gc<Array>> = PerRuntime::new();
        let table = TINY.get_or_init(t, || {
            let make =
                |byte: u8| Str::filled(t, usize::from(byte < 128), usize::from(byte < 128), |room| room.fill(byte));
            Array::of(t, 129, (0..=128).map(|byte| t.intern(make(byte)).bits()))
        });
        // SAFETY: the table holds strings.
        unsafe { gc::Pointer::of_word(table.cells()[index].load()) }
    }

    /// A string of `len` code points, whose `byte_len` bytes `fill` writes. Wrong text gives wrong answers, never a crash.
    #[inline]
    pub fn filled(t: &Thread, byte_len: usize, len: usize, fill: impl FnOnce(&mut [u8])) -> Gc<Str> {
        t.admit(byte_len, Str::MAX_BYTES);
        let class = t.class_of::<Str>();
        let cell = t.mutator.allocate(Gc::<Str>::END + byte_len, class.bits(), Kind::Str as u8, 0);
        // SAFETY: the cell is new, and has room for the body and the text.
        unsafe {
            let string = Gc::init(cell, Str::view(cell.address() + Gc::<Str>::END, byte_len, len, None));
            fill(string.tail_mut(byte_len));
            string
        }
    }

    #[inline(always)]
    fn view(address: usize, byte_len: usize, len: usize, support: Option<Gc<Buffer>>) -> Str {
        let (byte_len, len) = (byte_len as u32, len as u32);
        Str { hash: Scalar::default(), address, byte_len, len, support: Field::new(support) }
    }

    /// An instance of `class`, which must be `str` or a subclass, with the text of `string`.
    pub fn new_as(t: &Thread, class: Gc<Type>, string: Gc<Str>) -> Result<Gc<Str>> {
        // SAFETY: the support is only traced, unless its kind says that it is a buffer.
        let support = unsafe { Gc::from_raw(string.raw()) };
        t.new_as(class, Str::view(string.address, string.byte_len(), string.len(), Some(support)))
    }

    /// The concatenation of `parts`, which is read twice.
    #[inline]
    pub fn join(t: &Thread, parts: impl Iterator<Item = Gc<Str>> + Clone) -> Gc<Str> {
        let (byte_len, len) =
            parts.clone().fold((0, 0), |(bytes, len), part| (bytes + part.byte_len(), len + part.len()));
        Str::filled(t, byte_len, len, |mut room| {
            for part in parts {
                let (head, rest) = room.split_at_mut(part.byte_len());
                head.copy_from_slice(part.as_bytes());
                room = rest;
            }
        })
    }

    /// The count of code points.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub fn byte_len(&self) -> usize {
        self.byte_len as usize
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        self.len == self.byte_len
    }

    #[inline(always)]
    pub fn as_bytes<'a>(&self) -> &'a [u8] {
        // SAFETY: the bytes are in this cell or in its support, and never change.
        unsafe { std::slice::from_raw_parts(self.address as *const u8, self.byte_len()) }
    }

    #[inline(always)]
    pub fn text<'a>(&self) -> Text<'a> {
        Text::from_encoded(self.as_bytes())
    }

    /// `None` if it has a surrogate.
    #[inline]
    pub fn to_str<'a>(&self) -> Option<&'a str> {
        self.text().to_str()
    }

    /// The hash of a name, which interning has computed.
    #[inline(always)]
    pub(super) fn known_hash(&self) -> i64 {
        self.hash.get()
    }

    #[inline(always)]
    pub fn hash(&self) -> i64 {
        #[inline(never)]
        fn compute(string: &Str) -> i64 {
            let hash = hash_bytes(string.as_bytes());
            if hash != 0 {
                string.hash.set(hash);
            }
            hash
        }
        match self.hash.get() {
            0 => compute(self),
            hash => hash,
        }
    }

    /// The byte offset of code point `index`, which may be the length. Constant time, once a long string has its index.
    #[inline]
    pub fn offset_of(&self, t: &Thread, index: usize) -> usize {
        if self.is_ascii() { index } else { self.find_offset(t, index) }
    }

    fn find_offset(&self, t: &Thread, index: usize) -> usize {
        let from_end = self.len() - index;
        if index < INDEX_STRIDE {
            return self.text().offset_of(index);
        } else if from_end < INDEX_STRIDE {
            let mut rest = self.text().code_points();
            rest.by_ref().rev().take(from_end).count();
            return rest.as_text().len();
        }
        let start = small_int(self.index(t).cells()[index / INDEX_STRIDE].load());
        start + self.text().slice(start..self.byte_len()).offset_of(index % INDEX_STRIDE)
    }

    /// The count of code points before a byte offset.
    pub fn index_at(&self, t: &Thread, offset: usize) -> usize {
        if self.is_ascii() {
            return offset;
        }
        let marks = if offset < 8 * INDEX_STRIDE { &[][..] } else { &self.index(t).filled()[1..] };
        let passed = marks.partition_point(|mark| small_int(mark.load()) <= offset);
        let start = passed.checked_sub(1).map_or(0, |last| small_int(marks[last].load()));
        passed * INDEX_STRIDE + self.text().slice(start..offset).count_code_points()
    }

    fn index(&self, t: &Thread) -> Gc<Array> {
        let support = self.support.get();
        // SAFETY: the kind says which of the two the support is.
        unsafe {
            if let Some(index) = support.filter(|cell| Kind::of(cell.raw()) == Kind::Array) {
                return Gc::from_raw(index.raw());
            }
            let starts = self.as_bytes().iter().enumerate().filter(|&(_, byte)| byte & 0xc0 != 0x80);
            let marks = starts.step_by(INDEX_STRIDE).skip(1).map(|(offset, _)| Value::small(offset as i64).bits());
            let first = support.map_or(0, Gc::bits);
            let index = Array::of(t, self.len() / INDEX_STRIDE + 1, std::iter::once(first).chain(marks));
            self.support.set(Some(Gc::from_raw(index.raw())));
            index
        }
    }

    /// The code points from `start` to `stop`, as an exact `str`.
    #[inline]
    pub fn slice(&self, t: &Thread, start: usize, stop: usize) -> Gc<Str> {
        Str::with_len(t, self.text().slice(self.offset_of(t, start)..self.offset_of(t, stop)), stop - start)
    }

    /// A negative index counts from the end.
    #[inline]
    pub fn get_signed(&self, t: &Thread, index: i64) -> Option<Gc<Str>> {
        let index = list::from_either_end(index, self.len());
        if self.is_ascii() {
            return self.as_bytes().get(index).map(|&byte| Str::tiny(t, usize::from(byte & 127)));
        }
        let rest = self.text().slice((index < self.len()).then(|| self.find_offset(t, index))?..self.byte_len());
        rest.code_points().next().map(|code_point| Str::from_code_point(t, code_point))
    }
}

fn small_int(bits: u64) -> usize {
    bits as u32 as usize
}

impl Gc<Str> {
    /// `self + other`, as an exact `str`.
    #[inline]
    pub fn concat(self, t: &Thread, other: Gc<Str>) -> Gc<Str> {
        if self.byte_len() < APPENDABLE_LEN.max(other.byte_len()) {
            Str::join(t, [self, other].into_iter())
        } else {
            self.append(t, other)
        }
    }

    fn append(self, t: &Thread, other: Gc<Str>) -> Gc<Str> {
        let byte_len = self.byte_len() + other.byte_len();
        let current = self.support.get().filter(|cell| Kind::of(cell.raw()) == Kind::Buffer);
        let claimed = current.filter(|buffer| {
            byte_len <= buffer.capacity
                && buffer.used.compare_exchange(self.byte_len(), byte_len, Relaxed, Relaxed).is_ok()
        });
        // SAFETY: each copy is to bytes of the buffer that this thread has just claimed, which no string covers yet.
        unsafe {
            let write = |buffer: Gc<Buffer>, at: usize, part: Gc<Str>| {
                let start = buffer.raw().address() + Gc::<Buffer>::END;
                std::ptr::copy_nonoverlapping(part.as_bytes().as_ptr(), (start + at) as *mut u8, part.byte_len());
                start
            };
            let buffer = claimed.unwrap_or_else(|| {
                // Only a string that was itself appended to is likely to be appended to again.
                let capacity =
                    if current.is_some() { (byte_len * 2).min(Str::MAX_BYTES).max(byte_len) } else { byte_len };
                t.admit(capacity, Str::MAX_BYTES);
                let cell = t.mutator.allocate(Gc::<Buffer>::END + capacity, 0, Kind::Buffer as u8, 0);
                let buffer = Gc::init(cell, Buffer { used: AtomicUsize::new(byte_len), capacity });
                write(buffer, 0, self);
                buffer
            });
            let start = write(buffer, self.byte_len(), other);
            t.new(Str::view(start, byte_len, self.len() + other.len(), Some(buffer)))
        }
    }

    /// The string itself, or for an instance of a subclass a plain copy.
    #[inline]
    pub fn to_exact(self, t: &Thread) -> Gc<Str> {
        self.value().exact().unwrap_or_else(|| Str::with_len(t, self.text(), self.len()))
    }
}

impl std::fmt::Display for Gc<Str> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text().fmt(formatter)
    }
}
