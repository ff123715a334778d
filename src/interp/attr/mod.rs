//! Specialized attribute access.
//!
//! A site starts generic. Once warm it gets a *plan* for the type that it sees (`planner`), keeps it in a seqlock entry
//! (`plan`, `site`), and rewrites its opcode to the fast path that carries that plan out (`load`, `method`, `store`). A
//! failed guard comes back to the handlers here, which adapt the site with back-off. No plan ever changes a result.

mod guard;
pub mod load;
pub mod method;
pub mod plan;
mod planner;
mod site;
pub mod store;

pub use method::{load_special, load_super_attr, load_super_attr_fast};

use super::prelude::*;
use crate::bytecode::Opcode;
use guard::Receiver;
use load::Found;
use plan::{Key, Plan, PlanKind};

/// Counts a run that missed, and tells whether the site should adapt.
#[inline]
pub fn is_due(t: &Thread, site: &Site) -> bool {
    t.config.specialize && site.is_due(|| t.lookups.tick())
}

/// The form of `generic` for a site with this one plan.
fn opcode_for(generic: Opcode, kind: PlanKind) -> Opcode {
    use PlanKind::*;
    match (generic, kind) {
        (Opcode::LoadAttr, Module) => Opcode::LoadAttrModule,
        (Opcode::LoadAttr, InstanceValue) => Opcode::LoadAttrInstanceValue,
        (Opcode::LoadAttr, Slot) => Opcode::LoadAttrSlot,
        (Opcode::LoadAttr, WithHint) => Opcode::LoadAttrWithHint,
        (Opcode::LoadAttr, WithDictOffset) => Opcode::LoadAttrWithDictOffset,
        (Opcode::LoadAttr, ClassValue | ClassInert | ClassWrapped) => Opcode::LoadAttrClass,
        (Opcode::LoadAttr, Nondescriptor) => Opcode::LoadAttrNondescriptor,
        (Opcode::LoadAttr, Property) => Opcode::LoadAttrProperty,
        (Opcode::LoadAttr, Descriptor) => Opcode::LoadAttrDescriptor,
        (Opcode::LoadAttr, Fallback) => Opcode::LoadAttrGetattr,
        (Opcode::LoadAttr, Hook) => Opcode::LoadAttrGetattribute,
        (Opcode::LoadAttr, TupleItem) => Opcode::LoadAttrTupleItem,
        (Opcode::LoadAttr, Native) => Opcode::LoadAttrNative,
        (Opcode::LoadAttr, Method) => Opcode::LoadAttrMethod,
        (Opcode::LoadMethod, InstanceValue) => Opcode::LoadMethodInstanceValue,
        (Opcode::LoadMethod, Method) => Opcode::LoadMethodDirect,
        (Opcode::LoadMethod, Wrapped) => Opcode::LoadMethodWrapped,
        (Opcode::LoadMethod, ClassValue | ClassInert | ClassWrapped) => Opcode::LoadMethodClass,
        (Opcode::LoadMethod, Module) => Opcode::LoadMethodModule,
        (Opcode::StoreAttr, InstanceValue) => Opcode::StoreAttrInstanceValue,
        (Opcode::StoreAttr, Slot) => Opcode::StoreAttrSlot,
        (Opcode::StoreAttr, WithHint) => Opcode::StoreAttrWithHint,
        (Opcode::StoreAttr, WithDictOffset) => Opcode::StoreAttrWithDictOffset,
        (Opcode::StoreAttr, Property | Descriptor | Hook) => Opcode::StoreAttrIntercepted,
        (_, Generic) => generic,
        _ => polymorphic(generic),
    }
}

fn polymorphic(generic: Opcode) -> Opcode {
    match generic {
        Opcode::LoadAttr => Opcode::LoadAttrPolymorphic,
        Opcode::LoadMethod => Opcode::LoadMethodPolymorphic,
        _ => Opcode::StoreAttrPolymorphic,
    }
}

type Planner = fn(&Thread, Receiver, Name, bool) -> Option<Plan>;

/// One run of a site whose fast path, if it has one, has missed.
#[derive(Clone, Copy)]
struct Miss<'t> {
    c: Cursor<'t>,
    site: &'t Site,
    object: Receiver,
    access: u64,
    planner: Planner,
}

