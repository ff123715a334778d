"""The part of pyperf's interface that pyperformance's programs call.

Each benchmark runs in this process for about a second, and its best time
is printed as `RESULT name seconds -`.
"""
from collections.abc import Callable
from time import perf_counter

BUDGET_SECONDS = 1.0


class Defaults:
    """Stands for both the argument parser and the parsed arguments."""

    def add_argument(self, *names: str, default: object = None, **_: object) -> None:
        setattr(self, names[-1].lstrip("-").replace("-", "_"), default)


def python_implementation() -> str:
    return "cpython"


class Runner:
    def __init__(self, **_: object) -> None:
        self.metadata: dict[str, str] = {}
        self.argparser = self.args = Defaults()

    def parse_args(self) -> Defaults:
        return self.args

    def bench_time_func(self, name: str, function: Callable[..., float], *args: object, **_: object) -> None:
        deadline = perf_counter() + BUDGET_SECONDS
        times = [function(1, *args), function(1, *args)]
        while perf_counter() < deadline:
            times.append(function(1, *args))
        print("RESULT", name, min(times), "-")

    def bench_func(self, name: str, function: Callable[..., float], *args: object, **_: object) -> None:
        def timed(_loops: int) -> float:
            start = perf_counter()
            function(*args)
            return perf_counter() - start

        self.bench_time_func(name, timed)
