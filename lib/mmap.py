"""Files as mutable sequences of bytes. Nothing is mapped: each access is a read or a write of the file."""

import io
import operator
import os
import resource
import stat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Buffer, Iterator
    from typing import Any, Self

error = OSError
PAGESIZE = ALLOCATIONGRANULARITY = resource.getpagesize()
ACCESS_DEFAULT, ACCESS_READ, ACCESS_WRITE, ACCESS_COPY = range(4)
PROT_READ, PROT_WRITE, PROT_EXEC = 1, 2, 4
MAP_SHARED, MAP_PRIVATE, MAP_ANONYMOUS, MAP_ANON = 1, 2, 32, 32

# The most that a search reads at once. It starts with less, since what it seeks is often near.
_MAX_WINDOW = 1 << 20


class mmap:
    """So many bytes of an open file, or all of it if length is 0. With -1 for the file, they are new zeros."""

    # A file, or the bytes themselves if no file is to see changes.
    _store: io.FileIO | bytearray | None = None

    def __new__(
        cls,
        fileno: int,
        length: int,
        flags: int = MAP_SHARED,
        prot: int = PROT_READ | PROT_WRITE,
        access: int = ACCESS_DEFAULT,
        offset: int = 0,
        *,
        trackfd: bool = True,
    ) -> Self:
        if operator.index(length) < 0 or operator.index(offset) < 0:
            raise OverflowError(f"memory mapped {'length' if length < 0 else 'offset'} must be positive")
        if access not in range(4):
            raise ValueError("mmap invalid access parameter.")
        if access != ACCESS_DEFAULT and (flags, prot) != (MAP_SHARED, PROT_READ | PROT_WRITE):
            raise ValueError("mmap can't specify both access and flags, prot.")
        if access == ACCESS_DEFAULT:
            access = ACCESS_READ if not prot & PROT_WRITE else ACCESS_COPY if flags & MAP_PRIVATE else ACCESS_WRITE
        self = super().__new__(cls)
        self._open(fileno, length, access, offset)
        return self

    def _open(self, fileno: int, length: int, access: int, offset: int) -> None:
        self._access, self._offset, self._position = access, offset, 0
        self._snapshot: bytes | None = None
        if fileno == -1:
            self._store, self._length = bytearray(length), length
            return
        status = os.fstat(fileno)
        if stat.S_ISREG(status.st_mode):
            if not length and offset >= status.st_size:
                raise ValueError("mmap offset is greater than file size" if offset else "cannot mmap an empty file")
            if offset + length > status.st_size:
                raise ValueError("mmap length is greater than file size")
        self._length = length or status.st_size - offset
        self._store = io.FileIO(os.dup(fileno), "r+" if access == ACCESS_WRITE else "r")
        if access == ACCESS_COPY:
            with self._store:
                self._store = bytearray(self._load(0, self._length))

    def _live(self) -> io.FileIO | bytearray:
        if self._store is None:
            raise ValueError("mmap closed or invalid")
        return self._store

    def _load(self, start: int, stop: int) -> bytes:
        store, stop = self._live(), min(stop, self._length)
        if isinstance(store, bytearray):
            return bytes(store[start:stop])
        data = b""
        while (at := start + len(data)) < stop:
            if not (more := os.pread(store.fileno(), stop - at, self._offset + at)):
                raise OSError("the mapped file has shrunk")
            data += more
        return data

    def _save(self, start: int, data: bytes) -> None:
        store, self._snapshot = self._live(), None
        if self._access == ACCESS_READ:
            raise TypeError("mmap can't modify a readonly memory map.")
        if not 0 <= start <= self._length - len(data):
            raise ValueError("data out of range")
        if isinstance(store, bytearray):
            store[start : start + len(data)] = data
            return
        done = 0
        while done < len(data):
            done += os.pwrite(store.fileno(), data[done:], self._offset + start + done)

    def __len__(self) -> int:
        self._live()
        return self._length

    def _index(self, index: int) -> int:
        if not -len(self) <= (index := operator.index(index)) < self._length:
            raise IndexError("mmap index out of range")
        return index % self._length

    def _span(self, part: slice) -> tuple[range, int, int]:
        """The indices that a slice picks, and the bounds of the bytes among which they lie."""
        picked = range(len(self))[part]
        low, high = sorted((picked[0], picked[-1])) if picked else (0, -1)
        return picked, low, high + 1

    def __getitem__(self, key: int | slice) -> Any:
        if not isinstance(key, slice):
            at = self._index(key)
            return self._load(at, at + 1)[0]
        picked, start, stop = self._span(key)
        return self._load(start, stop)[:: picked.step]

    def __setitem__(self, key: int | slice, value: Any) -> None:
        if not isinstance(key, slice):
            return self._save(self._index(key), bytes([value]))
        (picked, start, stop), data = self._span(key), bytes(memoryview(value))
        if len(data) != len(picked):
            raise IndexError("mmap slice assignment is wrong size")
        whole = bytearray(data if picked.step == 1 else self._load(start, stop))
        whole[:: picked.step] = data
        self._save(start, bytes(whole))

    def __iter__(self) -> Iterator[bytes]:
        return (self._load(at, at + 1) for at in range(len(self)))

    def __buffer__(self, flags: int, /) -> memoryview:
        """The bytes of a file are lent as a read-only copy, which is kept until this object next writes."""
        if isinstance(store := self._live(), bytearray):
            return memoryview(store).toreadonly() if self._access == ACCESS_READ else memoryview(store)
        self._snapshot = snapshot = self._snapshot or self._load(0, self._length)
        return memoryview(snapshot)

    def __enter__(self) -> Self:
        self._live()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        store, self._store, self._snapshot = self._store, None, None
        if isinstance(store, io.FileIO):
            store.close()

    __del__ = close

    @property
    def closed(self) -> bool:
        return self._store is None

    def read(self, n: int | None = None, /) -> bytes:
        data = self._load(self._position, self._length if n is None or n < 0 else self._position + n)
        self._position += len(data)
        return data

    def read_byte(self) -> int:
        if not (data := self.read(1)):
            raise ValueError("read byte out of range")
        return data[0]

    def readline(self) -> bytes:
        end = self.find(b"\n")
        return self.read(None if end < 0 else end + 1 - self._position)

    def write(self, data: Buffer, /) -> int:
        data = bytes(memoryview(data))
        self._save(self._position, data)
        self._position += len(data)
        return len(data)

    def write_byte(self, byte: int, /) -> None:
        self.write(bytes([byte]))

    def _search(self, sought: Buffer, start: int | None, end: int | None, is_forward: bool) -> int:
        sought, window = bytes(memoryview(sought)), 256
        start, end, _ = slice(self._position if start is None else start, end).indices(len(self))
        while end - start >= len(sought):
            size = min(window + len(sought), end - start)
            first = start if is_forward else end - size
            data = self._load(first, first + size)
            if (at := data.find(sought) if is_forward else data.rfind(sought)) >= 0:
                return first + at
            start, end = (start + window, end) if is_forward else (start, end - window)
            window = min(window * 4, _MAX_WINDOW)
        return -1

    def find(self, sub: Buffer, start: int | None = None, end: int | None = None, /) -> int:
        return self._search(sub, start, end, True)

    def rfind(self, sub: Buffer, start: int | None = None, end: int | None = None, /) -> int:
        return self._search(sub, start, end, False)

    def move(self, dest: int, src: int, count: int, /) -> None:
        if min(dest, src, count) < 0 or max(dest, src) + count > len(self):
            raise ValueError("source, destination, or count out of range")
        self._save(dest, self._load(src, src + count))

    def seek(self, pos: int, whence: int = os.SEEK_SET, /) -> int:
        if whence not in range(3):
            raise ValueError("unknown seek type")
        position = operator.index(pos) + (0, self._position, len(self))[whence]
        if not 0 <= position <= self._length:
            raise ValueError("seek out of range")
        self._position = position
        return position

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        self._live()
        return self._position

    def size(self) -> int:
        """The length of the whole file."""
        store = self._live()
        return len(store) if isinstance(store, bytearray) else os.fstat(store.fileno()).st_size

    def resize(self, newsize: int, /) -> None:
        store = self._live()
        if self._access != ACCESS_WRITE:
            raise TypeError("mmap can't resize a readonly or copy-on-write memory map.")
        if newsize < 0:
            raise ValueError("new size out of range")
        if isinstance(store, bytearray):
            store.resize(newsize)
        else:
            store.truncate(self._offset + newsize)
        self._length, self._snapshot = newsize, None

    def flush(self, offset: int = 0, size: int = 0, /) -> None:
        """Wait until the changes are on the disk."""
        if isinstance(store := self._live(), io.FileIO) and self._access == ACCESS_WRITE:
            os.fdatasync(store)
