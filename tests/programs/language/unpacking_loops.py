"""A loop that unpacks pairs gives what it would if each pair were a tuple."""


class Doubled(enumerate):
    def __next__(self):
        return super().__next__()[::-1]


class Box:
    pass


def run(make):
    box, seen = Box(), []
    for first, box.second in make():
        seen.append((first, box.second))
    for pair in make():
        left, right = pair
        seen.append(pair)
    return seen, [(b, a) for a, b in make()], [rest for _, *rest in make()]


for make in [
    lambda: enumerate("ab", 5),
    lambda: Doubled("ab"),
    lambda: zip("ab", ([n] for n in range(9))),
    lambda: zip("ab", "c", strict=True),
    lambda: zip("ab"),
    lambda: zip("ab", "cd", "ef"),
    lambda: zip(),
    lambda: {1: 2, 3: 4}.items(),
    lambda: reversed({1: 2, 3: 4}.items()),
    lambda: map(divmod, [7], [2]),
]:
    try:
        print(run(make))
    except ValueError as error:
        print(error)
