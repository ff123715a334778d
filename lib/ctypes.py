"""C's numeric types, for their sizes and the way that they wrap. No C library can be loaded."""

from _ctypes import _SimpleCData, sizeof  # noqa: F401


def _define(name: str, format: str) -> type:
    return type(name, (_SimpleCData,), {"_type_": format, "__module__": __name__})


c_bool = _define("c_bool", "?")
c_float = _define("c_float", "f")
c_double = _define("c_double", "d")
c_byte = c_int8 = _define("c_byte", "b")
c_ubyte = c_uint8 = _define("c_ubyte", "B")
c_short = c_int16 = _define("c_short", "h")
c_ushort = c_uint16 = _define("c_ushort", "H")
c_int = c_int32 = _define("c_int", "i")
c_uint = c_uint32 = _define("c_uint", "I")
c_long = c_longlong = c_int64 = c_ssize_t = _define("c_long", "l")
c_ulong = c_ulonglong = c_uint64 = c_size_t = _define("c_ulong", "L")
c_void_p = _define("c_void_p", "P")


def CDLL(name: str | None, *args: object, **kwargs: object) -> None:
    """Raise OSError, as for any library that cannot be loaded."""
    raise OSError(f"cannot load {name!r}: ophion cannot call C code")


def __getattr__(name: str) -> None:
    raise AttributeError(f"module 'ctypes' has no attribute {name!r}: ophion has only its numeric types")
