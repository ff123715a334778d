//! Globals, builtins, and the names of modules and class bodies.
//!
//! A cached global is a position in one table, which the keys version names. Rebinding it invalidates nothing. A cached
//! builtin also depends on no global having been added since.

use super::attr::plan::{Plan, PlanKind, entry_by_keys, module_guard};
use super::prelude::*;
use super::variables::{cell_in, unbound};
use crate::bytecode::Opcode;
use crate::object::exceptions::NameError;

#[inline(always)]
fn cached_global(c: Cursor, site: &Site) -> Option<Value> {
    Table::value_of(entry_by_keys(site.first.guard(), &c.frame().function.globals.table())?)
}

#[inline(always)]
fn cached_builtin(c: Cursor, site: &Site) -> Option<Value> {
    let (function, (guard, [builtin, globals_used])) = (c.frame().function, site.first.read()?);
    let globals = function.globals.table();
    let is_unhidden = guard == Plan::guard(globals.counts.keys_version(), PlanKind::Builtin, 0)
        && globals.counts.used() as u64 == globals_used;
    is_unhidden.then_some(())?;
    Table::value_of(entry_by_keys(builtin, &function.builtins.table())?)
}

#[inline(always)]
pub fn load_global_module(c: &mut Cursor, op: &op::LoadGlobal) -> Option<Flow> {
    c.put(op.dst, cached_global(*c, c.site(op.site))?)
}

#[inline(always)]
pub fn load_global_builtin(c: &mut Cursor, op: &op::LoadGlobal) -> Option<Flow> {
    c.put(op.dst, cached_builtin(*c, c.site(op.site))?)
}

/// Fills the site's entry if it is due, and returns the form of `LoadGlobal` that reads it.
fn specialize(c: Cursor, site: &Site) -> Option<Opcode> {
    let (t, function) = (c.t, c.frame().function);
    if !super::attr::is_due(t, site) {
        return None;
    } else if site.first.guard() != 0 {
        site.record_miss(MissReason::KeysVersion);
    }
    site.back_off();
    let table = function.globals.value().exact::<Dict>()?.table();
    let (version, used) = (table.keys_version(t)?, table.counts.used());
    if let Some(guard) = module_guard(t, table, site.name) {
        site.first.write(guard, [0; 3]);
        return Some(Opcode::LoadGlobalModule);
    }
    table.find_name(site.name).is_none().then_some(())?;
    let builtin = module_guard(t, function.builtins.value().exact::<Dict>()?.table(), site.name)?;
    site.first.write(Plan::guard(version, PlanKind::Builtin, 0), [builtin, used as u64, 0]);
    Some(Opcode::LoadGlobalBuiltin)
}

fn find_global(c: Cursor, name: Name) -> Result<Value> {
    let function = c.frame().function;
    let global = ops::get_optional_item(c.t, function.globals.into(), name.into())?;
    let found = global
        .map_or_else(|| ops::get_optional_item(c.t, function.builtins.into(), name.into()), |value| Ok(Some(value)));
    found?.ok_or_else(|| undefined(name))
}

#[cold]
fn undefined(name: Name) -> Error {
    error!(NameError, "name '{name}' is not defined").with_slot(&NameError, "name", name.into())
}

pub fn load_global(c: Cursor, op: &op::LoadGlobal) -> Result<Step> {
    let site = c.site(op.site);
    specialize(c, site).inspect(|&opcode| c.rewrite(opcode));
    c.give(op.dst, find_global(c, site.name)?)
}

#[inline(always)]
fn is_globals(c: Cursor, namespace: Value) -> bool {
    namespace == c.frame().function.globals.into()
}

#[inline(always)]
pub fn load_name_fast(c: &mut Cursor, op: &op::LoadName) -> Option<Flow> {
    let site = is_globals(*c, c.get(op.namespace)).then(|| c.site(op.site))?;
    c.put(op.dst, cached_global(*c, site).or_else(|| cached_builtin(*c, site))?)
}

pub fn load_name(c: Cursor, op: &op::LoadName) -> Result<Step> {
    let (site, namespace) = (c.site(op.site), c.get(op.namespace));
    if is_globals(c, namespace) {
        specialize(c, site);
    } else if let Some(value) = ops::get_optional_item(c.t, namespace, site.name.into())? {
        return c.give(op.dst, value);
    }
    c.give(op.dst, find_global(c, site.name)?)
}

pub fn load_name_or_cell(c: Cursor, op: &op::LoadNameOrCell) -> Result<Step> {
    let name = c.name(op.name);
    let found = ops::get_optional_item(c.t, c.get(op.namespace), name.into())?;
    c.give(op.dst, found.or_else(|| cell_in(c, op.cell)?.contents.get()).ok_or_else(|| unbound(name, true))?)
}

#[inline(always)]
fn overwrite_global(c: Cursor, site: &Site, value: Value) -> Option<Flow> {
    let guard = site.first.guard();
    c.frame()
        .function
        .globals
        .try_overwrite(c.t, value, |table| entry_by_keys(guard, table).filter(|entry| entry.value.load() != 0))?;
    Some(Flow::Next)
}

#[inline(always)]
pub fn store_global_fast(c: &mut Cursor, op: &op::StoreGlobal) -> Option<Flow> {
    overwrite_global(*c, c.site(op.site), c.get(op.src))
}

pub fn store_global(c: Cursor, op: &op::StoreGlobal) -> Result<Step> {
    let site = c.site(op.site);
    c.frame().function.globals.set_name(c.t, site.name, c.get(op.src))?;
    specialize(c, site);
    Ok(Step::Next)
}

#[inline(always)]
pub fn store_name_fast(c: &mut Cursor, op: &op::StoreName) -> Option<Flow> {
    overwrite_global(*c, is_globals(*c, c.get(op.namespace)).then(|| c.site(op.site))?, c.get(op.src))
}

pub fn store_name(c: Cursor, op: &op::StoreName) -> Result<Step> {
    let (site, namespace) = (c.site(op.site), c.get(op.namespace));
    ops::set_item(c.t, namespace, site.name.into(), c.get(op.src))?;
    if is_globals(c, namespace) {
        specialize(c, site);
    }
    Ok(Step::Next)
}

pub fn delete_global(c: Cursor, op: &op::DeleteGlobal) -> Result<Step> {
    let name = c.name(op.name);
    c.frame().function.globals.remove(c.t, name.into())?.map(|_| Step::Next).ok_or_else(|| undefined(name))
}

pub fn delete_name(c: Cursor, op: &op::DeleteName) -> Result<Step> {
    let name = c.name(op.name);
    let deleted = ops::delete_item(c.t, c.get(op.namespace), name.into());
    deleted.map(|()| Step::Next).map_err(|error| if error.is(&exceptions::KeyError) { undefined(name) } else { error })
}
