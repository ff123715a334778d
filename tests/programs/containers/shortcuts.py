"""The cases at the edges of the quick paths of containers."""

import array
import collections
import heapq
import itertools
import random

nan = float("nan")
values = [None, 0, False, 0.0, -0.0, 1, True, 1.0, 2**60, 2.0**60, 2**60 + 1, "1", b"1", (), (1,), (1.0,), (True, 1), nan]
values += [(nan,), [], [1], {}, set(), frozenset(), len, int, (((((((1,),),),),),),), (((((((1.0,),),),),),),)]
print([[at for at, other in enumerate(values) if value in [other]] for value in values])

# A deleted place of a set is taken again only by a key of the same hash.
generator, members, model = random.Random(1), set(), {}
for _ in range(5000):
    key = generator.choice([-1, -2, 7, 15, 23, 2**61 - 1, 0, "a", (1, 2), float(generator.randrange(9))])
    if generator.random() < 0.5:
        members.add(key)
        model[key] = None
    else:
        members.discard(key)
        model.pop(key, None)
    assert len(members) == len(model) == len(list(members)) and members == set(model)

for make in (iter, reversed):
    for kind in (list, tuple):
        walk = make(kind(range(5)))
        print(next(walk), list(walk), list(walk), next(walk, "ended"))
items = [1, 2, 3]
forward, backward = iter(items), reversed(items)
next(forward), next(forward), items.pop(), items.pop()
print(tuple(forward), tuple(backward))
items.extend([4, 5, 6])
print(list(forward), list(backward))

for size in (0, 1, 7, 8, 9, 17):
    same = list(range(size))
    print([kind(same + [1]) < kind(same + [2.0]) > kind(same) == kind(same) for kind in (list, tuple)], end=" ")
    print(sum(same * 5), len(tuple(same) * 3), same[::-1] == list(reversed(same)), tuple(same)[::-3])
    for limit in (None, 0, 3, 8):
        queue = collections.deque(same, limit)
        queue.append("right"), queue.appendleft("left"), queue.extend(same)
        print(list(queue)[:3], len(queue), end=" ")
    print()

floats = array.array("d", [0.0] * 40 + [nan])
print(floats == floats, floats[:40] == array.array("d", [-0.0] * 40), floats[:40] < floats)
print(array.array("i", range(99)) < array.array("i", [*range(98), 99]), array.array("b", [1]) == array.array("l", [1]))
print(dict(zip("abc", itertools.count())), {1: [], 2: 0}.items() == {2: 0.0, 1: []}.items(), {1: 1}.keys() < {1: 0}.keys())


class Ranked:
    def __init__(self, rank):
        self.rank = rank

    def __lt__(self, other):
        return self.rank < other.rank


heap = [(generator.randrange(4), Ranked(rank)) for rank in range(30)]
heapq.heapify(heap)
heapq.heappush(heap, (0, Ranked(-1)))
print([second.rank for _, second in heap], [heapq.heappop(heap)[1].rank for _ in range(31)])


class Hollow(collections.deque):
    def __len__(self):
        return 0


sized = [collections.deque(), collections.deque([0]), Hollow([0]), array.array("i"), {}.keys(), {1: 2}.items(), range(0)]
print([(len(each), bool(each)) for each in sized], bool(range(2**70)), +(2**70), -(-(2**48)), ~(2**200))
