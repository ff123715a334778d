"""A signal interrupts the main thread whether it spins or waits, and leaves what it waited for usable."""
import _thread
import atexit
import os
import queue
import signal
import threading

signal.signal(signal.SIGINT, signal.default_int_handler)
held, finish = threading.Lock(), threading.Event()
held.acquire()
sleeper = threading.Thread(target=finish.wait)
sleeper.start()


def spin():
    while True:
        pass


def interrupt(send, wait):
    ready = threading.Lock()
    ready.acquire()
    sender = threading.Timer(0.01, lambda: (ready.acquire(), send()))
    sender.start()
    try:
        ready.release()
        wait()
    except KeyboardInterrupt:
        print("interrupted", wait.__name__)
    sender.join()


for wait in (spin, held.acquire, queue.SimpleQueue().get, sleeper.join):
    interrupt(lambda: signal.pthread_kill(threading.main_thread().ident, signal.SIGINT), wait)
interrupt(_thread.interrupt_main, spin)
held.release()
print(held.acquire(False), sleeper.is_alive())
finish.set()

reader, writer = os.pipe()
signal.signal(signal.SIGALRM, signal.default_int_handler)
interrupt(lambda: signal.setitimer(signal.ITIMER_REAL, 0.01), lambda: os.read(reader, 1))
os.set_blocking(writer, False)
signal.set_wakeup_fd(writer)
signal.signal(signal.SIGUSR1, lambda number, frame: print(signal.Signals(number).name))
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
signal.raise_signal(signal.SIGUSR1)
print(signal.sigpending() == {signal.SIGUSR1})
signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGUSR1])
print(os.read(reader, 8) == bytes([signal.SIGUSR1]))

atexit.register(print, "first", end="!\n")
atexit.register(repr, "cancelled")
atexit.register(print, "second")
atexit.unregister(repr)
