"""A cache that threads use by turns keeps its counts, its limit and the keys that are in use."""

import functools
import threading

computed = []


@functools.lru_cache(8)
def square(number):
    computed.append(number)
    return number * number


def use():
    assert square(3) == 9


for _ in range(150):
    thread = threading.Thread(target=use)
    thread.start()
    thread.join()
    use()
print(square.cache_info())
for number in range(100, 200):
    assert square(number) == number * number
    use()
print(square.cache_info(), computed.count(3))
square.cache_clear()
print(square.cache_info())
