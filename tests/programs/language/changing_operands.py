"""One site gives the right result whatever it has seen before."""

import operator

NUMBERS = [7, -7, 2.5, 8, True, -2, 2**47, -0.0, float("nan"), 2**70, 3]
OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "//": operator.floordiv,
    "%": operator.mod, "<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">": operator.gt,
}


def outcome(function, *arguments):
    try:
        return repr(function(*arguments))
    except ArithmeticError as error:
        return type(error).__name__


for symbol, reference in OPERATORS.items():
    value, test = eval(f"lambda a, b: a {symbol} b"), eval(f"lambda a, b: True if a {symbol} b else False")
    constant = eval(f"lambda a: (a {symbol} 4, 4 {symbol} a)")
    for a in NUMBERS:
        assert outcome(constant, a) == outcome(lambda: (reference(a, 4), reference(4, a))), (a, symbol)
        for b in NUMBERS:
            assert outcome(value, a, b) == outcome(reference, a, b), (a, symbol, b)
            assert outcome(test, a, b) == outcome(lambda: bool(reference(a, b))), (a, symbol, b)
    print(symbol, [outcome(value, a, b) for a, b in zip(NUMBERS, NUMBERS[3:] + NUMBERS)])

straight = "def f(x):\n" + "    x = [x[0] + 1, *(x,) * 0]\n" * 200 + "    return x\n"
exec(straight)
print(f([0]))
