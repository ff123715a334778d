"""Seeded text of every width and of lengths around each fast path's edge. Each line is a digest of many results."""

import base64
import binascii
import hashlib
import io
import json
import pickle
import random
import re
import struct
import unicodedata

rng = random.Random(7)
ALPHABETS = ["ab ", "aB1_ \t\n'\"\\", "aé ß\xa0\x85Σ", "a日 の\u3000\u2028ǅ", "a😀\ud800\ud7ff é", "e\u0301\u0323ﬁ한\u1161²"]
LENGTHS = [0, 1, 2, 3, 7, 8, 9, 16, 17, 31, 33, 63, 65, 72, 127, 129, 255, 257, 600, 1500]
TEXTS = ["".join(rng.choices(alphabet, k=length)) for alphabet in ALPHABETS for length in LENGTHS]
DATA = [text.encode("utf-8", "surrogatepass") for text in TEXTS]


def outcome(operation, subject):
    try:
        return ascii(operation(subject))
    except (ValueError, LookupError, OverflowError, struct.error) as error:
        return type(error).__name__ + str(error)


def show(name, operation, subjects=TEXTS):
    results = "\n".join(outcome(operation, subject) for subject in subjects)
    print(name, hashlib.md5(results.encode("utf-8", "replace")).hexdigest()[:12])


def measured(text):
    return text, len(text), text[len(text) // 2 :], text[-1:]


METHODS = "lower upper title capitalize swapcase strip split rsplit splitlines isalpha isalnum islower isupper istitle"
for method in METHODS.split() + ["isspace", "isascii", "__repr__"]:
    show(method, lambda s, method=method: getattr(s, method)(), TEXTS + DATA)
for method in ["casefold", "isprintable", "isidentifier", "isnumeric"]:
    show(method, getattr(str, method))
for size in [1, 2, 3, 9]:
    for method in ["find", "rfind", "count", "partition", "rpartition", "removesuffix", "strip", "endswith", "split"]:
        show(f"{method} {size}", lambda s, m=method, n=size: getattr(s, m)(s[len(s) * 2 // 3 :][:n]), TEXTS + DATA)
    show(f"replace {size}", lambda s, n=size: measured(s.replace(s[-n:], s[:1])), TEXTS + DATA)
for step in [1, -1, 2, -3, 40]:
    show(f"slice {step}", lambda s, k=step: [measured(s[start::k]) for start in (0, 1, 70, -2, -300)], TEXTS + DATA)
show("index", lambda s: [s[at] for at in reversed(range(len(s)))])
show("slice of a slice", lambda s: measured(s[3:][5:-2][1:] + s[:9]), TEXTS + DATA)
show("spans", lambda s: [(match.span(), match.end(), match[0]) for match in re.finditer(r"\w+|\s", s)])
show("sub", lambda s: re.sub(r"(?i)(σ|A)(.)", r"\2\1", s))
show("translate", lambda s: measured(s.translate({97: None, 98: 99, 32: "  ", 233: 101, 49: 0x3A3})))
show("json", lambda s: (json.dumps(s), json.loads(json.dumps([s], ensure_ascii=False))))
show("format", lambda s: ("%s|%-9.4s|%r" % (s, s, s), "{}|{:é^12.3}|{!a}".format(s, s, s)))
for form in ["NFC", "NFD", "NFKC", "NFKD"]:
    show(form, lambda s, form=form: unicodedata.normalize(form, s))
for encoding in ["utf-8", "ascii", "latin-1", "cp1252", "utf-16", "utf-32-be", "unicode_escape", "raw_unicode_escape"]:
    for errors in ["strict", "ignore", "replace", "backslashreplace", "xmlcharrefreplace", "surrogatepass"]:
        show(f"encode {encoding} {errors}", lambda s, names=(encoding, errors): s.encode(*names))
for encoding in ["utf-8", "ascii", "latin-1", "cp1252", "utf-16"]:
    for errors in ["strict", "replace"]:
        show(f"decode {encoding} {errors}", lambda b, names=(encoding, errors): measured(b.decode(*names)), DATA)
show("base64", lambda b: (code := base64.encodebytes(b), base64.b64decode(code), base64.b64decode(code[:-2])), DATA)
show("hex", lambda b: (b.hex(), b.hex(":", 3), bytes.fromhex(b.hex().upper()), binascii.unhexlify(b[:2])), DATA)
show("pickle", lambda s: [pickle.loads(pickle.dumps([s, s, s.split()], protocol)) for protocol in (0, 2, 5)])

INTS = [sign * (10**power + change) for sign in (1, -1) for power in [*range(22), 38, 57, 300, 320] for change in (-1, 0)]
for spec in ["", ",", "_x", "#b", "+012,", "^9o"]:
    show(f"int {spec}", lambda n, spec=spec: (format(n, spec), "%d %s" % (n, n), int(str(n))), INTS)
for code in "bBhHiIqQ":
    edges = [sign * 2**bits + change for sign in (1, -1) for bits in (0, 7, 8, 15, 16, 31, 32, 63) for change in (-1, 0)]
    show(f"struct {code}", lambda n, code=code: struct.pack(">" + code, n), edges)
FLOATS = [rng.randint(-(10**digits), 10**digits) * 10.0 ** rng.randint(-25, 12) for digits in range(18) for _ in range(20)]
FLOATS += [0.0, -0.0, 9.9999995, 99999.95, 0.5, 1.0, 1e22, 5e-324, 999999.5, float("inf")]
for spec in ["", "g", ".1g", ".17g", "#.3g", "e", ".0e", ".3", ",.2f", "+.4f"]:
    show(f"float {spec}", lambda x, spec=spec: format(x, spec), FLOATS)
show("float from text", lambda x: (float(f"{x:.5f}"), float(f"{x:.0f}.")), FLOATS)


def grown_while_indexed(text):
    built, seen = "", []
    for start in range(0, len(text), 7):
        earlier, built = built, built + text[start : start + 7]
        seen += built[len(built) // 2], (earlier + "!")[-40:], built[1:].find(built[-3:])
    return built == text, seen


def unchanged_by_later_writes(data):
    array, stream = bytearray(data), io.BytesIO(data)
    taken = bytes(array), array.decode("latin-1"), stream.getvalue(), stream.read()
    array[:1] = b"?"
    stream.write(b"more")
    taken += (stream.getvalue(),)
    stream.seek(0)
    stream.write(b"!!")
    stream.truncate(1)
    stream.write(b"end")
    return data, taken, array, stream.getvalue()


def edited_in_a_stream(text):
    stream = io.StringIO(text)
    taken = [stream.read(5), stream.readline(), stream.read()]
    for position in [len(text), 1, len(text) + 9]:
        stream.seek(position)
        stream.write("é日x")
        taken.append(measured(stream.getvalue()))
    return text, taken


show("append", grown_while_indexed)
show("borrowed bytes", unchanged_by_later_writes, DATA)
show("StringIO", edited_in_a_stream)
