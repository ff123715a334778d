"""Floats, complex numbers and their functions, at zeros, infinities and ties."""

import cmath
import math
from math import inf, nan


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except (ArithmeticError, ValueError) as error:
        return f"{type(error).__name__}: {error}"


for a in (-0.0, 5.5, -inf):
    print([attempt(divmod, a, b) for b in (0, -2, inf)], [attempt(pow, a, b) for b in (-1, 3, 1000)])
print(round(2.5), round(2.675, 2), (0.1).as_integer_ratio(), float(2**53) < 2**53 + 1, int(1e22))
print(complex(inf, nan) * 1j, (1 + 1j) / complex(inf, inf), complex(inf, 1) * 2, 1 - 0j, -0.0 + complex(-0.0, -0.0))
print((1 + 2j) ** 2, (1 + 1j) ** -2, attempt(pow, 0j, -1), attempt(pow, 1e300j, 5), hash(2 + 0j))

for function in (math.sqrt, math.log, math.log1p, math.acos, math.atanh, math.gamma, math.exp, math.floor):
    print([attempt(function, x) for x in (-1, 0.0, -inf, nan)])
print(math.fsum([1e100, 1, -1e100, 1e-100]), math.fsum([2.0**53, 1, 2.0**-100]), math.sumprod([0.1] * 10, [1] * 10))
print(math.hypot(3e-320, 4e-320), math.hypot(inf, nan), math.dist((1, 2, 3), (3, 5, 9)), math.log2(2**2000))
print(math.comb(200, 100), math.perm(10**20, 3), math.factorial(40), math.isqrt(10**41), math.lcm(4, -6, 10**20))
print(math.nextafter(-5e-324, 1, steps=1), math.ulp(1.0), math.remainder(5, 2), math.gcd(-(2**63), 0))

for function in (cmath.sqrt, cmath.log, cmath.exp, cmath.acosh, cmath.atanh, cmath.tanh):
    print([attempt(function, z) for z in (0j, complex(-inf, 1), complex(1, inf), complex(nan, 1))])
