import heapq
import itertools
import threading
from collections import OrderedDict, defaultdict, deque
from functools import lru_cache

THREADS, TURNS = 4, 1500
counter, ring, heap, listed = itertools.count(), deque(), [], []
groups, ordered, finished = defaultdict(list), OrderedDict.fromkeys(range(5), True), []


@lru_cache(8)
def square(number):
    return number * number


def work():
    for turn in range(TURNS):
        ring.append(next(counter))
        ring.rotate(turn)
        heapq.heappush(heap, (ring.popleft(),))
        listed.append(heapq.heappop(heap))
        groups[turn].append(turn)
        ordered.move_to_end(turn % 5, last=turn % 3)
        assert ordered[(turn + 1) % 5] and len(list(ordered.items())) == 5
        assert square(turn % 11) == (turn % 11) ** 2
    finished.append(True)


threads = [threading.Thread(target=work) for _ in range(THREADS)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()

print("threads that finished:", len(finished))
print("each count seen once:", sorted(listed) == [(n,) for n in range(THREADS * TURNS)])
print("group sizes:", {len(group) for group in groups.values()})
info = square.cache_info()
print("calls counted:", info.hits + info.misses, "cached:", info.currsize)
