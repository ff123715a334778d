//! What a call to a class comes down to. Each class caches the answer, under its version and its metaclass's.

use super::prelude::*;

const PYTHON: u64 = 1 << 8;
const NATIVE: u64 = 2 << 8;
const BARE: u64 = 3 << 8;
const TYPE_OF: u64 = 4 << 8;
const METACLASS: u64 = 5 << 8;
const GENERAL: u64 = 6 << 8;

pub enum Plan {
    /// `object.__new__`, then this `__init__`.
    Python {
        init: Gc<Function>,
        words: u8,
    },
    /// `object.__new__`, and no `__init__`.
    Bare {
        words: u8,
    },
    /// A native class: its own `__new__`, then its own `__init__` if it has one.
    Native {
        new: Gc<Builtin>,
        init: Option<Gc<Builtin>>,
    },
    /// The class is `type`.
    TypeOf,
    /// The metaclass has this `__call__`, as that of an enum does.
    Metaclass {
        call: Gc<Function>,
    },
    General,
}

#[inline(always)]
pub fn cached(class: Gc<Type>) -> Option<Plan> {
    let (guard, [callee, metaclass_version, init]) = class.constructor.read()?;
    let plan = guard ^ class.tag.version();
    if metaclass_version != class.class().tag.version() {
        return None;
    }
    // SAFETY: both versions stand, so an MRO still holds the callee, which is what the guard says it is.
    unsafe {
        match plan & !0xff {
            PYTHON => Some(Plan::Python { init: Pointer::of_word(callee), words: plan as u8 }),
            NATIVE => Some(Plan::Native { new: Pointer::of_word(callee), init: Pointer::of_word(init) }),
            BARE => Some(Plan::Bare { words: plan as u8 }),
            TYPE_OF => Some(Plan::TypeOf),
            METACLASS => Some(Plan::Metaclass { call: Pointer::of_word(callee) }),
            GENERAL => Some(Plan::General),
            _ => None,
        }
    }
}

#[inline(always)]
pub fn allocate(t: &Thread, class: Gc<Type>, words: u8) -> Value {
    // SAFETY: `plan` checked the layout, and `words` is from a plan of this class.
    unsafe { Instance::with_words(t, class, words) }.into()
}

/// The first of `arguments` is the class.
#[inline(never)]
pub fn construct_natively(
    t: &Thread,
    new: Gc<Builtin>,
    init: Option<Gc<Builtin>>,
    arguments: &[Value],
) -> Result<Value> {
    let object = new.member.invoke(t, Arguments::new(arguments))?;
    if let Some(init) = init {
        Arguments::new(&arguments[1..]).prepend(t, object, |arguments| init.member.invoke(t, arguments))?;
    }
    Ok(object)
}

pub fn plan(t: &Thread, class: Gc<Type>) -> Plan {
    cached(class).unwrap_or_else(|| {
        if t.config.specialize {
            let (version, metaclass_version) = (class.version(t), class.class().version(t));
            let (kind, [callee, init]) = decide(t, class).unwrap_or((GENERAL, [0; 2]));
            class.constructor.write(version | kind, [callee, metaclass_version, init]);
        }
        cached(class).unwrap_or(Plan::General)
    })
}

fn decide(t: &Thread, class: Gc<Type>) -> Option<(u64, [u64; 2])> {
    let call = class.class().lookup(t, name!(t, "__call__"))?;
    if !ops::is_native_of(t, call, Kind::Type) {
        return call.exact::<Function>().map(|call| (METACLASS, [call.bits(), 0]));
    }
    let (new, init) = (class.lookup(t, name!(t, "__new__"))?, class.lookup(t, name!(t, "__init__"))?);
    let maker = new.exact::<Builtin>().filter(|new| new.member.kind == MemberKind::New)?;
    let has_init = !ops::is_native_of(t, init, Kind::Instance);
    if class == t.class_of::<Type>() {
        return Some((TYPE_OF, [0; 2]));
    } else if ops::is_native_of(t, new, Kind::Exception) && ops::is_native_of(t, init, Kind::Exception) {
        // `BaseException.__new__` leaves its `__init__` nothing to do.
        return Some((NATIVE, [new.bits(), 0]));
    } else if !class.is_mutable() && class != t.class_of::<Instance>() {
        // The `__new__` of an exception may pick a subclass, with another `__init__`.
        let is_own = |method: Value| method.exact::<Builtin>().is_some_and(|method| method.owner == class.into());
        let is_whole = is_own(new) && (!has_init || (is_own(init) && !class.has_layout::<Exception>()));
        return is_whole.then_some((NATIVE, [new.bits(), if has_init { init.bits() } else { 0 }]));
    }
    let native_base = class.layout_chain().find(|base| !base.is_mutable())?;
    let is_plain = native_base == t.class_of::<Instance>() && maker.owner == native_base.into();
    let kind = if has_init { init.exact::<Function>().map(|_| PYTHON)? } else { BARE };
    (is_plain && !class.has(ClassFlags::ABSTRACT)).then(|| (kind | u64::from(class.instance_words()), [init.bits(), 0]))
}
