"""The rule that the embedding benchmark and its PyO3 peer both call."""


class Order:
    def __init__(self, amount: float, quantity: int, is_member: bool) -> None:
        self.amount = amount
        self.quantity = quantity
        self.is_member = is_member


class Rule:
    def __init__(self) -> None:
        self.threshold = 100.0
        self.weight = 0.25
        self.bonus = 3.0

    def score(self, order: Order) -> float:
        total = order.amount * order.quantity
        if total > self.threshold and order.is_member:
            return total * self.weight + self.bonus
        return total


rule = Rule()
