import os


def attempt(call):
    try:
        print(call())
    except Exception as error:
        print(type(error).__name__, error)


for field in complex.real, os.stat_result.st_size:
    print(field, type(field).__name__, field.__qualname__)
attempt(lambda: complex.real.__get__(1))
attempt(lambda: complex.real.__set__(1j, 2))


class Borrower:
    real = complex.real


def read(it):
    return it.real


def write(it):
    it.real = 1


for _ in range(5):
    attempt(lambda: read(3 + 1j))
    attempt(lambda: read(Borrower()))
    attempt(lambda: write(1j))

print([type(it).__name__ for it in (int.__radd__, list.__iadd__, int.__round__, int.__index__, complex.__complex__)])
for call in [
    lambda: (1).__add__(), lambda: (1).__neg__(1), lambda: (1).__pow__(), lambda: (1.0).__rpow__(1, 2, 3),
    lambda: [].__len__(1), lambda: object().__eq__(1, 2), lambda: (1).__add__(value=1),
]:
    attempt(call)
