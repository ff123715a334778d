import asyncio
import gc
import threading
from concurrent.futures import ThreadPoolExecutor


async def many():
    tasks = [asyncio.create_task(asyncio.sleep(0)) for _ in range(200)]
    assert asyncio.all_tasks() == {*tasks, asyncio.current_task()}
    await asyncio.gather(*tasks)
    return [task.get_name() for task in tasks]


with ThreadPoolExecutor(4) as pool:
    print(len({name for names in pool.map(lambda _: asyncio.run(many()), range(8)) for name in names}))

# A task that a thread made before it ended, run by a second thread and seen from a third.
loop, has_started, may_end, made = asyncio.new_event_loop(), threading.Event(), threading.Event(), []


async def block():
    has_started.set()
    may_end.wait()


maker = threading.Thread(target=lambda: made.append(loop.create_task(block())))
maker.start()
maker.join()
gc.collect()
runner = threading.Thread(target=loop.run_until_complete, args=made)
runner.start()
has_started.wait()
print(asyncio.current_task(loop) is made[0], asyncio.all_tasks(loop) == set(made), asyncio._get_running_loop())
may_end.set()
runner.join()
print(asyncio.current_task(loop), asyncio.all_tasks(loop))
loop.close()
