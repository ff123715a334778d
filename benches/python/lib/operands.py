"""What the statements of `operations.py` work on. Threads share all of it, and no statement changes it."""
from __future__ import annotations

import collections
import contextlib
import dataclasses
import datetime
import enum
import functools
import json
import pickle
import re
from collections.abc import Coroutine, Iterator
from decimal import Decimal
from typing import Any


class Plain:
    def __init__(self) -> None:
        self.x = 1

    def __eq__(self, other: object) -> bool:
        return True

    def __add__(self, other: Plain) -> Plain:
        return self

    def __getitem__(self, index: int) -> int:
        return index

    def __call__(self) -> None: ...
    def __enter__(self) -> None: ...
    def __exit__(self, *error: object) -> None: ...


class Empty: ...


class Refused(Exception):
    def __init__(self, code: int) -> None:
        super().__init__(f"refused with {code}")
        self.code = code


@dataclasses.dataclass
class Item:
    name: str
    price: float = 1.0


class Colour(enum.Enum):
    RED = 1
    BLUE = 2


Pair = collections.namedtuple("Pair", "left right")


def keyed(a: int, b: int = 2, *, c: int = 3) -> int:
    return a


def forward(*args: int, **kwargs: int) -> int:
    return keyed(*args, **kwargs)


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def count(n: int) -> Iterator[int]:
    for i in range(n):
        yield i


def delegate(depth: int) -> Iterator[int]:
    yield from delegate(depth - 1) if depth else count(100)


async def nest(depth: int) -> int:
    return await nest(depth - 1) if depth else 0


def drive(coroutine: Coroutine) -> None:
    try:
        coroutine.send(None)
    except StopIteration:
        pass


@contextlib.contextmanager
def managed() -> Iterator[None]:
    yield


def fail(depth: int) -> Any:
    if depth:
        return fail(depth - 1)
    raise ValueError(depth)


def grow(n: int) -> str:
    text = ""
    for _ in range(n):
        text += "ab"
    return text


@functools.singledispatch
def describe(value: object) -> str:
    return "object"


cached, bound = functools.lru_cache(keyed), functools.partial(keyed, 1, c=2)
plain, empty, pair, item = Plain(), Empty(), Pair(1, 2), Item("lamp", 2.5)
seven, ratio, big, huge = 7, 2.675, 7**40, 7**4000

numbers, words = [i * 7919 % 1000 for i in range(1000)], [f"w{i * 31 % 997}" for i in range(1000)]
few, ordered, couples, floats = numbers[1:6], sorted(numbers), list(zip(numbers, words)), [i / 7 for i in numbers]
items = [Item(name, price) for name, price in zip(words, floats)]
table, small, grid = dict(zip(words, numbers)), {"a": 1, "b": 2, "c": 3}, dict.fromkeys((i, i) for i in range(99))
members, evens, trio = set(numbers), set(range(0, 2000, 2)), {1, 2, 3}

word, padded, line = words[3], "  Some Words  ", " ".join(words[:20])
page = "\n".join([line] * 100)
accented = page.replace("w1", "é€")
packet, blob, utf8 = line.encode(), page.encode(), accented.encode()
pattern, address = re.compile(r"w(\d+)"), re.compile(r"(?P<user>[\w.]+)@(?P<host>[a-z]+(?:\.[a-z]+)+)$", re.IGNORECASE)

record = {"id": 1, "tags": words[:5], "price": 2.5}
records = [{"id": i, "tags": words[i:i + 5], "price": i / 4} for i in range(200)]
encoded, encoded_records = json.dumps(record), json.dumps(records)
pickled, pickled_records, pickled_items = (pickle.dumps(value, 5) for value in (record, records, items))

money, rate, cent = Decimal("19.99"), Decimal("0.075"), Decimal("0.01")
prices = [Decimal(i) / 100 for i in numbers]
day, later = datetime.datetime(2020, 1, 2), datetime.datetime(2024, 5, 6, 7, 8, tzinfo=datetime.timezone.utc)
