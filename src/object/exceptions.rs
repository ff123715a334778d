//! The builtin exception classes, with their bases and slots. Their methods are attached by `builtins`.

#![allow(non_upper_case_globals, reason = "they carry their Python names")]

pub use super::classes::BASE_EXCEPTION as BaseException;
use super::{ClassDef, ClassFlags};

macro_rules! exceptions {
    ($($name:ident($($base:ident),+) $([$($slot:literal),+])?;)*) => {
        $(pub static $name: ClassDef =
            ClassDef::new(stringify!($name)).bases(&[$(&$base),+])$(.slots(&[$($slot),+]))?.flag(ClassFlags::BASE);)*

        pub static ALL: &[&ClassDef] = &[&BaseException, $(&$name),*];
    };
}

exceptions! {
    BaseExceptionGroup(BaseException) ["message", "exceptions", "_listing"];
    GeneratorExit(BaseException);
    KeyboardInterrupt(BaseException);
    SystemExit(BaseException) ["code"];
    Exception(BaseException);
    ExceptionGroup(BaseExceptionGroup, Exception);
    ArithmeticError(Exception);
    FloatingPointError(ArithmeticError);
    OverflowError(ArithmeticError);
    ZeroDivisionError(ArithmeticError);
    AssertionError(Exception);
    AttributeError(Exception) ["name", "obj"];
    BufferError(Exception);
    EOFError(Exception);
    ImportError(Exception) ["msg", "name", "path", "name_from"];
    ModuleNotFoundError(ImportError);
    LookupError(Exception);
    IndexError(LookupError);
    KeyError(LookupError);
    MemoryError(Exception);
    NameError(Exception) ["name"];
    UnboundLocalError(NameError);
    OSError(Exception) ["errno", "strerror", "filename", "filename2", "characters_written"];
    BlockingIOError(OSError);
    ChildProcessError(OSError);
    ConnectionError(OSError);
    BrokenPipeError(ConnectionError);
    ConnectionAbortedError(ConnectionError);
    ConnectionRefusedError(ConnectionError);
    ConnectionResetError(ConnectionError);
    FileExistsError(OSError);
    FileNotFoundError(OSError);
    InterruptedError(OSError);
    IsADirectoryError(OSError);
    NotADirectoryError(OSError);
    PermissionError(OSError);
    ProcessLookupError(OSError);
    TimeoutError(OSError);
    ReferenceError(Exception);
    RuntimeError(Exception);
    NotImplementedError(RuntimeError);
    PythonFinalizationError(RuntimeError);
    RecursionError(RuntimeError);
    StopAsyncIteration(Exception);
    StopIteration(Exception) ["value"];
    SyntaxError(Exception) ["msg", "filename", "lineno", "offset", "text", "end_lineno", "end_offset", "print_file_and_line", "_metadata"];
    IndentationError(SyntaxError);
    TabError(IndentationError);
    _IncompleteInputError(SyntaxError);
    SystemError(Exception);
    TypeError(Exception);
    ValueError(Exception);
    UnicodeError(ValueError);
    UnicodeDecodeError(UnicodeError) ["encoding", "object", "start", "end", "reason"];
    UnicodeEncodeError(UnicodeError) ["encoding", "object", "start", "end", "reason"];
    UnicodeTranslateError(UnicodeError) ["encoding", "object", "start", "end", "reason"];
    Warning(Exception);
    BytesWarning(Warning);
    DeprecationWarning(Warning);
    EncodingWarning(Warning);
    FutureWarning(Warning);
    ImportWarning(Warning);
    PendingDeprecationWarning(Warning);
    ResourceWarning(Warning);
    RuntimeWarning(Warning);
    SyntaxWarning(Warning);
    UnicodeWarning(Warning);
    UserWarning(Warning);
}
