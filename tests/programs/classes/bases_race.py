"""Classes that are made while another thread assigns the __bases__ above them end up with the current MRO."""
import threading


class Left:
    side = "left"


class Right:
    side = "right"


class Moving(Left):
    pass


class Slow(type):
    def mro(cls):
        return [each for each in super().mro()]


def move():
    for base in (Right, Left) * 20 + (Right,):
        Moving.__bases__ = (base,)


def derive(metaclass):
    for _ in range(60):
        made.append(metaclass("Made", (Moving,), {}))
        assert made[-1].side in ("left", "right")


made = []
threads = [threading.Thread(target=move)] + [threading.Thread(target=derive, args=(meta,)) for meta in (type, Slow)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print(len(made), {cls.side for cls in made}, {cls.__mro__[2].__name__ for cls in made})
