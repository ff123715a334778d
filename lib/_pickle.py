"""Fast pickling. The loops are in _pickle_engine, which calls the private functions here for its rare cases."""

import _compat_pickle
import codecs
import copyreg
import sys
from _operator import index

import _pickle_engine as _engine
from _pickle_engine import PickleError, PicklingError, UnpicklingError, dump, dumps, load, loads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

    _Callback = Callable[["PickleBuffer"], object] | None
    _Buffers = Iterable[Any] | None

__all__ = [
    "PickleBuffer",
    "PickleError",
    "Pickler",
    "PicklingError",
    "Unpickler",
    "UnpicklingError",
    "dump",
    "dumps",
    "load",
    "loads",
]

_MISSING = object()
_registry: Any = copyreg


class PickleBuffer:
    """A buffer that protocol 5 may pass out of band."""

    __module__ = "pickle"
    __slots__ = ("__weakref__", "_view")

    def __init__(self, buffer: Any, /) -> None:
        self._view: memoryview | None = memoryview(buffer)

    def __buffer__(self, flags: int, /) -> memoryview:
        if self._view is None:
            raise ValueError("operation forbidden on released PickleBuffer object")
        return memoryview(self._view)

    def raw(self) -> memoryview:
        """Return a flat view of the bytes, which must be contiguous."""
        with self.__buffer__(0) as view:
            if not view.contiguous:
                raise BufferError("cannot extract raw buffer from non-contiguous buffer")
            return view.cast("B")

    def release(self) -> None:
        """Let go of the buffer."""
        view, self._view = self._view, None
        if view is not None:
            view.release()


def _memo_entries(memo: Any, proxy: Any, article: str) -> Any:
    if not isinstance(memo, (proxy, dict)):
        wanted = f"{article} {proxy.__name__} object or dict"
        raise TypeError(f"'memo' attribute must be {wanted}, not {type(memo).__name__}")
    return memo.copy()


def _refuse_deletion(_: object) -> None:
    raise TypeError("attribute deletion is not supported")


class _Exclusive:
    """What a pickler and an unpickler share: each does one job at a time."""

    __is_busy = False

    def _check_idle(self) -> None:
        if self.__is_busy:
            raise RuntimeError(f"{type(self).__name__} object is already used")

    def _run(self, job: Any, *arguments: object) -> Any:
        self._check_idle()
        self.__is_busy = True
        try:
            return job(self, *arguments)
        finally:
            self.__is_busy = False


class Pickler(_Exclusive):
    """Writes pickles to a binary file."""

    fast = 0
    __write: Any = None

    def __init__(
        self, file: Any, protocol: int | None = None, fix_imports: bool = True, buffer_callback: _Callback = None
    ) -> None:
        self._check_idle()
        chosen = _engine.choose_protocol(protocol, buffer_callback)
        self.__options = (chosen, bool(fix_imports), buffer_callback)
        self.__memo = _engine.PicklerMemoProxy()
        self.__write = _engine.writer_of(file)
        self.bin = int(chosen > 0)

    def dump(self, obj: object, /) -> None:
        """Write the pickle of an object."""
        if self.__write is None:
            raise PicklingError(f"Pickler.__init__() was not called by {type(self).__name__}.__init__()")
        persistent_id: Any = self.persistent_id
        if getattr(persistent_id, "__func__", None) is Pickler.persistent_id:
            persistent_id = None
        memo = None if self.fast else self.__memo
        self.__write(self._run(_engine.encode, obj, self.__write, memo, persistent_id, *self.__options))

    def persistent_id(self, obj: object, /) -> Any:
        """Return what stands for an object that is kept outside the pickle, or None."""

    def clear_memo(self) -> None:
        """Forget which objects have been written."""
        self.__memo.clear()

    def __set_memo(self, memo: Any) -> None:
        entries = _memo_entries(memo, _engine.PicklerMemoProxy, "a").values()
        if not all(isinstance(entry, tuple) and len(entry) == 2 for entry in entries):
            raise TypeError("'memo' values must be 2-item tuples")
        self.__memo = _engine.PicklerMemoProxy()
        for entry in entries:
            self.__memo._put(*entry)

    memo = property(lambda self: self.__memo, __set_memo, _refuse_deletion)


