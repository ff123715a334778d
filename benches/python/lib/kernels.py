"""Turns a file of `@kernel` functions into a benchmark program.

    FILE                  lists the kernels
    FILE KERNEL THREADS   prints `RESULT name seconds checksum`

Every thread does the same work, so perfect scaling keeps the time flat.
"""
import sys
import threading
import time
from collections.abc import Callable

Kernel = Callable[[int], float]
KERNELS: dict[str, tuple[Kernel, int, bool]] = {}


def kernel(iterations: int, parallel: bool = True) -> Callable[[Kernel], Kernel]:
    def register(function: Kernel) -> Kernel:
        KERNELS[function.__name__] = (function, iterations, parallel)
        return function
    return register


def measure(function: Kernel, iterations: int, count: int) -> tuple[float, float]:
    results: list[float] = []
    threads = [
        threading.Thread(target=lambda: results.append(function(iterations)))
        for _ in range(count)
    ]
    start = time.perf_counter()
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    seconds = time.perf_counter() - start
    assert len(results) == count and len(set(results)) == 1, results
    return seconds, results[0]


def main() -> None:
    if len(sys.argv) == 1:
        for name, (_, _, parallel) in KERNELS.items():
            print(name, "parallel" if parallel else "single")
        return
    function, iterations, _ = KERNELS[sys.argv[1]]
    runs = [measure(function, iterations, int(sys.argv[2])) for _ in range(3)]
    print("RESULT", sys.argv[1], *min(runs))
