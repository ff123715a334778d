"""Copies of shared containers take no lock, yet never show part of a change."""

import collections
import threading

items, table, members, queue = [0] * 12, dict.fromkeys(range(12), 0), set(range(12)), collections.deque(range(12))


def write():
    for turn in range(1, 20_000):
        items[:] = [turn] * (12 + turn % 5)
        table.update(dict.fromkeys(range(12), turn))
        members.add(turn + 11)
        members.discard(turn - 1)
        queue.rotate(5)


writer = threading.Thread(target=write)
writer.start()
while writer.is_alive():
    for copy in (items[:], items[::2], tuple(items), items * 2, list(table.values()), table.copy().values()):
        assert len(set(copy)) == 1, copy
    for copy in (list(members), members.copy()):
        assert len(copy) == max(copy) - min(copy) + 1 in (12, 13), copy
    assert sorted(queue.copy()) == list(range(12))
print("whole")
