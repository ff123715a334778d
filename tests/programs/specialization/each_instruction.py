"""A warm site becomes each specialized instruction, and gives the right result once its guards fail."""
import dis
import io
import re
import types


def form(function):
    listing = io.StringIO()
    dis.dis(function, adaptive=True, file=listing)
    return re.findall(r"\b(?:LOAD_ATTR|STORE_ATTR|LOAD_METHOD)\w*", listing.getvalue())[0]


def warm(source, *arguments):
    scope = {}
    exec(f"def site(o, v=None):\n    {source}", scope)
    site = scope["site"]
    assert form(site) in ("LOAD_ATTR", "STORE_ATTR", "LOAD_METHOD")
    results = {site(*arguments) for _ in range(50)}
    print(form(site), *results, end=" -> ")
    return site


def fresh(*bases, **namespace):
    return type("C", bases, namespace)


def split():
    o = fresh()()
    o.x = 1
    return o


def slotted():
    o = fresh(__slots__=("x",))()
    o.x = 1
    return o


def unsplit():
    o = fresh()()
    o.__dict__ = {"w": 0, "x": 1}
    return o


def with_offset():
    o = fresh(list)()
    o.x = 1
    return o


for make in split, slotted, unsplit, with_offset:
    o = make()
    load = warm("return o.x", o)
    del o.x
    type(o).__getattr__ = lambda self, name: "missing"
    missing = load(o)
    type(o).x = property(lambda self: "property")
    print(missing, {load(o) for _ in range(50)}, form(load))

for make in split, slotted, unsplit, with_offset:
    o = make()
    store = warm("o.x = v", o, 2)
    stored, seen = o.x, []
    type(o).x = property(None, lambda self, value: seen.append(value))
    store(o, 3)
    print(stored, seen)

module = types.ModuleType("module")
module.x = 1
load = warm("return o.x", module)
module.x = 2
rebound = load(module), form(load)
del module.x
module.__getattr__ = lambda name: "missing"
print(*rebound, load(module))

base = fresh(x=1)
derived = fresh(base)
load = warm("return o.x", derived)
for count in range(5000):
    base.x = count
    assert load(derived) == count
counted = form(load)
derived.x = classmethod(lambda cls: "bound")
print(counted, load(derived)())

o = fresh(x=1)()
load = warm("return o.x", o)
o.x = "own"
print(load(o))

o = fresh(x=lambda self: 1)()
call = warm("return o.x()", o)
o.x = lambda: "own"
print(call(o))

shapes = [split() for _ in range(16)]
load = warm("return o.x", shapes[0])
print({load(shape) for shape in shapes * 50}, form(load))
