"""Decoding, line endings and positions, with chunks that cut characters and endings in two."""
import io

TEXT = "aé\r\n€b\r𝄞\n\r\nend"

for newline in None, "", "\n", "\r", "\r\n":
    results = set()
    for encoding in "utf-8", "utf-16":
        for chunk_size in 1, 2, 3, 100:
            stream = io.TextIOWrapper(io.BytesIO(TEXT.encode(encoding)), encoding, newline=newline)
            stream._CHUNK_SIZE = chunk_size
            results.add((tuple(stream), stream.newlines))
            stream.seek(0)
            whole = stream.read()
            for count in range(len(whole)):
                stream.seek(0)
                start = stream.read(count)
                stream.seek(stream.tell())
                assert start + stream.read() == whole
    print(repr(newline), ascii(results))
    memory = io.StringIO(TEXT, newline)
    print(ascii(memory.readlines()), memory.tell())

memory = io.StringIO("é€𝄞abc")
memory.seek(2)
memory.write("xy")
memory.seek(8)
memory.write("é")
memory.seek(5)
print(ascii(memory.getvalue()), ascii(memory.read(2)), memory.truncate(3), ascii(memory.getvalue()))

print(ascii(io.TextIOWrapper(io.BytesIO(b"a\xffb\xc3"), "utf-8", "replace").read()))

# Writing to a stream without positions leaves what was read ahead.
both = io.TextIOWrapper(io.BufferedRWPair(io.BytesIO(b"one\ntwo\n"), io.BytesIO()), "ascii")
both.write(both.readline())
print(repr(both.readline()))


class Digits:
    def readable(self):
        return True

    def readinto(self, room):
        room[:3] = b"123"
        return 3


class RawDigits(Digits, io.RawIOBase):
    pass


print(io.BufferedReader(RawDigits()).read(7))
