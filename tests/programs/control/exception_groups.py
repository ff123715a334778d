def group():
    return ExceptionGroup("outer", [ValueError(1), ExceptionGroup("inner", (TypeError(2), ValueError(3)))])


print(group(), group().split(ValueError), group().subgroup(KeyError))
print(group().subgroup(lambda error: error.args == (2,)).exceptions)
print(type(BaseExceptionGroup("", [ValueError()])), type(BaseExceptionGroup("", [SystemExit()])))
for members in [], [1], [SystemExit()], {ValueError()}:
    try:
        ExceptionGroup("", members)
    except (TypeError, ValueError) as error:
        print(error)

try:
    try:
        raise group()
    except* TypeError:
        raise
    except* ValueError as caught:
        raise KeyError(len(caught.exceptions)) from None
except ExceptionGroup as result:
    print(repr(result))

try:
    raise OSError("alone")
except* OSError as caught:
    print(repr(caught))

try:
    try:
        raise OSError("uncaught")
    except* ValueError:
        pass
except OSError as error:
    print(repr(error))
