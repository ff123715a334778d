"""A loop that changes any part of scheduling sees every step, even after many have gone the usual way."""

import asyncio
from unittest import mock


async def steps():
    for _ in range(3):
        await asyncio.sleep(0)


def count_calls(owner, name):
    original, calls = getattr(owner, name), []

    def counted(*arguments, **keywords):
        calls.append(name)
        return original(*arguments, **keywords)

    loop.run_until_complete(steps())
    with mock.patch.object(owner, name, counted):
        loop.run_until_complete(steps())
    print(name, len(calls))


for name in "call_soon", "_call_soon", "_check_closed", "get_debug":
    loop = type("Fresh", (asyncio.SelectorEventLoop,), {})()
    count_calls(asyncio.BaseEventLoop, name)
    count_calls(loop, name)
    loop.close()

loop = asyncio.new_event_loop()
count_calls(asyncio.Handle, "__init__")
count_calls(asyncio.Handle, "_run")
count_calls(asyncio.events, "Handle")

for is_debugging in False, True:
    loop.set_debug(is_debugging)
    future = loop.create_future()
    future.add_done_callback(id)
    future.set_result(None)
    handle = loop._ready.pop()
    print(bool(future._source_traceback), bool(handle._source_traceback), handle._args == (future,), handle.cancelled())

loop.set_debug(False)
loop.close()
try:
    future.add_done_callback(id)
except RuntimeError as error:
    print(error)
