//! Generators, coroutines and async generators: a frame that is copied to the stack to run, and back to wait.

use super::*;
use crate::bytecode::{flags, op};
use crate::heap::{Marker, barrier_for_range};
use crate::os::codegen::keep_loop_rolled;
use crate::protocol::run_state::{Phase, RunState};
use crate::protocol::word::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    Generator,
    Coroutine,
    AsyncGenerator,
}

impl Flavour {
    /// As error messages name it.
    pub fn noun(self) -> &'static str {
        ["generator", "coroutine", "async generator"][self as usize]
    }
}

impl Value {
    /// A generator that is neither a coroutine nor asynchronous, and so is an iterator.
    #[inline(always)]
    pub fn as_plain_generator(self) -> Option<Gc<Generator>> {
        self.exact::<Generator>().filter(|generator| generator.flavour == Flavour::Generator)
    }
}

/// How a run of a generator ended.
#[derive(Clone, Copy)]
pub enum Resumed {
    Yielded(Value),
    Returned(Value),
}

impl Resumed {
    #[inline(always)]
    pub fn yielded(self) -> Option<Value> {
        if let Resumed::Yielded(item) = self { Some(item) } else { None }
    }
}

/// The saved registers follow.
#[repr(C)]
pub struct Generator {
    pub state: RunState,
    pub flavour: Flavour,
    /// The instruction at which it waits.
    pc: Scalar<usize>,
    saved_count: Scalar<usize>,
    /// While it waits: the generator that it delegates to, or 0. A saved register keeps that alive.
    inner: Scalar<usize>,
    pub function: Gc<Function>,
    pub code: Gc<Code>,
    pub name: Field<Gc<Str>>,
    pub qualified_name: Field<Gc<Str>>,
    frame: Field<Option<Gc<FrameObject>>>,
    /// A coroutine's `cr_origin`, or the state that `builtins` keeps for an async generator.
    pub attachment: Field<Option<Value>>,
}

impl Trace for Generator {
    fn trace(&self, marker: &mut Marker) {
        [self.function.value(), self.code.value(), self.name.get().value(), self.qualified_name.get().value()]
            .trace(marker);
        self.frame.trace(marker);
        self.attachment.trace(marker);
        marker.visit_all(self.saved());
    }
}

impl Generator {
    /// Takes over `frame`, which is at its `MakeGenerator`.
    #[inline(always)]
    pub fn new(t: &Thread, frame: &Frame) -> Gc<Generator> {
        let (function, code) = (frame.function, frame.code);
        let (flavour, class) = match code.unit.flags {
            bits if bits & flags::COROUTINE != 0 => (Flavour::Coroutine, classes::COROUTINE.get(t)),
            bits if bits & flags::ASYNC_GENERATOR != 0 => (Flavour::AsyncGenerator, classes::ASYNC_GENERATOR.get(t)),
            _ => (Flavour::Generator, t.class_of::<Generator>()),
        };
        let (name, qualified_name) = (Field::new(function.name.get()), Field::new(function.qualified_name.get()));
        let (state, pc, saved_count, inner, frame_object, attachment) = Default::default();
        let body = Generator {
            state,
            flavour,
            pc,
            saved_count,
            inner,
            function,
            code,
            name,
            qualified_name,
            frame: frame_object,
            attachment,
        };
        // SAFETY: the class has this layout.
        let generator = unsafe { t.with_tail(class, body, code.register_count() * 8) };
        // SAFETY: the locals are registers of the frame.
        unsafe { generator.save(frame.pc.get(), frame.registers, code.local_count(), None) };
        if flavour == Flavour::Coroutine
            && let Some(depth) = Generator::origin_depth().get(t).and_then(Value::as_small)
        {
            generator.record_origin(t, depth as usize);
        }
        generator
    }

