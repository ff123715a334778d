import bz2, random

data = random.Random(1).randbytes(70_000) + b"a" * 200_000
packed = bz2.compress(data, 1)
print(len(packed), bz2.decompress(packed * 2) == data * 2, bz2.decompress(bz2.compress(b"")))

reader = bz2.BZ2Decompressor()
parts = [reader.decompress(packed + b"tail", 0)]
while not reader.eof:
    assert not reader.needs_input
    parts.append(reader.decompress(b"", 100_000))
print(list(map(len, parts)), b"".join(parts) == data, reader.unused_data)

writer = bz2.BZ2Compressor()
writer.flush()
for call in lambda: reader.decompress(b""), lambda: writer.compress(b"a"), lambda: bz2.decompress(b"BZh9 no"), lambda: bz2.decompress(packed[:-9]), lambda: bz2.BZ2Compressor(0):
    try:
        call()
    except Exception as error:
        print(type(error).__name__, error)
