//! Traceback objects.

use super::INSTRUCTION_BYTES;
use crate::ops::native::prelude::*;

methods! { pub TRACEBACK:
    fn __new__(t, class: Gc<Type>, tb_next: Value, tb_frame: Gc<FrameObject>, tb_lasti: i32, tb_lineno: i32)
        -> Result<Gc<Traceback>>
    {
        let index = i64::from(tb_lasti).div_euclid(INSTRUCTION_BYTES as i64);
        Ok(t.new(Traceback { next: Field::new(link(tb_next)?), frame: tb_frame, index, line: tb_lineno.into() }))
    }

    field fn tb_frame(t, this: Gc<Traceback>) -> Gc<FrameObject> { this.frame }
    get fn tb_lineno(t, this: Gc<Traceback>) -> i64 { this.line }
    field fn tb_lasti(t, this: Gc<Traceback>) -> i64 { (this.index * INSTRUCTION_BYTES as i64).max(-1) }

    get fn tb_next(t, this: Gc<Traceback>) -> Option<Gc<Traceback>> { this.next.get() }
    set fn tb_next(t, this: Gc<Traceback>, next: Value) -> Result<()> {
        let next = link(next)?;
        if next.is_none() {
            this.next.set(None);
            return Ok(());
        }
        // With the world stopped, two assignments cannot each miss the loop that they make together.
        t.mutator.stop_the_world(None, |_| {
            if std::iter::successors(next, |entry| entry.next.get()).any(|entry| entry == this) {
                raise!(ValueError, "traceback loop detected");
            }
            this.next.set(next);
            Ok(())
        })
    }

    fn __dir__(t, this: Value) -> Gc<List> {
        let names = ["tb_frame", "tb_next", "tb_lasti", "tb_lineno"];
        List::from_slice(t, &names.map(|name| Name::new(t, name).into()))
    }
}

fn link(next: Value) -> Result<Option<Gc<Traceback>>> {
    let wrong = || error!(TypeError, "expected traceback object or None, got '{}'", next.type_name());
    next.not_none().map(|next| next.cast().ok_or_else(wrong)).transpose()
}
