"""Packed structs, arrays, digests and seeded random numbers, byte for byte."""

import array
import hashlib
import random
import struct

for layout, values in [
    ("<bHiq?", (-128, 65535, -5, 2**63 - 1, "yes")),
    (">Q3s4p2xc", (2**64 - 1, b"abcd", b"abcd", b"z")),
    ("<5e", (65504.0, 6e-8, 1.0009765625, -0.0, float("inf"))),
    ("@bdF", (1, 0.1, 1 + 2j)),
    ("B", (256,)),
    ("<e", (65520.0,)),
    ("2", ()),
]:
    try:
        packed = struct.pack(layout, *values)
        print(packed.hex(), struct.unpack(layout, packed))
    except (struct.error, OverflowError) as error:
        print(error)

room = bytearray(6)
struct.pack_into(">H", room, -2, 258)
print(room, list(struct.iter_unpack(">H", room)), struct.unpack_from("B", room, offset=5))

shorts = array.array("h", range(10))
del shorts[8::-3]
shorts[::2] = shorts[:4]
shorts *= 2
shorts.reverse()
print(shorts, shorts.pop(3), shorts.count(1), shorts < array.array("d", [9.5]), array.array("w", "añ😀") * 3)

for name in sorted(hashlib.algorithms_guaranteed):
    digest = hashlib.new(name, b"a")
    digest.update(b"b" * 5000)
    print(name, digest.copy().hexdigest(*[8] * name.startswith("shake"))[:16], digest.block_size)
print(hashlib.blake2s(b"x", digest_size=8, key=b"k", salt=b"s", depth=2, last_node=True).hexdigest())

for seed in (0, -(2**32), 10**6000, "text", 1.5):
    generator = random.Random(seed)
    generator.setstate(generator.getstate())
    print(generator.random(), generator.getrandbits(100), generator.getrandbits(30000) % 997, generator.randrange(99))
