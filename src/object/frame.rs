//! A thread's call stack: frame records, and beside them the registers.
//!
//! A callee's registers start at its arguments, inside its caller's. No register is initialized for the collector's sake:
//! every word of the register stack is 0 or a value that was alive at the last collection, because each collection
//! clears the words that it does not mark.

use std::cell::Cell;
use std::ops::Range;
use std::ptr::NonNull;

use super::*;
use crate::heap::{Finally, Marker};
use crate::os::codegen::keep_loop_rolled;
use crate::os::memory::Mapping;
use crate::scratch::OutOfMemory;

const MAX_FRAMES: usize = 1 << 20;
const MAX_REGISTERS: usize = 1 << 23;
/// `register_limit` moves by this many bytes at a time.
const REGISTER_STEP: usize = 4096;

/// `unbind_last` clears this many registers whether it needs to or not, which is quicker than counting them.
const ALWAYS_CLEARED: usize = 4;

/// Takes an item of a generator while that runs, or declines it. It reaches no safepoint.
pub type Sink<'a> = &'a mut Taker<'a>;
type Taker<'a> = dyn FnMut(Value) -> bool + 'a;

/// What a return from a frame does besides giving its value to the calling instruction.
pub mod frame_flags {
    /// Rust code called it, so the dispatch loop returns.
    pub const ENTRY: u32 = 1;
    /// It is `__init__`, and the caller gets `subject`.
    pub const CONSTRUCTOR: u32 = 2;
    /// It belongs to the generator `subject`.
    pub const GENERATOR: u32 = 4;
    /// It is a setter, and the caller gets nothing.
    pub const DISCARD: u32 = 8;
    /// `object` is valid, and takes over the locals.
    pub const HAS_OBJECT: u32 = 16;
    /// An `AttributeError` that leaves it goes to the `__getattr__` of `subject`.
    pub const GETTER: u32 = 32;
    /// `handling_below` is valid.
    pub const KNOWS_HANDLING: u32 = 64;
    /// Its generator only waits for another, so its registers are still in the heap: see `Frame::unpark`.
    pub const PARKED: u32 = 128;
    /// It offers what it yields to the sink first.
    pub const DRAINED: u32 = 256;
    pub(in crate::object) const HAS_SUBJECT: u32 = CONSTRUCTOR | GENERATOR | GETTER;
}

/// A frame's registers, addressed without checks.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Registers(*mut u64);

impl Registers {
    /// # Safety
    /// For this and each method below: the registers are inside a frame of the running thread, or in room that
    /// `CallStack::has_room` has granted.
    #[inline(always)]
    pub unsafe fn get(self, index: usize) -> Option<Value> {
        // SAFETY: the caller's, and the invariant of the stack.
        unsafe { Value::from_word(*self.0.add(index)) }
    }

    /// # Safety
    /// See `get`.
    #[inline(always)]
    pub unsafe fn set(self, index: usize, value: Option<Value>) {
        // SAFETY: the caller's.
        unsafe { *self.0.add(index) = value.map_or(0, Value::bits) };
    }

    /// # Safety
    /// See `get`.
    #[inline(always)]
    pub unsafe fn fill(self, values: &[Value]) {
        for (index, value) in values.iter().enumerate() {
            // Volatile, or a loop over a few registers becomes a call to `memcpy`.
            // SAFETY: the caller's.
            unsafe { self.0.add(index).write_volatile(value.bits()) };
            keep_loop_rolled();
        }
    }

    /// # Safety
    /// See `get`. No register from `range` on is live.
    #[inline(always)]
    pub unsafe fn unbind_last(self, range: Range<usize>) {
        // SAFETY: the caller's, and the stack has that many words to spare.
        unsafe {
            self.0.add(range.start).cast::<[u64; ALWAYS_CLEARED]>().write([0; ALWAYS_CLEARED]);
            let mut index = range.start + ALWAYS_CLEARED;
            while index < range.end {
                self.0.add(index).cast::<[u64; ALWAYS_CLEARED]>().write([0; ALWAYS_CLEARED]);
                index += ALWAYS_CLEARED;
                keep_loop_rolled();
            }
        }
    }

