"""A signal interrupts a call that is waiting for the system, and one whose handler returns lets it carry on."""
import os
import select
import signal
import threading

# The signal must find the main thread even when there are others.
idle = threading.Event()
threading.Thread(target=idle.wait).start()

reader, writer = os.pipe()
with open(reader) as source, open(writer, "wb") as sink:
    signal.signal(signal.SIGALRM, lambda *_: os.write(writer, b"from the handler\n"))
    signal.setitimer(signal.ITIMER_REAL, 0.02)
    print(repr(source.readline()))

    signal.signal(signal.SIGALRM, signal.default_int_handler)
    for wait in source.readline, lambda: select.select([reader], [], []), lambda: sink.write(bytes(1 << 22)):
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            wait()
        except KeyboardInterrupt:
            print("interrupted")
idle.set()
