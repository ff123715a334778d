"""The collector under a large heap and under churn.

    memory.py large_heap     peak memory and a full collection, with 5 million small instances alive
    memory.py churn THREADS  the pauses of automatic collections, while every thread allocates
"""
from __future__ import annotations

import gc
import statistics
import sys
import time

from kernels import measure

LIVE_OBJECTS = 5_000_000
IS_OPHION = sys.implementation.name == "ophion"
if IS_OPHION:
    from _gc import pauses


class Point:
    def __init__(self, x: int, y: object) -> None:
        self.x = x
        self.y = y


def peak_bytes() -> int:
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) * 1024 for line in status if line.startswith("VmHWM:"))


def time_collection() -> float:
    start = time.perf_counter()
    gc.collect()
    return time.perf_counter() - start


def large_heap() -> None:
    points = [Point(i & 255, None) for i in range(LIVE_OBJECTS)]
    print("RESULT peak", peak_bytes(), "-")
    print("RESULT collection", min(time_collection() for _ in range(3)), sum(point.x for point in points))
    if IS_OPHION:
        before = pauses()
        gc.collect()
        print("RESULT serial", serial_share(before), "-")


def serial_share(before: tuple[float, float, float]) -> float:
    total, parallel, _ = (now - then for now, then in zip(pauses(), before))
    return 1 - parallel / total


def serve(requests: int) -> float:
    """Each request makes a few objects. One in 16 enters a cache, where it stays long enough to grow old."""
    cache: list[object] = [None] * 20_000
    for i in range(requests):
        reply = Point(i, {"id": i, "parts": [Point(i, f"part {i}"), (i, i)]})
        if i % 16 == 0:
            cache[i // 16 % len(cache)] = reply
    return len(cache)


def churn(threads: int) -> None:
    moments: list[float] = []
    if not IS_OPHION and hasattr(gc, "callbacks"):
        gc.callbacks.append(lambda phase, info: moments.append(time.perf_counter()))
    measure(serve, 3_000_000, threads)
    if IS_OPHION:
        print("RESULT pause", pauses()[2], "-")
        print("RESULT serial", serial_share((0, 0, 0)), "-")
    elif len(moments) >= 4:
        lengths = [stop - start for start, stop in zip(moments[::2], moments[1::2])]
        print("RESULT pause", statistics.quantiles(lengths, n=100, method="inclusive")[-1], "-")


large_heap() if sys.argv[1] == "large_heap" else churn(int(sys.argv[2]))
