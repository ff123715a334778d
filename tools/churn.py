"""64 threads allocate and change classes for the given seconds. Their totals must add up, and memory must stay flat."""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

THREADS = 64
BATCH = 200
SAMPLES = 20


class Base:
    rounds = 0

    def __init__(self, number: int) -> None:
        self.number = number
        self.cycle = [self, str(number)]

    def weight(self) -> int:
        return self.number


lock = threading.Lock()
stop = threading.Event()
# Each thread replaces its own batch, and reads and writes its neighbour's.
batches = [[Base(number) for number in range(BATCH)] for _ in range(THREADS)]


def churn(me: int) -> tuple[int, int]:
    """Return the count of rounds, and the sum of all the weights read."""
    rounds = total = 0
    while not stop.is_set():
        rounds += 1
        subclass: Any = type(f"Class{me}_{rounds}", (Base,), {f"only_{me}_{rounds}": rounds})
        batches[me] = [subclass(number) for number in range(BATCH)]
        subclass.weight = lambda self: int(self.cycle[1])
        setattr(Base, f"mark_{me}", rounds)
        for item in batches[me - 1]:
            total += item.weight()
            item.cycle.append(me)
            item.cycle.pop()
        if getattr(batches[me][0], f"mark_{me}") != rounds:
            raise AssertionError("a thread missed its own change to a base class")
        delattr(Base, f"mark_{me}")
        with lock:
            Base.rounds += 1
    return rounds, total


def resident_megabytes() -> int:
    with open("/proc/self/statm", encoding="ascii") as status:
        return int(status.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") >> 20


def main() -> None:
    sizes = []
    with ThreadPoolExecutor(THREADS) as pool:
        results = pool.map(churn, range(THREADS))
        try:
            for _ in range(SAMPLES):
                time.sleep(float(sys.argv[1]) / SAMPLES)
                sizes.append(resident_megabytes())
        finally:
            stop.set()
    rounds, total = map(sum, zip(*results, strict=True))
    print(f"{rounds} rounds; resident MiB: {sizes}")
    if (Base.rounds, total) != (rounds, rounds * sum(range(BATCH))):
        sys.exit(f"wrong totals: {Base.rounds} rounds counted, and a sum of {total}")
    if max(sizes[SAMPLES // 2 :]) > 1.25 * max(sizes[: SAMPLES // 2]):
        sys.exit("memory grew")


if __name__ == "__main__":
    main()
