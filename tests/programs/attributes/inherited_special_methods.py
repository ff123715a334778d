"""An operation that skips a special method that a class only inherits notices as soon as the class overrides it."""

import warnings


def check(base, make, name, replacement, operation):
    class Parent(base):
        pass

    class Child(Parent):
        pass

    def run():
        return [operation(subject) for _ in range(5)][-1]

    subject = make(Child)
    before = run()
    setattr(Parent, name, replacement)
    during = run()
    delattr(Parent, name)
    print(base.__name__, name, before, during, run())


def plain(cls):
    return cls()


def store(subject):
    subject[0] = 9
    return list(subject.values() if isinstance(subject, dict) else subject)


def assign(subject):
    setattr(subject, "x", vars(subject).get("x", 0) + 1)
    return subject.x


def unpack(subject):
    first, second = subject
    return second


check(object, plain, "__bool__", lambda self: False, lambda it: "yes" if it else "no")
check(object, plain, "__len__", lambda self: 0, lambda it: not it)
check(object, plain, "__eq__", lambda self, other: True, lambda it: (it == 1, None == it, it != "a", it in ["a"]))
check(object, plain, "__ne__", lambda self, other: "odd", lambda it: it != it)
check(object, plain, "__hash__", lambda self: 7, lambda it: hash(it) == 7)
check(object, plain, "__getattribute__", lambda self, name: int, lambda it: (getattr(it, "x", None), isinstance(it, int)))
check(object, plain, "__setattr__", lambda self, name, value: None, assign)
for base, content in (list, [1, 2]), (tuple, [1, 2]), (dict, {0: 1, 1: 2}):
    def filled(cls):
        return cls(content)

    check(base, filled, "__len__", lambda self: 0, lambda it: (len(it), bool(it)))
    check(base, filled, "__getitem__", lambda self, key: "own", lambda it: it[0])
    check(base, filled, "__contains__", lambda self, key: False, lambda it: 1 in it)
    check(base, filled, "__iter__", lambda self: iter("ab"), lambda it: ([x for x in it], unpack(it), [*it]))
    if base is not tuple:
        check(base, filled, "__setitem__", lambda self, key, value: self.clear(), store if base is dict else len)
check(type, lambda cls: cls("A", (), {}), "__instancecheck__", lambda cls, it: True, lambda it: isinstance(1, it))


class Anonymous(list):
    __eq__, __ne__ = object.__eq__, object.__ne__


print([(Anonymous() == [], Anonymous() == ()) for _ in range(3)])


class Alias:
    def __hash__(self):
        return hash("name")

    def __eq__(self, other):
        return other == "name"


with warnings.catch_warnings(action="ignore"):
    Odd = type("Odd", (), {Alias(): "found"})
Heir = type("Heir", (Odd,), {})
print([(Odd.name, Odd().name, Heir().name, hasattr(Heir, "other")) for _ in range(5)][-1])


class Made(int):
    __new__ = int.__new__


def make():
    return Made()


print([make() for _ in range(5)])
Made.__new__ = repr
print(make())


class Rewired:
    def __new__(cls, change):
        if change:
            cls.__init__ = lambda self, change: print("new __init__")
        return super().__new__(cls)


for change in False, False, False, False, True:
    Rewired(change)
