"""Numbers of C's sizes."""

import operator
import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _SimpleCData:
    """A value as C would hold it. _type_ is its format character in the struct module."""

    _type_: str

    def __init__(self, value: Any = 0, /) -> None:
        self.value = value

    @property
    def value(self) -> Any:
        return struct.unpack(self._type_, self._bytes)[0]

    @value.setter
    def value(self, value: Any) -> None:
        if self._type_ in "fd?":
            self._bytes = struct.pack(self._type_, value)
        else:
            self._bytes = struct.pack(self._type_.upper(), operator.index(value) % (1 << 8 * sizeof(self)))

    def __buffer__(self, flags: int, /) -> memoryview:
        return memoryview(self._bytes)

    def __bool__(self) -> bool:
        return any(self._bytes)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.value!r})"


def sizeof(subject: _SimpleCData | type[_SimpleCData], /) -> int:
    """The size in bytes of a C type, or of a value of one."""
    if not hasattr(subject, "_type_"):
        raise TypeError("this type has no size")
    return struct.calcsize(subject._type_)
