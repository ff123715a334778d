//! Frame objects, which are made only when something asks: a traceback, `sys._getframe`, `gi_frame`.

use super::*;
use crate::protocol::run_state::Phase;

traced! {
    pub struct FrameObject {
        pub function: Gc<Function>,
        pub code: Gc<Code>,
        /// While it runs: the address of its thread, and its depth there. Otherwise 0.
        thread: Scalar<usize>,
        depth: Scalar<usize>,
        /// While it belongs to a generator that has not finished.
        generator: Field<Option<Gc<Generator>>>,
        // Once it has finished:
        registers: Field<Gc<Array>>,
        index: Scalar<usize>,
        back: Field<Option<Gc<FrameObject>>>,
        /// What was stored through `f_locals` under names that are no variables.
        pub extra_locals: Field<Option<Gc<Dict>>>,
        /// `f_trace`
        pub trace: Field<Option<Value>>,
        /// Whether `clear()` has dropped its variables, the free ones included.
        pub is_cleared: Scalar<bool>,
    }
}

/// A frame, held still.
pub struct FrameView<'a> {
    /// The instruction that is running, or was last.
    pub index: usize,
    /// The locals, and while the frame has not finished its live temporaries. Store only to the locals that are no cells.
    pub registers: &'a mut [Option<Value>],
    pub back: Option<Gc<FrameObject>>,
    pub is_running: bool,
}

impl FrameObject {
    pub(super) fn new(
        t: &Thread,
        function: Gc<Function>,
        code: Gc<Code>,
        generator: Option<Gc<Generator>>,
    ) -> Gc<FrameObject> {
        let (thread, depth, index, back, extra_locals, trace, is_cleared) = Default::default();
        let (generator, registers) = (Field::new(generator), Field::new(t.roots().empty_array));
        t.new(FrameObject {
            function,
            code,
            thread,
            depth,
            generator,
            registers,
            index,
            back,
            extra_locals,
            trace,
            is_cleared,
        })
    }

    /// The object of a frame of `owner`, which is `t` or is stopped. The outermost frame has depth 0.
    pub fn of(t: &Thread, owner: &Thread, depth: usize) -> Gc<FrameObject> {
        let frame = &owner.stack.frames()[depth];
        frame.existing_object().unwrap_or_else(|| {
            let generator = frame.generator();
            let object =
                generator.map_or_else(|| FrameObject::new(t, frame.function, frame.code, None), |g| g.frame_object(t));
            object.attach(owner, depth);
            object
        })
    }

    /// The frame `levels` calls out from the running one.
    pub fn current(t: &Thread, levels: usize) -> Option<Gc<FrameObject>> {
        Some(FrameObject::of(t, t, t.stack.depth().checked_sub(levels)?.checked_sub(1)?))
    }

    pub fn generator(&self) -> Option<Gc<Generator>> {
        self.generator.get()
    }

    /// The running frame is being suspended.
    pub fn detach(&self) {
        self.thread.set(0);
    }

    /// The running frame is ending, so the object takes a copy of it.
    #[cold]
    pub fn take_over(&self, t: &Thread, frame: &Frame) {
        // SAFETY: the locals are registers of the frame.
        let locals = unsafe { frame.registers.slots(frame.code.local_count()) };
        let is_called = !frame.has(frame_flags::GENERATOR);
        self.back.set(FrameObject::current(t, 1).filter(|_| is_called));
        self.finish(t, frame.index(), locals);
    }

    pub(super) fn finish(&self, t: &Thread, index: usize, locals: &[Option<Value>]) {
        self.registers.set(Array::of(t, locals.len(), locals.iter().map(|local| local.map_or(0, Value::bits))));
        self.index.set(index);
        self.generator.set(None);
        self.detach();
    }

    fn view<R>(&self, t: &Thread, owner: Option<&Thread>, visit: impl FnOnce(FrameView) -> R) -> R {
        if let Some(owner) = owner {
            let (frames, depth) = (owner.stack.frames(), self.depth.get());
            let frame = &frames[depth];
            // A callee's registers may overlap the temporaries, and are 0 or values as well.
            // SAFETY: these are registers of the frame, whose thread is this one or is stopped.
            let registers = unsafe { frame.registers.slots(frame.live_count()) };
            let back = depth.checked_sub(1).map(|caller| FrameObject::of(t, owner, caller));
            visit(FrameView { index: frame.index(), registers, back, is_running: true })
        } else if let Some(generator) = self.generator() {
            let (index, registers) = generator.saved_for_editing();
            visit(FrameView { index, registers, back: None, is_running: false })
        } else {
            let saved = self.registers.get();
            crate::heap::barrier_for_range(saved.raw(), saved.filled());
            // SAFETY: the array holds 0 or values, and the object's lock keeps other threads out.
            let registers = unsafe { saved.tail_mut(saved.filled().len()) };
            visit(FrameView { index: self.index.get(), registers, back: self.back.get(), is_running: false })
        }
    }
}

impl Gc<FrameObject> {
    /// The frame at `depth` of `owner` has started or resumed.
    pub fn attach(self, owner: &Thread, depth: usize) {
        let frame = &owner.stack.frames()[depth];
        frame.unpark();
        frame.object.set(Some(self));
        frame.flags.update(|flags| flags | frame_flags::HAS_OBJECT);
        self.depth.set(depth);
        self.thread.set(std::ptr::from_ref(owner) as usize);
    }

    /// Runs `visit`, which must reach no safepoint, on the frame. One that another thread may be running is read with the
    /// world stopped. A safepoint.
    pub fn inspect<R>(self, t: &Thread, visit: impl FnOnce(FrameView) -> R) -> R {
        let address = |thread: &Thread| std::ptr::from_ref(thread) as usize;
        if self.thread.get() == address(t) {
            return self.view(t, Some(t), visit);
        }
        let locked = self.lock(t);
        // In this order, since a generator's frame that ends is detached last.
        let is_still = self
            .generator()
            .is_none_or(|generator| t.mutator.owns(generator.raw()) && generator.phase() != Phase::Running);
        if is_still && self.thread.get() == 0 {
            return self.view(t, None, visit);
        }
        drop(locked);
        t.mutator.stop_the_world(None, |stopped| {
            let running = Thread::all(stopped).find(|thread| {
                // A generator's object that was made while it ran has not been attached yet.
                let runs_it = |frame: &Frame| {
                    frame.has(frame_flags::GENERATOR) && frame.subject.get() == self.generator().map(Gc::value)
                };
                let depth = thread.stack.frames().iter().position(runs_it);
                depth.inspect(|&depth| self.attach(thread, depth));
                self.thread.get() == address(thread)
            });
            self.view(t, running, visit)
        })
    }
}
