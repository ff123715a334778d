"""The native decimal agrees with the pure one on random operands of every width, in results and in flags."""

import _decimal
import _pydecimal
import random

rng = random.Random(7)
ROUNDINGS = [name for name in dir(_decimal) if name.startswith("ROUND_")]
UNARY = "abs minus plus normalize sqrt to_integral_exact to_integral_value to_eng_string create_decimal".split()
BINARY = "add subtract multiply divide divide_int remainder quantize compare max min scaleb".split()
SPECS = ["", ".2f", "+,.0f", "*>30.3e", "z.1%", "012,.4G", ".0e", "_f", "#.0f", "0=20,.1f"]


def number():
    if rng.random() < 0.03:
        return rng.choice(["Inf", "-Inf", "NaN", "sNaN7"])
    length = rng.choice([1, 1, 3, 18, 19, 20, 28, 28, 29, 38, 39, 60, 280])
    digits = "".join(rng.choices(rng.choice(["0123456789", "0123456789", "9", "0", "05"]), k=length))
    exponent = rng.choice([0, -2, -length, rng.randint(-45, 45), rng.randint(-130, 130)])
    return f"{rng.choice('+-')}{rng.choice(['', '1'])}{digits}e{exponent}"


def outcome(module, settings, name, operands):
    with module.localcontext(module.Context(*settings, flags=[], traps=[])) as context:
        operands = [module.Decimal(operand) for operand in operands]
        if name == "convert":
            [x] = operands
            return x.is_finite() and (hash(x), float(x), int(x), round(x), x.as_integer_ratio(), tuple(x.as_tuple()))
        result = format(*operands, name) if name in SPECS else getattr(context, name)(*operands)
        return str(result), sorted(signal.__name__ for signal, is_set in context.flags.items() if is_set)


agreed = 0
for name, count in [(name, 1) for name in UNARY + SPECS + ["convert"]] + [(name, 2) for name in BINARY] + [("fma", 3)]:
    for _ in range(40 * count**2):
        precision, limit = rng.choice([1, 3, 9, 28, 28, 37, 38, 39, 70]), rng.choice([999999, 999999, 99])
        settings = precision, rng.choice(ROUNDINGS), -limit, limit, 1, rng.choice([0, 0, 1])
        case = settings, name, [number() for _ in range(count)]
        if outcome(_decimal, *case) == outcome(_pydecimal, *case):
            agreed += 1
        else:
            print(case, outcome(_decimal, *case))
print(agreed)
