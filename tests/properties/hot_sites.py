"""Classes, instances and a module for random statements to change, and sites that stay warm throughout."""
import sys


class Meta(type): pass
class Top(metaclass=Meta):
    def __init__(self): self.x = 0
class Left(Top): pass
class Right(Top): pass
class Bottom(Left, Right):
    def parent(self): return super().x()
class Slotted: __slots__ = ("x", "y")
class Row(list): pass
class Flexible: pass


def method(self): return "method"
def setter(self, value): log.append(("setter", value))
def failing(self): raise AttributeError("failing")


HOOKS = {
    "__getattr__": lambda self, name: "getattr",
    "__getattribute__": lambda self, name: "hook" if name == "y" else object.__getattribute__(self, name),
    "__setattr__": lambda self, name, value: log.append(("setattr", name)),
    "__get__": lambda self, instance, owner: "get",
    "__set__": lambda self, instance, value: log.append("set"),
}
MANY = [f"key{index}" for index in range(300)]
top, left, bottom, twin, slotted, row, module = Top(), Left(), Bottom(), Bottom(), Slotted(), Row(), type(sys)("module")
OWNERS = [top, left, bottom, twin, slotted, row, module, Left, Bottom]
log = []


def site(body):
    scope = {}
    exec(f"def site(o): {body}", scope)
    return scope["site"]


READS = ["return o.x", "return o.y", "return o.x()", "return o.parent()"]
SITES = [(site(body), owner) for body in READS for owner in OWNERS]
SITES += [(shared, owner) for shared in map(site, READS) for owner in OWNERS]
SITES += [(shared, owner) for shared in map(site, READS) for owner in (top, bottom, row)]
SITES += [(site("o.y = 7; return o.y"), owner) for owner in (twin, slotted, row)]


def outcome(action, *arguments):
    try:
        result = action(*arguments)
    except (AttributeError, TypeError, KeyError) as error:
        return f"{type(error).__name__}: {error.args}"
    return result if type(result) in (int, str) else type(result).__name__


def run(statements):
    for statement in statements:
        print(statement, outcome(exec, statement, globals()))
        for index, (action, owner) in enumerate(SITES):
            print(index, [outcome(action, owner) for _ in range(4)], log)
            log.clear()
