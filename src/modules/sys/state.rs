//! The functions of `sys` that read and set the state of the runtime and of its threads.

use crate::builtins::int::{max_str_digits, set_max_str_digits};
use crate::modules::thread::Threads;
use crate::ops::native::prelude::*;

static SWITCH_INTERVAL: PerRuntime<Value> = PerRuntime::new();

pub fn is_finalizing(t: &Thread) -> bool {
    Threads::of(t).is_closed()
}

functions! { pub FUNCTIONS:
    /// The exception being handled, or None.
    fn exception(t) -> Option<Gc<Exception>> { t.stack.handled_exception() }

    /// The class, the value and the traceback of the exception being handled, or three Nones.
    fn exc_info(t) -> impl IntoValue {
        let handled = t.stack.handled_exception();
        (handled.map(|it| it.class()), handled, handled.and_then(|it| it.traceback.get()))
    }

    /// Raise SystemExit(status).
    fn exit(t, status: Value = Value::NONE, /) -> Result<()> {
        let given = status.not_none();
        let arguments = status.cast::<Tuple>().map_or(given.as_slice(), |several| several.items());
        Err(ops::instantiate_error(t, &exceptions::SystemExit, arguments))
    }

    /// The frame that is so many calls out from the caller's.
    fn _getframe(t, depth: i32 = 0, /) -> Result<Gc<FrameObject>> {
        let frame = FrameObject::current(t, depth.max(0) as usize);
        frame.ok_or_else(|| error!(ValueError, "call stack is not deep enough"))
    }

    /// The __module__ of the function that is so many calls out from the caller, or None.
    fn _getframemodulename(t, depth: i32 = 0) -> Option<Value> {
        t.stack.frames().iter().rev().nth(depth.max(0) as usize).map(|frame| frame.function.module.get())
    }

    /// A dict from the ident of each thread to the frame that it is running.
    fn _current_frames(t) -> Result<Gc<Dict>> {
        by_thread(t, |thread| Some(FrameObject::of(t, thread, thread.stack.depth().checked_sub(1)?).into()))
    }

    /// A dict from the ident of each thread to the exception that it is handling, or None.
    fn _current_exceptions(t) -> Result<Gc<Dict>> {
        by_thread(t, |thread| Some(thread.stack.handled_exception().map_or(Value::NONE, Gc::value)))
    }

    /// How deep calls may nest.
    fn getrecursionlimit(t) -> usize { t.recursion_limit.get() }

    /// Set how deep calls may nest.
    fn setrecursionlimit(t, limit: i32, /) -> Result<()> {
        let depth = t.stack.depth();
        if limit < 1 {
            raise!(ValueError, "recursion limit must be greater or equal than 1");
        } else if limit as usize <= depth {
            raise!(
                RecursionError,
                "cannot set the recursion limit to {limit} at the recursion depth {depth}: the limit is too low"
            );
        }
        t.recursion_limit.set(limit as usize);
        t.stack.forget_depth_limit();
        Ok(())
    }

    /// The most digits that an int may have as decimal text, or 0 for no limit.
    fn get_int_max_str_digits(t) -> usize { max_str_digits(t) }

    /// Set the most digits that an int may have as decimal text.
    fn set_int_max_str_digits(t, maxdigits: i32) -> Result<()> {
        if maxdigits != 0 && maxdigits < 640 {
            raise!(ValueError, "maxdigits must be 0 or larger than 640");
        }
        set_max_str_digits(t, maxdigits as usize);
        Ok(())
    }

    /// What setswitchinterval() was last given.
    fn getswitchinterval(t) -> Value { SWITCH_INTERVAL.get(t).unwrap_or(Value::float(0.005)) }

    /// Record an interval. It has no effect, since threads do not take turns.
    fn setswitchinterval(t, interval: f64, /) -> Result<()> {
        if interval <= 0.0 {
            raise!(ValueError, "switch interval must be strictly positive");
        }
        SWITCH_INTERVAL.set(t, Value::float(interval));
        Ok(())
    }

    /// The one shared string with that text.
    fn intern(t, string: Gc<Str>, /) -> Result<Name> {
        let exact = string.value().exact().ok_or_else(|| error!(TypeError, "can't intern subclass of string"))?;
        Ok(t.intern(exact))
    }

    /// Whether the string is the one that intern() gives.
    fn _is_interned(t, string: Gc<Str>, /) -> bool { Name::of(string).is_some() }

    /// What the object's __sizeof__ gives. If it has none that works, default.
    fn getsizeof(t, object: Value, default: Option<Value> = None) -> Result<Value> {
        match (size_of_object(t, object), default) {
            (Err(error), Some(default)) if error.is(&exceptions::TypeError) => Ok(default),
            (size, _) => size.into_value(t),
        }
    }

    /// Whether the runtime is shutting down.
    fn is_finalizing(t) -> bool { self::is_finalizing(t) }

    /// Empty this thread's cache of class attributes.
    fn _clear_internal_caches(t) -> () { t.lookups.clear() }
    /// Empty this thread's cache of class attributes.
    fn _clear_type_cache(t) -> () { t.lookups.clear() }

    /// Remove the __dict__ and __weakref__ descriptors of a class.
    fn _clear_type_descriptors(t, class: Gc<Type>, /) -> Result<()> {
        if !class.is_mutable() {
            raise!(TypeError, "argument is immutable");
        }
        class.delete_own(t, name!(t, "__dict__"));
        class.delete_own(t, name!(t, "__weakref__"));
        Ok(())
    }
}

/// What `read` finds in each thread, with the world stopped.
fn by_thread(t: &Thread, read: impl Fn(&Thread) -> Option<Value>) -> Result<Gc<Dict>> {
    let pairs = t.mutator.stop_the_world(None, |stopped| {
        let pair = |thread: &Thread| Some([Value::int(t, thread.ident as i64), read(thread)?]);
        Values::collect(t, Thread::all(stopped).filter_map(pair).flatten())
    });
    let dict = Dict::new(t);
    pairs.chunks(2).try_for_each(|pair| dict.set(t, pair[0], pair[1])).map(|()| dict)
}

fn size_of_object(t: &Thread, object: Value) -> Result<i64> {
    let size = ops::call_special(t, object, name!(t, "__sizeof__"), &[])?;
    let size = size.ok_or_else(|| error!(TypeError, "Type {} doesn't define __sizeof__", object.type_name()))?;
    Some(ops::to_i64(t, size)?)
        .filter(|&size| size >= 0)
        .ok_or_else(|| error!(ValueError, "__sizeof__() should return >= 0"))
}
