# A subscript, a call or a loop keeps the form that it took first, and still serves every other operand.
import collections


def item(container, key):
    return container[key]


def first(container):
    return container[0]


def call(callee, argument):
    return callee(argument)


class Box:
    def __init__(self, value):
        self.value = value

    def __getitem__(self, key):
        return "box"

    def __repr__(self):
        return f"Box({self.value})"


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except Exception as error:
        return type(error).__name__


table = {"key": 1, -1: 2, -2: 3, 0: 4, 1.0: 5, True: 6, (1, 2): 7}
keys = ["key", "KEY".lower(), -1, -2, 0, 1, 0.0, (1, 2), "absent", []]
containers = [table, [8, 9], "ab", b"ab", (8, 9), collections.defaultdict(int), Box(0), None]
callees = [abs, Box, [].count, Box(0).__getitem__, lambda a, b=1: a + b, lambda *a: a, str, None]

for warm in [*containers[:3], Box(0)]:
    item.__code__, first.__code__ = item.__code__.replace(), first.__code__.replace()
    item(warm, 0), first(warm)
    print([outcome(first, container) for container in containers])
    print([outcome(item, container, key) for container in containers for key in keys])
for warm in callees[:6]:
    call.__code__ = call.__code__.replace()
    call(warm, 0), call(warm, 0)
    print([outcome(call, callee, -3) for callee in callees])


def drain(iterable):
    seen = []
    for value in iterable:
        seen += [value]
    return seen


class Countdown:
    left = 2

    def __iter__(self):
        return self

    def __next__(self):
        self.left -= 1
        return next(iter(range(self.left, -1, -1)))


makers = [lambda: (n for n in (1, 2)), lambda: "ab", lambda: [3], lambda: range(2), lambda: {4: 5}.items(), Countdown]
for warm in makers:
    drain.__code__ = drain.__code__.replace()
    drain(warm())
    print([drain(make()) for make in makers])

# A class that lacked a shortcut gains it, and loses it again.
box = Box(0)
for method in [lambda self, other: True, None, lambda self, other: True]:
    if method:
        Box.__eq__ = method
    else:
        del Box.__eq__
    print([box == Box(1) for _ in range(5)])
