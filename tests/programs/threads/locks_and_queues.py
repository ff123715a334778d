"""Locks and queues check their arguments, lose nothing under contention, and starve nobody."""
import _thread
import queue
import threading
import time


def attempt(call, *args, **kwargs):
    try:
        print(call(*args, **kwargs))
    except Exception as error:
        print(type(error).__name__, error)


def run_all(*jobs):
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


lock, recursive = threading.Lock(), threading.RLock()
attempt(lock.release)
attempt(lock.acquire, False, 1)
attempt(lock.acquire, timeout=-2)
attempt(lock.acquire, timeout=float("nan"))
with lock:
    print(lock.acquire(False), lock.acquire(timeout=0), lock.acquire(timeout=0.001), lock.locked())
with recursive, recursive:
    run_all(lambda: (attempt(recursive.release), attempt(recursive.acquire, timeout=0.001)))
    print(recursive._recursion_count())
print(recursive.locked())

handle = _thread._ThreadHandle()
attempt(handle.join)
_thread.start_joinable_thread(lambda: attempt(handle.join), handle=handle).join()
attempt(_thread.start_joinable_thread, print, handle=handle)

total = 0


def add(timeout):
    global total
    for _ in range(2000):
        while not lock.acquire(timeout=timeout):
            pass
        total += 1
        lock.release()


run_all(*[lambda timeout=timeout: add(timeout) for timeout in (-1, -1, -1, 1e-6, 1e-5, 1e-4)])
print(total)

served, holding = threading.Event(), threading.Event()


def hog():
    while not served.is_set():
        with lock:
            holding.set()
            time.sleep(0.001)


def wait_for_a_turn():
    holding.wait()
    with lock:
        served.set()


run_all(hog, wait_for_a_turn)

items, received = queue.SimpleQueue(), []
attempt(items.get_nowait)
attempt(items.get, timeout=0.001)
attempt(items.get, timeout=-1)


def produce():
    for number in range(1, 1001):
        items.put(number)
    items.put(None)


run_all(*[lambda: received.extend(list(iter(items.get, None)))] * 4, *[produce] * 4)
print(len(received), sum(received), items.qsize(), items.empty())
