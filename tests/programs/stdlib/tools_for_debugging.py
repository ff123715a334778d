import ctypes, faulthandler, gc, importlib.util, tempfile

with tempfile.TemporaryFile("w+") as file:
    faulthandler.dump_traceback(file, all_threads=False)
    file.seek(0)
    print(file.read().replace(__file__, "here"))

print(ctypes.c_int32(2**31).value, ctypes.c_ubyte(-1), ctypes.c_float(0.1).value, ctypes.sizeof(ctypes.c_long))
print(importlib.util.source_hash(b"a") == importlib.util.source_hash(b"a") != importlib.util.source_hash(b"b"))


class Phoenix:
    def __del__(self):
        kept.append(self)


kept = []
print(gc.is_finalized(Phoenix()), gc.is_finalized(1))
gc.collect()
print(gc.is_finalized(kept[0]))
