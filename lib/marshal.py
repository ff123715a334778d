"""Reads and writes plain values in CPython's marshal format. Code objects are refused: ophion's bytecode is its own."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, BinaryIO

version = 5

_SINGLETONS = {b"N": None, b"F": False, b"T": True, b".": ..., b"S": StopIteration}
_COLLECTIONS = {b"(": tuple, b"[": list, b"<": set, b">": frozenset}
_REFERENCED = 0x80
_DIGIT_BITS = 15
_MAX_DEPTH = 400


def _int32(number: int) -> bytes:
    return number.to_bytes(4, "little", signed=True)


def _encode(value: Any, depth: int) -> bytes:
    import struct

    if depth > _MAX_DEPTH:
        raise ValueError("object too deeply nested to marshal")
    kind = type(value)
    for tag, singleton in _SINGLETONS.items():
        if value is singleton:
            return tag
    for tag, collection in _COLLECTIONS.items():
        if kind is collection:
            return tag + _int32(len(value)) + b"".join([_encode(item, depth + 1) for item in value])
    if kind is int and value.bit_length() < 32:
        return b"i" + _int32(value)
    if kind is int:
        digits = [abs(value) >> at & (1 << _DIGIT_BITS) - 1 for at in range(0, value.bit_length(), _DIGIT_BITS)]
        return b"l" + struct.pack(f"<i{len(digits)}H", len(digits) * (1 if value > 0 else -1), *digits)
    if kind is float:
        return b"g" + struct.pack("<d", value)
    if kind is complex:
        return b"y" + struct.pack("<2d", value.real, value.imag)
    if kind is dict:
        return b"{" + b"".join([_encode(part, depth + 1) for item in value.items() for part in item]) + b"0"
    if kind is slice:
        return b":" + b"".join([_encode(part, depth + 1) for part in (value.start, value.stop, value.step)])
    if kind is not str and not hasattr(kind, "__buffer__"):
        raise ValueError("unmarshallable object")
    tag, data = (b"u", value.encode("utf-8", "surrogatepass")) if kind is str else (b"s", bytes(value))
    return tag + _int32(len(data)) + data


class _Reader:
    END = object()

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.referenced: list[object] = []

    def take(self, count: int) -> bytes:
        if count < 0:
            raise ValueError("bad marshal data (size out of range)")
        data = self.file.read(count)
        if len(data) < count:
            raise EOFError("marshal data too short")
        return data

    def int32(self) -> int:
        return int.from_bytes(self.take(4), "little", signed=True)

    def value(self) -> Any:
        code = self.take(1)[0]
        place = len(self.referenced)
        if code & _REFERENCED:
            self.referenced.append(None)
        value = self.contents(bytes([code & ~_REFERENCED]))
        if code & _REFERENCED:
            self.referenced[place] = value
        return value

    def contents(self, tag: bytes) -> object:
        import struct

        match tag:
            case _ if tag in _SINGLETONS:
                return _SINGLETONS[tag]
            case _ if tag in _COLLECTIONS:
                return _COLLECTIONS[tag]([self.value() for _ in range(self.int32())])
            case b")":
                return tuple([self.value() for _ in range(self.take(1)[0])])
            case b"{":
                return {key: self.value() for key in iter(self.value, self.END)}
            case b"0":
                return self.END
            case b":":
                return slice(self.value(), self.value(), self.value())
            case b"i":
                return self.int32()
            case b"l":
                count = self.int32()
                digits = struct.unpack(f"<{abs(count)}H", self.take(2 * abs(count)))
                return sum(digit << at * _DIGIT_BITS for at, digit in enumerate(digits)) * (1 if count > 0 else -1)
            case b"g":
                return struct.unpack("<d", self.take(8))[0]
            case b"y":
                return complex(*struct.unpack("<2d", self.take(16)))
            case b"s":
                return self.take(self.int32())
            case b"u" | b"t" | b"a" | b"A":
                return self.take(self.int32()).decode("utf-8", "surrogatepass")
            case b"z" | b"Z":
                return self.take(self.take(1)[0]).decode()
            case b"r" if 0 <= (place := self.int32()) < len(self.referenced):
                return self.referenced[place]
            case b"c":
                raise ValueError("cannot load a code object: ophion does not run CPython's bytecode")
        raise ValueError("bad marshal data (unknown type code)")


def dumps(value: object, version: int = version, /, *, allow_code: bool = True) -> bytes:
    return _encode(value, 0)


def dump(value: object, file: BinaryIO, version: int = version, /, *, allow_code: bool = True) -> None:
    file.write(dumps(value))


def load(file: BinaryIO, /, *, allow_code: bool = True) -> Any:
    return _Reader(file).value()


def loads(data: bytes, /, *, allow_code: bool = True) -> Any:
    import io

    return load(io.BytesIO(data))
