//! Python's library, compiled by the build script and embedded in the binary.

use std::sync::Arc;

use crate::bytecode::Unit;

#[derive(Debug)]
pub struct Module {
    pub name: &'static str,
    pub is_package: bool,
    code: &'static [u8],
    deflated_source: &'static [u8],
}

static MODULES: &[Module] = &include!(concat!(env!("OUT_DIR"), "/modules.rs"));

/// Every module, sorted by name.
pub fn modules() -> &'static [Module] {
    MODULES
}

pub fn find(name: &str) -> Option<&'static Module> {
    MODULES.binary_search_by_key(&name, |module| module.name).ok().map(|index| &MODULES[index])
}

impl Module {
    pub fn unit(&self) -> Arc<Unit> {
        Unit::decode(self.code)
    }

    pub fn source(&self) -> String {
        let bytes = miniz_oxide::inflate::decompress_to_vec(self.deflated_source).expect("the build deflated it");
        String::from_utf8(bytes).expect("the build read it as UTF-8")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::{Mode, Options, compile};

    #[test]
    fn all_of_the_code_keeps_the_promises_of_the_bytecode() {
        let verify =
            |module: &Module| module.unit().verify().err().map(|problem| format!("{}: {problem}", module.name));
        assert_eq!(modules().iter().filter_map(verify).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn decoding_gives_what_compiling_the_source_does() {
        for name in ["typing", "asyncio.tasks", "_pydecimal"] {
            let module = find(name).unwrap();
            assert!(module.unit() == compile(&module.source(), Options::new(Mode::Exec)).unwrap().unit, "{name}");
        }
    }

    #[test]
    fn modules_are_found_by_dotted_name() {
        let describe = |name| find(name).map(|module| (module.name, module.is_package));
        assert_eq!(describe("json"), Some(("json", true)));
        assert_eq!(describe("json.decoder"), Some(("json.decoder", false)));
        assert_eq!(describe("tkinter"), None);
    }

    #[test]
    fn no_module_speaks_of_another_runtime() {
        let mentions = |module: &&Module| module.source().to_lowercase().contains("rustpython");
        assert_eq!(modules().iter().find(mentions).map(|module| module.name), None);
    }
}
