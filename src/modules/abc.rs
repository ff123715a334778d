//! `_abc`: the registries and caches of abstract base classes. A cache hit takes no lock and writes nothing.

use crate::builtins::descriptor::is_abstract;
use crate::ops::native::prelude::*;

pub static MODULE: ModuleDef =
    ModuleDef { name: "_abc", doc: "The machinery of abc.ABCMeta.", members: &[FUNCTIONS], ..ModuleDef::EMPTY };

traced! {
    /// A set of classes that keeps none alive.
    struct Classes {
        /// From the address of a class to a weak reference, which tells whether it is still the class at that address.
        references: Gc<Dict>,
        /// The size at which the dead are next dropped.
        prune_at: Scalar<usize>,
        /// The cache token when the set was made.
        token: i64,
    }

    /// The `_abc_impl` of a class.
    struct AbcData {
        registry: Field<Gc<Classes>>,
        accepted: Field<Gc<Classes>>,
        /// Void once the token has changed, since any registration may turn a no into a yes.
        rejected: Field<Gc<Classes>>,
    }
}

class! {
    static CLASSES = "_abc._class_set" for Classes;
    /// The registry and the caches of an abstract base class.
    static ABC_DATA = "_abc._abc_data" for AbcData;
}

functions! { FUNCTIONS:
    /// A number that changes whenever a class is registered with any abstract base class.
    fn get_cache_token(t) -> i64 { token(t) }

    /// Prepare a new class of ABCMeta.
    fn _abc_init(t, class: Value, /) -> Result<()> {
        ops::set_attr(t, class, name!(t, "__abstractmethods__"), abstract_methods(t, class)?.into())?;
        let [registry, accepted, rejected] = [(); 3].map(|()| Field::new(Classes::new(t)));
        ops::set_attr(t, class, name!(t, "_abc_impl"), t.new(AbcData { registry, accepted, rejected }).into())?;
        class.cast().map_or(Ok(()), |class| adopt_pattern_flags(t, class))
    }

    /// Make a class a virtual subclass, and return it.
    fn _abc_register(t, class: Value, subclass: Value, /) -> Result<Value> {
        register(t, class, subclass).map(|()| subclass)
    }

    /// isinstance(instance, class)
    fn _abc_instancecheck(t, class: Value, instance: Value, /) -> Result<Value> { check_instance(t, class, instance) }

    /// issubclass(subclass, class)
    fn _abc_subclasscheck(t, class: Value, subclass: Value, /) -> Result<bool> { check_subclass(t, class, subclass) }

    /// The registry, the two caches and the token of the second, for debugging.
    fn _get_dump(t, class: Value, /) -> Result<impl IntoValue> {
        let data = AbcData::of(t, class)?;
        let rejected = data.rejected.get();
        Ok((data.registry.get().to_set(t)?, data.accepted.get().to_set(t)?, rejected.to_set(t)?, rejected.token))
    }

    /// Forget the virtual subclasses.
    fn _reset_registry(t, class: Value, /) -> Result<()> {
        AbcData::of(t, class).map(|data| data.registry.set(Classes::new(t)))
    }

    /// Forget the results of earlier checks.
    fn _reset_caches(t, class: Value, /) -> Result<()> {
        let data = AbcData::of(t, class)?;
        [&data.accepted, &data.rejected].iter().for_each(|cache| cache.set(Classes::new(t)));
        Ok(())
    }
}

fn token_cell(t: &Thread) -> Gc<Cell> {
    static TOKEN: PerRuntime<Gc<Cell>> = PerRuntime::new();
    TOKEN.get_or_init(t, || Cell::new(t, None))
}

fn token(t: &Thread) -> i64 {
    token_cell(t).contents.get().and_then(Value::as_small).unwrap_or(0)
}

fn advance_token(t: &Thread) {
    let cell = token_cell(t);
    let _locked = cell.lock(t);
    cell.contents.set(Some(Value::small(token(t) + 1)));
}

impl Classes {
    const FIRST_PRUNING: usize = 16;

    fn new(t: &Thread) -> Gc<Classes> {
        t.new(Classes { references: Dict::new(t), prune_at: Classes::FIRST_PRUNING.into(), token: token(t) })
    }

