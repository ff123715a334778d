"""The first instance of a class is made before its keys are known, and shares its sites with those made after."""


class Wide:
    def __init__(self, start):
        for index in range(12):
            setattr(self, f"field{index}", start + index)


def use(wide):
    wide.field11 += 1
    return wide.field0 + wide.field7 + wide.field11


every = [Wide(start) for start in (0, 100, 200)]
print([sum(use(wide) for wide in every) for _ in range(6)])
del every[0].field7
every[1].__dict__ = dict(vars(every[1]), field7=-1)
for wide in every:
    try:
        print(use(wide))
    except AttributeError as error:
        print(error)
