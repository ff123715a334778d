//! The parts of `sys` that never change.

use std::collections::BTreeSet;
use std::env::consts::{ARCH, OS};

use super::{namespace, submodule};
use crate::builtins::int::max_str_digits;
use crate::builtins::record::record;
use crate::library;
use crate::modules::host::Host;
use crate::modules::{ALL, import};
use crate::ops::native::prelude::*;

pub const COPYRIGHT: &str =
    "Copyright (c) the ophion authors.\nIts library: Copyright (c) 2001 Python Software Foundation.";
/// `platform` parses this, and expects CPython's shape.
pub const VERSION: &str = concat!("3.14.0 free-threading build (ophion-", env!("CARGO_PKG_VERSION"), ") [Rust]");
const LANGUAGE_VERSION: [i64; 3] = [3, 14, 0];

record! {
    /// A version, as a named tuple.
    static VERSION_INFO = "sys.version_info" [major, minor, micro, releaselevel, serial], sealed true;
    /// The options of the command line.
    static FLAGS = "sys.flags" [
        debug, inspect, interactive, optimize, dont_write_bytecode, no_user_site, no_site, ignore_environment, verbose,
        bytes_warning, quiet, hash_randomization, isolated, dev_mode, utf8_mode, warn_default_encoding, safe_path,
        int_max_str_digits
    ], hidden [gil, thread_inherit_context, context_aware_warnings], sealed true;
    /// The precision and the range of float.
    static FLOAT_INFO = "sys.float_info" [
        max, max_exp, max_10_exp, min, min_exp, min_10_exp, dig, mant_dig, epsilon, radix, rounds
    ], sealed true;
    /// How int is stored, and the limits on turning one into text.
    static INT_INFO = "sys.int_info" [
        bits_per_digit, sizeof_digit, default_max_str_digits, str_digits_check_threshold
    ], sealed true;
    /// The parameters of hashing.
    static HASH_INFO = "sys.hash_info" [
        width, modulus, inf, nan, imag, algorithm, hash_bits, seed_bits, cutoff
    ], sealed true;
    /// How threads are implemented.
    static THREAD_INFO = "sys.thread_info" [name, lock, version], sealed true;
}

/// The values of Rust expressions of any types, as a slice.
macro_rules! values {
    ($t:ident: $($item:expr),+ $(,)?) => { &[$($item.into_value($t)?),+] };
}

