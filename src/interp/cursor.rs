//! The position of the dispatch loop, and safe access to what the current instruction names.

use crate::bytecode::{self, Const, In, Jump, Opcode, Out, Window};
use crate::object::*;

/// What a fast path did. It returns `None`, having changed nothing, to let the handler do the job.
pub enum Flow {
    Next,
    /// As `Next`, then a safepoint.
    NextAfterCall,
    Jump(Jump),
    /// The cursor is at the start of a callee. A safepoint.
    Entered,
    /// The cursor is where a frame goes on.
    Moved,
    Raised(Error),
    /// The frame that Rust code called has ended.
    Done(Resumed),
}

/// What a handler did.
pub enum Step {
    Next,
    /// The top frame's `pc` says where to go on. A safepoint.
    Moved,
    /// An exception travels on with no new traceback entry.
    Reraise(Error),
    Done(Resumed),
}

/// An operand that is a register in one instruction and a constant in its twin.
pub trait Source: Copy {
    fn read(self, c: Cursor) -> Value;
}

impl Source for In {
    #[inline(always)]
    fn read(self, c: Cursor) -> Value {
        c.get(self)
    }
}

impl Source for Const {
    #[inline(always)]
    fn read(self, c: Cursor) -> Value {
        c.constant(self)
    }
}

/// Always at an instruction of the thread's top frame. Operands passed to its methods are that instruction's own, which
/// is what makes the unchecked accesses below sound.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    pub t: &'t Thread,
    pc: *const Op,
    registers: Registers,
}

impl<'t> Cursor<'t> {
    /// # Safety
    /// The thread has a frame, whose `pc` is saved.
    #[inline(always)]
    pub unsafe fn at_top(t: &'t Thread) -> Cursor<'t> {
        // SAFETY: the caller's.
        let frame = unsafe { t.stack.top() };
        Cursor { t, pc: frame.pc.get(), registers: frame.registers }
    }

    /// At the start of a frame that was just pushed, or wherever the top frame was left.
    #[inline(always)]
    pub fn in_frame(t: &'t Thread, frame: &Frame) -> Cursor<'t> {
        Cursor { t, pc: frame.pc.get(), registers: frame.registers }
    }

    /// # Safety
    /// They came from `into_parts`, and the top frame is still the same.
    #[inline(always)]
    pub unsafe fn from_parts(t: &'t Thread, pc: *const Op, registers: Registers) -> Cursor<'t> {
        Cursor { t, pc, registers }
    }

    #[inline(always)]
    pub fn into_parts(self) -> (&'t Thread, *const Op, Registers) {
        (self.t, self.pc, self.registers)
    }

    #[inline(always)]
    pub fn frame(self) -> &'t Frame {
        // SAFETY: a cursor is in a frame.
        unsafe { self.t.stack.top() }
    }

    #[inline(always)]
    pub fn op(self) -> &'t Op {
        // SAFETY: the frame keeps its code alive, and no code runs off its end.
        unsafe { &*self.pc }
    }

    /// A fast path calls this before anything that allocates, calls or raises.
    #[inline(always)]
    pub fn save(self) {
        self.frame().pc.set(self.pc);
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        self.pc = self.pc.wrapping_add(1);
    }

    #[inline(always)]
    pub fn jump(&mut self, target: Jump) {
        self.pc = self.pc.wrapping_byte_offset(target.0 as isize);
    }

    /// For a handler: goes to `target` if `is_taken`.
    #[inline(always)]
    pub fn branch(mut self, is_taken: bool, target: Jump) -> Result<Step> {
        if !is_taken {
            return Ok(Step::Next);
        }
        self.jump(target);
        self.save();
        Ok(Step::Moved)
    }

    #[inline(always)]
    pub fn peek(self, register: u16) -> Option<Value> {
        // SAFETY: see the type.
        unsafe { self.registers.get(register.into()) }
    }

    #[inline(always)]
    pub fn poke(self, register: u16, value: Option<Value>) {
        // SAFETY: see the type.
        unsafe { self.registers.set(register.into(), value) }
    }

    #[inline(always)]
    pub fn get(self, src: In) -> Value {
        debug_assert!(self.peek(src.0).is_some(), "an unbound register was read");
        // SAFETY: the compiler has proved or checked that it is bound.
        unsafe { self.peek(src.0).unwrap_unchecked() }
    }

    #[inline(always)]
    pub fn set(self, dst: Out, value: Value) {
        self.poke(dst.0, Some(value));
    }

    /// For a fast path: writes the result and goes on.
    #[inline(always)]
    pub fn put(self, dst: Out, value: Value) -> Option<Flow> {
        self.set(dst, value);
        Some(Flow::Next)
    }

    /// For a handler: writes the result and goes on.
    #[inline(always)]
    pub fn give(self, dst: Out, value: impl Into<Value>) -> Result<Step> {
        self.set(dst, value.into());
        Ok(Step::Next)
    }

    /// Where the result of a frame that this instruction pushed goes. Every such instruction names it first.
    #[inline(always)]
    pub fn destination(self) -> Out {
        // SAFETY: every struct of operands that this is used for starts with a register.
        unsafe { std::ptr::from_ref(self.op().operands::<[u8; 2]>()).cast::<Out>().read_unaligned() }
    }

    /// The registers from `offset` into a window.
    #[inline(always)]
    pub fn within(self, window: Window, offset: usize) -> Registers {
        self.registers.from(usize::from(window.0) + offset)
    }

    #[inline(always)]
    pub fn window_peek(self, window: Window, offset: usize) -> Option<Value> {
        // SAFETY: see the type.
        unsafe { self.within(window, offset).get(0) }
    }

    /// Writes consecutive registers of a window.
    #[inline(always)]
    pub fn spread(self, window: Window, offset: usize, values: &[Value]) {
        // SAFETY: see the type.
        unsafe { self.within(window, offset).fill(values) }
    }

    /// A register of a window that the instruction says is bound.
    #[inline(always)]
    pub fn window_get(self, window: Window, offset: usize) -> Value {
        self.window(window, offset, 1)[0]
    }

    #[inline(always)]
    pub fn window_set(self, window: Window, offset: usize, value: Option<Value>) {
        // SAFETY: see the type.
        unsafe { self.within(window, offset).set(0, value) }
    }

    /// Bound registers of a window. They stay as they are while a native function runs.
    #[inline(always)]
    pub fn window(self, window: Window, offset: usize, count: usize) -> &'t [Value] {
        // SAFETY: see the type.
        unsafe { self.within(window, offset).slice(count) }
    }

