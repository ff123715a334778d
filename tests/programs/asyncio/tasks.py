import asyncio
import collections.abc
import gc
import re
import types


async def outcome(awaitable):
    try:
        print(repr(await awaitable))
    except BaseException as error:
        print(type(error).__name__, re.sub(r"<.*?>+(?= (got|with|att)|$)", "...", str(error)))


@types.coroutine
def give(value):
    yield value


async def yielding(value):
    await give(value)


async def awaits_itself():
    await asyncio.current_task()


async def awaiting(future):
    return await future


async def cancels_itself():
    asyncio.current_task().cancel("at the end")
    return 1


async def stubborn():
    try:
        await asyncio.Future()
    except asyncio.CancelledError as error:
        return error.args, asyncio.current_task().cancelling(), asyncio.current_task().uncancel()


async def eager(waits):
    print("eager", asyncio.current_task() in asyncio.all_tasks(), asyncio.current_task().get_name())
    if waits:
        await asyncio.sleep(0)


class Duck(collections.abc.Coroutine):
    def send(self, value):
        raise StopIteration("duck")

    throw = __await__ = None


class Loud(asyncio.Future):
    def add_done_callback(self, callback, *, context):
        print("add_done_callback")
        super().add_done_callback(callback, context=context)


class Named(asyncio.Task):
    def __init__(self, coroutine, loop=None):
        super().__init__(coroutine, loop=loop, name=12)


async def main():
    loop, other = asyncio.get_running_loop(), asyncio.new_event_loop()
    for coroutine in yielding(5), yielding(loop.create_future()), awaits_itself(), awaiting(other.create_future()):
        await outcome(asyncio.create_task(coroutine))
    other.close()
    await outcome(asyncio.create_task(cancels_itself()))
    await outcome(asyncio.create_task(Duck()))

    task = asyncio.create_task(stubborn())
    await asyncio.sleep(0)
    task.cancel("please")
    await outcome(task)

    future = Loud()
    waiters = [Named(awaiting(future)), asyncio.create_task(awaiting(future))]
    await asyncio.sleep(0)
    print(future._asyncio_awaited_by == set(waiters), [task.get_name() for task in waiters])
    future.set_result(7)
    print(await asyncio.gather(*waiters), bool(future._asyncio_awaited_by))

    for waits in False, True:
        task = asyncio.Task(eager(waits), loop=loop, eager_start=True)
        print(task.done(), task.get_coro() is None, asyncio.current_task().get_name(), len(asyncio.all_tasks()))
        await task

    tasks = [asyncio.create_task(asyncio.sleep(0)) for _ in range(300)]
    gc.collect()
    print(len(asyncio.all_tasks()), [task.get_name() for task in tasks] == [f"Task-{n}" for n in range(12, 312)])
    await asyncio.wait(tasks)
    print(len(asyncio.all_tasks()))


asyncio.run(main())

loop = asyncio.new_event_loop()
loop.set_exception_handler(lambda loop, context: print(context["message"]))


def abandon(kind, make_awaited):
    kind(awaiting(make_awaited()), loop=loop)
    loop.run_until_complete(asyncio.sleep(0))


for case in (asyncio.Task, loop.create_future), (Named, loop.create_future), (Named, object):
    abandon(*case)
    gc.collect()
    print(asyncio.all_tasks(loop))
loop.close()
