//! Strings, stored as UTF-8 in which surrogates are allowed.

use super::span::Span;
use super::*;
use crate::heap::Raw;
use crate::scratch::copy;
use crate::text::{StrLike, Text, encode_code_point};

/// From this length, a concatenation leaves room to append in place, so that `s += t` in a loop is linear.
const APPENDABLE_LEN: usize = 256;
/// Each code point below this has one string, and in this place is the empty one.
const TINY: usize = 256;

traced! {
    /// The text follows, unless it lies in `support`.
    pub struct Str {
        /// 0 until it is asked for.
        hash: Scalar<i64>,
        pub(super) address: usize,
        byte_len: u32,
        len: u32,
        /// The cell of any kind that holds the text; or a table of `positions`, whose first word is what was here before.
        pub(super) support: Field<Option<Gc<Buffer>>>,
    }

    /// Text that several strings share. Whoever claims the bytes after `used`, under the lock, may write them.
    pub struct Buffer {
        pub(super) used: Scalar<usize>,
        pub(super) capacity: usize,
        /// See `positions`.
        pub(super) marks: Field<Option<Gc<Array>>>,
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
            [] => Str::tiny(t, TINY),
            [byte] => Str::tiny(t, usize::from(byte & 127)),
            ref bytes => Str::filled(t, bytes.len(), len, |room| copy(room, bytes)),
        }
    }

    #[inline(always)]
    pub fn from_code_point(t: &Thread, code_point: u32) -> Gc<Str> {
        if (code_point as usize) < TINY { Str::tiny(t, code_point as usize) } else { Str::single(t, code_point) }
    }

    #[inline(never)]
    fn single(t: &Thread, code_point: u32) -> Gc<Str> {
        let mut bytes = [0; 4];
        let len = encode_code_point(code_point, &mut bytes).len();
        Str::filled(t, len, 1, |room| copy(room, &bytes[..len]))
    }

    #[inline(always)]
    fn tiny(t: &Thread, index: usize) -> Gc<Str> {
        #[cold]
        fn make(t: &Thread, index: usize) -> Gc<Str> {
            match index {
                ..128 => t.intern(Str::single(t, index as u32)).string(),
                TINY => t.intern(Str::filled(t, 0, 0, |_| ())).string(),
                _ => Str::single(t, index as u32),
            }
        }
        static TABLE: PerRuntime<Gc<Array>> = PerRuntime::new();
        let table = TABLE.get_or_init(t, || Array::of(t, TINY + 1, (0..=TINY).map(|index| make(t, index).bits())));
        // SAFETY: the table holds strings.
        unsafe { gc::Pointer::of_word(table.cells()[index].load()) }
    }

    /// A string of `len` code points, whose `byte_len` bytes `fill` writes. Wrong text gives wrong answers, never a crash.
    #[inline(always)]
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
    fn view(address: usize, byte_len: usize, len: usize, holder: Option<Raw>) -> Str {
        // SAFETY: the support is only traced, unless its kind says what it is.
        let support = holder.map(|cell| unsafe { Gc::from_raw(cell) });
        let (byte_len, len) = (byte_len as u32, len as u32);
        Str { hash: Scalar::default(), address, byte_len, len, support: Field::new(support) }
    }

    /// A string of the `span` if there is one, or else a copy of `bytes`.
    #[inline(never)]
    pub(super) fn borrowing(t: &Thread, span: Option<Span>, bytes: &[u8], len: usize) -> Gc<Str> {
        match span.filter(|span| span.bytes.len() <= Str::MAX_BYTES) {
            Some(Span { bytes, holder }) => t.new(Str::view(bytes.as_ptr() as usize, bytes.len(), len, Some(holder))),
            None => Str::with_len(t, Text::from_encoded(bytes), len),
        }
    }

    /// An instance of `class`, which must be `str` or a subclass, with the text of `string`.
    pub fn new_as(t: &Thread, class: Gc<Type>, string: Gc<Str>) -> Result<Gc<Str>> {
        t.new_as(class, Str::view(string.address, string.byte_len(), string.len(), Some(string.span().holder)))
    }

    /// The concatenation of `parts`, which is read twice.
    #[inline]
    pub fn join(t: &Thread, parts: impl Iterator<Item = Gc<Str>> + Clone) -> Gc<Str> {
        let (byte_len, len) =
            parts.clone().fold((0, 0), |(bytes, len), part| (bytes + part.byte_len(), len + part.len()));
        Str::filled(t, byte_len, len, |mut room| {
            for part in parts {
                let (head, rest) = room.split_at_mut(part.byte_len());
                copy(head, part.as_bytes());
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
        // SAFETY: ASCII is UTF-8.
        if self.text().is_ascii() {
            Some(unsafe { str::from_utf8_unchecked(self.as_bytes()) })
        } else {
            self.text().to_str()
        }
    }

    /// The hash if it has been computed, as that of a name has. Otherwise 0.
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

    /// A negative index counts from the end.
    #[inline(always)]
    pub fn get_signed(&self, t: &Thread, index: i64) -> Option<Gc<Str>> {
        #[inline(never)]
        fn decode(t: &Thread, string: &Str, index: usize) -> Option<Gc<Str>> {
            let offset = (index < string.len()).then(|| string.offset_of(t, index))?;
            string.text().char_at(offset).map(|(code_point, _)| Str::from_code_point(t, code_point))
        }
        let index = list::from_either_end(index, self.len());
        if self.is_ascii() {
            return self.as_bytes().get(index).map(|&byte| Str::tiny(t, usize::from(byte & 127)));
        }
        decode(t, self, index)
    }
}

impl Gc<Str> {
    #[inline]
    pub(super) fn span<'a>(self) -> Span<'a> {
        Span { bytes: self.as_bytes(), holder: self.outer_holder().unwrap_or(self.raw()) }
    }

    /// The code points from `start` to `stop`, as an exact `str`.
    #[inline]
    pub fn slice(self, t: &Thread, start: usize, stop: usize) -> Gc<Str> {
        let (from, len) = (self.offset_of(t, start), stop - start);
        let is_near = !self.is_ascii() && len < 32 && stop < self.len();
        let to = if is_near { from + self.text().slice(from..).offset_of(len) } else { self.offset_of(t, stop) };
        self.excerpt_of_len(t, &self.as_bytes()[from..to], len)
    }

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
        let current = self.outer_holder().and_then(Buffer::of);
        // SAFETY: each copy is to bytes of the buffer that this thread has just claimed, which no string covers yet.
        unsafe {
            let write = |at: usize, part: Gc<Str>| {
                copy(std::slice::from_raw_parts_mut(at as *mut u8, part.byte_len()), part.as_bytes());
            };
            let (buffer, start) = match current {
                Some(buffer) if buffer.claim(t, self.address + self.byte_len(), other.byte_len()) => {
                    (buffer, self.address)
                }
                _ => {
                    // Only a string that was itself appended to is likely to be appended to again.
                    let roomy = (byte_len * 2).min(Str::MAX_BYTES).max(byte_len);
                    let buffer = Buffer::new(t, byte_len, if current.is_some() { roomy } else { byte_len });
                    write(buffer.start(), self);
                    (buffer, buffer.start())
                }
            };
            write(start + self.byte_len(), other);
            t.new(Str::view(start, byte_len, self.len() + other.len(), Some(buffer.raw())))
        }
    }

    /// The string itself, or for an instance of a subclass a plain copy.
    #[inline]
    pub fn to_exact(self, t: &Thread) -> Gc<Str> {
        self.value().exact().unwrap_or_else(|| Str::with_len(t, self.text(), self.len()))
    }
}

impl Buffer {
    /// Its first `used` bytes are the caller's to write.
    fn new(t: &Thread, used: usize, capacity: usize) -> Gc<Buffer> {
        t.admit(capacity, Str::MAX_BYTES);
        let cell = t.mutator.allocate(Gc::<Buffer>::END + capacity, 0, Kind::Buffer as u8, 0);
        // SAFETY: the cell is new, and has that kind.
        unsafe { Gc::init(cell, Buffer { used: used.into(), capacity, marks: Field::default() }) }
    }

    #[inline(always)]
    pub(super) fn of(cell: Raw) -> Option<Gc<Buffer>> {
        // SAFETY: its kind says so.
        (Kind::of(cell) == Kind::Buffer).then(|| unsafe { Gc::from_raw(cell) })
    }
}

impl Gc<Buffer> {
    #[inline(always)]
    pub(super) fn start(self) -> usize {
        self.raw().address() + Gc::<Buffer>::END
    }

    /// Takes `len` bytes at `address`, if the free ones start there and the buffer is not another thread's.
    #[inline(always)]
    fn claim(self, t: &Thread, address: usize, len: usize) -> bool {
        let used = address - self.start();
        let is_free = || self.used.get() == used && used + len <= self.capacity;
        let claim = |_lock| is_free().then(|| self.used.set(used + len));
        is_free() && t.mutator.try_lock(self.raw()).and_then(claim).is_some()
    }
}

impl std::fmt::Display for Gc<Str> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.text().fmt(formatter)
    }
}
