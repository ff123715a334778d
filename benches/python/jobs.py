"""Jobs as an application would write them. Every thread runs the same job over the one shop of `lib/shop.py`."""
from __future__ import annotations

import abc
import asyncio
import enum
import heapq
import html
import itertools
import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, ClassVar, NamedTuple

from kernels import kernel, main
from shop import CUSTOMERS, DEPOTS, ORDERS, VAT, Depot, Order, Status, Tier

LINE_COUNT = sum(len(order.lines) for order in ORDERS)


class Action(enum.Enum):
    ACCEPT = enum.auto()
    REVIEW = enum.auto()
    REJECT = enum.auto()


class Condition(abc.ABC):
    @abc.abstractmethod
    def holds(self, order: Order) -> bool: ...


@dataclass
class Heavier(Condition):
    grams: int

    def holds(self, order: Order) -> bool:
        return order.weight() > self.grams


@dataclass
class ShipsTo(Condition):
    countries: set[str]

    def holds(self, order: Order) -> bool:
        return order.customer.country in self.countries


@dataclass
class Check(Condition):
    test: Callable[[Order], bool]

    def holds(self, order: Order) -> bool:
        return self.test(order)


class AllOf(Condition):
    def __init__(self, *parts: Condition) -> None:
        self.parts = parts

    def holds(self, order: Order) -> bool:
        return all(part.holds(order) for part in self.parts)


@dataclass(frozen=True)
class Rule:
    name: str
    when: Condition
    risk: int


@dataclass
class Verdict:
    action: Action
    risk: int = 0
    reasons: tuple[str, ...] = ()


RULES = [
    Rule("heavy export", AllOf(ShipsTo({"CH", "US"}), Heavier(20_000)), 35),
    Rule("disputed before", Check(lambda order: "disputed" in order.customer.tags), 30),
    Rule("at night", Check(lambda order: order.placed.hour < 5), 15),
    Rule("bulk tools", Check(lambda order: any(
        line.quantity >= 4 and line.product.category == "tools" for line in order.lines)), 20),
    Rule("new and unpaid", AllOf(Check(lambda order: order.status is Status.OPEN),
                                 Check(lambda order: "new" in order.customer.tags)), 25),
    Rule("trusted", Check(lambda order: order.customer.tier >= Tier.GOLD), -20),
]


def judge(order: Order) -> Verdict:
    if order.status == Status.CANCELLED:
        return Verdict(Action.REJECT)
    fired = [rule for rule in RULES if rule.when.holds(order)]
    risk = max(0, sum(rule.risk for rule in fired))
    action = Action.REJECT if risk >= 60 else Action.REVIEW if risk >= 30 else Action.ACCEPT
    return Verdict(action, risk=risk, reasons=tuple(rule.name for rule in fired))


@kernel(40)
def rules(n: int) -> float:
    for _ in range(n):
        verdicts = [judge(order) for order in ORDERS]
        actions = Counter(verdict.action for verdict in verdicts)
        assert [actions[action] for action in Action] == [160, 164, 176], actions
    return sum(verdict.risk for verdict in verdicts)


class Template:
    """Text with `{{ dotted.name | filter }}`, `{% for name in dotted.name %}` and `{% if dotted.name %}`."""

    FILTERS: ClassVar[dict[str, Callable[[Any], str]]] = {
        "escape": lambda value: html.escape(str(value)),
        "title": str.title,
        "kg": lambda grams: f"{grams / 1000:.2f} kg",
    }

    def __init__(self, source: str) -> None:
        self.nodes = self.parse(iter(re.split(r"({{.*?}}|{%.*?%})", source)))

    def parse(self, tokens: Iterator[str]) -> list[tuple]:
        nodes: list[tuple] = []
        for token in tokens:
            words = token[2:-2].replace("|", " ").split()
            if token.startswith("{{"):
                nodes.append(("value", words[0], [self.FILTERS[name] for name in words[1:]]))
            elif not token.startswith("{%"):
                nodes.append(("text", token, None))
            elif words[0] == "end":
                break
            else:
                nodes.append((words[0], words[-1], (words[1], self.parse(tokens))))
        return nodes

    @staticmethod
    def resolve(path: str, context: dict[str, Any]) -> Any:
        first, *rest = path.split(".")
        value = context[first]
        for name in rest:
            value = getattr(value, name)
        return value() if callable(value) else value

    def expand(self, nodes: list[tuple], context: dict[str, Any]) -> Iterator[str]:
        for kind, text, extra in nodes:
            if kind == "text":
                yield text
                continue
            value = self.resolve(text, context)
            if kind == "value":
                for apply in extra:
                    value = apply(value)
                yield str(value)
            elif kind == "for":
                name, body = extra
                for item in value:
                    yield from self.expand(body, {**context, name: item})
            elif value:
                yield from self.expand(extra[1], context)

    def render(self, **context: object) -> str:
        return "".join(self.expand(self.nodes, context))


