import pickle


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except (TypeError, ValueError, LookupError, OverflowError) as error:
        return type(error).__name__, str(error)


CALLS = [
    ("find", "l"), ("find", "", 99), ("rfind", "l", -9, -2), ("index", "?"), ("count", ""), ("count", "l", 3),
    ("startswith", ("x", " h")), ("endswith", "l", 0, 4), ("startswith", 1), ("strip",), ("lstrip", " h"),
    ("rstrip", 1), ("split",), ("split", "l", 1), ("rsplit", None, 1), ("split", ""), ("splitlines", True),
    ("partition", "l"), ("rpartition", "?"), ("center", 19, "*"), ("ljust", 18), ("rjust", 3), ("zfill", 18),
    ("expandtabs", 3), ("upper",), ("title",), ("swapcase",), ("replace", "l", "LL", 2), ("replace", "", "-"),
    ("removeprefix", " h"), ("removesuffix", "\n"), ("isascii",), ("islower",), ("join", ["a", "b"]), ("join", [1]),
    ("__getitem__", slice(None, None, -2)), ("__getitem__", slice(1, 9, 3)), ("__getitem__", 99), ("__mul__", 2),
]  # fmt: skip


def encoded(value):
    if isinstance(value, (tuple, list)):
        return type(value)(map(encoded, value))
    return value.encode() if isinstance(value, str) else value


for subject in " hello\tworld\n", "-hé€l\U0001f40dl ß\r\n", "", b" hello\tworld\n", bytearray(b"+hel\xffl o\r\n"):
    for name, *arguments in CALLS:
        arguments = arguments if isinstance(subject, str) else encoded(arguments)
        print(name, ascii(attempt(getattr(subject, name), *arguments)))
    items = iter(subject)
    next(items, None)
    print(items.__length_hint__(), ascii(list(pickle.loads(pickle.dumps(items)))))

for template, values in [
    ("%s|%5r|%-4a|%c%c", ("a", "b", "é", 65, "€")), ("%+05d %#x %.2f %*.*e", (3.9, 255, 1 / 3, 12, 2, 1e10)),
    ("%(a)s %(b)03d", {"a": 1, "b": 2}), ("%d", "x"), ("%x", 1.0), ("%s %s", 1), ("", 1), ("", []), ("%(a)s", 1),
    ("%c", "ab"), ("%y", 1), (b"%s %a %c", (bytearray(b"x"), "é", 65)), (b"%s", "x"), (bytearray(b"%d"), 10**30),
]:  # fmt: skip
    print(ascii(attempt(template.__mod__, values)))

for template in "{} {!r:>6} {:{}}", "{0.real} {1[0]} {2:.1f}", "{9}", "{x}", "{} {0}", "{!x}", "{:{:{}}}", "{1:d}", "}":
    print(ascii(attempt(template.format, 1, "é", 2.25, 7)))

print(ascii("abcé".translate(str.maketrans("ab", "xy", "c") | {0xE9: "<e>"})), attempt("a".translate, {97: -1}))
print("{a}{b}".format_map({"a": 1, "b": 2}), str(b"\xe9", "latin-1") == "é", attempt(str, "a", "ascii"))


class Name(str):
    pass


print([type(result).__name__ for result in (Name("a"), Name("a").strip(), Name("a")[:], Name("a") * 1, str(Name("a")))])
