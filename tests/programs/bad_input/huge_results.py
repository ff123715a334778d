"""Results far larger than the objects that they are made from, when the system refuses the memory."""

import codecs
import csv
import gc
import io
import json
import pickle
import re
import resource
import struct
import types

piece = "x" * 1_000_000
data = piece.encode()
many = [piece] * 10_000


def fill(stream, chunk):
    while True:
        stream.write(chunk)


class Fresh:
    def __reduce__(self):
        return list, (), None, (data + b"!" for _ in many)


class Repeating(pickle.Pickler):
    def persistent_id(self, obj):
        return piece if obj is None else None


OPERATIONS = {
    "repr": lambda: repr(many),
    "repr of a dict": lambda: repr(dict(enumerate(many))),
    "repr of a namespace": lambda: repr(types.SimpleNamespace(**{f"a{n}": piece for n in range(10_000)})),
    "json": lambda: json.dumps(many),
    "json indent": lambda: json.dumps([[0] * 10_000], indent=piece),
    "join": lambda: "".join(many),
    "format": lambda: ("{0}" * 10_000).format(piece),
    "width": lambda: format(1, "2000000000"),
    "precision": lambda: format(0.5, ".2000000000f"),
    "percent": lambda: "%s" * 10_000 % tuple(many),
    "percent of bytes": lambda: b"%s" * 10_000 % ((data,) * 10_000),
    "replace": lambda: piece.replace("x", piece),
    "expandtabs": lambda: ("\t" * 10_000).expandtabs(1_000_000),
    "translate": lambda: piece.translate({ord("x"): piece}),
    "sub": lambda: re.sub("x", piece, piece),
    "pickle": lambda: pickle.dumps(Fresh()),
    "pickle to a file": lambda: Repeating(io.BytesIO(), 0).dump([None] * 10_000),
    "encode": lambda: codecs.charmap_encode(piece, "strict", {ord("x"): data}),
    "decode": lambda: codecs.charmap_decode(data, "strict", {ord("x"): piece}),
    "StringIO": lambda: fill(io.StringIO(), piece),
    "BytesIO": lambda: fill(io.BytesIO(), data),
    "csv": lambda: csv.writer(io.StringIO()).writerow(many[:700]),
    "struct": lambda: struct.pack("2000000000x"),
}

with open("/proc/self/statm") as status:
    in_use = int(status.read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + (96 << 20), resource.getrlimit(resource.RLIMIT_AS)[1]))

for name, operation in OPERATIONS.items():
    try:
        operation()
    except MemoryError:
        print(name, "raises MemoryError")
    gc.collect()

del many[1:]
print("the list is no longer taken to be inside its own repr:", len(repr(many)))