PACKING_SLIP = Template("""<h1>Order {{ order.id }} for {{ order.customer.name | title | escape }}</h1>
{% if order.customer.tier %}<p>Thank you, {{ order.customer.tier.name | title }} member.</p>{% end %}
<table>{% for line in order.lines %}
<tr><td>{{ line.product.sku }}<td>{{ line.product.title | escape }}<td>{{ line.quantity }}<td>{{ line.grams | kg }}
{% end %}</table>
<p>{{ order.weight | kg }} from {{ order.customer.depot.name }}, {{ order.status.value }}</p>""")


@kernel(5)
def templating(n: int) -> float:
    for _ in range(n):
        pages = "\n".join(PACKING_SLIP.render(order=order) for order in ORDERS)
        assert pages.count("<tr>") == LINE_COUNT and "<desk>" not in pages
    return len(pages)


def distances_from(start: Depot) -> dict[Depot, int]:
    best, tiebreak = {start: 0}, itertools.count()
    frontier = [(0, next(tiebreak), start)]
    while frontier:
        km, _, depot = heapq.heappop(frontier)
        if km > best[depot]:
            continue
        for road in depot.roads:
            total = km + road.km
            if road.to not in best or total < best[road.to]:
                best[road.to] = total
                heapq.heappush(frontier, (total, next(tiebreak), road.to))
    return best


def within_hops(start: Depot, limit: int) -> set[str]:
    seen, queue = {start.name}, deque([(start, 0)])
    while queue:
        depot, hops = queue.popleft()
        for neighbour, _ in depot.roads:
            if hops < limit and neighbour.name not in seen:
                seen.add(neighbour.name)
                queue.append((neighbour, hops + 1))
    return seen


@kernel(50)
def graph_search(n: int) -> float:
    total, from_hub = 0, distances_from(DEPOTS[0])
    for customer in CUSTOMERS[:n]:
        distances = distances_from(customer.depot)
        assert len(distances) == len(DEPOTS) and distances[DEPOTS[0]] == from_hub[customer.depot]
        total += max(distances.values()) + len(within_hops(customer.depot, 20))
    return total


EMAIL = re.compile(r"[\w.]+@[\w.]+\w")
MENTION = re.compile(r"SKU-(?P<number>\d{4})")
STOP_WORDS = frozenset("the and was but is with a it for my to about".split())


def terms(review: str) -> list[str]:
    words = (word.strip(".!?,").lower() for word in EMAIL.sub("[hidden]", review).split())
    return [word for word in words if word.isalpha() and word not in STOP_WORDS]


@kernel(5)
def text_index(n: int) -> float:
    for _ in range(n):
        index: dict[str, set[int]] = defaultdict(set)
        phrases: Counter[str] = Counter()
        report = ""
        for order in ORDERS:
            words = terms(order.review)
            for word in words:
                index[word].add(order.id)
            phrases.update(" ".join(pair) for pair in zip(words, words[1:]))
            if match := MENTION.search(order.review):
                report += "%5d %4d %s\n" % (order.id, int(match["number"]), order.review[:30].upper().ljust(32, "."))
        complaints = sorted(index["late"] & index["damaged"] - index["great"])
        assert all("damaged" in ORDERS[number].review.lower() for number in complaints)
        assert len(report.splitlines()) == len(index["write"]) == len(ORDERS)
    return len(complaints) + sum(count for _, count in phrases.most_common(10))


def to_message(order: Order) -> dict[str, Any]:
    customer = order.customer
    return {
        "id": order.id,
        "status": order.status.value,
        "placed": order.placed.isoformat(),
        "customer": {"name": customer.name, "tier": customer.tier.name, "tags": sorted(customer.tags)},
        "lines": [{"sku": line.product.sku, "quantity": line.quantity, "kg": line.grams / 1000}
                  for line in order.lines],
    }


def validate(value: object, schema: object) -> None:
    if isinstance(schema, dict) and isinstance(value, dict):
        for key, part in schema.items():
            validate(value.get(key), part)
    elif isinstance(schema, list) and isinstance(value, list):
        for item in value:
            validate(item, schema[0])
    elif type(value) is not schema:
        raise ValueError(f"expected {schema}, got {value!r}")


