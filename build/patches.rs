//! Edits to the copy of CPython's library that we build from.

enum Edit {
    Replace(&'static str, &'static str),
    /// Removes everything from the start of the first text to the end of the second.
    Cut(&'static str, &'static str),
}
use Edit::{Cut, Replace};

const PATCHES: &[(&str, Edit)] = &[
    // The copy was adapted to RustPython. These restore CPython's behaviour.
    ("_compat_pickle.py", Cut("# NOTE: RUSTPYTHON exceptions", "(\"JitError\",)\n\n")),
    ("io.py", Replace("open_code, BytesIO,", "open_code, FileIO, BytesIO,")),
    ("io.py", Cut("# XXX: RUSTPYTHON; FileIO", "FileIO = None\n")),
    ("io.py", Cut("if FileIO is not None:", "\n    ")),
    ("json/decoder.py", Cut("    # RUSTPYTHON SPECIFIC", "return cls(msg, doc, pos)\n\n")),
    ("platform.py", Cut("# XXX: RUSTPYTHON support", "else:\n            ")),
    ("site.py", Replace("'RustPython' # XXX: RUSTPYTHON; for site-packages", "'Python'")),
    ("site.py", Cut("    # XXX: RUSTPYTHON", "\n")),
    ("site.py", Replace("/lib/rustpython", "/lib/python")),
    ("sysconfig/__init__.py", Replace("'RustPython'  # XXX: RUSTPYTHON; For site-packages", "'Python'")),
    ("unittest/__init__.py", Cut("\n\n\n# XXX: RUSTPYTHON", "return test_item\n\n")),
    ("platform.py", Replace("name = 'CPython'", "name = sys.implementation.name")),
    // Start-up has done what it needs of this, so importing the module must leave `sys.path` and `builtins` alone.
    ("site.py", Cut("# Prevent extending of sys.path", "    main()\n")),
    // One module describes the build on every platform.
    (
        "sysconfig/__init__.py",
        Replace("f'_sysconfigdata_{sys.abiflags}_{sys.platform}_{multiarch}'", "'_sysconfigdata'"),
    ),
    // CPython's native `timezone` cannot load a pickle that carries the slots of this one.
    (
        "_pydatetime.py",
        Replace(
            "def __getinitargs__(self):",
            "def __getstate__(self):\n        return None\n\n    def __getinitargs__(self):",
        ),
    ),
    // `traceback` asks for a mere parse when it tries a keyword in place of a name.
    ("codeop.py", Replace("symbol, incomplete_input=False)", "symbol, incomplete_input=False, flags=flags)")),
    // There is no `fork`.
    ("multiprocessing/context.py", Cut("        'fork': ForkContext(),", "\n")),
    ("multiprocessing/context.py", Cut("        'forkserver': ForkServerContext(),", "\n")),
    // There is no shared memory to clean up.
    ("multiprocessing/resource_tracker.py", Cut("    import _posixshmem", "\n")),
    ("multiprocessing/resource_tracker.py", Cut("    _CLEANUP_FUNCS['shared_memory']", "\n")),
    // There is no OpenSSL, so these have a module of their own.
    ("hashlib.py", Replace("from _hashlib import pbkdf2_hmac", "from _kdf import pbkdf2_hmac")),
    ("hashlib.py", Replace("from _hashlib import scrypt", "from _kdf import scrypt")),
    // Only `warn` is native, and it hands back what it does not settle.
    (
        "warnings.py",
        Replace(
            "# Module initialization\n",
            "_warn_in_full = warn\ntry:\n    from _warnings import warn\nexcept ImportError:\n    pass\n\n",
        ),
    ),
    // Another thread may be looping over the list (python/cpython#79366).
    (
        "logging/__init__.py",
        Replace(
            "self.handlers.remove(hdlr)",
            "remaining = self.handlers.copy()\n                remaining.remove(hdlr)\n                self.handlers = remaining",
        ),
    ),
];

/// Fails unless each patch for `path` matches in exactly one place.
pub fn apply(path: &str, source: &mut String) -> Result<(), String> {
    for (_, edit) in PATCHES.iter().filter(|patch| patch.0 == path) {
        let (first, last, replacement) = match *edit {
            Replace(old, new) => (old, old, new),
            Cut(first, last) => (first, last, ""),
        };
        let start = source.find(first).filter(|&start| source.rfind(first) == Some(start));
        let range = start.and_then(|start| Some(start..start + source[start..].find(last)? + last.len()));
        source.replace_range(
            range.ok_or_else(|| format!("{path}: the patch of {first:?} does not match once"))?,
            replacement,
        );
    }
    Ok(())
}