    /// How many of its callers a new coroutine records, if any.
    pub fn origin_depth() -> &'static PerThread<Value> {
        static DEPTH: PerThread<Value> = PerThread::new();
        &DEPTH
    }

    #[cold]
    fn record_origin(&self, t: &Thread, depth: usize) {
        let callers = t.stack.frames().iter().rev().skip(1).take(depth).map(|frame| {
            let line = Value::small(frame.code.note(frame.index()).span.line.into());
            Tuple::new(t, &[frame.code.filename.into(), line, frame.code.name.into()]).into()
        });
        self.attachment.set(Some(Values::collect(t, callers).into_tuple().into()));
    }

    #[inline(always)]
    fn saved<'a>(&self) -> &'a [Word] {
        // SAFETY: a `Generator` is only ever the body of a cell with room for its code's registers.
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).add(1).cast(), self.saved_count.get()) }
    }

    #[inline(always)]
    pub fn phase(&self) -> Phase {
        self.state.phase()
    }

    #[inline(always)]
    pub fn pc(&self) -> *const Op {
        self.pc.get() as *const Op
    }

    #[inline(always)]
    pub fn existing_frame_object(&self) -> Option<Gc<FrameObject>> {
        self.frame.get()
    }

    /// `delegate`, if that is a generator or a coroutine.
    ///
    /// # Safety
    /// The caller has entered the generator, and has not yet restored it.
    #[inline(always)]
    pub unsafe fn inner(&self) -> Option<Gc<Generator>> {
        // SAFETY: `save` wrote it, and the caller's.
        unsafe { Pointer::of_word(self.inner.get() as u64) }
    }

    /// The iterator of the `yield from` or `await` at which it waits.
    #[inline]
    pub fn delegate(&self) -> Option<Value> {
        // SAFETY: it is an instruction of the generator's code.
        let op = unsafe { &*self.pc() }.of::<op::Delegate>().filter(|_| self.phase() == Phase::Suspended)?;
        // SAFETY: a saved register is 0 or a value.
        unsafe { Value::from_word(self.saved().get(usize::from(op.iterator.0))?.load()) }
    }

    /// Whether it waits at a `yield from` or an `await`, rather than at a `yield`.
    #[inline]
    pub fn is_delegating(&self) -> bool {
        self.delegate().is_some()
    }

    /// Copies the saved registers out.
    ///
    /// # Safety
    /// The caller has entered the generator, and `registers` has room for its code.
    #[inline(always)]
    pub unsafe fn restore(&self, registers: Registers) {
        for (index, word) in self.saved().iter().enumerate() {
            // SAFETY: the caller's.
            unsafe { registers.set(index, Value::from_word(word.load())) };
            keep_loop_rolled();
        }
        self.saved_count.set(0);
    }
}

impl Gc<Generator> {
    /// Ends it for good. The caller has entered it.
    #[inline]
    pub fn finish(self, t: &Thread) {
        if let Some(object) = self.frame.get().filter(|object| object.generator().is_some()) {
            object.finish(t, self.code.index_of(self.pc()), &[]);
        }
        t.need_not_close(self);
        self.frame.set(None);
        self.saved_count.set(0);
        self.state.leave(Phase::Finished);
    }

    /// Becomes the generator's only runner. May be a safepoint.
    #[inline(always)]
    pub fn enter(self, t: &Thread) -> std::result::Result<Phase, Phase> {
        t.mutator.claim(self.raw());
        if t.mutator.owns(self.raw()) { self.state.enter_alone() } else { self.state.enter() }
    }

    /// Copies `count` registers in, and runs the barrier.
    ///
    /// # Safety
    /// The caller has entered the generator, and they are registers of its frame. `inner` is in one of them.
    #[inline(always)]
    pub unsafe fn save(self, pc: *const Op, registers: Registers, count: usize, inner: Option<Gc<Generator>>) {
        // SAFETY: the generator has room for all the registers of its frame.
        let saved = unsafe { self.tail::<Word>(count) };
        for (index, word) in saved.iter().enumerate() {
            // SAFETY: as above.
            word.store(unsafe { registers.get(index) }.map_or(0, Value::bits));
            keep_loop_rolled();
        }
        self.inner.set(inner.to_word() as usize);
        self.pc.set(pc as usize);
        self.saved_count.set(count);
        barrier_for_range(self.raw(), saved);
    }

    /// `gi_frame`, for a generator that has not finished.
    pub fn frame_object(self, t: &Thread) -> Gc<FrameObject> {
        self.frame.get_or_init(|| FrameObject::new(t, self.function, self.code, Some(self)))
    }

    /// No other thread can enter the generator meanwhile.
    pub(super) fn saved_for_editing<'a>(self) -> (usize, &'a mut [Option<Value>]) {
        barrier_for_range(self.raw(), self.saved());
        // SAFETY: the saved registers are 0 or values, and the caller has them to itself.
        (self.code.index_of(self.pc()), unsafe { self.tail_mut(self.saved_count.get()) })
    }
}