    #[inline(always)]
    pub fn constant(self, constant: Const) -> Value {
        // SAFETY: linking put a value there, which the code keeps alive.
        unsafe { Value::from_bits(constant.0) }
    }

    /// A constant that is a name.
    pub fn name(self, constant: Const) -> Name {
        self.t.intern(self.constant(constant).cast().expect("the compiler names things by strings"))
    }

    #[inline(always)]
    pub fn site(self, site: bytecode::Site) -> &'t Site {
        // SAFETY: linking put the address of a site there, which the code owns.
        unsafe { &*(site.0 as *const Site) }
    }

    /// Rewrites the instruction to another form of itself.
    #[inline(always)]
    pub fn rewrite(self, opcode: Opcode) {
        assert!(self.op().opcode().is_form_of(opcode.generic()));
        // SAFETY: just checked.
        unsafe { self.op().rewrite(opcode) };
    }

    /// Whether the instruction is still `generic`. One that takes a form only then writes nothing under mixed operands.
    #[inline(always)]
    pub fn may_specialize(self, generic: Opcode) -> bool {
        self.op().opcode() == generic && self.t.config.specialize
    }

    /// Enters a call whose `count` arguments are in place at `registers`, if they are exactly its parameters.
    #[inline(always)]
    pub fn enter(&mut self, function: Gc<Function>, registers: Registers, count: usize, flags: u32) -> Option<Flow> {
        let code = function.code();
        if !self.t.stack.has_room(registers, code.register_count_if(count)?) {
            return None;
        }
        self.save();
        // SAFETY: there is room, nothing above the arguments is live, and the code is the function's and is linked.
        unsafe {
            registers.unbind_last(count..code.local_count());
            self.t.stack.push(function, code, registers, flags);
        }
        (self.pc, self.registers) = (code.entry(), registers);
        Some(Flow::Entered)
    }

    /// Enters a call that the instruction makes on the program's behalf, such as that of a getter.
    #[inline(always)]
    pub fn enter_with<const N: usize>(&mut self, function: Value, arguments: [Value; N], flags: u32) -> Option<Flow> {
        let (function, registers) = (function.exact::<Function>()?, self.frame().end());
        if !self.t.stack.has_room(registers, N) {
            return None;
        }
        // SAFETY: there is room.
        unsafe { registers.fill(&arguments) };
        self.enter(function, registers, N, flags)
    }

    /// Pops the frame, which Python code called, and moves to the instruction that called it.
    ///
    /// # Safety
    /// The frame is no `ENTRY`, and no frame object still points to it.
    #[inline(always)]
    pub unsafe fn leave(&mut self) {
        // SAFETY: the caller's.
        unsafe {
            self.t.stack.pop();
            *self = Cursor::at_top(self.t);
        }
    }

    /// Turns what a fast path did into what a handler returns, so that a handler can use one.
    #[inline(always)]
    pub fn settle(self, flow: Flow) -> Result<Step> {
        match flow {
            Flow::Next => Ok(Step::Next),
            Flow::NextAfterCall => self.branch(true, Jump(size_of::<Op>() as i32)),
            Flow::Jump(target) => self.branch(true, target),
            Flow::Entered | Flow::Moved => {
                self.save();
                Ok(Step::Moved)
            }
            Flow::Raised(error) => Err(error),
            Flow::Done(resumed) => Ok(Step::Done(resumed)),
        }
    }

    /// The outcome of a native call.
    #[inline(always)]
    pub fn finish_call(self, dst: Out, result: Result<Value>) -> Flow {
        match result {
            Ok(value) => {
                self.set(dst, value);
                Flow::NextAfterCall
            }
            Err(error) => Flow::Raised(error),
        }
    }
}
