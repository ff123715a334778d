import re
import string

WORDS = re.compile(r"(?P<first>\w)(\w+)?")
for subject in "ab c", "é€ ñandú \U0001f40d x":
    print(ascii(WORDS.findall(subject)), ascii(WORDS.split(subject, 1)), ascii(WORDS.subn(r"\2\g<first>", subject)))
    for found in WORDS.finditer(subject, 1):
        print(ascii((found, found.regs, found.groups("-"), found.groupdict(), found.lastgroup, found.expand(r"[\1]"))))

print(re.sub("x*", "-", "axb"), re.split(r"\b", "a b"), re.findall("", "é"), re.sub("a", lambda found: None, "bab"))
print(re.sub(rb"(a)", rb"\1\1", bytearray(b"ban")), re.match(b"a(.)", memoryview(b"ab"))[1])
print(re.sub("[a-z]+", lambda found: re.sub("b", "B", found[0]), "ab cb"), WORDS.match("ab", 2, 1))
print(WORDS, re.compile(b"a", re.I | re.S), WORDS.groupindex, WORDS.fullmatch("ab!", endpos=2).span(2))
print(re.Scanner([(r"\d+", lambda _, text: int(text)), (" ", None)]).scan("1 22 x"))

for action in lambda: WORDS.match(b"a"), lambda: WORDS.match(1), lambda: WORDS.match("a").group("other"):
    try:
        action()
    except (TypeError, IndexError) as error:
        print(repr(error))

print(list(string.Formatter().parse("a{0!r:>3}{{b")), string.Formatter().format("{0[a]}{x.real}", {"a": 1}, x=2))
