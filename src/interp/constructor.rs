//! What a call to a class comes down to. Each class caches the answer, under its version and its metaclass's.

use super::prelude::*;

const PYTHON: u64 = 1 << 8;
const NATIVE: u64 = 2 << 8;
const GENERAL: u64 = 3 << 8;

pub enum Plan {
    /// `object.__new__`, then this `__init__`.
    Python {
        init: Gc<Function>,
        words: u8,
    },
    /// A native class whose `__new__` does it all.
    Native(NativeFn),
    General,
}

#[inline(always)]
pub fn cached(class: Gc<Type>) -> Option<Plan> {
    let (guard, [callee, metaclass_version]) = class.constructor.read()?;
    let plan = guard ^ class.tag.version();
    if metaclass_version != class.class().tag.version() {
        return None;
    }
    // SAFETY: the version stands, so the MRO still holds the callee, which is what the guard says it is.
    unsafe {
        match plan & !0xff {
            PYTHON => Some(Plan::Python { init: Pointer::of_word(callee), words: plan as u8 }),
            NATIVE => Some(Plan::Native(<Gc<Builtin>>::of_word(callee).member.call)),
            GENERAL => Some(Plan::General),
            _ => None,
        }
    }
}

#[inline(always)]
pub fn allocate(t: &Thread, class: Gc<Type>, words: u8) -> Value {
    // SAFETY: `plan` checked the layout, and `words` is from a `Plan::Python` of this class.
    unsafe { Instance::with_words(t, class, words) }.into()
}

pub fn plan(t: &Thread, class: Gc<Type>) -> Plan {
    cached(class).unwrap_or_else(|| {
        if t.config.specialize {
            let (version, metaclass_version) = (class.version(t), class.class().version(t));
            let (kind, callee) = decide(t, class).unwrap_or((GENERAL, Value::NONE));
            class.constructor.write(version | kind, [callee.bits(), metaclass_version, 0]);
        }
        cached(class).unwrap_or(Plan::General)
    })
}

fn decide(t: &Thread, class: Gc<Type>) -> Option<(u64, Value)> {
    class.class().lookup(t, name!(t, "__call__")).filter(|&call| ops::is_native_of(t, call, Kind::Type))?;
    let (new, init) = (class.lookup(t, name!(t, "__new__"))?, class.lookup(t, name!(t, "__init__"))?);
    let maker = new.exact::<Builtin>().filter(|new| new.member.kind == MemberKind::New)?;
    if !class.is_mutable() {
        let is_whole = maker.owner == class.into()
            && ops::is_native_of(t, init, Kind::Instance)
            && class != t.class_of::<Instance>();
        return is_whole.then_some((NATIVE, new));
    }
    let native_base = class.layout_chain().find(|base| !base.is_mutable())?;
    let is_plain = native_base == t.class_of::<Instance>()
        && maker.owner == native_base.into()
        && !class.has(ClassFlags::ABSTRACT);
    (is_plain && init.exact::<Function>().is_some()).then(|| (PYTHON | u64::from(class.instance_words()), init))
}
