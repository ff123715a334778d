//! Raising, catching and unwinding. Handlers are found in the code's notes, so `try` itself costs nothing.

use super::prelude::*;
use super::returns::pop_frame;
use crate::object::exceptions::{BaseException, StopAsyncIteration, StopIteration};

/// The instance that `raise value` raises, or `None` if it is no exception.
fn instantiate(t: &Thread, value: Value) -> Result<Option<Gc<Exception>>> {
    if !value.cast::<Type>().is_some_and(|class| class.derives_from(&BaseException)) {
        return Ok(value.cast());
    }
    let made = ops::call(t, value, &[])?;
    if made.kind() != Kind::Exception {
        let (class, given) = (ops::repr(t, value)?, ops::repr(t, made.class(t).into())?);
        raise!(TypeError, "calling {class} should have returned an instance of BaseException, not {given}");
    }
    Ok(made.cast())
}

fn to_raise(t: &Thread, value: Value) -> Result<Gc<Exception>> {
    instantiate(t, value)?.ok_or_else(|| error!(TypeError, "exceptions must derive from BaseException"))
}

pub fn raise(c: Cursor, op: &op::Raise) -> Result<Step> {
    Err(Error::raise(c.t, to_raise(c.t, c.get(op.exception))?))
}

pub fn raise_from(c: Cursor, op: &op::RaiseFrom) -> Result<Step> {
    let (exception, given) = (to_raise(c.t, c.get(op.exception))?, c.get(op.cause));
    let cause = instantiate(c.t, given)?;
    if cause.is_none() && !given.is_none() {
        raise!(TypeError, "exception causes must derive from BaseException");
    }
    exception.set_cause(cause);
    Err(Error::raise(c.t, exception))
}

pub fn raise_handled(c: Cursor, _: &op::RaiseHandled) -> Result<Step> {
    let handled =
        c.t.stack.handled_exception().ok_or_else(|| error!(RuntimeError, "No active exception to reraise"))?;
    Ok(Step::Reraise(Error(handled)))
}

pub fn reraise(c: Cursor, op: &op::Reraise) -> Result<Step> {
    Ok(Step::Reraise(Error(to_raise(c.t, c.get(op.exception))?)))
}

pub fn jump_unless_caught(c: Cursor, op: &op::JumpUnlessCaught) -> Result<Step> {
    let (raised, classes) = (c.get(op.exception).class(c.t), [c.get(op.classes)]);
    let mut is_caught = false;
    for class in classes[0].cast::<Tuple>().map_or(&classes[..], |tuple| tuple.items()) {
        let Some(class) = class.cast::<Type>().filter(|class| class.has_layout::<Exception>()) else {
            raise!(TypeError, "catching classes that do not inherit from BaseException is not allowed");
        };
        is_caught |= raised.inherits(class);
    }
    c.branch(!is_caught, op.target)
}

/// Moves to the handler of `error`, or pops frames up to and including the entry and fails.
#[cold]
pub fn unwind(t: &Thread, mut error: Error, mut adds_entry: bool) -> Result<()> {
    loop {
        let frame = t.stack.running().expect("the entry frame has not been popped");
        frame.unpark();
        let (index, flags, subject) = (frame.index(), frame.flags.get(), frame.subject.get());
        let note = frame.code.note(index);
        if std::mem::replace(&mut adds_entry, true) {
            let (next, object) = (Field::new(error.0.traceback.get()), FrameObject::of(t, t, t.stack.depth() - 1));
            let entry = Traceback { next, frame: object, index: index as i64, line: note.span.line.into() };
            error.0.traceback.set(Some(t.new(entry)));
        }
        // A call that is being stopped passes over handlers, as if each had raised the error again at once.
        let mut enclosing = note.handler;
        while let Some(handler) = enclosing {
            frame.pc.set(frame.code.entry().wrapping_add(handler.target as usize));
            Cursor::in_frame(t, frame).poke(handler.register, Some(error.value()));
            if t.admits_handler(handler.target as usize) {
                return Ok(());
            }
            enclosing = frame.code.note(handler.target as usize).handler;
        }
        let generator = frame.generator();
        pop_frame(t);
        error = generator.map_or(error, |generator| contain_stop(generator.flavour, error));
        if flags & frame_flags::ENTRY != 0 {
            return Err(error);
        } else if let Some(object) = subject.filter(|_| flags & frame_flags::GETTER != 0) {
            // SAFETY: a frame that is no entry has a caller, whose `pc` is saved.
            match super::attr::recover(unsafe { Cursor::at_top(t) }, object, error) {
                Ok(()) => return Ok(()),
                Err(other) => error = other,
            }
        }
    }
}

/// A `StopIteration` that left a generator would pass for its end.
fn contain_stop(flavour: Flavour, error: Error) -> Error {
    let is_async = flavour == Flavour::AsyncGenerator;
    let stop = [Some(&StopIteration), is_async.then_some(&StopAsyncIteration)]
        .into_iter()
        .flatten()
        .find(|stop| error.is(stop));
    stop.map_or(error, |stop| error!(RuntimeError, "{} raised {}", flavour.noun(), stop.name).caused_by(error))
}

/// Pops frames up to and including the entry, for a panic, which no Python handler sees.
pub fn abandon_frames(t: &Thread) {
    while let Some(frame) = t.stack.running() {
        let is_entry = frame.has(frame_flags::ENTRY);
        pop_frame(t);
        if is_entry {
            break;
        }
    }
}
