import multiprocessing
from concurrent.futures import ProcessPoolExecutor

if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(2, context) as pool:
        print(list(pool.map(pow, range(5), range(5))), repr(pool.submit(int, "x").exception()))
    lock, recursive, semaphore = context.Lock(), context.RLock(), context.BoundedSemaphore(2)
    print(lock.acquire(), lock.acquire(False), lock.acquire(timeout=0.01), lock.release())
    with recursive, recursive, semaphore:
        print(recursive, semaphore)
    for it in lock, recursive, semaphore:
        try:
            it.release()
        except (ValueError, AssertionError) as error:
            print(error)
