"""Operators on ints around the limb boundaries, with the patterns that make carries and long division go wrong."""

import hashlib
import math
import operator
import random

generator = random.Random(5)
LIMBS = [0, 1, 2**63 - 1, 2**63, 2**64 - 2, 2**64 - 1]
sizes = [0, 1, 2, 3, 5, 2**48 - 1, 2**48, 2**53 + 1, 10**19, 10**38, 10**57 - 1, 10**300]
for count in (1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4, 4, 4, 5, 6, 15, 16, 17, 24, 25, 26):
    sizes.append(sum(generator.choice(LIMBS) << 64 * at for at in range(count)))
    sizes.append(generator.getrandbits(64 * count - generator.randrange(64)))
ints = [False, True, *sizes, *(-size for size in sizes)]


def show(name, function, *columns):
    results = []
    for operands in columns[0] if len(columns) == 1 else ((a, b) for a in columns[0] for b in columns[1]):
        try:
            results.append(function(operands) if len(columns) == 1 else function(*operands))
        except (ArithmeticError, ValueError) as error:
            results.append(type(error))
    print(name, hashlib.md5(repr(results).encode()).hexdigest())


for name in "add sub mul floordiv mod truediv and_ or_ xor lt eq ge".split():
    show(name, getattr(operator, name), ints, ints)
show("divmod", divmod, ints, ints)
show("in", lambda a, b: (a in [b], (a,) in {(b,)}), ints, ints)
for name in ("lshift", "rshift"):
    show(name, getattr(operator, name), ints, [-1, 0, 1, 48, 63, 64, 65, 126, 127, 128, 200, 2000])
show("pow", pow, [each for each in ints if abs(each) < 2**200], [0, 1, 2, 3, 19])
for function in (operator.neg, abs, float, hash, hex, oct, bin, str):
    show(function.__name__, function, ints)
show("invert", operator.invert, ints[2:])
show("halfway", float, [(2**53 + odd << 150) + rest for odd in (1, 3) for rest in (-1, 0, 1)])
for name in "add mul truediv mod eq".split():
    show("float " + name, getattr(operator, name), [0.0, -0.0, 1.0, 2.5, -7.25, 2.0**53, math.inf], ints)
show("comb", math.comb, [0, 5, 50, 67, 68, 200, 2**40, 2**63 - 1], [0, 1, 2, 5, 20, 33, 34])
show("factorial", math.factorial, range(-1, 40))
terms = [generator.uniform(-1, 1) * 2.0 ** generator.randrange(-1000, 1000) for _ in range(300)]
show("fsum", lambda start, count: math.fsum(terms[start:][:count] + [-x for x in terms[start:][::2]]), range(9), range(40))
show("fsum", math.fsum, [[], [-0.0], [1e308, 1e308], [1e308, 1.0, -1e308], [1.0, math.inf], [math.inf, -math.inf]])
