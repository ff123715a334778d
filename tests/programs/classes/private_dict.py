"""Caches point into the dict of a class and the interpreter trusts bytecode, so neither can be got at."""


class Thief:
    def __eq__(self, other):
        other["x"] = "stolen"

    __ror__ = __eq__


class Victim:
    x = "safe"


vars(Victim) == Thief()
vars(Victim) | Thief()
vars(Victim).keys().mapping == Thief()
print(Victim.x, vars(Victim)["x"])

code = (lambda: 1).__code__
for change in {"co_code": b""}, {"co_argcount": 3}, {"co_flags": 0}, {"co_consts": ("x",)}:
    try:
        code.replace(**change)
    except ValueError:
        print("refused", *change)