    fn key(class: Value) -> Value {
        Value::small(ops::hash_identity(class))
    }

    fn referent(reference: Value) -> Option<Value> {
        reference.cast::<WeakRef>()?.referent()
    }

    #[inline]
    fn contains(&self, class: Value) -> bool {
        self.references.get_simple(Classes::key(class)).and_then(Classes::referent) == Some(class)
    }

    fn add(&self, t: &Thread, class: Value) -> Result<()> {
        if self.references.len() >= self.prune_at.get() {
            for &key in self.references.to_values(t, |key, _| key).iter() {
                self.references.remove_if(t, key, |reference| Classes::referent(reference).is_none())?;
            }
            self.prune_at.set(Classes::FIRST_PRUNING + self.references.len() * 2);
        }
        self.references.set(t, Classes::key(class), WeakRef::new(t, t.class_of::<WeakRef>(), class, None)?.into())
    }

    fn members<'t>(&self, t: &'t Thread) -> Values<'t> {
        let references = self.references.to_values(t, |_, reference| reference);
        Values::collect(t, references.iter().copied().filter_map(Classes::referent))
    }

    /// The weak references that are alive.
    fn to_set(&self, t: &Thread) -> Result<Gc<Set>> {
        let set = Set::new(t);
        for &class in self.members(t).iter() {
            set.add(t, WeakRef::new(t, t.class_of::<WeakRef>(), class, None)?.into())?;
        }
        Ok(set)
    }
}

impl AbcData {
    #[inline]
    fn of(t: &Thread, class: Value) -> Result<Gc<AbcData>> {
        let name = name!(t, "_abc_impl");
        let data = class.cast::<Type>().and_then(|class| class.lookup(t, name));
        let data = data.map_or_else(|| ops::get_attr(t, class, name), Ok)?;
        data.cast().ok_or_else(|| error!(TypeError, "_abc_impl is set to a wrong type"))
    }

    #[inline]
    fn has_rejected(&self, t: &Thread, class: Value) -> bool {
        let rejected = self.rejected.get();
        rejected.token == token(t) && rejected.contains(class)
    }
}

/// The names of the class's own abstract methods, and of the inherited ones that it has not implemented.
fn abstract_methods(t: &Thread, class: Value) -> Result<Gc<Set>> {
    let names = Set::new_frozen(t);
    let add_if_abstract = |name, value| if is_abstract(t, value)? { names.add(t, name).map(drop) } else { Ok(()) };
    match class.cast::<Type>() {
        Some(class) => class.dict().copy(t).iter().try_for_each(|(name, value)| add_if_abstract(name, value))?,
        None => ops::for_each_mapped(t, ops::get_attr(t, class, name!(t, "__dict__"))?, add_if_abstract)?,
    }
    ops::for_each(t, ops::get_attr(t, class, name!(t, "__bases__"))?, |base| {
        let Some(inherited) = ops::get_optional_attr(t, base, name!(t, "__abstractmethods__"))? else { return Ok(()) };
        ops::for_each(t, inherited, |name| {
            ops::get_optional_attr(t, class, Name::require(t, name)?)?
                .map_or(Ok(()), |value| add_if_abstract(name, value))
        })
    })?;
    Ok(names)
}

/// Lets `collections.abc` say, through `__abc_tpflags__`, which patterns the instances of a class match.
fn adopt_pattern_flags(t: &Thread, class: Gc<Type>) -> Result<()> {
    const SEQUENCE: i64 = 1 << 5;
    const MAPPING: i64 = 1 << 6;
    let name = name!(t, "__abc_tpflags__");
    let Some(bits) = class.dict().get_name(name).filter(|_| class.is_mutable()) else { return Ok(()) };
    class.delete_own(t, name);
    match bits.as_small().unwrap_or(0) & (SEQUENCE | MAPPING) {
        0 => {}
        SEQUENCE => match_as(t, class, ClassFlags::SEQUENCE),
        MAPPING => match_as(t, class, ClassFlags::MAPPING),
        _ => raise!(TypeError, "__abc_tpflags__ cannot be both Py_TPFLAGS_SEQUENCE and Py_TPFLAGS_MAPPING"),
    }
    Ok(())
}

