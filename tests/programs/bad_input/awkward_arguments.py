"""Builtin methods and functions return or raise, whatever they are given."""

import array
import binascii
import cmath
import collections
import inspect
import io
import itertools
import random
import re
import struct
import unicodedata
import warnings

warnings.simplefilter("ignore")
containers = []


def watched(container):
    containers.append(container)
    return container


class Vandal:
    """Empties the containers of the call in progress whenever it is looked at."""

    def __index__(self, *_):
        for container in containers:
            container.clear()
        return 1

    __eq__ = __lt__ = __hash__ = __call__ = __index__


CONSTANTS = [0, -1, 3, 2**63 - 1, -(2**63), 2**64, float("nan"), float("inf"), None, "", "é\ud800", b"", b"a\xff", (), int]
ARGUMENTS = [lambda value=value: value for value in CONSTANTS] + [
    Vandal,
    lambda: watched([Vandal(), Vandal()]),
    lambda: watched(bytearray(b"ab")),
    lambda: slice(Vandal(), None, -(2**63)),
]
RECEIVERS = [
    lambda: 1.5,
    lambda: "aé b",
    lambda: b"a b",
    lambda: range(-(2**63), 2**63 - 1, 2**62),
    lambda: memoryview(bytearray(8))[::-2],
    lambda: watched(bytearray(b"a b")),
    lambda: watched([1, Vandal(), 3]),
    lambda: watched({2: 2, Vandal(): 3}),
    lambda: watched({2, Vandal()}),
    lambda: watched(array.array("i", [1, 2])),
    lambda: watched(collections.deque([1, Vandal(), 3])),
    lambda: re.compile("(a)|(b)?"),
    lambda: io.StringIO("aé\nb"),
    lambda: io.TextIOWrapper.__new__(io.TextIOWrapper),
    lambda: struct.Struct.__new__(struct.Struct),
    lambda: binascii,
    lambda: cmath,
    lambda: itertools,
    lambda: unicodedata,
]


def parameters(receiver, name):
    try:
        return list(inspect.signature(getattr(receiver, name)).parameters)
    except Exception:
        return ["key", "default", "start"]


chooser = random.Random(1)
outcomes = set()
for make in RECEIVERS:
    for name in sorted(set(dir(make())) - {"__class__", "__loader__"}):
        keys = [*parameters(make(), name), "é\ud800"]
        for count, by_keyword in [(0, 0), *[(1, 0), (2, 0)] * 4, (3, 0), (3, 0), (1, 1), (1, 1), (2, 1), (2, 2), (3, 2)]:
            containers.clear()
            receiver, arguments = make(), [argument() for argument in chooser.choices(ARGUMENTS, k=count)]
            keywords = {chooser.choice(keys): arguments.pop() for _ in range(by_keyword)}
            try:
                getattr(receiver, name)(*arguments, **keywords)
                outcomes.add("returned")
            except SystemError as error:
                print(name, error)
            except Exception:
                outcomes.add("raised")
print(sorted(outcomes))