SCHEMA = {"id": int, "status": str, "customer": {"name": str, "tags": [str]}, "lines": [{"sku": str, "quantity": int}]}


def handle(body: str) -> str:
    try:
        request = json.loads(body)
        validate(request, SCHEMA)
    except ValueError:
        return json.dumps({"ok": False})
    items = sum(line["quantity"] for line in request["lines"])
    return json.dumps({"ok": True, "id": request["id"], "status": Status(request["status"]).name, "items": items})


@kernel(4)
def json_service(n: int) -> float:
    for _ in range(n):
        bodies = [json.dumps(to_message(order)) for order in ORDERS]
        bodies += [body[:-9] for body in bodies[::25]]
        replies = [json.loads(handle(body)) for body in bodies]
        assert [reply["id"] for reply in replies if reply["ok"]] == [order.id for order in ORDERS]
    return sum(reply.get("items", 0) for reply in replies)


CENT = Decimal("0.01")
DISCOUNTS = {Tier.BASIC: Decimal(0), Tier.SILVER: Decimal("0.03"), Tier.GOLD: Decimal("0.075")}


@dataclass
class Invoice:
    number: str
    net: Decimal
    tax: Decimal
    due: date

    @property
    def gross(self) -> Decimal:
        return self.net + self.tax


def bill(order: Order) -> Invoice:
    listed = sum((line.product.price * line.quantity for line in order.lines), Decimal(0))
    net = (listed * (1 - DISCOUNTS[order.customer.tier])).quantize(CENT, rounding=ROUND_HALF_UP)
    due = order.placed.date() + timedelta(days=30 if "business" in order.customer.tags else 14)
    while due.weekday() >= 5:
        due += timedelta(days=1)
    return Invoice(f"{due.year}-{order.id:06d}", net, (net * VAT[order.customer.country]).quantize(CENT), due)


@kernel(20)
def invoicing(n: int) -> float:
    for _ in range(n):
        invoices = [bill(order) for order in ORDERS if order.status is not Status.CANCELLED]
        invoices.sort(key=lambda invoice: invoice.due)
        months = {month: sum(invoice.gross for invoice in group)
                  for month, group in itertools.groupby(invoices, lambda invoice: invoice.due.replace(day=1))}
        statement = [f"{month:%Y-%m} {total:>12,.2f}" for month, total in months.items()]
        assert statement[0] == "2024-01    21,614.58", statement[0]
    return float(sum(months.values()))


class Sale(NamedTuple):
    country: str
    category: str
    quantity: int


def export(orders: Iterable[Order]) -> Iterator[str]:
    for order in orders:
        for line in order.lines:
            yield f"{order.customer.country},{line.product.category},{line.quantity}\n"


def parse_sales(rows: Iterable[str]) -> Iterator[Sale]:
    for row in rows:
        country, category, quantity = row.rstrip().split(",")
        yield Sale(country, category, int(quantity))


def batches(items: Iterator[Sale], size: int) -> Iterator[list[Sale]]:
    while batch := list(itertools.islice(items, size)):
        yield batch


@kernel(25)
def generator_pipeline(n: int) -> float:
    expected = sum(line.quantity for order in ORDERS if order.customer.country != "US" for line in order.lines)
    for _ in range(n):
        totals: dict[tuple[str, str], int] = {}
        for batch in batches((sale for sale in parse_sales(export(ORDERS)) if sale.country != "US"), 32):
            for sale in batch:
                key = sale.country, sale.category
                totals[key] = totals.get(key, 0) + sale.quantity
        assert sum(totals.values()) == expected
    return max(totals.values())


async def quote(order: Order) -> int:
    await asyncio.sleep(0)
    return 490 + order.weight() // 100


async def dispatch(orders: list[Order]) -> dict[int, int]:
    queue: asyncio.Queue[Order] = asyncio.Queue(maxsize=16)
    quotes: dict[int, int] = {}

    async def work() -> None:
        while True:
            order = await queue.get()
            quotes[order.id] = await quote(order)
            queue.task_done()

    workers = [asyncio.create_task(work()) for _ in range(8)]
    for order in orders:
        await queue.put(order)
    await queue.join()
    for worker in workers:
        worker.cancel()
    await asyncio.gather(*workers, return_exceptions=True)
    return quotes


@kernel(10)
def asyncio_workers(n: int) -> float:
    for _ in range(n):
        quotes = asyncio.run(dispatch(ORDERS))
        assert len(quotes) == len(ORDERS) and min(quotes.values()) >= 490
    return sum(quotes.values())


main()