impl Miss<'_> {
    /// Carries out the receiver's plan, and adapts the site. `None` if the generic protocol has to do the job.
    #[inline(always)]
    fn attempt<R>(self, execute: impl FnOnce(Plan) -> Option<R>) -> Option<R> {
        if !self.c.t.config.specialize {
            return None;
        }
        if !self.site.others().is_empty() {
            // Threads that filled it at once may have left it in a form that reads only the first entry.
            self.c.rewrite(polymorphic(self.c.op().opcode().generic()));
        }
        // The fast path of a megamorphic site reads the thread's own cache, so that has to learn even what the site knows.
        let in_site = self.find(|key| site::in_site(self.site, key)).filter(|_| !self.site.is_megamorphic());
        let plan = in_site.or_else(|| self.learn())?;
        let outcome = execute(plan);
        if outcome.is_none() && plan.kind() != PlanKind::Generic {
            self.reconsider(plan);
        }
        outcome
    }

    #[inline(always)]
    fn find(self, look: impl Fn(Key) -> Option<Plan>) -> Option<Plan> {
        let as_class = self.object.value.cast::<Type>().and_then(|class| look(Key::class_itself(class)));
        as_class.or_else(|| look(Key::instances_of(self.object.class)))
    }

    /// The site has no plan for this type.
    #[inline(never)]
    fn learn(self) -> Option<Plan> {
        let Miss { c: Cursor { t, .. }, site, .. } = self;
        let known = self.find(|key| site::in_thread(t, site, key, self.access));
        if site.is_megamorphic() {
            return known.or_else(|| self.make_plan(false));
        } else if !is_due(t, site) {
            return known.or_else(|| (site.first.guard() != 0).then(|| self.make_plan(false))?);
        }
        let plan = self.make_plan(false);
        let reason = match plan.map(Plan::kind) {
            None | Some(PlanKind::Generic) => Some(MissReason::Uncacheable),
            _ if site.first.guard() == 0 => None,
            Some(PlanKind::Module) => Some(MissReason::KeysVersion),
            Some(_) => Some(MissReason::TypeVersion),
        };
        reason.inspect(|&reason| site.record_miss(reason));
        self.adopt(plan);
        plan
    }

    /// The plan for this type did not suit this object.
    #[cold]
    fn reconsider(self, failed: Plan) {
        if is_due(self.c.t, self.site) {
            self.site.record_miss(MissReason::ObjectState);
            self.adopt(self.make_plan(matches!(failed.kind(), PlanKind::WithHint | PlanKind::WithDictOffset)));
        }
    }

    fn make_plan(self, hint_failed: bool) -> Option<Plan> {
        let plan = (self.planner)(self.c.t, self.object, self.site.name, hint_failed)?;
        if plan.kind() != PlanKind::Module {
            site::remember(self.c.t, self.site, self.access, plan);
        }
        Some(plan)
    }

    fn adopt(self, plan: Option<Plan>) {
        let generic = self.c.op().opcode().generic();
        let Some(plan) = plan else {
            if self.site.others().is_empty() {
                self.c.rewrite(generic);
            }
            return self.site.back_off();
        };
        let is_per_object = matches!(plan.kind(), PlanKind::ClassValue | PlanKind::ClassInert | PlanKind::ClassWrapped);
        let owner = if is_per_object { !self.object.value.bits() } else { self.object.class.bits() };
        let is_alone = site::install(self.site, owner, plan);
        self.c.rewrite(if is_alone { opcode_for(generic, plan.kind()) } else { polymorphic(generic) });
    }
}

#[inline(always)]
fn find_by_plan<'t>(c: &mut Cursor<'t>, site: &'t Site, object: Value) -> Option<Found> {
    let object = Receiver::new(c.t, object);
    Miss { c: *c, site, object, access: site::LOAD, planner: planner::for_load }
        .attempt(|plan| load::execute(c, plan, object, site.name))
}

pub fn load_attr(mut c: Cursor, op: &op::LoadAttr) -> Result<Step> {
    let (t, site, object) = (c.t, c.site(op.site), c.get(op.object));
    match find_by_plan(&mut c, site, object) {
        Some(Found::Value(value)) => c.give(op.dst, value),
        Some(Found::Bound(function, receiver)) if function.kind() != Kind::Builtin => {
            c.give(op.dst, t.new(Method { function, receiver }))
        }
        Some(Found::Delegated(flow)) => c.settle(flow),
        Some(Found::Bound(..)) | None => c.give(op.dst, ops::get_attr(t, object, site.name)?),
    }
}

pub fn load_method(mut c: Cursor, op: &op::LoadMethod) -> Result<Step> {
    let (caller, site, object) = (c, c.site(op.site), c.get(op.object));
    let (callable, receiver) = match find_by_plan(&mut c, site, object) {
        Some(Found::Value(callable)) => (callable, None),
        Some(Found::Bound(callable, receiver)) => (callable, Some(receiver)),
        Some(Found::Delegated(flow)) => {
            caller.window_set(op.window, 1, None);
            return c.settle(flow);
        }
        None => ops::get_method(c.t, object, site.name)?,
    };
    method::start_call(c, op.window, callable, receiver);
    Ok(Step::Next)
}

pub fn store_attr(mut c: Cursor, op: &op::StoreAttr) -> Result<Step> {
    let (site, object, value) = (c.site(op.site), Receiver::new(c.t, c.get(op.object)), c.get(op.src));
    let miss = Miss { c, site, object, access: site::STORE, planner: planner::for_store };
    match miss.attempt(|plan| store::execute(&mut c, plan, object, site.name, value)) {
        Some(flow) => c.settle(flow),
        None => ops::set_attr(c.t, object.value, site.name, value).map(|()| Step::Next),
    }
}

pub fn delete_attr(c: Cursor, op: &op::DeleteAttr) -> Result<Step> {
    ops::delete_attr(c.t, c.get(op.object), c.name(op.name)).map(|()| Step::Next)
}

/// Finishes the load at `c`, whose getter raised `error`, by `__getattr__`.
#[cold]
pub fn recover(mut c: Cursor, object: Value, error: Error) -> Result<()> {
    // SAFETY: only `LoadAttr` and `LoadMethod` enter a getter, and their operands lie alike.
    let op = unsafe { c.op().operands::<op::LoadAttr>() };
    let name = c.site(op.site).name;
    c.set(op.dst, ops::recover_attr(c.t, object, name, error).map_err(|error| ops::blame(error, object, name))?);
    c.advance();
    c.save();
    Ok(())
}
