import traceback

for source in [
    "f(x.y=1)", "f(True=1)", "if x.a = 3: pass", "{'a'=1}", "x = 007", "b'é'", "if 1:\n    a\n  b", "a = 3 \\ 4",
    "[a\nb()\n", "lambda (a, b): 0", "x = 1 if 1 else del a", "try: pass\nexcept* A: pass\nexcept B: pass",
    "def f(a=1, b=, c): pass", "lambda a, *b=3, c: 0", "f'{lambda x: x}'", "await = 1", "a[:*]",
]:
    try:
        compile(source, "<s>", "exec")
    except SyntaxError as error:
        print(error.msg, error.lineno, error.offset)

for source in "whille x:\n  pass", "if x:\n  pass\nelso:\n  pass", "def f():\n  a = 1\n  retrun a":
    try:
        compile(source, "<s>", "exec")
    except SyntaxError as error:
        print(traceback.format_exception_only(error)[-1], end="")
