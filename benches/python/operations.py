"""Common operations, each a statement over the objects of `lib/operands.py`, on small inputs and large.

    operations.py SUBJECT PEER...            is `compare.py operations SUBJECT PEER...`
    operations.py --measure THREADS WORD...  times, in this interpreter, those with any of the words, or all
"""
import math
import os
import sys
import time
from collections.abc import Callable

from lib.kernels import measure

AREAS = {
    "str": [
        "word + word", "word == line", "word.startswith('w')", "padded.strip()", "padded.lower()", "line[4:12]",
        "line.split()", "line.partition(' ')", "line.replace('w', 'xy')", "'w9' in line", "word.isdigit()",
        "' '.join(words)", "page.split()", "page.splitlines()", "page.upper()", "page.replace('w', 'xy')",
        "page.find('absent')", "page.count('w1')", "for c in line: pass", "accented[5000]", "accented.upper()",
        "grow(1000)",
    ],
    "formatting": [
        "f'{word}: {seven}'", "f'{ratio:.2f}'", "f'{word:>10}{seven:05d}'", "'%s %d' % (word, seven)",
        "'{} {}'.format(word, seven)", "str(seven)", "repr(ratio)", "repr(word)", "repr(numbers)", "repr(item)",
    ],
    "bytes": [
        "line.encode()", "packet.decode()", "accented.encode()", "utf8.decode()", "packet + packet", "packet[4:12]",
        "blob.split()", "blob.find(b'absent')", "packet.hex()", "bytearray(packet).extend(blob)",
        "struct.unpack('<IHd', struct.pack('<IHd', seven, seven, ratio))", "base64.b64encode(blob)",
    ],
    "int and float": [
        "seven * seven + seven // 2", "seven << 3 & 255", "divmod(seven, 2)", "abs(seven)", "max(seven, 3)",
        "int('123')", "float('2.5')", "round(ratio, 2)", "math.sqrt(ratio)", "seven**40", "big + big", "big * big",
        "huge * huge", "huge // big", "str(huge)", "pow(big, big, 1000003)",
    ],
    "list and tuple": [
        "[seven, seven, seven]", "a, b, c, d, e = few", "numbers[seven]", "numbers[10:20]", "few + few", "tuple(few)",
        "stack.append(seven); stack.pop()", "stack.insert(0, seven); del stack[0]", "numbers.copy()", "numbers[::-1]",
        "[0] * 1000", "-1 in numbers", "words.index('w966')", "list(range(100))", "[x + 1 for x in few]",
        "[x + 1 for x in numbers]", "[a for a, b in zip(numbers, words)]", "[i for i, w in enumerate(words)]",
        "list(map(abs, numbers))", "sum(numbers)", "sum(floats)", "min(numbers)",
    ],
    "dict": [
        "{'a': seven, 'b': 2}", "table[word]", "table.get('absent')", "word in table", "(seven, seven) in grid",
        "scratch[word] = seven", "scratch[seven] = 1; del scratch[seven]", "scratch.setdefault(word, seven)",
        "small.copy()", "{**small, 'd': 4}", "table.copy()", "dict(couples)", "{w: 1 for w in words}",
        "[v for k, v in table.items()]", "list(table.values())",
    ],
    "set": [
        "{seven, word}", "seven in members", "seen.add(seven); seen.discard(seven)", "trio & members",
        "trio <= members", "frozenset(few)", "set(numbers)", "set(words)", "members & evens", "members | evens",
        "members - evens",
    ],
    "sort": [
        "sorted(few)", "sorted(numbers)", "sorted(ordered)", "sorted(floats)", "sorted(words)", "sorted(couples)",
        "sorted(words, key=lambda w: w[1:])", "sorted(items, key=operator.attrgetter('price'), reverse=True)",
    ],
    "objects": [
        "Empty()", "Item('a', price=2.0)", "item == item", "type(plain)", "isinstance(plain, Plain)",
        "isinstance(plain, Empty)", "isinstance(table, collections.abc.Mapping)", "getattr(plain, 'x')",
        "hasattr(plain, 'y')", "not empty", "plain == empty", "plain + plain", "plain[seven]", "Colour.RED.value",
        "Colour(1)", "weakref.ref(plain)()", "copy.deepcopy(record)",
    ],
    "calls": [
        "len(words)", "keyed(1)", "keyed(1, c=2)", "keyed(*pair)", "forward(1, c=2)", "plain()", "(lambda: seven)()",
        "fibonacci(15)", "with plain: pass",
    ],
    "exceptions": [
        "try: raise ValueError(1)\nexcept ValueError: pass", "try: raise Refused(1)\nexcept Refused: pass",
        "try: fail(20)\nexcept ValueError: pass", "try: table['absent']\nexcept KeyError: pass",
        "try: plain.y\nexcept AttributeError: pass", "try: int(word)\nexcept ValueError: pass",
        "with contextlib.suppress(ValueError): fail(0)",
    ],
    "generators": [
        "next(count(1))", "sum(count(100))", "list(count(100))", "for x in count(100): pass", "sum(delegate(10))",
        "any(x > 900 for x in few)", "sum(x for x in numbers)", "drive(nest(10))", "with managed(): pass",
    ],
    "re": [
        "pattern.match(word)", "pattern.search(line).group(1)", "re.match('w[0-9]+', word)", "pattern.findall(line)",
        "address.match('some.one@example.com').groupdict()", "pattern.findall(page)", "pattern.sub('x', page)",
        "pattern.sub(lambda m: m[1], line)", "re.split(r'\\s+', page)",
    ],
    "json": [
        "json.dumps(record)", "json.loads(encoded)", "json.dumps(records)", "json.loads(encoded_records)",
        "json.dumps(records, indent=2, sort_keys=True)", "json.dumps(accented)",
    ],
    "collections": [
        "Pair(1, 2)", "pair.left", "pair._replace(left=3)", "ring.append(seven); ring.popleft()",
        "collections.deque(numbers)", "collections.Counter(few)", "collections.Counter(words).most_common(5)",
        "groups[word] += 1", "recent[word] = 1; recent.move_to_end(word)", "collections.OrderedDict(couples)",
    ],
    "itertools": [
        "list(itertools.chain(few, few))", "list(itertools.chain(numbers, words))",
        "list(itertools.islice(numbers, 100))", "list(itertools.product(few, few, few))",
        "list(itertools.permutations(few))", "list(itertools.accumulate(numbers))",
        "[k for k, g in itertools.groupby(words, len)]",
    ],
    "functools": [
        "cached(1)", "cached(1, c=2)", "bound()", "functools.partial(keyed, 1)", "describe(seven)",
        "functools.reduce(operator.add, numbers)",
    ],
    "heapq and bisect": [
        "heapq.heappush(stack, seven); heapq.heappop(stack)", "heapq.heapify(numbers[:])", "heapq.heapify(couples[:])",
        "heapq.nsmallest(5, numbers)", "list(heapq.merge(ordered, ordered))", "bisect.bisect(ordered, seven)",
    ],
    "datetime": [
        "datetime.date(2020, 1, seven)", "day + datetime.timedelta(days=1)", "day < day", "(later - later).days",
        "day.isoformat()", "day.strftime('%Y-%m-%d')", "datetime.datetime.fromisoformat('2020-01-02T03:04:05')",
        "later.timestamp()", "datetime.datetime.now(datetime.timezone.utc)",
    ],
    "decimal": [
        "Decimal('19.99')", "money * rate + money", "money / rate", "money < rate", "rate.quantize(cent)",
        "str(money)", "f'{money:,.2f}'", "sum(prices)",
    ],
    "pickle": [
        "pickle.dumps(record)", "pickle.loads(pickled)", "pickle.dumps(records)", "pickle.loads(pickled_records)",
        "pickle.dumps(items)", "pickle.loads(pickled_items)",
    ],
    "I/O": [
        "io.StringIO().write(line)", "io.BytesIO(blob).readlines()", "list(io.StringIO(page))", "sink.write(line)",
        "print(word, seven, file=sink)", "with open(path, 'rb') as f: f.read()", "with open(path) as f: list(f)",
        "os.path.exists(path)", "list(csv.reader(io.StringIO(page), delimiter=' '))",
    ],
    "locks": [
        "with lock: pass", "lock.acquire(); lock.release()", "with reentrant: pass",
        "with condition: condition.notify()", "mailbox.put(seven); mailbox.get()", "local.x = seven",
        "threading.get_ident()", "variable.get(seven)",
    ],
}

