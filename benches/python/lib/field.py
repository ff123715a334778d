"""Runs the same program on a subject and its peers, in turn, and keeps the best figures of each."""
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# One figure for each interpreter, the subject's first. A peer that cannot run the program has None.
Figures = list[float | None]

# The peers load compiled modules, as they do once installed, and write none into this tree.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
ENVIRONMENT["PYTHONPYCACHEPREFIX"] = str(Path(tempfile.gettempdir(), f"ophion-benchmarks-{os.getuid()}"))
WITH_LIBRARY = {**ENVIRONMENT, "PYTHONPATH": str(Path(__file__).resolve().parent)}
STARTS = 20
NAME_YOURSELF = """
import sys
name = {"cpython": "CPython", "pypy": "PyPy"}.get(sys.implementation.name)
print("%s %d.%d%s" % (name, *sys.version_info[:2], "t" * ("t" in sys.abiflags)) if name else sys.implementation.name)
"""


class Field:
    def __init__(self, interpreters: list[str], rounds: int) -> None:
        self.interpreters = interpreters
        self.rounds = rounds
        self.names = [subprocess.check_output([each, "-c", NAME_YOURSELF], text=True).strip() for each in interpreters]
        self.has_failed = False
        self.known: dict[tuple, dict[str, Figures]] = {}

    def results(self, *arguments: object) -> dict[str, Figures]:
        """The least of each figure that the program prints as `RESULT name figure checksum`."""
        if arguments not in self.known:
            self.known[arguments] = self.measure([str(argument) for argument in arguments])
        return self.known[arguments]

    def measure(self, arguments: list[str]) -> dict[str, Figures]:
        print(*arguments, file=sys.stderr)
        best: dict[str, Figures] = {}
        checksums: dict[str, str] = {}
        for index in list(range(len(self.names))) * self.rounds:
            for line in self.run(index, arguments):
                name, figure, checksum = line.rsplit(" ", 2)
                if checksums.setdefault(name, checksum) != checksum:
                    self.complain(f"{name}: {self.names[index]} gave {checksum}, not {checksums[name]}", is_fatal=True)
                figures = best.setdefault(name, [None] * len(self.names))
                figures[index] = min(float(figure), figures[index] or float("inf"))
        return best

    def run(self, index: int, arguments: list[str]) -> list[str]:
        command = [self.interpreters[index], *arguments]
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=600, env=WITH_LIBRARY, check=False)
        except subprocess.TimeoutExpired as error:
            self.complain(str(error), is_fatal=index == 0)
            return []
        if done.returncode:
            reason = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
            self.complain(f"{self.names[index]}: {reason}", is_fatal=index == 0)
        return [line.removeprefix("RESULT ") for line in done.stdout.splitlines() if line.startswith("RESULT ")]

    def complain(self, message: str, is_fatal: bool) -> None:
        print("FAILED" if is_fatal else "skipped", message, file=sys.stderr)
        self.has_failed |= is_fatal

    def whole_process(self, source: str) -> Figures:
        """The time from starting `-c source` to its exit."""
        def once(interpreter: str) -> float:
            start = time.perf_counter()
            subprocess.run([interpreter, "-c", source], check=True, env=ENVIRONMENT)
            return time.perf_counter() - start

        runs = [[once(each) for each in self.interpreters] for _ in range(STARTS)]
        return [min(column) for column in zip(*runs)]
