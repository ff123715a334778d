//! The rare operations, which `builtins` implements.

use super::prelude::*;
use crate::bytecode::Intrinsic;
use crate::protocol::run_state::Phase;

/// What is about to be iterated or awaited mostly serves as it is.
#[inline(always)]
pub fn pass_through(c: &mut Cursor, op: &op::CallIntrinsic) -> Option<Flow> {
    let &[value] = c.window(op.first, 0, op.count.into()) else { return None };
    let is_new_coroutine = |it: Gc<Generator>| it.flavour == Flavour::Coroutine && it.phase() == Phase::Created;
    let serves = match op.intrinsic {
        Intrinsic::Iter => matches!(value.exact_kind(), Kind::List | Kind::Tuple | Kind::Range),
        Intrinsic::YieldFromIter => value.as_plain_generator().is_some(),
        Intrinsic::Awaitable => value.exact().is_some_and(is_new_coroutine),
        _ => false,
    };
    serves.then(|| c.put(op.dst, value))?
}

pub fn call_intrinsic(c: Cursor, op: &op::CallIntrinsic) -> Result<Step> {
    c.give(op.dst, (c.t.hooks.intrinsic)(c.t, op.intrinsic, c.window(op.first, 0, op.count.into()))?)
}