class Unpickler(_Exclusive):
    """Reads pickles from a binary file."""

    __methods: tuple[Any, ...] = ()
    _protocol = 0

    def __init__(
        self,
        file: Any,
        *,
        fix_imports: bool = True,
        encoding: str = "ASCII",
        errors: str = "strict",
        buffers: _Buffers = None,
    ) -> None:
        self._check_idle()
        methods = _engine.readers_of(file)
        self._configure(fix_imports, encoding, errors, buffers)
        self.__memo = _engine.UnpicklerMemoProxy()
        self.__methods = methods

    def _configure(self, fix_imports: bool, encoding: str, errors: str, buffers: _Buffers) -> None:
        self.__fix_imports = fix_imports
        self.__encoding = encoding
        self.__errors = errors
        self.__buffers = None if buffers is None else iter(buffers)

    def load(self) -> Any:
        """Read the next object."""
        if not self.__methods:
            raise UnpicklingError(f"Unpickler.__init__() was not called by {type(self).__name__}.__init__()")
        return self._run(_engine.decode, self.__memo, *self.__methods)

    def persistent_load(self, pid: Any, /) -> Any:
        """Return the object that a persistent ID stands for."""
        raise UnpicklingError(
            "A load persistent id instruction was encountered, but no persistent_load function was specified."
        )

    def find_class(self, module_name: str, global_name: str, /) -> Any:
        """Import a module and return one of its objects."""
        sys.audit("pickle.find_class", module_name, global_name)
        if self._protocol < 3 and self.__fix_imports:
            module_name, global_name = _rename(
                module_name, global_name, _compat_pickle.NAME_MAPPING, _compat_pickle.IMPORT_MAPPING
            )
        module = _import(module_name)
        if self._protocol < 4 or "." not in global_name:
            return getattr(module, global_name)
        try:
            return _follow(module, global_name)
        except AttributeError:
            raise AttributeError(f"Can't resolve path {global_name!r} on module {module_name!r}")

    def __set_memo(self, memo: Any) -> None:
        entries = _memo_entries(memo, _engine.UnpicklerMemoProxy, "an")
        if not all(isinstance(key, int) for key in entries):
            raise TypeError("memo key must be integers")
        if any(key < 0 for key in entries):
            raise ValueError("memo key must be positive integers.")
        self.__memo = _engine.UnpicklerMemoProxy()
        for key in sorted(entries):
            self.__memo._put(key, entries[key])

    memo = property(lambda self: self.__memo, __set_memo, _refuse_deletion)

    def _load_global(self, module: bytes, name: bytes) -> Any:
        if not (module and name):
            raise UnpicklingError("pickle data was truncated")
        return self.find_class(module.decode(), name.decode())

    def _load_string(self, data: bytes) -> bytes | str:
        return data if self.__encoding == "bytes" else data.decode(self.__encoding, self.__errors)

    def _load_extension(self, code: int) -> Any:
        if code <= 0:
            raise UnpicklingError("EXT specifies code <= 0")
        found = _registry._extension_cache.get(code, _MISSING)
        if found is _MISSING:
            if code not in _registry._inverted_registry:
                raise ValueError(f"unregistered extension code {code}")
            found = _registry._extension_cache[code] = self.find_class(*_registry._inverted_registry[code])
        return found

    def _next_buffer(self) -> Any:
        if self.__buffers is None:
            raise UnpicklingError("pickle stream refers to out-of-band data but no *buffers* argument was given")
        for buffer in self.__buffers:
            return buffer
        raise UnpicklingError("not enough out-of-band buffers")


def _unpickler(fix_imports: bool, encoding: str, errors: str, buffers: _Buffers) -> Unpickler:
    """One with no file, to deal with the rare opcodes that `load` or `loads` meets."""
    unpickler = object.__new__(Unpickler)
    unpickler._configure(fix_imports, encoding, errors, buffers)
    return unpickler


def _import(name: str) -> Any:
    __import__(name)
    return sys.modules[name]


def _follow(found: Any, path: str) -> Any:
    for name in path.split("."):
        found = getattr(found, name)
    return found


def _rename(module: str, name: str, names: dict[Any, Any], modules: dict[str, str]) -> Any:
    return names.get((module, name)) or (modules.get(module, module), name)


def _search_modules(obj: object, name: str) -> str:
    for module_name, module in sys.modules.copy().items():
        try:
            if module_name not in ("__main__", "__mp_main__") and module is not None and _follow(module, name) is obj:
                return module_name
        except AttributeError:
            continue
    return "__main__"


def _home(obj: Any, name: str) -> str:
    """The name of the module in which `name` leads to `obj`."""
    if "<locals>" in name.split("."):
        raise PicklingError(f"Can't pickle local object {obj!r}")
    module_name = getattr(obj, "__module__", None)
    if module_name is None:
        module_name = _search_modules(obj, name)
    try:
        module = _import(module_name)
    except (ImportError, ValueError, KeyError) as error:
        raise PicklingError(f"Can't pickle {obj!r}: {error}")
    try:
        found = _follow(module, name)
    except AttributeError:
        raise PicklingError(f"Can't pickle {obj!r}: it's not found as {module_name}.{name}")
    if found is not obj:
        raise PicklingError(f"Can't pickle {obj!r}: it's not the same object as {module_name}.{name}")
    return module_name


def _encode_identifier(name: str, kind: str, protocol: int) -> bytes:
    try:
        return name.encode("utf-8" if protocol == 3 else "ascii")
    except UnicodeEncodeError:
        raise PicklingError(f"can't pickle {kind} identifier {name!r} using pickle protocol {protocol}")


