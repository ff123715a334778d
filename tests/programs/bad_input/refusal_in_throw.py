"""Memory is refused while a generator passes an exception to the iterator that it delegates to."""

import functools


class Greedy:
    close = staticmethod(functools.partial(format, 1, "900000000000000"))
    throw = staticmethod(functools.partial("{:900000000000000}".format, 1))

    def __iter__(self):
        return self

    def __next__(self):
        return 1


def careless():
    yield from Greedy()


def careful(inner):
    try:
        yield from inner
    except MemoryError:
        print("caught inside")
        yield 2


for make in [careless, lambda: careful(Greedy()), lambda: careful(careless())]:
    for stop in [lambda generator: generator.close(), lambda generator: generator.throw(KeyError)]:
        generator = make()
        next(generator)
        try:
            print("gave", stop(generator))
        except (MemoryError, RuntimeError) as error:
            print("raised", type(error).__name__)
        print("left", list(generator))
