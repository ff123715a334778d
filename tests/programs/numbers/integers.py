"""Ints keep their meaning across every change of representation."""

EDGES = [sign * ((1 << bits) + near) for bits in (0, 48, 53, 63, 64, 127, 200) for near in (-1, 0) for sign in (1, -1)]


def attempt(function, *arguments, **keywords):
    try:
        print(function(*arguments, **keywords))
    except (ArithmeticError, TypeError, ValueError) as error:
        print(type(error).__name__, error)


for a in EDGES:
    results = [(a + b, a - b, a * b, a & b, a | b, a ^ b, a < b, a == float(b)) for b in EDGES]
    results += [(*divmod(a, b), a / b, pow(a, 5, b)) for b in EDGES if b]
    results += [(a << count, a >> count, round(a, -count)) for count in (0, 1, 15, 64, 300)]
    print(a, hex(a), ~a, a.bit_length(), a.bit_count(), hash(tuple(results)))
    for order in ("big", "little"):
        assert int.from_bytes(a.to_bytes(26, order, signed=True), order, signed=True) == a

attempt(lambda: (1 / 2**1074, 1 / 2**1075, 3 / 2**1075, 0 / -(2**80), (2**53 + 1) / 1))
attempt(lambda: 10**400 / 1)
attempt(lambda: 1 << 10**30)
attempt(lambda: 0**-1)
attempt(pow, 3, -1, -7)
attempt(pow, 2, -1, 4)
attempt((-128).to_bytes, 1, signed=True)
attempt((128).to_bytes, 1, signed=True)
attempt(int, "1" * 5000)
attempt(int, bytearray(b" 0x_ff "), 0)
attempt(lambda: (round(25, -1), round(35, -1), round(-25, -1), True & True, True | 2))

huge = range(-(10**30), 10**30, 7)
print(huge[-1], huge[::-3], huge.index(huge[10**20]), 10**29 in huge, next(reversed(huge)))
print(list(range(2**63 - 2, 2**63 + 1)), range(0) == range(5, 1), slice(None, None, -2).indices(10**20))
near_limit = iter(range(2**63 - 3, 2**63 - 1, 3))
print(type(iter(*near_limit.__reduce__()[1])) is type(near_limit))
