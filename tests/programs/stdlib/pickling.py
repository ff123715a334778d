import binascii
import collections
import io
import pickle


class Point:
    class Nested:
        __slots__ = ("z",)

    def __init__(self, x):
        self.x = x

    def __eq__(self, other):
        return self.x == other.x


print(pickle.Pickler.__module__)
samples = [
    [None, True, False, 0, 255, 256, 65536, -1, 2**31, -(2**63), 2**200, -(2**2100), 1.5, 1e300],
    ["", "a\n\\é\u20ac\ud800", b"", b"\xff\x00", bytearray(b"ab")],
    [(), (1,), (1, 2, 3, 4), {1}, frozenset([2]), {}, {1: 2}],
    [list(range(1001)), dict.fromkeys(range(1001))],
    [dict.fromkeys(range(1000))],
    [set(range(1000))],
    [str(n) * 3 for n in range(9000)] + [b"x" * 70000, "y" * 70000],
    [Point(1), Point.Nested, len, type(None), range(3), 2j],
    [collections.OrderedDict(a=1, b=2)],
    [collections.deque([1])],
]
for sample in samples:
    pickles = [pickle.dumps(sample, protocol) for protocol in range(6)]
    print([binascii.crc32(data) for data in pickles])
    assert all(pickle.loads(data) == sample == pickle.load(io.BytesIO(data)) for data in pickles)

loop = ([],)
loop[0].append(loop)
for protocol in range(6):
    copy = pickle.loads(pickle.dumps(loop, protocol))
    assert copy[0][0] is copy


class Writer(pickle.Pickler):
    def persistent_id(self, obj):
        return "seven" if obj == 7 else None

    def reducer_override(self, obj):
        return (str, ("reduced",)) if obj is ... else NotImplemented


class Reader(pickle.Unpickler):
    def persistent_load(self, pid):
        return pid.upper()


file = io.BytesIO()
writer, shared = Writer(file), [7, ...]
writer.dump(shared)
writer.dump(shared)
file.seek(0)
reader = Reader(file)
print(first := reader.load(), first is reader.load())


class Holder:
    dumps = pickle.dumps


print(pickle.loads(Holder().dumps(pickle.PickleBuffer(b"near"))))
buffers = []
data = pickle.dumps(pickle.PickleBuffer(b"far"), buffer_callback=buffers.append)
print(data, bytes(pickle.loads(data, buffers=buffers)))

for data in [b"", b"K", b".", b"(.", b"t.", b"h\x05.", b"\xff", b"\x8d" + b"\x7f" * 8, b"}(K\x01u."]:
    try:
        pickle.loads(data)
    except (pickle.UnpicklingError, EOFError) as error:
        print(type(error).__name__, error)

deep = []
for _ in range(300_000):
    deep = [deep]
try:
    pickle.dumps(deep)
except RecursionError:
    print("too deep")
