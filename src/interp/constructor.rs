//! What a call to a class comes down to. Each class caches the answer, under its version and its metaclass's.

use super::prelude::*;

const PYTHON: u64 = 1 << 8;
const CUSTOM: u64 = 2 << 8;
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
    /// Any other `__new__`, as the class has it, then this `__init__` unless there is none to speak of.
    Custom {
        new: Value,
        init: Option<Value>,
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
            CUSTOM => Some(Plan::Custom { new: Pointer::of_word(callee), init: Pointer::of_word(init) }),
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

/// Carries out `Plan::Custom`. The first of `arguments` is the class.
#[inline(never)]
pub fn construct(t: &Thread, class: Gc<Type>, new: Value, init: Option<Value>, arguments: &[Value]) -> Result<Value> {
    let version = class.tag.version();
    let object = match new.exact::<Builtin>() {
        Some(new) => new.member.invoke(t, Arguments::new(arguments))?,
        None => ops::call(t, ops::bind(t, new, None, class)?, arguments)?,
    };
    let arguments = Arguments::new(&arguments[1..]);
    match init {
        _ if object.class(t) != class || !class.tag.stands(version) => {
            ops::initialize(t, class, object, new, arguments)?
        }
        Some(init) => ops::check_init_result(ops::call_on(t, init, object, arguments)?)?,
        None => {}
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
    let has_init = !ops::is_native_of(t, init, Kind::Instance);
    if class == t.class_of::<Type>() {
        return Some((TYPE_OF, [0; 2]));
    } else if ops::is_native_of(t, new, Kind::Instance) {
        let is_plain = class.layout_chain().find(|base| !base.is_mutable())? == t.class_of::<Instance>();
        let kind = if has_init { init.exact::<Function>().map(|_| PYTHON)? } else { BARE };
        let guard = kind | u64::from(class.instance_words());
        return (is_plain && !class.has(ClassFlags::ABSTRACT)).then_some((guard, [init.bits(), 0]));
    }
    let is_safe = match new.exact::<Builtin>() {
        Some(maker) => {
            maker.member.kind == MemberKind::New && ops::check_receiver(t, maker, Some(class.into())).is_ok()
        }
        None => new.exact::<StaticMethod>().is_some(),
    };
    // `BaseException.__new__` leaves its `__init__` nothing to do.
    let is_idle = !has_init || [new, init].iter().all(|&method| ops::is_native_of(t, method, Kind::Exception));
    (is_safe && ops::is_unbound_method(init)).then(|| (CUSTOM, [new.bits(), if is_idle { 0 } else { init.bits() }]))
}
