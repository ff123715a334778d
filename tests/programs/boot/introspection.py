import inspect
import sys
import threading

limit = 3
found = inspect.getclosurevars(lambda: (limit.real, len))
print(found.globals, list(found.builtins), found.unbound)
print(inspect.signature(format), inspect.signature(exec))

path = sys.path.copy()
import site

print(sys.path == path)

entered, may_leave = threading.Event(), threading.Lock()


def parked():
    try:
        raise KeyError
    except KeyError:
        entered.set()
        may_leave.acquire()


with may_leave:
    thread = threading.Thread(target=parked)
    thread.start()
    entered.wait()
    frame = sys._current_frames()[thread.ident]
    while frame.f_code is not parked.__code__:
        frame = frame.f_back
    print(frame.f_code.co_name, repr(sys._current_exceptions()[thread.ident]))

sys.unraisablehook = lambda report: print(report.exc_type.__name__, report.exc_traceback.tb_frame.f_code.co_name)


class Faulty:
    def __del__(self):
        1 / 0


Faulty()
import gc

gc.collect()
