"""What `mechanisms.rs` runs."""
import collections
import math
import queue
import threading
from collections.abc import Callable

UNROLLED = 10


class Point:
    SCALE = 3

    def __init__(self) -> None:
        self.x = 1

    def method(self) -> None: ...

    @staticmethod
    def static() -> None: ...

    @property
    def width(self) -> int:
        return 1

    @width.setter
    def width(self, value: int) -> None: ...


class Slotted:
    __slots__ = ("x",)


class Rows(list): ...


class Constant:
    def __get__(self, instance: object, owner: type) -> int:
        return 1


class Described:
    x = Constant()


class Lenient:
    def __getattr__(self, name: str) -> int:
        return 1


class Hooked:
    def __getattribute__(self, name: str) -> int:
        return 1


def with_x(instance: object) -> object:
    instance.x = 1
    return instance


def unsplit() -> object:
    instance = type("Unsplit", (), {})()
    instance.__dict__ = {"w": 0, "x": 1}
    return instance


def four_shapes() -> list[object]:
    return [type("Shape", (Point,), {})() for _ in range(4)]


# Each instruction, with a statement that should become it, and the objects that `o` is in turn.
SITES = {
    "LOAD_GLOBAL_MODULE": ("v = UNROLLED", [None]),
    "LOAD_GLOBAL_BUILTIN": ("v = len", [None]),
    "LOAD_ATTR_MODULE": ("v = o.pi", [math]),
    "LOAD_ATTR_INSTANCE_VALUE": ("v = o.x", [Point()]),
    "LOAD_ATTR_SLOT": ("v = o.x", [with_x(Slotted())]),
    "LOAD_ATTR_WITH_HINT": ("v = o.x", [unsplit()]),
    "LOAD_ATTR_WITH_DICT_OFFSET": ("v = o.x", [with_x(Rows())]),
    "LOAD_ATTR_CLASS": ("v = o.SCALE", [Point]),
    "LOAD_ATTR_NONDESCRIPTOR": ("v = o.SCALE", [Point()]),
    "LOAD_ATTR_PROPERTY": ("v = o.width", [Point()]),
    "LOAD_ATTR_DESCRIPTOR": ("v = o.x", [Described()]),
    "LOAD_ATTR_GETATTR": ("v = o.x", [Lenient()]),
    "LOAD_ATTR_GETATTRIBUTE": ("v = o.x", [Hooked()]),
    "LOAD_ATTR_TUPLE_ITEM": ("v = o.x", [collections.namedtuple("Pair", "x y")(1, 2)]),
    "LOAD_ATTR_NATIVE": ("v = o.start", [range(3)]),
    "LOAD_ATTR_POLYMORPHIC": ("v = o.x", four_shapes()),
    "LOAD_METHOD_DIRECT": ("o.method()", [Point()]),
    "LOAD_METHOD_WRAPPED": ("o.static()", [Point()]),
    "LOAD_METHOD_CLASS": ("o.static()", [Point]),
    "LOAD_METHOD_MODULE": ("o.fabs(1.0)", [math]),
    "LOAD_METHOD_POLYMORPHIC": ("o.method()", four_shapes()),
    "STORE_ATTR_INSTANCE_VALUE": ("o.x = 1", [Point()]),
    "STORE_ATTR_SLOT": ("o.x = 1", [Slotted()]),
    "STORE_ATTR_WITH_HINT": ("o.x = 1", [unsplit()]),
    "STORE_ATTR_WITH_DICT_OFFSET": ("o.x = 1", [with_x(Rows())]),
    "STORE_ATTR_INTERCEPTED": ("o.width = 1", [Point()]),
    "STORE_ATTR_POLYMORPHIC": ("o.x = 1", four_shapes()),
}

# Kept so that their sites can be inspected afterwards.
REPEATERS: dict[str, Callable[[int], None]] = {}


def repeater(instruction: str) -> Callable[[int], None]:
    """A function, named after the instruction, that runs its statement about `n` times."""
    statement, objects = SITES[instruction]
    body = "; ".join([statement] * UNROLLED)
    scope = {"objects": objects * (100 // len(objects)), "UNROLLED": UNROLLED}
    exec(f"def {instruction}(n):\n for _ in range(0, n, {100 * UNROLLED}):\n  for o in objects: {body}", scope)
    return REPEATERS.setdefault(instruction, scope[instruction])


SHARED, CONTENDED = Point(), Point()


def shared_reads(n: int) -> None:
    for _ in range(n):
        SHARED.x


def private_stores(n: int) -> None:
    point = Point()
    for i in range(n):
        point.x = i


def contended_stores(n: int) -> None:
    for i in range(n):
        CONTENDED.x = i


def allocation(n: int) -> None:
    for _ in range(n):
        Point()


def produce(channel: queue.SimpleQueue, n: int) -> None:
    for _ in range(n):
        channel.put(Point())


def consume(channel: queue.SimpleQueue, n: int) -> None:
    for _ in range(n):
        channel.get().x += 1


class Plugin(Point): ...


PLUGIN, FINISHED = Plugin(), threading.Event()


def calls_under_change(n: int) -> None:
    for _ in range(n):
        PLUGIN.method()


def keep_changing() -> None:
    """Replaces the readers' method about 5,000 times a second."""
    while not FINISHED.wait(0.0001):
        Plugin.method = lambda self: None


class Family:
    def __init__(self, size: int) -> None:
        self.base = type("Base", (), {"method": lambda self: None})
        self.subclasses = [type("Derived", (self.base,), {}) for _ in range(size)]

    def tag(self) -> None:
        """A lookup gives each class the version tag that the next change has to clear."""
        for subclass in self.subclasses:
            subclass.method

    def modify(self) -> None:
        self.base.method = lambda self: None
