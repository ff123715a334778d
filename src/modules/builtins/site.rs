//! `exit`, `help` and the other conveniences that CPython gets by importing `site`, with that work put off until use.

use crate::ops::native::prelude::*;

traced! {
    struct Convenience {
        name: &'static str,
        real: Field<Option<Value>>,
    }
}

class! {
    static CONVENIENCE = "_sitebuiltins.Convenience" for Convenience, members [METHODS];
}

methods! { METHODS:
    fn __call__(t, this: Gc<Convenience>, ..arguments) -> Result<Value> { ops::call_with(t, this.real(t)?, arguments) }
    fn __repr__(t, this: Gc<Convenience>) -> Result<Gc<Str>> { ops::repr(t, this.real(t)?) }
}

pub fn objects(t: &Thread) -> [(&'static str, Value); 6] {
    ["exit", "quit", "help", "copyright", "credits", "license"]
        .map(|name| (name, t.new(Convenience { name, real: Field::default() }).into()))
}

impl Convenience {
    fn real(&self, t: &Thread) -> Result<Value> {
        if let Some(real) = self.real.get() {
            return Ok(real);
        }
        let (class, arguments): (_, &[&str]) = match self.name {
            "help" => ("_Helper", &[]),
            "copyright" => ("_Printer", &[self.name, crate::modules::sys::COPYRIGHT]),
            "credits" => ("_Printer", &[self.name, "ophion runs CPython's library, and parses with Ruff's parser."]),
            "license" => ("_Printer", &[self.name, concat!(env!("CARGO_PKG_LICENSE"), "; PSF-2.0 for the library")]),
            _ => ("Quitter", &[self.name, "Ctrl-D (i.e. EOF)"]),
        };
        let arguments = Values::collect(t, arguments.iter().map(|&text| Str::new(t, text).into()));
        let real = ops::call(t, ops::import_from(t, "_sitebuiltins", class)?, &arguments)?;
        Ok(self.real.get_or_init(|| real))
    }
}