    /// # Safety
    /// See `get`. All are bound, and none is written while the slice is in use.
    #[inline(always)]
    pub unsafe fn slice<'a>(self, count: usize) -> &'a [Value] {
        // SAFETY: the caller's.
        unsafe { std::slice::from_raw_parts(self.0.cast(), count) }
    }

    /// # Safety
    /// See `get`. Nothing else uses them while the slice is in use.
    #[inline(always)]
    pub unsafe fn slots<'a>(self, count: usize) -> &'a mut [Option<Value>] {
        // SAFETY: the caller's.
        unsafe { std::slice::from_raw_parts_mut(self.0.cast(), count) }
    }

    #[inline(always)]
    pub fn from(self, index: usize) -> Registers {
        Registers(self.0.wrapping_add(index))
    }
}

#[repr(C)]
pub struct Frame {
    /// The instruction that is running. The dispatch loop saves it before anything that might look.
    pub pc: Cell<*const Op>,
    pub registers: Registers,
    pub function: Gc<Function>,
    pub code: Gc<Code>,
    pub flags: Cell<u32>,
    // The rest hold leftovers unless `flags` says otherwise.
    pub subject: Cell<Option<Value>>,
    pub(super) object: Cell<Option<Gc<FrameObject>>>,
    handling_below: Cell<Option<Gc<Exception>>>,
}

impl Frame {
    #[inline(always)]
    pub fn has(&self, flag: u32) -> bool {
        self.flags.get() & flag != 0
    }

    #[inline]
    pub fn index(&self) -> usize {
        self.code.index_of(self.pc.get())
    }

    /// The registers that can be read again.
    #[inline]
    pub fn live_count(&self) -> usize {
        self.code.note(self.index()).live_registers.into()
    }

    /// The first register above the frame.
    #[inline(always)]
    pub fn end(&self) -> Registers {
        self.registers.from(self.code.register_count())
    }

    #[inline]
    pub fn existing_object(&self) -> Option<Gc<FrameObject>> {
        self.object.get().filter(|_| self.has(frame_flags::HAS_OBJECT))
    }

    pub fn local(&self, index: usize) -> Option<Value> {
        // SAFETY: the locals are registers of the frame.
        (index < self.code.local_count()).then(|| unsafe { self.registers.get(index) }).flatten()
    }

    #[inline(always)]
    pub fn generator(&self) -> Option<Gc<Generator>> {
        // SAFETY: just checked.
        self.has(frame_flags::GENERATOR).then(|| unsafe { self.generator_unchecked() })
    }

    /// # Safety
    /// The frame is a generator's.
    #[inline(always)]
    pub unsafe fn generator_unchecked(&self) -> Gc<Generator> {
        // SAFETY: the caller's.
        unsafe { Pointer::of_word(self.subject.get().to_word()) }
    }

    /// Brings in the registers of a parked frame. It must precede any use of them.
    #[inline(always)]
    pub fn unpark(&self) {
        if self.has(frame_flags::PARKED) {
            self.flags.update(|flags| flags & !frame_flags::PARKED);
            // SAFETY: a parked frame is that of a generator that its thread has entered, and has room.
            unsafe { self.generator_unchecked().restore(self.registers) };
        }
    }

    /// The exception that this frame itself is handling.
    pub fn handling(&self) -> Option<Gc<Exception>> {
        let register = self.code.note(self.index()).handling?;
        self.unpark();
        // SAFETY: the compiler names a register of the frame.
        unsafe { self.registers.get(register.into()) }?.cast()
    }
}

#[repr(C)]
pub struct CallStack {
    /// The running frame, or `floor` if there is none.
    top: Cell<*mut Frame>,
    /// The last frame that the recursion limit allows.
    frame_limit: Cell<*mut Frame>,
    /// Registers from here on are 0.
    register_limit: Cell<*mut u64>,
    /// A result on its way out of the dispatch loop, or into it. No root: it is read before the next safepoint.
    pub outcome: Cell<Value>,
    /// The dispatch loop returns if the native stack grows below this address.
    pub native_floor: Cell<usize>,
    /// That of the innermost frame that is `DRAINED`.
    sink: Cell<Option<NonNull<Taker<'static>>>>,
    /// A record that is never used.
    floor: *mut Frame,
    first_register: *mut u64,
    /// The frames below this depth are those of other work, whose exceptions are its own.
    pub(super) own_frames_from: Cell<usize>,
    _memory: Mapping,
}