/// Has the class and its descendants match one kind of pattern, and not the other. Native classes keep their ways.
fn match_as(t: &Thread, class: Gc<Type>, flag: u32) {
    if class.is_mutable() && !class.has(flag) {
        for member in class.family(t).iter().filter_map(|member| member.cast::<Type>()) {
            member.set_flag((ClassFlags::SEQUENCE | ClassFlags::MAPPING) & !flag, false);
            member.set_flag(flag, true);
        }
        class.touch(t);
    }
}

fn register(t: &Thread, class: Value, subclass: Value) -> Result<()> {
    let Some(registered) = subclass.cast::<Type>() else { raise!(TypeError, "Can only register classes") };
    if ops::is_subclass(t, subclass, class)? {
        return Ok(());
    } else if ops::is_subclass(t, class, subclass)? {
        raise!(RuntimeError, "Refusing to create an inheritance cycle");
    }
    AbcData::of(t, class)?.registry.get().add(t, subclass)?;
    // Only now, so that a check that missed the entry files its answer under the old token.
    advance_token(t);
    let mut flags = [ClassFlags::SEQUENCE, ClassFlags::MAPPING].into_iter();
    if let Some(flag) = flags.find(|&flag| class.cast::<Type>().is_some_and(|class| class.has(flag))) {
        match_as(t, registered, flag);
    }
    Ok(())
}

fn check_instance(t: &Thread, class: Value, instance: Value) -> Result<Value> {
    let data = AbcData::of(t, class)?;
    let actual = instance.class(t).value();
    let claimed = ops::get_optional_attr(t, instance, name!(t, "__class__"))?.unwrap_or(actual);
    if data.accepted.get().contains(claimed) {
        return Ok(Value::TRUE);
    } else if claimed == actual && data.has_rejected(t, claimed) {
        return Ok(Value::FALSE);
    }
    let ask = |subclass| ops::call_method(t, class, name!(t, "__subclasscheck__"), &[subclass]);
    let answer = ask(claimed)?;
    if claimed == actual || ops::is_true(t, answer)? { Ok(answer) } else { ask(actual) }
}

fn check_subclass(t: &Thread, class: Value, subclass: Value) -> Result<bool> {
    let Some(candidate) = subclass.cast::<Type>() else { raise!(TypeError, "issubclass() arg 1 must be a class") };
    let data = AbcData::of(t, class)?;
    if data.accepted.get().contains(subclass) {
        return Ok(true);
    } else if data.has_rejected(t, subclass) {
        return Ok(false);
    }
    let mut rejected = data.rejected.get();
    if rejected.token != token(t) {
        rejected = Classes::new(t);
        data.rejected.set(rejected);
    }
    let verdict = decide(t, class, data, candidate)?;
    if verdict { data.accepted.get() } else { rejected }.add(t, subclass)?;
    Ok(verdict)
}

fn decide(t: &Thread, class: Value, data: Gc<AbcData>, candidate: Gc<Type>) -> Result<bool> {
    let hooked = ops::call_method(t, class, name!(t, "__subclasshook__"), &[candidate.into()])?;
    if let Some(verdict) = hooked.as_bool() {
        return Ok(verdict);
    } else if hooked != Value::NOT_IMPLEMENTED {
        raise!(AssertionError, "__subclasshook__ must return either False, True, or NotImplemented");
    }
    let descends_from_any = |ancestors: Values| {
        ancestors.iter().try_fold(false, |found, &ancestor| {
            Ok::<_, Error>(found || ops::is_subclass(t, candidate.into(), ancestor)?)
        })
    };
    let registry = data.registry.get();
    if class.cast().is_some_and(|class| candidate.inherits(class))
        || registry.contains(candidate.into())
        || descends_from_any(registry.members(t))?
    {
        return Ok(true);
    }
    let Some(subclasses) = ops::call_method(t, class, name!(t, "__subclasses__"), &[])?.cast::<List>() else {
        raise!(TypeError, "__subclasses__() must return a list");
    };
    descends_from_any(subclasses.to_values(t))
}
