"""A collection that happens at the recursion limit loses no finalizer."""
import gc

finalized = []


class Cycle:
    def __init__(self):
        self.cycle = self

    def __del__(self):
        finalized.append(None)


def descend():
    try:
        descend()
    except RecursionError:
        for _ in range(2000):
            bytes(10_000)


gc.collect()
for _ in range(10):
    Cycle()
descend()
gc.collect()
print(len(finalized))
