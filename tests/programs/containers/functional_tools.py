import bisect
import copy
import heapq
import operator
from functools import Placeholder, lru_cache, partial, reduce


def echo(*args, **kwargs):
    return args, kwargs


nested = partial(partial(echo, Placeholder, Placeholder, 3, a=1), Placeholder, 2, b=2)
print(nested.args, nested(1, 4, a=0), copy.copy(nested)(*range(9)))
print(partial(max, 1, key=abs), reduce(operator.mul, [2, 3], initial=4))


@lru_cache(2)
def noisy(*args, **kwargs):
    print("computing", args, kwargs)


for argument in 1, 2, 1, 3, 1, 2:
    noisy(argument)
noisy(a=1)
noisy("a", 1)
print(noisy.cache_info())

for items in [5, 1, 4, 1, 3], [(2, "b"), (2, "a"), (1, None)], [[2], [3], [1]]:
    heapq.heapify(items)
    print(heapq.heappushpop(items, items[-1]), [heapq.heappop(items) for _ in range(len(items))])


class Meddler:
    def __lt__(self, other):
        heap.pop()


heap = [Meddler() for _ in range(5)]
try:
    heapq.heappush(heap, Meddler())
except RuntimeError as error:
    print(error)

words = ["a", "bb", "cc", "ddd"]
bisect.insort_left(words, "xx", key=len)
print(words, bisect.bisect([1, 2, 2, 3], 2), bisect.bisect_left(range(2**62), 2**61))

caller = operator.methodcaller("split", "-", maxsplit=1)
print(caller, copy.copy(caller)("a-b-c"), operator.attrgetter("imag.real", "real")(2j))
print(operator.itemgetter(1, 0)("ab"), operator.index(True), operator.indexOf("abc", "c"))
