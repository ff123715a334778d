import sys


def variables(parameter):
    shared = 1

    def read():
        return shared

    view = sys._getframe().f_locals
    view["parameter"] = "written"
    view["shared"] = 2
    view["extra"] = 3
    print(parameter, read(), view["extra"], sorted(view))
    print([sorted(set(locals()) - {"view", "read"}) for item in "a"])
    try:
        del view["shared"]
    except ValueError as error:
        print(error)


variables(0)


def counter():
    count = 0
    while True:
        yield count


generator = counter()
next(generator)
generator.gi_frame.f_locals["count"] = 7
print(next(generator))
for frame in generator.gi_frame, sys._getframe():
    try:
        frame.clear()
    except RuntimeError as error:
        print(error)


def signature(a, /, b=1, *rest, c, **more):
    local = lambda: b
    return local


code = signature.__code__
print(code.co_varnames, code.co_cellvars, code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount)
moved = code.replace(co_name="other", co_firstlineno=100)
print(moved.co_name, max(line for _, _, line in moved.co_lines() if line), moved == code, code.replace() == code)
print(len(list(code.co_positions())) * 2 == len(code.co_code))


def finished():
    shared = 1
    return (lambda: (shared, sys._getframe()))()[1]


frame = finished()
print(frame.f_locals)
frame.clear()
print(frame.f_locals)
