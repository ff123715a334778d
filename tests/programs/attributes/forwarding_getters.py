# A getter that only returns an attribute is answered with no frame, and nothing else may tell.
import traceback


class Inline:
    def __init__(self, x):
        self._x = x
        self._y = -x

    @property
    def x(self):
        return self._x

    @property
    def action(self):
        return self._action


class Slotted:
    __slots__ = ("_x",)
    x = property(lambda self: self._x)


def read(owner):
    return [owner.x for _ in range(50)][-1]


def show(owner):
    try:
        print(read(owner))
    except AttributeError as error:
        print(error, [frame.name for frame in traceback.extract_tb(error.__traceback__)])


inline, slotted = Inline(1), Slotted()
show(inline)
show(slotted)
slotted._x = 2
show(slotted)
inline._x = 3
show(inline)
del inline._x
show(inline)
Inline._x = 4
show(inline)
inline._x = 5
show(inline)
Inline._x = property(lambda self: 6)
show(inline)
del Inline._x
show(inline)
Inline.x.fget.__code__ = (lambda self: self._y).__code__
show(inline)
Inline.x.fget.__code__ = (lambda self, other=None: self._y).__code__
try:
    show(inline)
except TypeError as error:
    print(type(error).__name__)

inline._action = len
print([inline.action("abc") for _ in range(50)][-1])
