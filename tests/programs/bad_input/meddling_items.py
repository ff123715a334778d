"""Every container stays sound when comparing, hashing or printing one of its items changes it."""

import bisect
import collections
import heapq
import itertools
import json
import operator
import pickle


class Meddler:
    """At a chosen use of any meddler, `damage` is done to both containers."""

    def __init__(self, number):
        self.number = number

    def use(self):
        global countdown
        countdown -= 1
        if countdown == 0:
            damage(a)
            damage(b)
        return self.number

    def __hash__(self):
        return self.use() % 2

    def __eq__(self, other):
        return self.use() == getattr(other, "number", other)

    def __lt__(self, other):
        return self.use() < getattr(other, "number", other)

    def __gt__(self, other):
        return self.use() > getattr(other, "number", other)

    def __repr__(self):
        return str(self.use())

    def __reduce__(self):
        return int, (self.use(),)


def empty(container):
    container.clear()


def shrink(container):
    if container:
        getattr(container, "popitem", container.pop)()


def grow(container):
    (container.extend if hasattr(container, "extend") else container.update)(dict.fromkeys(range(10, 40), 1))


def refill(container):
    empty(container)
    grow(container)


def paired(kind):
    return lambda items: kind([(item, Meddler(item.number)) for item in items])


ANY = """
a == b; a != b; a < b; x in a; repr(a); a.copy(); type(a)(a); sorted(a); max(a); set(a); dict.fromkeys(a)
pickle.dumps(a); json.dumps(a, default=repr); collections.Counter(a); operator.indexOf(a, x); operator.countOf(a, x)
[key for key, _ in itertools.groupby(a)]; [item == x for item in a]; [item == x for item in reversed(a)]
"""
SEQUENCE = "a.index(x); a.count(x); a.remove(x); bisect.insort(a, x); a.extend(filter(x.__ne__, b))"
LIST = """
a.sort(); a.sort(key=repr); heapq.heapify(a); heapq.heappop(a); heapq.heappush(a, x); heapq.heapreplace(a, x)
heapq.heappushpop(a, x); heapq.heappop_max(a); operator.setitem(a, slice(1, None, 2), map(repr, b[1::2]))
"""
SET = """
a.add(x); a.discard(x); a | b; a & b; a - b; a ^ b; a <= b; a.isdisjoint(b); a.update(b); a.intersection_update(b)
a.difference_update(b); a.symmetric_difference_update(b); frozenset(a) == b
"""
MAPPING = """
a[x]; a.get(x); a.pop(x); a.setdefault(x); operator.setitem(a, x, 1); operator.delitem(a, x); a | b; a.update(b); {**a, **b}
a.keys() & b.keys(); a.items() ^ b.items(); a.items() == b.items(); x in a.values(); (x, x) in a.items(); repr(a.items())
"""
KINDS = [
    (list, SEQUENCE + LIST),
    (collections.deque, SEQUENCE),
    (set, SET),
    (paired(dict), MAPPING),
    (paired(lambda pairs: collections.defaultdict(Meddler(0).use, pairs)), MAPPING),
    (paired(collections.OrderedDict), MAPPING + "a.move_to_end(x); a.popitem(last=False)"),
]

for make, own in KINDS:
    meddled = 0
    for source in filter(None, (ANY + own).replace("\n", "; ").split("; ")):
        code = compile(source, source, "eval")
        for damage, moment in itertools.product([empty, shrink, grow, refill], [1, 2, 4, 7]):
            countdown = -1
            a, b = (make(map(Meddler, [3, 1, 4, 0, 2])) for _ in range(2))
            x, countdown = Meddler(2), moment
            try:
                eval(code)
            except (LookupError, RuntimeError, TypeError, ValueError):
                pass
            meddled += countdown <= 0
            countdown = -1
            for container in a, b:
                if len(container) != sum(1 for _ in container):
                    print("miscounted", type(container).__name__, source, damage.__name__, moment)
                container.clear()
    print(type(a).__name__, meddled > 100)
