//! Exception and traceback objects. The further attributes of the builtin exceptions are slots: see `exceptions`.

use super::*;

traced! {
    pub struct Exception {
        pub dict: Field<Option<Gc<Dict>>>,
        pub args: Field<Gc<Tuple>>,
        pub traceback: Field<Option<Gc<Traceback>>>,
        pub context: Field<Option<Gc<Exception>>>,
        pub cause: Field<Option<Gc<Exception>>>,
        pub suppress_context: Scalar<bool>,
    }

    pub struct Traceback {
        /// Towards where the exception was raised.
        pub next: Field<Option<Gc<Traceback>>>,
        pub frame: Gc<FrameObject>,
        /// Of the instruction. `tb_lasti` is twice this, as the `traceback` module expects.
        pub index: i64,
        pub line: i64,
    }
}

impl Exception {
    /// The body of an exception, for `Thread::new_as`.
    #[inline]
    pub fn with_args(args: Gc<Tuple>) -> Exception {
        let (dict, traceback, context, cause, suppress_context) = Default::default();
        Exception { dict, args: Field::new(args), traceback, context, cause, suppress_context }
    }

    /// `raise self from cause`
    pub fn set_cause(&self, cause: Option<Gc<Exception>>) {
        self.cause.set(cause);
        self.suppress_context.set(true);
    }
}

impl Gc<Exception> {
    /// Records that this one was raised while `handled` was being handled, cutting any cycle that this would close.
    pub fn chain_to(self, handled: Gc<Exception>) {
        if self == handled {
            return;
        }
        // The second walker moves at half speed, and so is met only if the chain is already a cycle.
        let chain = || std::iter::successors(Some(handled), |link| link.context.get());
        for (link, slower) in chain().zip(chain().flat_map(|link| [link, link])) {
            let next = link.context.get();
            if next == Some(self) {
                link.context.set(None);
            } else if next == Some(slower) {
                break;
            }
        }
        self.context.set(Some(handled));
    }
}