impl CallStack {
    pub(super) fn new() -> CallStack {
        let frame_bytes = MAX_FRAMES * size_of::<Frame>();
        let memory = Mapping::new(frame_bytes + (MAX_REGISTERS + ALWAYS_CLEARED) * 8, 64)
            .unwrap_or_else(|| OutOfMemory::raise());
        let (floor, first_register) = (memory.start() as *mut Frame, (memory.start() + frame_bytes) as *mut u64);
        let (top, frame_limit, register_limit) = (Cell::new(floor), Cell::new(floor), Cell::new(first_register));
        let (outcome, native_floor) = (Cell::new(Value::NONE), Cell::new(0));
        CallStack {
            top,
            frame_limit,
            register_limit,
            outcome,
            native_floor,
            sink: Cell::new(None),
            floor,
            first_register,
            own_frames_from: Cell::new(0),
            _memory: memory,
        }
    }

    #[inline]
    pub fn depth(&self) -> usize {
        (self.top.get() as usize - self.floor as usize) / size_of::<Frame>()
    }

    /// The frames, outermost first. Do not keep one past its return.
    #[inline]
    pub fn frames(&self) -> &[Frame] {
        // SAFETY: the records above the floor, up to the top, are initialized.
        unsafe { std::slice::from_raw_parts(self.floor.add(1), self.depth()) }
    }

    /// # Safety
    /// There is a frame.
    #[inline(always)]
    pub unsafe fn top<'a>(&self) -> &'a Frame {
        // SAFETY: the caller's.
        unsafe { &*self.top.get() }
    }

    /// Where the registers of a frame that shares none with its caller start.
    #[inline(always)]
    pub fn free_registers(&self) -> Registers {
        self.running().map_or(Registers(self.first_register), Frame::end)
    }

    /// The top frame. Do not keep it past its return.
    #[inline(always)]
    pub fn running(&self) -> Option<&Frame> {
        // SAFETY: just checked.
        (self.top.get() != self.floor).then(|| unsafe { self.top() })
    }

