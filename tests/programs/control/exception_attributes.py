import errno
import pickle


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


for number in errno.ENOENT, errno.EPERM, errno.EAGAIN, errno.ECHILD, errno.EIO:
    print(type(OSError(number, "x")).__name__)
both = OSError(errno.EEXIST, "exists", "a", None, "b")
print(both.args, both.filename2, pickle.loads(pickle.dumps(both)))
print(BlockingIOError(errno.EAGAIN, "later", 7).characters_written)
attempt(lambda: OSError().characters_written)


class Refused(OSError):
    def __init__(self, who):
        super().__init__(errno.EPERM, who)


print(repr(Refused("me")), Refused("me").errno)
print(SyntaxError("bad", ("/a/b.py", 3, 1, "text")))
attempt(lambda: SyntaxError("bad", (1, 2)))
missing = pickle.loads(pickle.dumps(ImportError("gone", name="n", path="p")))
print(missing, missing.msg, missing.name, missing.path)
attempt(lambda: NameError(other="x"))
attempt(lambda: ValueError(x=1))
print(KeyError(""), KeyError(1, 2), StopIteration(1, 2).value, SystemExit(1, 2).code, SystemExit().code)
print(UnicodeEncodeError("ascii", "a\u20ac", 1, 2, "why"))
print(UnicodeDecodeError("ascii", bytearray(b"\xff\xfe"), 0, 2, "why"))
print(UnicodeTranslateError("a", 5, 6, "why"))
print(repr(str(UnicodeEncodeError.__new__(UnicodeEncodeError))))

error = ValueError()
error.add_note("first")
error.__cause__ = None
print(error.__notes__, error.__suppress_context__)
attempt(lambda: setattr(error, "__context__", 1))
attempt(lambda: delattr(error, "args"))
