import abc
import copy
import types


def attempt(action, *arguments):
    try:
        print(action(*arguments))
    except Exception as error:
        print(type(error).__name__, error, getattr(error, "__notes__", ""))


class Slotted:
    __slots__ = ("b", "__hidden", "a")


print([name for name, value in vars(Slotted).items() if isinstance(value, types.MemberDescriptorType)])
for namespace in [{"__slots__": [1]}, {"__slots__": ["a b"]}, {"__slots__": "x", "x": 1}, {"__qualname__": 1}]:
    attempt(type, "C", (), namespace)
for bases in [(int, str), (bool,), (object, Slotted), (Slotted, Slotted)]:
    attempt(type, "C", bases, {})
attempt(type, "C", (tuple,), {"__slots__": "x"})
attempt(Slotted, 1)
attempt(object.__new__, list)


class Failing:
    def __set_name__(self, owner, name):
        raise ValueError(name)


attempt(type, "C", (), {"field": Failing()})

namespace = {"x": 1}
Made = type("Made", (), namespace)
namespace["x"] = 2
print(Made.x, Made.__module__, Made.__doc__, sorted(vars(Made)))


class Shape(abc.ABC):
    @abc.abstractmethod
    def area(self): ...

    @property
    @abc.abstractmethod
    def name(self): ...


attempt(Shape)
print(isinstance(Made(), Shape), Shape.register(Made), isinstance(Made(), Shape))

slotted = Slotted()
slotted.a = [1]
print(slotted.__reduce_ex__(2)[1:], copy.copy(slotted).a is slotted.a)
attempt(copy.copy, (x for x in ()))
attempt(setattr, slotted, "__class__", Made)
attempt(setattr, 1, "__class__", bool)


class Endless:
    __bases__ = property(lambda self: (self, self))


try:
    issubclass(Endless(), int)
except RecursionError:
    print("endless bases")


class Forgetful(type):
    def mro(cls):
        return [object]


try:
    Forgetful("C", (), {})
except TypeError:
    print("not in its own MRO")
print(type(object.__getstate__).__name__, type(object.__init__).__name__)
attempt(setattr, property(), "fget", None)
