import threading


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except (TypeError, ValueError, LookupError, BufferError) as error:
        return type(error).__name__, str(error)


for source in 3, [1, 2], range(3), memoryview(b"abcd")[::-2], -1, [256], "a", 1.5:
    print(attempt(bytes, source), attempt(bytearray, source))
print(b"\x01\x02\x03".hex(":", 2), b"\x01\x02\x03".hex(":", -2), bytes.fromhex("01 ff"), attempt(bytes.fromhex, "0g"))

data = bytearray(b"0123456789")
data[2:4] = b"abcde"
del data[:3]
del data[::-4]
data[::3] = b"XYZ"
data.insert(-1, 33)
data += data[:]
data *= 2
print(data, data.pop(), attempt(data.append, 256), attempt(data.__setitem__, slice(None, None, 2), b"x"))

# What has been read from a bytearray does not follow later writes.
data = bytearray(b"abcdef")
data[1:] = data
data.extend(memoryview(data)[:2].tobytes())
data.reverse()
print(data, bytearray(b"'"))

data = bytearray(range(12))
with memoryview(data) as view:
    view[1:3] = view[:2]
    view[-1] = 99
    print(attempt(data.append, 1), view[::-5].tolist(), view == bytes(data), attempt(view.__setitem__, 0, 256))
    with view.cast("B", [3, 4]) as grid:
        print(grid.tolist(), grid[1, 2], grid.strides, grid.tobytes("F"), attempt(grid.__getitem__, (3, 0)))
data.append(1)
print(attempt(len, view), len(data), hash(memoryview(b"ab")) == hash(b"ab"), memoryview(bytes(8)).cast("d").tolist())


class Exporter:
    def __buffer__(self, flags):
        return memoryview(b"lent")

    def __release_buffer__(self, view):
        print("released")


print(b"-".join([Exporter(), b"x"]))


def fill():
    for _ in range(2000):
        shared.extend(b"ab")
        assert shared.startswith(b"ab")


shared = bytearray()
workers = [threading.Thread(target=fill) for _ in range(4)]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
print(shared == b"ab" * 8000)
