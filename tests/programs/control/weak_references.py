import gc
import weakref


class Bag(list):
    __hash__ = object.__hash__


bag = Bag([1, 2])
reference = weakref.ref(bag, lambda dead: print("callback", dead()))
proxy = weakref.proxy(bag)
known = hash(reference)
print(weakref.ref(bag) is weakref.ref(bag), reference == weakref.ref(bag), reference == proxy)
proxy.label = "x"
print(proxy + [3], [0] + proxy, len(proxy), 2 in proxy, list(reversed(proxy)), bag.label, isinstance(proxy, Bag))
holder = [bag]
print(any(found is holder for found in gc.get_referrers(bag)), gc.get_referents((1, "a")).count("a"))
table = weakref.WeakValueDictionary(key=bag)
del bag, holder
gc.collect()
print(reference(), hash(reference) == known, reference.__callback__, len(table))
try:
    len(proxy)
except ReferenceError as error:
    print(error)


class Item:
    pass


def drop_last(items):
    items.pop()
    gc.collect()
    yield


def drop_neighbours():
    """A stale pointer to one item, in the native frames under next(), must not keep the item before it."""
    items = [Item() for _ in range(10)]
    watched = weakref.ref(items[-2])
    items.pop()
    gc.collect()
    next(drop_last(items))
    print(watched())


drop_neighbours()
