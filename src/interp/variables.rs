//! Locals, cells and free variables.

use super::prelude::*;
use crate::bytecode::{In, Out};
use crate::object::exceptions::NameError;

/// The handler of an instruction whose fast path never gives up.
macro_rules! always_fast {
    ($($handler:ident: $operands:ident => $fast:ident;)*) => {$(
        pub fn $handler(mut c: Cursor, op: &op::$operands) -> Result<Step> {
            let flow = $fast(&mut c, op).expect("this fast path is complete");
            c.settle(flow)
        }
    )*};
}
pub(super) use always_fast;

always_fast! {
    copy: Move => copy_fast;
    load_const: LoadConst => load_const_fast;
    unbind: Unbind => unbind_fast;
    store_cell: StoreCell => store_cell_fast;
    load_free_cell: LoadFreeCell => load_free_cell_fast;
}

#[inline(always)]
pub fn copy_fast(c: &mut Cursor, op: &op::Move) -> Option<Flow> {
    c.poke(op.dst.0, c.peek(op.src.0));
    Some(Flow::Next)
}

#[inline(always)]
pub fn load_const_fast(c: &mut Cursor, op: &op::LoadConst) -> Option<Flow> {
    c.put(op.dst, c.constant(op.value))
}

#[inline(always)]
pub fn check_bound_fast(c: &mut Cursor, op: &op::CheckBound) -> Option<Flow> {
    c.peek(op.local.0).map(|_| Flow::Next)
}

pub fn check_bound(c: Cursor, op: &op::CheckBound) -> Result<Step> {
    c.peek(op.local.0).map(|_| Step::Next).ok_or_else(|| unbound(c.name(op.name), false))
}

#[inline(always)]
pub fn unbind_fast(c: &mut Cursor, op: &op::Unbind) -> Option<Flow> {
    c.poke(op.local.0, None);
    Some(Flow::Next)
}

pub fn make_cell(c: Cursor, op: &op::MakeCell) -> Result<Step> {
    c.give(Out(op.local.0), Cell::new(c.t, c.peek(op.local.0)))
}

/// `f_locals` could put anything in the register, so this is checked.
#[inline(always)]
pub fn cell_in(c: Cursor, register: In) -> Option<Gc<Cell>> {
    c.get(register).exact()
}

#[inline(always)]
pub fn load_cell_fast(c: &mut Cursor, op: &op::LoadCell) -> Option<Flow> {
    c.put(op.dst, cell_in(*c, op.cell)?.contents.get()?)
}

pub fn load_cell(c: Cursor, op: &op::LoadCell) -> Result<Step> {
    c.give(
        op.dst,
        cell_in(c, op.cell).and_then(|cell| cell.contents.get()).ok_or_else(|| unbound(c.name(op.name), false))?,
    )
}

#[inline(always)]
pub fn store_cell_fast(c: &mut Cursor, op: &op::StoreCell) -> Option<Flow> {
    cell_in(*c, op.cell)?.contents.set(Some(c.get(op.src)));
    Some(Flow::Next)
}

pub fn delete_cell(c: Cursor, op: &op::DeleteCell) -> Result<Step> {
    let deleted = cell_in(c, op.cell).and_then(|cell| cell.contents.swap(None));
    deleted.map(|_| Step::Next).ok_or_else(|| unbound(c.name(op.name), op.is_free))
}

#[inline(always)]
fn free_cell(c: Cursor, index: u16) -> Option<Gc<Cell>> {
    c.frame().function.cells().get(usize::from(index)).copied()
}

#[inline(always)]
pub fn load_free_fast(c: &mut Cursor, op: &op::LoadFree) -> Option<Flow> {
    c.put(op.dst, free_cell(*c, op.index)?.contents.get()?)
}

pub fn load_free(c: Cursor, op: &op::LoadFree) -> Result<Step> {
    let name = || Name::new(c.t, &*c.frame().code.unit.free_names[usize::from(op.index)]);
    c.give(op.dst, free_cell(c, op.index).and_then(|cell| cell.contents.get()).ok_or_else(|| unbound(name(), true))?)
}

#[inline(always)]
pub fn load_free_cell_fast(c: &mut Cursor, op: &op::LoadFreeCell) -> Option<Flow> {
    c.put(op.dst, free_cell(*c, op.index)?.into())
}

#[cold]
pub fn unbound(name: Name, is_free: bool) -> Error {
    let error = match is_free {
        true => error!(
            NameError,
            "cannot access free variable '{name}' where it is not associated with a value in enclosing scope"
        ),
        false => {
            error!(UnboundLocalError, "cannot access local variable '{name}' where it is not associated with a value")
        }
    };
    error.with_slot(&NameError, "name", name.into())
}
