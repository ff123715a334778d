//! Compiles CPython's pure library and our own `lib/` folder, and writes the table that `src/library.rs` includes.

#[path = "../src/bytecode/mod.rs"]
pub mod bytecode;
#[path = "../src/compile/mod.rs"]
pub mod compile;
mod patches;

use std::collections::BTreeMap;
use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, thread};

use compile::{Mode, Options};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// Modules that need a GUI or native code that we lack, or that are not CPython's.
const LEFT_OUT: [&str; 15] = [
    "_dummy_os",
    "_dummy_thread",
    "_opcode_metadata",
    "_pycodecs",
    "ctypes",
    "dummy_threading",
    "ensurepip",
    "idlelib",
    "pydoc_data",
    "sqlite3",
    "test",
    "tkinter",
    "turtle",
    "turtledemo",
    "venv",
];
/// The parts of CPython's own prompt that `pydoc` and `pdb` import. The rest is left out.
const PROMPT_PARTS: [&str; 5] = ["__init__", "pager", "trace", "types", "utils"];
const DEFLATE_LEVEL: u8 = 6;

struct Module {
    name: String,
    path: String,
    source: String,
}

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=lib");
    if env::var("OPT_LEVEL")? == "0" {
        println!("cargo::rustc-cfg=unoptimized");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut modules = BTreeMap::new();
    for mut module in read_folder(Path::new(rustpython_pylib::LIB_PATH), "", &LEFT_OUT)? {
        patches::apply(&module.path, &mut module.source)?;
        modules.insert(module.name.clone(), module);
    }
    modules.extend(read_folder(Path::new("lib"), "", &[])?.into_iter().map(|module| (module.name.clone(), module)));

    let cache = open_cache(&out)?;
    let modules: Vec<_> = modules.into_values().collect();
    // Kept together, so that searching them touches one page of the binary and not one for each module.
    let names: String = modules.iter().map(|module| &*module.name).collect();
    let share = modules.len().div_ceil(thread::available_parallelism()?.get());
    let rows = thread::scope(|scope| {
        let build_all =
            |modules: &[Module]| modules.iter().map(|it| build(it, &names, &cache)).collect::<Result<String>>();
        let workers: Vec<_> = modules.chunks(share).map(|modules| scope.spawn(move || build_all(modules))).collect();
        workers
            .into_iter()
            .map(|worker| worker.join().expect("the compiler does not panic"))
            .collect::<Result<String>>()
    })?;
    Ok(fs::write(out.join("modules.rs"), format!("{{ static NAMES: &str = {names:?}; [\n{rows}] }}\n"))?)
}

/// The modules under `root/folder`, where `folder` is empty or ends with a slash.
fn read_folder(root: &Path, folder: &str, left_out: &[&str]) -> Result<Vec<Module>> {
    let mut modules = Vec::new();
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let path = format!("{folder}{}", entry.file_name().display());
        let stem = path.trim_end_matches(".py");
        if left_out.contains(&stem) || stem.strip_prefix("_pyrepl/").is_some_and(|part| !PROMPT_PARTS.contains(&part)) {
            continue;
        } else if entry.file_type()?.is_dir() {
            modules.extend(read_folder(root, &format!("{path}/"), left_out)?);
        } else if stem != path {
            let name = stem.trim_end_matches("/__init__").replace('/', ".");
            modules.push(Module { name, source: fs::read_to_string(entry.path())?, path });
        }
    }
    Ok(modules)
}

/// The folder of compiled modules, emptied if another build of the compiler filled it.
fn open_cache(out: &Path) -> Result<PathBuf> {
    let (cache, stamp) = (out.join("modules"), out.join("compiler"));
    let compiler = fingerprint(fs::read(env::current_exe()?)?);
    if cache.exists() && fs::read_to_string(&stamp).ok().as_ref() != Some(&compiler) {
        fs::remove_dir_all(&cache)?;
    }
    fs::create_dir_all(&cache)?;
    fs::write(stamp, compiler)?;
    Ok(cache)
}

fn fingerprint(contents: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    contents.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Compiles `module` unless the cache has it, and returns its row of the table.
fn build(Module { name, path, source }: &Module, names: &str, cache: &Path) -> Result<String> {
    let key = format!("{name}-{}", fingerprint(source));
    let (code, deflated) = (format!("{key}.code"), format!("{key}.source"));
    if !cache.join(&deflated).exists() {
        let compiled = compile::compile(source, Options::new(Mode::Exec))
            .map_err(|error| format!("{path}:{}:{}: {}", error.line, error.column, error.message))?;
        fs::write(cache.join(&code), compiled.unit.encode())?;
        // The rename makes the entry appear whole, even if the build is interrupted.
        let partial = cache.join(&key);
        fs::write(&partial, miniz_oxide::deflate::compress_to_vec(source.as_bytes(), DEFLATE_LEVEL))?;
        fs::rename(partial, cache.join(&deflated))?;
    }
    let include = |file| format!(r#"include_bytes!(concat!(env!("OUT_DIR"), "/modules/{file}"))"#);
    let (is_package, code, deflated) = (path.ends_with("/__init__.py"), include(code), include(deflated));
    let name = format!("NAMES.split_at({}).1.split_at({}).0", names.find(name).unwrap_or_default(), name.len());
    Ok(format!("Module {{ name: {name}, is_package: {is_package}, code: {code}, deflated_source: {deflated} }},\n"))
}