IMPORTS = """
import base64, bisect, collections.abc, contextvars, copy, csv, heapq, io, itertools, math, operator, os, queue
import struct, threading, weakref
from operands import *
from operands import __file__ as path
local, variable = threading.local(), contextvars.ContextVar("variable")
"""
# What a statement changes, each thread has its own of.
PRIVATE = {
    "stack": "[1, 2, 3]", "scratch": "{}", "seen": "set()", "ring": "collections.deque()",
    "groups": "collections.defaultdict(int)", "recent": "collections.OrderedDict()", "sink": "open(os.devnull, 'w')",
    "lock": "threading.Lock()", "reentrant": "threading.RLock()", "condition": "threading.Condition()",
    "mailbox": "queue.Queue()",
}
BATCH_SECONDS = 0.004
BATCHES = 4


def loop_over(statement: str, scope: dict) -> Callable[[int], float]:
    names = compile(statement, "", "exec").co_names
    lines = [f"{name} = {value}" for name, value in PRIVATE.items() if name in names]
    lines += ["for _ in range(n):", *(f"    {line}" for line in statement.splitlines()), "return n"]
    exec("\n    ".join(["def loop(n):", *lines]), scope)
    return scope["loop"]


def seconds_alone(loop: Callable[[int], float]) -> float:
    size, times = 1, list[float]()
    while len(times) < BATCHES:
        start = time.perf_counter()
        loop(size)
        seconds = time.perf_counter() - start
        if seconds > BATCH_SECONDS * 0.7:
            times.append(seconds / size)
        size = max(1, int(size * min(10, BATCH_SECONDS / seconds)))
    return min(times)


def seconds_each(loop: Callable[[int], float], threads: int) -> float:
    alone = seconds_alone(loop)
    if threads == 1:
        return alone
    size = math.ceil(BATCH_SECONDS / alone)
    return min(measure(loop, size, threads)[0] for _ in range(BATCHES)) / size


def chosen(words: list[str]) -> dict[str, list[str]]:
    """The statements of each area that is one of the words, and those that contain one."""
    areas = {area: [each for each in statements if not words or area in words or any(word in each for word in words)]
             for area, statements in AREAS.items()}
    return {area: statements for area, statements in areas.items() if statements}


def title(statement: str) -> str:
    return statement.replace("\n", " ")


def main() -> None:
    if sys.argv[1:2] != ["--measure"]:
        compare = os.path.join(os.path.dirname(__file__), "compare.py")
        os.execv(sys.executable, [sys.executable, compare, "operations", *sys.argv[1:]])
    scope: dict = {}
    exec(IMPORTS, scope)
    for statements in chosen(sys.argv[3:]).values():
        for statement in statements:
            print("RESULT", title(statement), seconds_each(loop_over(statement, scope), int(sys.argv[2])), "-")


if __name__ == "__main__":
    main()
