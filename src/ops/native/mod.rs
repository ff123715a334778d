//! Declaring functions, methods and modules in Rust. A signature is the whole declaration.

mod convert;
mod declare;
mod signature;

pub use convert::{Clamped, FromValue, IntoValue};
pub(crate) use declare::{functions, member, methods};
pub use signature::{Keywords, Signature};

use crate::object::*;

/// What a file of builtins or a native module starts with.
pub(crate) mod prelude {
    pub(crate) use super::{Clamped, FromValue, IntoValue, Keywords, ModuleDef, functions, methods};
    pub(crate) use crate::object::*;
    pub(crate) use crate::ops;
    pub(crate) use crate::scratch::{self, ByteBuf};
    pub(crate) use crate::text::{Text, TextBuf};
}

type Initializer = fn(&Thread, Gc<Module>) -> Result<()>;

/// A module written in Rust.
pub struct ModuleDef {
    pub name: &'static str,
    pub doc: &'static str,
    /// Functions and constants, from `functions!`.
    pub members: &'static [&'static [Member]],
    /// Each is bound to its bare name.
    pub classes: &'static [&'static ClassDef],
    /// Adds whatever else the module has.
    pub init: Option<Initializer>,
}

impl ModuleDef {
    /// For `..ModuleDef::EMPTY`.
    pub const EMPTY: ModuleDef = ModuleDef { name: "", doc: "", members: &[], classes: &[], init: None };

    /// Fills a new module.
    pub fn execute(&self, t: &Thread, module: Gc<Module>) -> Result<()> {
        module.dict.set_name(t, name!(t, "__doc__"), docstring(t, self.doc))?;
        for member in self.members.iter().copied().flatten() {
            module.dict.set_str(t, member.python_name(), member.unbound(t, module.into())?)?;
        }
        for class in self.classes {
            module.dict.set_str(t, class.split_name().1, class.get(t).into())?;
        }
        self.init.map_or(Ok(()), |init| init(t, module))
    }
}
