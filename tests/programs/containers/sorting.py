from functools import cmp_to_key
from random import Random

random = Random(1)


def by_insertion(items, key, reverse):
    result = []
    for item in items:
        at = len(result)
        while at and (key(result[at - 1]) < key(item) if reverse else key(item) < key(result[at - 1])):
            at -= 1
        result.insert(at, item)
    return result


def runs(count):
    numbers = []
    while len(numbers) < count:
        run = [random.randrange(-40, 40) for _ in range(random.randrange(1, 90))]
        numbers += random.choice([run, by_insertion(run, int, False), by_insertion(run, int, True)])
    return numbers[:count]


KEYS = {
    "int": int,
    "number": lambda n: n // 2 if n % 2 else n / 2,
    "big": lambda n: n << 70,
    "str": lambda n: "a common start" * (n % 2) + "é\0z"[n % 3] * abs(n),
    "tuple": lambda n: (n // 9, str(n)),
    "named": lambda n: ("a common start" + str(n % 3), -n),
    "list": lambda n: [n],
}
for name, key in KEYS.items():
    agree = True
    for count in 0, 1, 2, 7, 64, 65, 300:
        keys = [key(n) for n in runs(count)]
        for reverse in False, True:
            order = by_insertion(range(count), keys.__getitem__, reverse)
            agree &= sorted(range(count), key=keys.__getitem__, reverse=reverse) == order
            agree &= repr(sorted(keys, reverse=reverse)) == repr([keys[at] for at in order])
    print(name, agree)

print(sorted([0.0, -0.0, 0, -1.5, 0.0]), sorted([0.0, -0.0, 0, -1.5], reverse=True))

items = list(range(500))
items.sort(key=cmp_to_key(lambda a, b: random.randrange(-1, 2)))
print("contradictions lose nothing:", sorted(items) == list(range(500)))


def meddle(item):
    items.append(item)
    return items.pop()


for items, key in ([3, 1, 2], meddle), ([3, 1, None], None), ([3, 0, 2], lambda n: 1 / n):
    try:
        items.sort(key=key)
    except (ValueError, TypeError, ZeroDivisionError) as error:
        print(type(error).__name__, error, len(items))
