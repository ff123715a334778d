import gzip, io, random, tarfile, zipfile, zlib

rng = random.Random(1)
words = [rng.randbytes(rng.randint(2, 9)) for _ in range(300)]
data = b"".join(rng.choices(words, k=60000))


def show(*thunks):
    for thunk in thunks:
        try:
            print(thunk())
        except (zlib.error, ValueError, EOFError) as error:
            print(type(error).__name__, error)


print(zlib.crc32(data), zlib.adler32(data, 7), zlib.crc32(b"", -1))
for wbits in 15, 9, -15, -12, 31:
    print(wbits, [zlib.decompress(zlib.compress(data, level, wbits), wbits) == data for level in (0, 1, 6, 9)])

# A match reaches no further back than the window, so noise that repeats beyond it does not shrink.
noise = rng.randbytes(5000)
print([len(zlib.compress(noise * 4, level, wbits)) > 19000 for level in (1, 6) for wbits in (9, -12, 15)])

# Made by the C library: with a dictionary, and with every optional field of a gzip header.
NEEDY = bytes.fromhex("78bb08610235cb40900019910449")
head = b"\x1f\x8b\x08\x1e\0\0\0\0\0\3\2\0xyname\0comment\0"
NAMED = head + zlib.crc32(head).to_bytes(4, "little")[:2] + bytes.fromhex("4bcbcf07002165738c03000000")
reader = zlib.decompressobj(47)
print(b"".join(reader.decompress(bytes([byte])) for byte in NAMED + b"more"), reader.eof, reader.unused_data)
print(zlib.decompressobj(zdict=b"hello ").decompress(NEEDY))
show(lambda: zlib.decompress(NEEDY), lambda: zlib.decompress(NAMED), lambda: zlib.decompress(NAMED[:-1], 31))
show(lambda: zlib.decompress(NAMED[:-1] + b"\1", 31), lambda: zlib.decompress(zlib.compress(b"x")[:-1] + b"?"))
show(lambda: zlib.compress(b"", 10), lambda: zlib.compressobj(wbits=7), lambda: zlib.decompress(zlib.compress(b""), 9))

for wbits in 15, -15:
    writer = zlib.compressobj(wbits=wbits, zdict=data[:900])
    packed = writer.compress(data[:900]) + writer.flush()
    print(len(packed) < 50, zlib.decompressobj(wbits, data[:900]).decompress(packed) == data[:900])

writer, reader = zlib.compressobj(), zlib.decompressobj()
print(reader.decompress(writer.compress(b"first ") + writer.flush(zlib.Z_SYNC_FLUSH)))
for ending in b"one", b"other":
    twin = writer.copy()
    print(reader.copy().decompress(twin.compress(ending) + twin.flush()))
show(lambda: twin.compress(b"late"), twin.copy)

reader, pieces, rest = zlib.decompressobj(), [], zlib.compress(data) + b"tail"
while not reader.eof:
    pieces.append(reader.decompress(rest, 7001))
    rest = reader.unconsumed_tail
print(b"".join(pieces) == data, max(map(len, pieces)), reader.unused_data)

with gzip.open(io.BytesIO(gzip.compress(data) * 2)) as file:
    print(file.read(10) + b"".join(file) == data * 2)
with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
    archive.writestr("data", data)
print(zipfile.ZipFile(buffer).read("data") == data, buffer.getbuffer().nbytes < len(data) / 2)
with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w|gz") as archive:
    member = tarfile.TarInfo("data")
    member.size = len(data)
    archive.addfile(member, io.BytesIO(data))
print(tarfile.open(fileobj=io.BytesIO(buffer.getvalue())).extractfile("data").read() == data)
