import contextvars, copy, numbers, pickle, threading
from decimal import *
from fractions import Fraction

D = Decimal


def show(*thunks):
    for thunk in thunks:
        try:
            print(repr(thunk()))
        except Exception as error:
            print(type(error).__name__, error)


print(D(" 1_0.5\n"), D("١٢"), D(0.1), D(-0.0), D(2.0**100), D(True), D(-(2**64)), D((1, (0, 1, 2), -1)), D("-snan012"))
show(lambda: D("1e"), lambda: D("1e9999999999999999999"), lambda: D(None), lambda: D((2, (), 0)), lambda: D(1) + 1.0)
show(lambda: D(1) / 0, lambda: D(0) / 0, lambda: D("1e40") // 1, lambda: D("9e999999") * 10, lambda: int(D("inf")))
print(D("1.05") ** 30, D(2) ** -3, D(-3) ** 3, D(0) ** 2, D("1.10") ** 2, D(2) ** D("0.5"), pow(D(7), 5, 11), D(1).exp())
print(divmod(D("-7.5"), 2), round(D("2.675"), 2), round(D("2.5")), D("2.5").quantize(D(1), rounding=ROUND_HALF_UP))
print(D("0.1") < 0.1, D("0.5") == 0.5, D("0.25") == Fraction(1, 4), D("inf") > Fraction(9), D(1) == 1 + 0j, D("nan") != 1)
print(hash(D("1.5")) == hash(1.5), hash(D("-1e40")) == hash(-(10**40)), isinstance(D(1), numbers.Number))

with localcontext(prec=3, Emin=0, Emax=0, flags=[]) as context:
    print(D("1.999999999") ** -1, context.flags[Underflow])

# Far exponents and a huge precision cost nothing while the result is short.
with localcontext(Emax=MAX_EMAX, Emin=MIN_EMIN) as context:
    huge, tiny = D("1e999999999999999"), D("1e-999999999999999")
    print(huge + 1, 1 - tiny, tiny % 7, huge > 10**50, hash(huge), int(tiny), float(huge), f"{tiny:.2f}", huge.sqrt())
    context.prec = MAX_PREC
    print(D(1) / 8, D("1.21").sqrt(), D(3) ** 50)
    show(lambda: D(1) / 3, lambda: huge + 1)
print(len(str(D(7**8000))), int(D(7**8000)) == 7**8000)

with localcontext(prec=5, flags=[], traps=[Inexact, FloatOperation]) as context:
    show(lambda: D(1) / 3, lambda: D(1.5), lambda: D(1) < 1.5, lambda: D(1) == 1.5, lambda: context, lambda: context.traps)
    context.traps[Inexact] = False
    print(D(2) / 3, context.create_decimal("1.234567"), dict(context.flags) == context.flags)
    show(lambda: setattr(context, "prec", 0), lambda: delattr(context, "prec"))
    print(pickle.loads(pickle.dumps(context)), copy.copy(context).prec)
print(getcontext().prec, IEEEContext(64))


def narrow():
    setcontext(Context(prec=2))
    print(D(1) / 3)


contextvars.copy_context().run(narrow)
thread = threading.Thread(target=narrow)
thread.start()
thread.join()
print(D(1) / 3)


class Money(D):
    __slots__ = ("currency",)


price = Money("9.90")
print(type(price + 1), type(Money.from_float(0.5)), type(pickle.loads(pickle.dumps(price))), copy.deepcopy(price) is price)
print(pickle.dumps(D("1.50"), 0), pickle.loads(b"cdecimal\nDecimal\n(V-2E+3\ntR."), price.as_tuple())
