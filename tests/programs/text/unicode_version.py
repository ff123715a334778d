"""The tables are those of Unicode 16, whichever version Rust's own library has."""

import unicodedata
import zlib

assigned = [chr(code) for code in range(0x20000) if unicodedata.category(chr(code)) not in ("Cn", "Cs", "Co")]
print(unicodedata.unidata_version, len(assigned))
for change in str.upper, str.lower, str.title, str.casefold:
    print(change.__name__, zlib.crc32(" ".join(map(change, assigned)).encode()))
for test in str.isupper, str.islower, str.isalpha, str.isidentifier:
    print(test.__name__, zlib.crc32(bytes(map(test, assigned))))
