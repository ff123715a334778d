"""The memos of pickling, and instances that are pickled without asking `__reduce_ex__`."""

import io
import pickle


class Point:
    def __init__(self, x):
        self.x = x


def agrees_with_the_pure_pickler(value):
    return [pickle.dumps(value, protocol) == pickle._dumps(value, protocol) for protocol in range(2, 6)]


points = [Point(n) for n in range(300)]
del points[1].x
points[2].x = points
points[3].__getstate__ = lambda: {"x": "own"}
print(agrees_with_the_pure_pickler(points + points[::7]))
Point.__getstate__ = lambda self: {"x": "replaced"}
print(pickle.loads(pickle.dumps(points[0])).x)
del Point.__getstate__
Point.__getnewargs__ = lambda self: (1,)
print(agrees_with_the_pure_pickler(points[:2]))

stream, shared = io.BytesIO(), ["shared"]
pickler = pickle.Pickler(stream)
pickler.dump(shared)
pickler.dump([shared])
print(sorted(pickler.memo.copy().values()))
unpickler = pickle.Unpickler(io.BytesIO(stream.getvalue()))
print(unpickler.load() is unpickler.load()[0], unpickler.memo.copy())

# Indices that do not count up from 0, and one that is used twice.
print(pickle.loads(b"(K\x01q\x05K\x02q\x00K\x03q\x01K\x04q\x00h\x05h\x00h\x01t."))
