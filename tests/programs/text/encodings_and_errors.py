import binascii
import codecs
import unicodedata


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except (TypeError, ValueError, LookupError) as error:
        return type(error).__name__, str(error)


codecs.register_error("position", lambda error: (f"<{error.start}:{error.end}>", error.end))
HANDLERS = "strict ignore replace backslashreplace namereplace surrogateescape surrogatepass position unknown".split()
for encoding in "utf-8 ascii latin-1 utf-16 utf-32-be utf-7 cp1252 unicode_escape raw_unicode_escape".split():
    for errors in HANDLERS:
        print(encoding, errors, ascii(attempt("a+é€\U0001f40d\udc80.".encode, encoding, errors)))
        print(ascii(attempt(b"a\x81\xed\xb2\x80+AOk-\\u20ac\\x4\xd8\xe2\x82".decode, encoding, errors)))

for encoding in "utf-8", "utf-16", "utf-32", "utf-7", "unicode_escape":
    pieces = [bytes([byte]) for byte in "aé\U0001f40d.".encode(encoding)]
    print(ascii(list(codecs.iterdecode(pieces, encoding))))
codecs.register_error("accent", lambda error: ("é", error.end))
print([attempt("\udc80".encode, encoding, "accent") for encoding in ("latin-1", "utf-8", "utf-16")])
print(attempt("a".encode, "hex"), attempt("a".encode, "nonesuch"), "bücher".encode("idna"))

for data in b"", b"a", b"ab \n", b"\xff=_\t" * 11:
    print(binascii.b2a_base64(data), binascii.b2a_uu(data), binascii.b2a_qp(data), binascii.crc32(data, -1))
    assert binascii.a2b_uu(binascii.b2a_uu(data)) == binascii.a2b_qp(binascii.b2a_qp(data)) == data
for text in "YQ==", "YQ", "Y", "Y Q=\n=x", "=YWJj":
    print(attempt(binascii.a2b_base64, text), attempt(lambda: binascii.a2b_base64(text, strict_mode=True)))

for char in "aé½각\u0301\u05d0(\u0378\U0001f40d":
    for database in unicodedata, unicodedata.ucd_3_2_0:
        readers = database.category, database.bidirectional, database.east_asian_width, database.decomposition
        print([read(char) for read in readers], database.name(char, None), ascii(database.normalize("NFKD", char)))