functions! { pub CONSTANTS:
    const fn version(t) -> &'static str { VERSION }
    const fn version_info(t) -> Result<Value> { version_record(t, LANGUAGE_VERSION) }
    const fn hexversion(t) -> i64 { hex_version(LANGUAGE_VERSION) }
    const fn implementation(t) -> Result<Value> { describe_implementation(t) }
    const fn copyright(t) -> &'static str { COPYRIGHT }
    const fn api_version(t) -> i64 { 0 }
    const fn abiflags(t) -> &'static str { "t" }
    const fn platform(t) -> &'static str { if OS == "macos" { "darwin" } else { OS } }
    const fn byteorder(t) -> &'static str { if cfg!(target_endian = "little") { "little" } else { "big" } }
    const fn maxsize(t) -> i64 { i64::MAX }
    const fn maxunicode(t) -> u32 { char::MAX.into() }
    const fn float_repr_style(t) -> &'static str { "short" }
    const fn prefix(t) -> &'static str { import::PREFIX }
    const fn exec_prefix(t) -> &'static str { import::PREFIX }
    const fn base_prefix(t) -> &'static str { import::PREFIX }
    const fn base_exec_prefix(t) -> &'static str { import::PREFIX }
    const fn platlibdir(t) -> &'static str { "lib" }
    const fn _stdlib_dir(t) -> &'static str { import::LIBRARY_PATH }
    const fn _framework(t) -> &'static str { "" }
    const fn _home(t) -> () {}
    const fn _git(t) -> (&'static str, &'static str, &'static str) { ("ophion", "", "") }
    const fn pycache_prefix(t) -> () {}
    const fn dont_write_bytecode(t) -> bool { true }
    const fn flags(t) -> Result<Value> { flag_record(t) }
    const fn builtin_module_names(t) -> Gc<Tuple> { sorted_names(t, ALL.iter().map(|def| def.name)) }

    const fn stdlib_module_names(t) -> Result<Value> {
        let embedded = library::modules().iter().map(|module| module.name).filter(|name| !name.contains('.'));
        let names = sorted_names(t, embedded.chain(ALL.iter().map(|def| def.name)));
        ops::call(t, classes::FROZEN_SET.get(t).into(), &[names.into()])
    }

    const fn float_info(t) -> Result<Value> {
        Ok(FLOAT_INFO.make(t, values![t:
            f64::MAX, f64::MAX_EXP, f64::MAX_10_EXP, f64::MIN_POSITIVE, f64::MIN_EXP, f64::MIN_10_EXP, f64::DIGITS,
            f64::MANTISSA_DIGITS, f64::EPSILON, f64::RADIX, 1
        ]))
    }

    const fn int_info(t) -> Result<Value> { Ok(INT_INFO.make(t, values![t: 64, 8, 4300, 640])) }
    const fn thread_info(t) -> Result<Value> { Ok(THREAD_INFO.make(t, values![t: "pthread", (), ()])) }

    const fn hash_info(t) -> Result<Value> {
        Ok(HASH_INFO.make(t, values![t: 64, (1_i64 << 61) - 1, 314_159, 0, 1_000_003, "siphash13", 64, 128, 0]))
    }

    const fn _jit(t) -> Result<Value> { submodule(t, &JIT) }

    /// -1: nothing overrides os.cpu_count().
    fn _get_cpu_count_config(t) -> i64 { -1 }
    /// False: there is no global interpreter lock.
    fn _is_gil_enabled(t) -> bool { false }
    /// The encoding that str.encode() defaults to.
    fn getdefaultencoding(t) -> &'static str { "utf-8" }
    /// The encoding of file names.
    fn getfilesystemencoding(t) -> &'static str { "utf-8" }
    /// The error handler for file names.
    fn getfilesystemencodeerrors(t) -> &'static str { "surrogateescape" }
    /// False: no debugger can attach from another process.
    fn is_remote_debug_enabled(t) -> bool { false }
}

static JIT: ModuleDef = ModuleDef {
    name: "sys._jit",
    doc: "Whether Python code runs as machine code.",
    members: &[JIT_FUNCTIONS],
    ..ModuleDef::EMPTY
};

functions! { JIT_FUNCTIONS:
    fn is_available(t) -> bool { false }
    fn is_enabled(t) -> bool { false }
    fn is_active(t) -> bool { false }
}

fn sorted_names(t: &Thread, names: impl Iterator<Item = &'static str>) -> Gc<Tuple> {
    Values::collect(t, BTreeSet::from_iter(names).into_iter().map(|name| Str::new(t, name).into())).into_tuple()
}

fn version_record(t: &Thread, [major, minor, micro]: [i64; 3]) -> Result<Value> {
    Ok(VERSION_INFO.make(t, values![t: major, minor, micro, "final", 0]))
}

fn hex_version([major, minor, micro]: [i64; 3]) -> i64 {
    major << 24 | minor << 16 | micro << 8 | 0xf0
}

fn describe_implementation(t: &Thread) -> Result<Value> {
    let version = [env!("CARGO_PKG_VERSION_MAJOR"), env!("CARGO_PKG_VERSION_MINOR"), env!("CARGO_PKG_VERSION_PATCH")]
        .map(|part| part.parse().expect("Cargo's versions are numbers"));
    let attributes = [
        ("name", "ophion".into_value(t)?),
        ("cache_tag", "ophion-314".into_value(t)?),
        ("version", version_record(t, version)?),
        ("hexversion", Value::small(hex_version(version))),
        ("_multiarch", format!("{ARCH}-{OS}-gnu").into_value(t)?),
        ("supports_isolated_interpreters", Value::FALSE),
    ];
    namespace(t, attributes)
}

fn flag_record(t: &Thread) -> Result<Value> {
    let it = &Host::of(t).settings;
    let (bit, has) = (u8::from, |option| it.implementation_option(option).is_some());
    Ok(FLAGS.make(
        t,
        values![t:
            0, bit(it.inspect), bit(it.inspect), it.optimize, 1, bit(it.no_user_site), bit(it.no_site),
            bit(it.ignore_environment), it.verbose, it.bytes_warning, bit(it.quiet), bit(!it.fixed_hashes),
            bit(it.isolated), has("dev"), 1, bit(has("warn_default_encoding")), it.safe_path, max_str_digits(t), 0, 1, 1
        ],
    ))
}