def _locate(obj: Any, name: Any, protocol: int, fix_imports: bool) -> bytes | tuple[object, object]:
    """An EXT instruction, the operands of STACK_GLOBAL, or the operand of GLOBAL and the attributes to follow."""
    if name is None:
        name = obj.__qualname__ if hasattr(obj, "__qualname__") else obj.__name__
    module = _home(obj, name)
    if protocol >= 2 and (code := _registry._extension_registry.get((module, name), _MISSING)) is not _MISSING:
        if not 0 < index(code) < 1 << 31:
            raise RuntimeError(f"extension code {code} is out of range")
        opcode, width = (b"\x82", 1) if code < 1 << 8 else (b"\x83", 2) if code < 1 << 16 else (b"\x84", 4)
        return opcode + int.to_bytes(code, width, "little")
    if protocol >= 4:
        return module, name
    name, *attributes = name.split(".")
    if protocol < 3 and fix_imports:
        module, name = _rename(module, name, _compat_pickle.REVERSE_NAME_MAPPING, _compat_pickle.REVERSE_IMPORT_MAPPING)
    lines = _encode_identifier(module, "module", protocol), _encode_identifier(name, "global", protocol)
    return b"\n".join(lines), attributes


def _type_name(obj: object) -> str:
    cls = type(obj)
    return cls.__qualname__ if cls.__module__ in ("builtins", "__main__") else f"{cls.__module__}.{cls.__qualname__}"


def _explain(error: BaseException, whole: object, role: str, key: tuple[object, ...]) -> None:
    error.add_note(" ".join(["when serializing", _type_name(whole), role, *map(repr, key)]))


def _check_new(obj: object, arguments: tuple[Any, ...]) -> None:
    if not arguments:
        raise PicklingError("__newobj__ expected at least 1 argument, got 0")
    cls = arguments[0]
    if not isinstance(cls, type):
        raise PicklingError(f"first argument to __newobj__() must be a class, not {_type_name(cls)}")
    if cls is not obj.__class__:
        raise PicklingError(f"first argument to __newobj__() must be {obj.__class__!r}, not {cls!r}")


def _bind_new(arguments: tuple[Any, ...], protocol: int) -> object:
    """Check the arguments of __newobj_ex__, and return a callable for it if the protocol has no opcode."""
    if len(arguments) != 3:
        raise PicklingError(f"__newobj_ex__ expected 3 arguments, got {len(arguments)}")
    expected = (("first", type, "class"), ("second", tuple, "tuple"), ("third", dict, "dict"))
    for argument, (ordinal, kind, noun) in zip(arguments, expected):
        if not isinstance(argument, kind):
            raise PicklingError(f"{ordinal} argument to __newobj_ex__() must be a {noun}, not {_type_name(argument)}")
    cls, positional, keywords = arguments
    return None if protocol >= 4 else _import("functools").partial(cls.__new__, cls, *positional, **keywords)


def _contiguous(buffer: PickleBuffer) -> memoryview:
    try:
        return buffer.raw()
    except BufferError:
        raise PicklingError("PickleBuffer can not be pickled when pointing to a non-contiguous buffer") from None


def _long_bytes(number: int) -> bytes:
    return number.to_bytes(number.bit_length() // 8 + 1, "little", signed=True)


_LINE_ESCAPES = {ord(char): f"\\u{ord(char):04x}" for char in "\\\0\n\r\x1a"}


def _escape(text: str) -> bytes:
    return text.translate(_LINE_ESCAPES).encode("raw-unicode-escape")


def _reduce_bytes(data: bytes) -> object:
    return (codecs.encode, (data.decode("latin1"), "latin1")) if data else (bytes, ())


def _reduce_bytearray(data: bytearray) -> object:
    return bytearray, ((bytes(data),) if data else ())


def _reduce_set(members: Iterable[object]) -> object:
    return type(members), (list(members),)


def _filled(line: bytes) -> bytes:
    if not line:
        raise UnpicklingError("pickle data was truncated")
    return line


def _parse_int(line: bytes) -> int:
    return line == b"01" if line in (b"00", b"01") else int(_filled(line))


def _parse_long(line: bytes) -> int:
    return int(_filled(line).removesuffix(b"L"))


def _parse_float(line: bytes) -> float:
    return float(_filled(line))


def _parse_index(line: bytes) -> int:
    if (key := int(_filled(line))) < 0:
        raise ValueError("negative PUT argument")
    return key


def _parse_string(line: bytes) -> object:
    if len(line) < 2 or line[0] != line[-1] or line[0] not in b"'\"":
        raise UnpicklingError("the STRING opcode argument must be quoted")
    return codecs.escape_decode(line[1:-1])[0]


def _parse_id(line: bytes) -> str:
    if not line.isascii():
        raise UnpicklingError("persistent IDs in protocol 0 must be ASCII strings")
    return line.decode()


def _read_only(buffer: Any) -> object:
    view = memoryview(buffer)
    return buffer if view.readonly else view.toreadonly()


def _instantiate(*operands: Any) -> object:
    if not operands:
        raise UnpicklingError("unpickling stack underflow")
    cls: Any = operands[0]
    if len(operands) == 1 and isinstance(cls, type) and not hasattr(cls, "__getinitargs__"):
        return operands[0].__new__(cls)
    return cls(*operands[1:])