    /// Runs `body`, during which `offer` reaches `sink`.
    #[inline(always)]
    pub fn with_sink<R>(&self, sink: Sink, body: impl FnOnce() -> R) -> R {
        // SAFETY: only the lifetime changes, and the pointer is withdrawn before that ends.
        let sink = unsafe { std::mem::transmute::<Sink, Sink<'static>>(sink) };
        let outer = self.sink.replace(Some(sink.into()));
        let _withdraw = Finally(|| self.sink.set(outer));
        body()
    }

    /// Whether the sink took `item`.
    #[inline(always)]
    pub fn offer(&self, item: Value) -> bool {
        // SAFETY: `with_sink` has it borrowed, and a sink runs no code that could offer to it again.
        self.sink.get().is_some_and(|mut sink| unsafe { sink.as_mut() }(item))
    }

    #[inline(always)]
    pub fn has_room(&self, registers: Registers, count: usize) -> bool {
        self.top.get() < self.frame_limit.get() && registers.from(count).0 <= self.register_limit.get()
    }

    /// As `has_room`, moving the limits as far as `max_depth` and the memory allow.
    #[cold]
    pub fn make_room(&self, registers: Registers, count: usize, max_depth: usize) -> bool {
        let end = (registers.from(count).0 as usize).next_multiple_of(REGISTER_STEP) as *mut u64;
        if end <= self.first_register.wrapping_add(MAX_REGISTERS) {
            self.register_limit.set(end.max(self.register_limit.get()));
        }
        self.frame_limit.set(self.floor.wrapping_add(max_depth.min(MAX_FRAMES - 1)));
        self.has_room(registers, count)
    }

    #[inline]
    pub(super) fn lower_depth_limit(&self, max_depth: usize) {
        self.frame_limit.update(|limit| limit.min(self.floor.wrapping_add(max_depth.min(MAX_FRAMES))));
    }

    /// Has the next call read the recursion limit again.
    pub fn forget_depth_limit(&self) {
        self.frame_limit.set(self.floor);
    }

    /// # Safety
    /// `has_room` allowed it, `code` is linked and has the function's free variables, and its locals are set or unbound.
    /// The caller saves `pc` before anything looks at the frame.
    #[inline(always)]
    pub unsafe fn push<'a>(
        &self,
        function: Gc<Function>,
        code: Gc<Code>,
        registers: Registers,
        flags: u32,
    ) -> &'a Frame {
        // SAFETY: the record is below the limit, and its other fields may hold anything.
        unsafe {
            let frame = self.top.get().add(1);
            (&raw mut (*frame).registers).write(registers);
            (&raw mut (*frame).function).write(function);
            (&raw mut (*frame).code).write(code);
            (*frame).flags.set(flags);
            self.top.set(frame);
            &*frame
        }
    }

    /// # Safety
    /// There is a frame, and no frame object still points to it.
    #[inline(always)]
    pub unsafe fn pop(&self) {
        self.top.set(self.top.get().wrapping_sub(1));
    }

    /// `sys.exception()`
    pub fn handled_exception(&self) -> Option<Gc<Exception>> {
        let frames = &self.frames()[self.own_frames_from.get()..];
        let (top, below) = frames.split_last()?;
        top.handling().or_else(|| {
            // The frames below a frame stand still while it lives, so each remembers the answer for them.
            let known = frames.iter().rposition(|frame| frame.has(frame_flags::KNOWS_HANDLING)).unwrap_or(0);
            let mut handling = frames[known].handling_below.get().filter(|_| known > 0);
            for (caller, callee) in below[known..].iter().zip(&frames[known + 1..]) {
                handling = caller.handling().or(handling);
                callee.handling_below.set(handling);
                callee.flags.update(|flags| flags | frame_flags::KNOWS_HANDLING);
            }
            handling
        })
    }

    /// Marks the live registers and clears the rest. The thread is stopped, or is the collector.
    pub(super) fn trace_and_clear(&self, marker: &mut Marker) {
        let frames = self.frames();
        let (mut cleared_from, mut in_use) = (self.first_register, self.first_register);
        // SAFETY: the ranges lie between the first register and the limit.
        let clear = |from: *mut u64, to: *mut u64| unsafe { from.write_bytes(0, to.offset_from_unsigned(from)) };
        for (depth, frame) in frames.iter().enumerate() {
            frame.function.trace(marker);
            frame.code.trace(marker);
            frame.existing_object().trace(marker);
            frame.subject.get().filter(|_| frame.has(frame_flags::HAS_SUBJECT)).trace(marker);
            let start = frame.registers.0;
            clear(cleared_from, start);
            cleared_from = start.wrapping_add(if frame.has(frame_flags::PARKED) { 0 } else { frame.live_count() });
            if let Some(callee) = frames.get(depth + 1) {
                cleared_from = cleared_from.min(callee.registers.0);
            }
            // SAFETY: these are registers of the frame.
            let live = unsafe { std::slice::from_raw_parts(start, cleared_from.offset_from_unsigned(start)) };
            live.iter().for_each(|&bits| marker.visit(bits));
            in_use = in_use.max(frame.end().0);
        }
        clear(cleared_from, self.register_limit.get());
        self.register_limit.set((in_use as usize).next_multiple_of(REGISTER_STEP) as *mut u64);
    }
}

impl Thread {
    /// Checks the recursion limit and the room for `count` registers, before a frame is pushed. A safepoint takes the
    /// room back.
    #[inline]
    pub fn room_for_frame(&self, registers: Registers, count: usize) -> Result<()> {
        if self.stack.has_room(registers, count) { Ok(()) } else { self.make_room_for_frame(registers, count) }
    }

    #[cold]
    fn make_room_for_frame(&self, registers: Registers, count: usize) -> Result<()> {
        let max_depth = self.recursion_limit.get().min(self.allowed_depth()?);
        if self.stack.make_room(registers, count, max_depth) { Ok(()) } else { Err(Error::recursion("")) }
    }
}
