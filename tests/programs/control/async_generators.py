import gc
import sys
import types
import warnings


@types.coroutine
def pause(label):
    return (yield label)


def drive(awaitable):
    try:
        while True:
            print("paused", awaitable.send(None))
    except BaseException as ending:
        print(repr(ending))


async def numbers():
    try:
        await pause("start")
        print("got", (yield 1))
        yield 2
    finally:
        await pause("cleanup")


source = numbers()
first = source.asend(None)
print(first.send(None), source.ag_running)
drive(source.asend(None))
drive(first)
drive(first)
drive(source.asend("x"))
drive(source.aclose())
drive(source.asend(None))
drive(source.athrow(KeyError()))


async def stubborn():
    try:
        yield 1
    except GeneratorExit:
        yield 2


source = stubborn()
drive(source.asend(None))
drive(source.aclose())

sys.set_asyncgen_hooks(lambda it: print("first", it.__name__), lambda it: drive(it.aclose()))
drive(numbers().asend(None))
gc.collect()
sys.set_asyncgen_hooks(None, None)
print(sys.get_asyncgen_hooks().finalizer)


async def forgotten():
    pass


sys.set_coroutine_origin_tracking_depth(1)
tracked = forgotten()
sys.set_coroutine_origin_tracking_depth(0)
print([name for _, _, name in tracked.cr_origin], tracked.close())
with warnings.catch_warnings(record=True) as seen:
    warnings.simplefilter("always")
    forgotten()
    gc.collect()
print([str(warning.message) for warning in seen])
