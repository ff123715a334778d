"""Scores orders against one shared rule set, on one thread and then on every core."""

import os
import threading
import time


class Order:
    def __init__(self, amount: float, country: str) -> None:
        self.amount = amount
        self.country = country


class Rule:
    def __init__(self, country: str, limit: float, weight: int) -> None:
        self.country = country
        self.limit = limit
        self.weight = weight

    def score(self, order: Order) -> int:
        return self.weight if order.amount > self.limit and order.country == self.country else 0


COUNTRIES = ["de", "fr", "jp", "us"]
RULES = [Rule(COUNTRIES[index % 4], 10.0 * index, index) for index in range(100)]
ORDERS = [Order(1.5 * index, COUNTRIES[index % 4]) for index in range(1000)]


def score_all(totals: list[int]) -> None:
    total = 0
    for order in ORDERS * 100:
        for rule in RULES:
            total += rule.score(order)
    totals.append(total)


for count in sorted({1, os.cpu_count() or 1}):
    totals: list[int] = []
    threads = [threading.Thread(target=score_all, args=(totals,)) for _ in range(count)]
    started = time.perf_counter()
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    rate = count * 100 * len(ORDERS) * len(RULES) / (time.perf_counter() - started)
    print(f"{count} thread(s): {rate / 1e6:.0f} million rule checks a second, totals {set(totals)}")
