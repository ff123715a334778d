import csv
import io
import json

VALUE = {"text": 'a long line with "é€\U0001f40d\n\x7f', "items": [1, -2.5, 10**20, None, True, (), {}], 3: {"k": [[]]}}
for options in {}, {"ensure_ascii": False}, {"indent": 1}, {"separators": (",", ":")}:
    text = json.dumps(VALUE, **options)
    print(ascii(text), ascii(json.loads(text)))
print(json.dumps({"b": {1}, "a": float("inf"), (): 0}, default=list, skipkeys=True), json.dumps({2: 0, 1: 0}, sort_keys=True))
print(json.loads('{"a": 1.0, "a": -0}', object_pairs_hook=list, parse_float=str), json.loads("[1e2, -Infinity]"))

for text in '["é", ]', '{"a" 1}', '{"a": 1,}', '"é', '"\\x"', '"\\u12"', '"\n"', "[1 2]", "01", "-", "{1}", "[" * 200_000:
    try:
        json.loads(text)
    except (ValueError, RecursionError) as error:
        print(type(error).__name__, error if isinstance(error, ValueError) else "")

cycle = []
cycle.append(cycle)
for value in cycle, {"a": [object]}, {(): 1}:
    try:
        json.dumps(value)
    except (TypeError, ValueError) as error:
        print(error, getattr(error, "__notes__", None))

ROWS = [["a,b", 'say "é"', "two\nlines", 1.5, None, ""], [""], []]
for options in {}, {"quoting": csv.QUOTE_STRINGS}, {"delimiter": "€", "doublequote": False, "escapechar": "\\"}:
    file = io.StringIO(newline="")
    csv.writer(file, **options).writerows(ROWS)
    file.seek(0)
    print(ascii(file.getvalue()), ascii(list(csv.reader(file, **options))))

for lines, options in (['"a"b'], {"strict": True}), (["a\rb"], {}), ([b"a"], {}), ([], {"delimiter": '"'}), (['"a'], {}):
    try:
        print(list(csv.reader(lines, **options)))
    except (csv.Error, ValueError) as error:
        print(error)
