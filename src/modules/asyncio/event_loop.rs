//! What futures and tasks ask of an event loop.
//!
//! `BaseEventLoop.call_soon` is five Python calls that come down to queueing a `Handle`. For a loop that overrides none
//! of them, and is neither closed nor in debug mode, that is done here. Any other loop has its methods called.

use super::call_with_context;
use crate::ops::native::prelude::*;

/// The methods of `BaseEventLoop` that a `Shortcut` stands in for.
const BYPASSED: [&str; 4] = ["call_soon", "_call_soon", "_check_closed", "get_debug"];
const HANDLE_SLOTS: [&str; 7] = ["_callback", "_args", "_loop", "_context", "_cancelled", "_repr", "_source_traceback"];

traced! {
    /// What was learned about a class of loops, which holds while its version does.
    struct Verdict {
        version: u64,
        shortcut: Option<Shortcut>,
    }

    struct Shortcut {
        /// Positions among the keys that the loops share. Adding a key changes the version.
        closed: usize,
        debug: usize,
        ready: usize,
        /// The globals of `asyncio.events`.
        events: Gc<Dict>,
        handle: Gc<Type>,
        handle_version: u64,
        handle_words: [usize; HANDLE_SLOTS.len()],
    }
}

class! {
    static VERDICT = "_asyncio.Verdict" for Verdict;
}

static LATEST: PerThread<Gc<Verdict>> = PerThread::new();

fn loaded_globals(t: &Thread, module: &str) -> Option<Gc<Dict>> {
    let modules = t.sys().get_name(name!(t, "modules"))?.cast::<Dict>()?;
    Some(modules.get_str(t, module)?.cast::<Module>()?.dict)
}

/// Whether the class's method is the one that the library wrote, as `owner.name` in the module of `globals`.
fn is_original(t: &Thread, class: Gc<Type>, globals: Gc<Dict>, owner: &str, name: &str) -> bool {
    class.lookup(t, Name::new(t, name)).and_then(Value::exact::<Function>).is_some_and(|method| {
        method.globals == globals && method.code().qualified_name.text() == format!("{owner}.{name}").as_str()
    })
}

impl Shortcut {
    fn find(t: &Thread, class: Gc<Type>) -> Option<Shortcut> {
        let (base_events, events) = (loaded_globals(t, "asyncio.base_events")?, loaded_globals(t, "asyncio.events")?);
        let handle = events.get_name(name!(t, "Handle"))?.exact::<Type>()?;
        let handle_version = handle.version(t);
        let is_inherited = |name: &&str| {
            is_original(t, class, base_events, "BaseEventLoop", name) && class.key_index(Name::new(t, *name)).is_none()
        };
        let is_plain = class.is(t, Trait::PlainGet)
            && BYPASSED.iter().all(is_inherited)
            && is_original(t, handle, events, "Handle", "__init__")
            && handle.is(t, Trait::PlainSet)
            && ops::is_native_of(t, handle.lookup(t, name!(t, "__new__"))?, Kind::Instance);
        let key = |name| class.key_index(name).filter(|_| class.lookup(t, name).is_none());
        let (closed, debug, ready) = (key(name!(t, "_closed"))?, key(name!(t, "_debug"))?, key(name!(t, "_ready"))?);
        let mut handle_words = [0; HANDLE_SLOTS.len()];
        for (word, name) in handle_words.iter_mut().zip(HANDLE_SLOTS) {
            *word = handle.dict().get_str(t, name)?.cast::<SlotDescriptor>().filter(|slot| slot.owner == handle)?.word;
        }
        is_plain.then_some(Shortcut { closed, debug, ready, events, handle, handle_version, handle_words })
    }

    /// The shortcut for a loop that is open and not in debug mode, and the loop's queue.
    #[inline(always)]
    fn of(t: &Thread, event_loop: Value) -> Option<(&Shortcut, Value)> {
        let class = event_loop.class(t);
        let (shape, version) = (Shape::of(event_loop, class)?, class.version(t));
        let verdict = LATEST.get(t).filter(|it| it.version == version).unwrap_or_else(|| judge(t, class, version));
        let shortcut = verdict.get_ref().shortcut.as_ref()?;
        let read = |index| shape.at(index).ok().flatten();
        let is_ordinary = read(shortcut.closed)? == Value::FALSE && read(shortcut.debug)? == Value::FALSE;
        is_ordinary.then_some((shortcut, read(shortcut.ready)?))
    }

    #[inline(always)]
    fn is_handle_unchanged(&self, t: &Thread) -> bool {
        self.handle.version(t) == self.handle_version
            && self.events.get_name(name!(t, "Handle")) == Some(self.handle.into())
    }
}

#[cold]
fn judge(t: &Thread, class: Gc<Type>, version: u64) -> Gc<Verdict> {
    let verdict = t.new(Verdict { version, shortcut: Shortcut::find(t, class) });
    LATEST.replace(t, Some(verdict));
    verdict
}

/// `event_loop.get_debug()`
pub fn is_debugging(t: &Thread, event_loop: Value) -> Result<bool> {
    if Shortcut::of(t, event_loop).is_some() {
        return Ok(false);
    }
    ops::is_true(t, ops::call_method(t, event_loop, name!(t, "get_debug"), &[])?)
}

/// `event_loop.call_soon(callback, argument, context=context)`
pub fn call_soon(
    t: &Thread,
    event_loop: Value,
    callback: Value,
    argument: Option<Value>,
    context: Value,
) -> Result<()> {
    if let Some((shortcut, ready)) = Shortcut::of(t, event_loop) {
        if shortcut.is_handle_unchanged(t) {
            let handle = Instance::new(t, shortcut.handle)?.value();
            let arguments = argument.map_or_else(|| Tuple::empty(t), |only| Tuple::new(t, &[only])).into();
            let values = [callback, arguments, event_loop, context, Value::FALSE, Value::NONE, Value::NONE];
            for (&word, value) in shortcut.handle_words.iter().zip(values) {
                handle.slot_at(word).inspect(|slot| slot.set(value));
            }
            return ops::call_method(t, ready, name!(t, "append"), &[handle]).map(drop);
        }
        LATEST.replace(t, None);
    }
    match argument {
        Some(argument) => call_with_context(t, event_loop, name!(t, "call_soon"), &[callback, argument, context]),
        None => call_with_context(t, event_loop, name!(t, "call_soon"), &[callback, context]),
    }
}
