import asyncio
import contextvars
import gc
import traceback

loop = asyncio.new_event_loop()
loop.set_exception_handler(lambda loop, context: print(context["message"], sorted(context)))


def attempt(action, *arguments):
    try:
        print(repr(action(*arguments)))
    except BaseException as error:
        print(type(error).__name__, error)


def turn():
    loop.call_soon(loop.stop)
    loop.run_forever()


print(asyncio.Future, asyncio.Task.__mro__)
future = loop.create_future()
future.note = "has a dict"
attempt(future.result)
attempt(future.exception)
attempt(future.set_exception, 5)
future.set_result(1)
attempt(future.set_result, 2)
print(future, future.cancel(), future.exception(), future._callbacks, future.note)

future = loop.create_future()
future.set_exception(StopIteration)
print(repr(future.exception()), repr(future.exception().__cause__))

future = loop.create_future()
future.set_exception(KeyError)
depths = set()
for _ in range(3):
    try:
        future.result()
    except KeyError as error:
        depths.add(len(traceback.extract_tb(error.__traceback__)))
print(depths)

future = loop.create_future()
print(future.cancel("why"), future.cancelled(), future._state)
attempt(future.result)
future.__init__(loop=loop)
print(future)

# Callbacks run in order, each in the context that it was added in.
variable = contextvars.ContextVar("variable")
future, unwanted = loop.create_future(), []
for number in range(3):
    variable.set(number)
    future.add_done_callback(unwanted.append)
    future.add_done_callback(lambda _: print("callback", variable.get()))
print(future.remove_done_callback(unwanted.append), len(future._callbacks))
future.set_result(None)
future.add_done_callback(lambda _: print("late"))
turn()
print(unwanted)


class Meddler:
    def __eq__(self, other):
        future.set_result(None)
        return False

    def __call__(self, future):
        print("meddler")


future = loop.create_future()
future.add_done_callback(Meddler())
print(future.remove_done_callback(print))
turn()

future = loop.create_future()
awaiter = future.__await__()
print(next(awaiter) is future, future._asyncio_future_blocking)
attempt(next, awaiter)
future.set_result((1, 2))
attempt(awaiter.send, None)
attempt(iter(future).throw, KeyError("thrown"))

blank = asyncio.Future.__new__(asyncio.Future)
for action in blank.result, blank.cancel, blank.get_loop, blank.__await__, blank.done:
    attempt(action)


class Plain(asyncio.Future):
    pass


class Mortal(asyncio.Future):
    def __del__(self):
        print("own __del__")


def drop(kind, fails, retrieves=False):
    future = kind(loop=loop)
    if fails:
        future.set_exception(ValueError())
    if retrieves:
        future.exception()


for case in (asyncio.Future, True), (asyncio.Future, True, True), (Plain, True), (Plain, False), (Mortal, False):
    drop(*case)
    gc.collect()
loop.close()
