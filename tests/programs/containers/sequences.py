import copy
from collections import deque


def attempt(source):
    try:
        print(source, "->", repr(eval(source)))
    except Exception as error:
        print(source, "->", type(error).__name__, error)


for bounds in (None, None, 2), (None, None, -3), (7, 2, -2), (3, 3, 1), (1, None, 2**70):
    items = list(range(10))
    del items[slice(*bounds)]
    print(items)

items = [1, 2, 3]
items[1:2] = items
items[::-1] = items
items += items
items.append(items)
print(items)

for source in """
[1][2**70]
[1].__getitem__('a')
[0] * 2**70
[0, 1] * 2**62
[].pop()
[1].pop(1)
[1].remove(2)
(1, 2, 1).index(1, -2)
[1].__setitem__(slice(None, None, 2), [1, 2])
list(zip('ab', 'abc', strict=True))
list(map(max, 'ab', 'ab', 'a', strict=True))
list(zip(*[range(2)] * 10))
list(enumerate('ab', 2**48 - 1))
list(reversed('abc'))
reversed({1})
sum([0.1] * 10), sum([1e100, 1, -1e100]), sum([2**62] * 4), sum([1, 0.5, 1j]), sum([-0.0], -0.0)
sum(['a'], '')
min([], default=0), max('ab', 'c', key=len), min(1, 1.0), max(1, 1.0)
max([])
deque('abc', 2) * 3
deque('abc', 3).insert(0, 'x')
deque().pop()
""".strip().splitlines():
    attempt(source)

for iterable in [1, 2, 3], (1, 2, 3), reversed([1, 2, 3]), reversed((1, 2, 3)), {1, 2, 3}, deque("abc"):
    iterator = iter(iterable)
    next(iterator)
    print(type(iterator).__name__, iterator.__length_hint__(), list(copy.copy(iterator)), list(iterator))

ring = deque(range(20))
ring.rotate(-23)
ring.insert(17, "x")
del ring[2]
ring.remove(11)
ring.reverse()
ring.extendleft("ab")
print(ring, ring.index("x"), ring.count(0), ring[-1])
attempt("[ring.pop() for _ in ring]")
