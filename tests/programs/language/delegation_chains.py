"""The frames in the middle of a chain of `yield from` look and behave as if each had been resumed in turn."""

import gc
import sys
import traceback


def link(name, inner):
    kept = [name]
    result = yield from inner
    return kept + [result]


def chain(inner):
    for name in "cba":
        inner = link(name, inner)
    return inner


def finish(generator):
    try:
        while True:
            print(" ", next(generator))
    except StopIteration as stop:
        print("returned", stop.value)


def looks_up():
    yield 0
    yield [sys._getframe(depth).f_locals["kept"] for depth in (1, 2, 3)]
    sys._getframe(2).f_locals["kept"] = ["replaced"]
    gc.collect()
    yield 2
    gc.collect()
    return "end"


finish(chain(looks_up()))


def collects():
    for turn in range(3):
        gc.collect()
        yield turn


finish(chain(collects()))


def fails():
    yield 0
    yield 1
    raise KeyError("inner")


def catches(inner):
    kept = ["before"]
    try:
        yield from inner
    except KeyError as error:
        yield kept, [entry.name for entry in traceback.extract_tb(error.__traceback__)]


finish(chain(catches(chain(fails()))))


def reports():
    for _ in range(3):
        yield sys.exception()


def handles(inner):
    try:
        raise ValueError("middle")
    except ValueError:
        yield from inner


finish(chain(handles(chain(reports()))))


def echoes():
    received = None
    while received != "stop":
        received = yield received, outer.gi_running, outer.gi_yieldfrom
    return received


outer = chain(echoes())
print(next(outer), outer.send(1), outer.send([2]), outer.gi_yieldfrom.gi_frame.f_locals["name"])
try:
    outer.send("stop")
except StopIteration as stop:
    print(stop.value)

shared = iter(x for x in range(4))
first, second = chain(shared), chain(shared)
print(next(first), next(second), next(shared), next(first))
finish(second)
finish(first)


def reenters():
    yield 0
    yield next(middle)


middle = chain(reenters())
try:
    list(chain(middle))
except ValueError as error:
    print(error)
