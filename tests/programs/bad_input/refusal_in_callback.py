"""Memory is refused to a native callable, whose native caller has to report that or clean up."""

import functools
import gc
import sys
import weakref

greedy = functools.partial("{:900000000000000}".format, 1)
sys.unraisablehook = lambda report: print("reported", report.exc_type.__name__)

items = [2, 1]
try:
    items.sort(key=greedy)
except MemoryError:
    print("the list keeps its items:", items)


class Plain:
    pass


class Finalized:
    __del__ = staticmethod(greedy)


Finalized()
gc.collect()
reference = weakref.ref(Plain(), greedy)
gc.collect()
print("the program goes on")

sys.unraisablehook = id
finalized_at_exit = Finalized()
