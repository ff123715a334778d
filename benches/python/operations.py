"""Times common operations on each interpreter given, and prints the others' times over the first's, worst first.

    operations.py SUBJECT PEER...
"""

import subprocess
import sys
import time

SETUP = """
import collections, dataclasses, datetime, decimal, enum, functools, heapq, io, itertools, json, pickle, re, threading
from collections.abc import Mapping
class Plain:
    def __init__(self): self.x = 1
    def __eq__(self, other): return True
    def __add__(self, other): return self
    def __enter__(self): return self
    def __exit__(self, *error): pass
class Empty: pass
class Rows(list): pass
@dataclasses.dataclass
class Item: name: str; price: float = 1.0
class Colour(enum.Enum): RED = 1; BLUE = 2
Pair = collections.namedtuple("Pair", "left right")
def keyed(a, b=2, *, c=3): return a
def forward(*args, **kwargs): return keyed(*args, **kwargs)
def count(n):
    for i in range(n): yield i
def fail():
    try: raise ValueError(1)
    except ValueError: pass
def guarded(manager):
    with manager: pass
def grow(n):
    text = ""
    for _ in range(n): text += "ab"
cached = functools.lru_cache(keyed)
plain, empty, pair, lock, rows = Plain(), Empty(), Pair(1, 2), threading.Lock(), Rows()
numbers, words = [i * 7919 % 1000 for i in range(1000)], [f"w{i * 31 % 997}" for i in range(1000)]
table, pairs, line = dict(zip(words, numbers)), dict.fromkeys((i, i) for i in range(99)), " ".join(words[:20])
record = {"id": 1, "tags": words[:5], "price": 2.5}
encoded, pickled, pattern, word = json.dumps(record), pickle.dumps(record), re.compile(r"w(\\d+)"), words[3]
money, day, members, seven = decimal.Decimal("19.99"), datetime.datetime(2020, 1, 2), set(numbers), 7
"""

OPERATIONS = """
len(words); isinstance(plain, Empty); isinstance(table, Mapping); getattr(plain, 'x'); hasattr(plain, 'y'); not empty
plain == empty; plain + plain; Empty(); Item('a', price=2.0); Colour.RED; Colour(1); Colour.RED.value; pair.left; Pair(1, 2)
keyed(1, c=2); forward(1, c=2); (lambda: seven); fail(); guarded(plain); guarded(lock); cached(1); rows.copy(); type(plain)
sum(count(100)); list(count(100)); sum(x for x in numbers); [x + 1 for x in numbers]; {w: 1 for w in words}; list(range(100))
sorted(numbers); sorted(words); sorted(words, key=lambda w: w[1:]); max(seven, 3); min(numbers); list(map(abs, numbers))
[a for a, b in zip(numbers, words)]; [i for i, w in enumerate(words)]; [v for k, v in table.items()]; numbers[10:20]
table.get(word); word in table; seven in members; (seven, seven) in pairs; table.copy(); set(numbers); {'a': seven, 'b': 2}
line.split(); ' '.join(words); line.upper(); line.replace('w', 'xy'); word.startswith('w'); word + word; grow(1000)
f'{word}: {seven}'; f'{seven * 1.5:.2f}'; '%s %d' % (word, seven); '{} {}'.format(word, seven); str(seven); int('123')
line.encode().decode(); seven**40; abs(seven); round(seven / 3, 2); divmod(seven, 2); pattern.findall(line); pattern.match(word)
json.dumps(record); json.loads(encoded); pickle.dumps(record); pickle.loads(pickled); collections.Counter(words)
collections.deque(numbers); heapq.nsmallest(5, numbers); list(itertools.chain(numbers, words)); io.StringIO().write(line)
money * money + money; day + datetime.timedelta(days=1); day.isoformat()
"""


def measure(operation: str, scope: dict) -> float:
    exec(f"def run(n):\n    for _ in range(n): {operation}", scope)
    count, best = 4, float("inf")
    for _ in range(12):
        started = time.perf_counter()
        scope["run"](count)
        elapsed = time.perf_counter() - started
        best = min(best, elapsed / count)
        count *= 8 if elapsed < 0.0005 else 1
    return best


def main() -> None:
    operations = [operation for line in OPERATIONS.strip().splitlines() for operation in line.split("; ")]
    if len(sys.argv) == 1:
        scope: dict = {"__name__": "__main__"}
        exec(SETUP, scope)
        print(*(measure(operation, scope) for operation in operations))
        return
    times = [map(float, subprocess.check_output([each, __file__]).split()) for each in sys.argv[1:]]
    rows = [([peer / own for peer in peers], own, operation) for operation, own, *peers in zip(operations, *times)]
    for ratios, own, operation in sorted(rows):
        print(f"{operation:42}{own * 1e9:10.0f} ns", *(f"{ratio:6.2f}" for ratio in ratios))


main()
