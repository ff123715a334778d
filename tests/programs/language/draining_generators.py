"""A builtin that consumes a generator stops it where a `for` loop would."""

import sys
from fractions import Fraction


def noisy(items):
    for item in items:
        received = yield item
        assert received is None
    print("exhausted")


def nested(items):
    yield items[0]
    yield from noisy(items[1:-1])
    yield list(noisy([items[-1]]))[0]


for consume in list, tuple, set, sorted, sum, any, all, min, max:
    for make in noisy, nested:
        for items in [0, 0, 3, 0, 5], [1, 2.5, Fraction(1, 2), True, 2**70, 0]:
            generator = make(items)
            result = consume(generator)
            print(consume.__name__, sorted(result) if consume is set else result, next(generator, "done"))


class Watcher:
    def __radd__(self, total):
        print(generator.gi_running, sys._getframe(1).f_code.co_name)
        raise KeyError


generator = noisy([1, 2, Watcher(), 4])
try:
    sum(generator)
except KeyError:
    print(list(generator))
