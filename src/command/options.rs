//! The command line, and the environment variables that add to it.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use lexopt::prelude::*;

use crate::modules::host::Settings;
use crate::object::Config;

pub const USAGE: &str = "usage: ophion [option] ... [-c code | -m module | file | -] [argument] ...";
pub const HELP: &str = "\
What to run:
  file            a script, or a folder or a zip archive with a __main__.py
  -c code         the code
  -m module       the module, as a script
  -               standard input; the default, with a prompt if it is a terminal

Options:
  -i              give a prompt after the program ends
  -q              print no banner before the prompt
  -u              do not buffer standard output and standard error
  -O              drop assert statements; -OO drops docstrings too
  -W filter       add a warning filter: action:message:category:module:line
  -E              ignore the PYTHON* environment variables
  -P              keep the script's folder off sys.path
  -I              isolate: -E and -P
  -S              ignore the active virtual environment
  -B, -s, -b, -v  accepted for CPython's sake, and reported in sys.flags
  -X stats        print the interpreter's counters at exit
  -X nospecialize never specialize an instruction
  -X gcstress[=N] collect at every Nth safepoint, and check the heap
  -X int_max_str_digits=N
                  limit the digits of an int as text; 0 for no limit
  -V, --version   print the version
  -h, --help      print this help

Environment:
  PYTHONPATH      folders to search for modules, separated by ':'
  PYTHONHASHSEED  a number that fixes the hashes of str and bytes
  PYTHONWARNINGS  filters as for -W, separated by ','
  PYTHONIOENCODING
                  encoding:errors for the standard streams; the default is UTF-8
  PYTHONUNBUFFERED, PYTHONOPTIMIZE, PYTHONINSPECT, PYTHONSAFEPATH
                  as -u, -O, -i and -P
  PYTHONDEVMODE, PYTHONINTMAXSTRDIGITS
                  as -X dev, which shows every warning, and -X int_max_str_digits
  VIRTUAL_ENV     a virtual environment whose pure-Python packages can be imported";

pub enum Request {
    Help,
    Version,
    Run(Box<Invocation>),
}

pub enum Program {
    Code(OsString),
    Module(OsString),
    Script(PathBuf),
    StandardInput,
}

pub struct Invocation {
    pub program: Program,
    pub settings: Settings,
    pub config: Config,
    pub hash_seed: Option<u32>,
    pub max_str_digits: Option<u32>,
}

type Result<T> = std::result::Result<T, lexopt::Error>;

pub fn parse() -> Result<Request> {
    let mut parser = lexopt::Parser::from_env();
    parser.set_short_equals(false);
    let mut settings = Settings { original_arguments: env::args_os().collect(), ..Settings::default() };
    let (program, name) = loop {
        match parser.next()? {
            Some(Short('h' | '?') | Long("help")) => return Ok(Request::Help),
            Some(Short('V') | Long("version")) => return Ok(Request::Version),
            Some(Short('c')) => break (Program::Code(parser.value()?), "-c".into()),
            Some(Short('m')) => break (Program::Module(parser.value()?), "-m".into()),
            Some(Value(name)) if name == "-" => break (Program::StandardInput, name),
            Some(Value(name)) => break (Program::Script(name.clone().into()), name),
            None => break (Program::StandardInput, "".into()),
            Some(Short('W')) => settings.warning_options.push(parser.value()?.string()?),
            Some(Short('X')) => settings.implementation_options.push(parser.value()?.string()?),
            Some(Short('O')) => settings.optimize = settings.optimize.saturating_add(1),
            Some(Short('b')) => settings.bytes_warning = settings.bytes_warning.saturating_add(1),
            Some(Short('v')) => settings.verbose = settings.verbose.saturating_add(1),
            Some(Short('u')) => settings.unbuffered = true,
            Some(Short('i')) => settings.inspect = true,
            Some(Short('I')) => settings.isolated = true,
            Some(Short('E')) => settings.ignore_environment = true,
            Some(Short('P')) => settings.safe_path = true,
            Some(Short('S')) => settings.no_site = true,
            Some(Short('s')) => settings.no_user_site = true,
            Some(Short('q')) => settings.quiet = true,
            Some(Short('B')) => {}
            Some(other) => return Err(other.unexpected()),
        }
    };
    settings.arguments = std::iter::once(name).chain(parser.raw_args()?).collect();
    complete(program, settings).map(|invocation| Request::Run(Box::new(invocation)))
}

/// Adds what the environment says, and what the options imply.
fn complete(program: Program, mut settings: Settings) -> Result<Invocation> {
    let ignores_environment = settings.ignore_environment || settings.isolated;
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty() && !ignores_environment);
    let is_on = |name| variable(name).is_some_and(|value| value != "0");
    settings.ignore_environment = ignores_environment;
    settings.no_user_site |= settings.isolated;
    settings.safe_path |= settings.isolated || variable("PYTHONSAFEPATH").is_some();
    settings.unbuffered |= is_on("PYTHONUNBUFFERED");
    settings.inspect |= is_on("PYTHONINSPECT");
    settings.optimize = settings.optimize.max(variable("PYTHONOPTIMIZE").map_or(0, |level| level.parse().unwrap_or(1)));
    settings.executable = env::current_exe().unwrap_or_default().into();
    if let Some(filters) = variable("PYTHONWARNINGS") {
        settings.warning_options.splice(..0, filters.string()?.split(',').map(str::to_owned));
    }
    settings.implementation_options.extend(variable("PYTHONDEVMODE").map(|_| "dev".to_owned()));
    if settings.implementation_option("dev").is_some() {
        settings.warning_options.insert(0, "default".into());
    }
    settings.search_path.extend(program.folder().filter(|_| !settings.safe_path).map(OsString::from));
    let folders = variable("PYTHONPATH");
    settings.search_path.extend(folders.iter().flat_map(env::split_paths).map(|folder| absolute(&folder).into()));

    let number = |name: &str, text: &str| {
        text.parse::<u32>().map_err(|_| format!("{name} must be a number from 0 to {}, not '{text}'", u32::MAX))
    };
    let hash_seed = variable("PYTHONHASHSEED").filter(|seed| seed != "random");
    let hash_seed = hash_seed.map(|seed| number("PYTHONHASHSEED", &seed.to_string_lossy())).transpose()?;
    settings.fixed_hashes = hash_seed == Some(0);
    let collector_stress = match settings.implementation_option("gcstress") {
        None => 0,
        Some("") => 1,
        Some(period) => number("-X gcstress", period)?,
    };
    let inherited_digits = variable("PYTHONINTMAXSTRDIGITS").map(|digits| digits.to_string_lossy().into_owned());
    let max_str_digits = settings.implementation_option("int_max_str_digits").or(inherited_digits.as_deref());
    let max_str_digits = max_str_digits.map(|digits| number("-X int_max_str_digits", digits)).transpose()?;
    let config = Config {
        specialize: settings.implementation_option("nospecialize").is_none(),
        collector_stress,
        ..Config::default()
    };
    Ok(Invocation { program, settings, config, hash_seed, max_str_digits })
}

pub fn absolute(path: &Path) -> PathBuf {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

impl Program {
    /// The first entry of `sys.path`.
    fn folder(&self) -> Option<PathBuf> {
        match self {
            Program::Code(_) | Program::StandardInput => Some(PathBuf::new()),
            Program::Module(_) => env::current_dir().ok(),
            Program::Script(path) => {
                let path = path.canonicalize().unwrap_or_else(|_| absolute(path));
                Some(path.parent().unwrap_or(&path).to_owned())
            }
        }
    }
}
