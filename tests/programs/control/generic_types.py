import sys


def first[T: int, *Ts, **P](item: T) -> T:
    return item


T, Ts, P = first.__type_params__
print(T, T.__bound__, Ts, P.args, T.has_default(), T.__default__)
print(list[int] | None, None | int | str | int, dict[str, list[T]][bytes], tuple[()], *tuple[int, ...])
print((int | str) == (str | int), hash(int | str) == hash(str | int), isinstance(None, int | None))
print(tuple[T, *Ts][int, str, bytes], (list[T] | None)[int], list[[T, int]].__parameters__)

type Pair[K, V = str] = tuple[K, V]
type Later = Undefined  # noqa: F821
print(Pair, Pair[int], Pair.__value__, Pair.__type_params__[1].__default__, Pair | None)


class Box[T]:
    pass


print(Box[int], Box[int]().__orig_class__, Box.__orig_bases__, sys.modules["typing"].Generic in Box.__mro__)
for action in (
    lambda: Later.__value__,
    lambda: Later[int],
    lambda: list[int][str],
    lambda: list[T][int, str],
    lambda: int | 1,
    lambda: isinstance([], list[int]),
):
    try:
        action()
    except (NameError, TypeError) as error:
        print(error)
