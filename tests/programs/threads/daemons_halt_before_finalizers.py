"""Daemon threads stop before the last finalizers run, with no handler of theirs run, and hold up nothing."""
import os
import sys
import threading
import time

turns = [0]
started = threading.Barrier(3)


def count():
    try:
        started.wait()
        while True:
            turns[0] += 1
    finally:
        print("a daemon ran its finally clause")


def sleep():
    try:
        started.wait()
        time.sleep(1000)
    except BaseException:
        print("a daemon caught an exception")


class Last:
    def __del__(self, sleep=time.sleep, turns=turns, write=os.write, is_finalizing=sys.is_finalizing):
        before = turns[0]
        sleep(0.02)
        write(1, f"{is_finalizing()} {turns[0] == before}\n".encode())


for job in (count, sleep):
    threading.Thread(target=job, daemon=True).start()
started.wait()
sys.last_object = Last()
