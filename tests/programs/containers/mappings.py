from collections import Counter, OrderedDict, defaultdict, namedtuple
from random import Random

random = Random(2)
ordered, model, agree = OrderedDict(), [], True
for _ in range(3000):
    key, last, action = (random.randrange(60),), random.random() < 0.5, random.randrange(6)
    if key not in model:
        ordered[key] = key
        model.append(key)
    elif action == 0:
        agree &= ordered.popitem(last)[0] == model.pop(-last)
    elif action == 1:
        del ordered[key]
        model.remove(key)
    else:
        ordered.move_to_end(key, last)
        model.remove(key)
        model.insert(len(model) * last, key)
    agree &= list(ordered) == model and list(reversed(ordered.values())) == model[::-1]
print("order follows the model:", agree and all(ordered[key] == key for key in model))

for container, change in [
    ({1: 1, 2: 2}, lambda it: it.pop(2)),
    ({1: 1, 2: 2}, lambda it: it.update({it.pop(min(it)) + 2: 9})),
    ({1, 2}, lambda it: it.add(3)),
    (OrderedDict(a=1, b=2), lambda it: it.move_to_end("a")),
]:
    try:
        for _ in container:
            change(container)
    except RuntimeError as error:
        print(error)

left, right = {1: [], 2: 2}, {1: [], 3: 3}
print(left.keys() & right, [3] | left.keys(), left.keys() - [1], sorted(left.items() ^ right.items()))
print(left.keys() == {1, 2}, left.items() <= right.items(), left.values(), left | right)
print(OrderedDict(a=1, b=2) == OrderedDict(b=2, a=1), OrderedDict(a=1, b=2) == {"b": 2, "a": 1})
print({1} in {frozenset({1})}, hash(frozenset({1, 2})), sorted({8, 1, 16} ^ {1, 24}), set().union([1], (2,)), frozenset("a"))


class Noisy:
    def __hash__(self):
        print("a tuple hashes its items once")
        return 1


key = (Noisy(),)
print({key: 1}[key], set([46, 34, 6]).copy())

for bad in [(1, 2, 3)], [(1, 2), 3]:
    try:
        dict(bad)
    except (TypeError, ValueError) as error:
        print(error, getattr(error, "__notes__", None))

groups = defaultdict(list, a=[1])
groups["b"].append(2)
print(groups, groups | {"c": 3}, Counter("abracadabra"), namedtuple("Point", "x y")(1, 2).y)
