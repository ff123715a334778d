//! The rare operations, which `builtins` implements.

use super::prelude::*;

pub fn call_intrinsic(c: Cursor, op: &op::CallIntrinsic) -> Result<Step> {
    c.give(op.dst, (c.t.hooks.intrinsic)(c.t, op.intrinsic, c.window(op.first, 0, op.count.into()))?)
}
