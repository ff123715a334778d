"""The object graph that every job shares and none changes: a shop's depots, products, customers and orders."""
from __future__ import annotations

import enum
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Tier(enum.IntEnum):
    BASIC = 0
    SILVER = 1
    GOLD = 2


class Status(enum.Enum):
    OPEN = "open"
    PAID = "paid"
    SHIPPED = "shipped"
    CANCELLED = "cancelled"


class Road(NamedTuple):
    to: Depot
    km: int


class Depot:
    def __init__(self, name: str) -> None:
        self.name = name
        self.roads: list[Road] = []

    def connect(self, other: Depot, km: int) -> None:
        self.roads.append(Road(other, km))
        other.roads.append(Road(self, km))


@dataclass(frozen=True)
class Product:
    sku: str
    title: str
    category: str
    price: Decimal
    grams: int


@dataclass
class Customer:
    id: int
    name: str
    country: str
    tier: Tier
    depot: Depot
    tags: frozenset[str]


@dataclass
class Line:
    product: Product
    quantity: int

    @property
    def grams(self) -> int:
        return self.product.grams * self.quantity


@dataclass
class Order:
    id: int
    customer: Customer
    placed: datetime
    status: Status
    review: str
    lines: list[Line] = field(default_factory=list)

    def weight(self) -> int:
        return sum(line.grams for line in self.lines)


def _noise() -> Iterator[int]:
    """Unlike `random`, this gives every version of Python the same shop."""
    state = 1
    while True:
        state = state * 48271 % 2147483647
        yield state


_NOISE = _noise()


def below(limit: int) -> int:
    return next(_NOISE) % limit


def pick(choices: Sequence[T]) -> T:
    return choices[below(len(choices))]


def build_depots(side: int) -> list[Depot]:
    grid = {(x, y): Depot(f"depot-{x}-{y}") for x, y in itertools.product(range(side), repeat=2)}
    for (x, y), depot in grid.items():
        for neighbour in (x + 1, y), (x, y + 1):
            if neighbour in grid:
                depot.connect(grid[neighbour], 5 + below(60))
    return list(grid.values())


def write_review() -> str:
    words = ("the parcel came late and was damaged but support is quick friendly helpful great price good quality "
             "would order again not happy with size colour café très größe a it for my").split()
    sentences = [" ".join(pick(words) for _ in range(4 + below(8))).capitalize() + pick(".!?") for _ in range(3)]
    return f"{'  '.join(sentences)} Write to user{below(900)}@example.com about SKU-{below(200):04d}."


VAT = {"DE": Decimal("0.19"), "FR": Decimal("0.20"), "CH": Decimal("0.081"), "US": Decimal(0)}
DEPOTS = build_depots(30)
PRODUCTS = [
    Product(f"SKU-{number:04d}", f"{pick(['red', 'oak', 'steel', 'mini'])} {pick(['lamp', 'cup & lid', '<desk>'])}",
            pick(["home", "office", "garden", "tools"]), Decimal(199 + below(20_000)) / 100, 50 + below(4000))
    for number in range(200)
]
CUSTOMERS = [
    Customer(number, f"customer {number}", pick(list(VAT)), pick(list(Tier)), pick(DEPOTS),
             frozenset(pick(["new", "business", "newsletter", "disputed"]) for _ in range(2)))
    for number in range(150)
]
ORDERS = [
    Order(number, pick(CUSTOMERS), datetime(2024, 1, 1) + timedelta(minutes=below(500_000)), pick(list(Status)),
          write_review(), [Line(pick(PRODUCTS), 1 + below(5)) for _ in range(1 + below(6))])
    for number in range(500)
]
