import warnings

for source in (
    "0b12",
    "0x",
    "1_",
    "1e+",
    "fb''",
    "f'{}'",
    "f'{3!ss}'",
    "f'{3!'",
    "f'{a $ b}'",
    "f'{1:{2:{3:{4}}}}'",
    "import a as b.c",
    "try: pass\nexcept* E as a[0]: pass",
    "try: pass\nexcept* E: break",
    "def f[*A: int](): pass",
    "def f[__classdict__](): pass",
    "def f(a=): pass",
    "def f: pass",
    "f(a=)",
    "f(1=2)",
    "[a b]",
    "[a, b for a in c]",
    "{1:}",
    "1 + not 2",
    "if 1: print x",
    "(yield) = 1",
    "'\\N'",
):
    try:
        compile(source, "<source>", "exec")
    except SyntaxError as error:
        print(error.lineno, error.msg)

with warnings.catch_warnings(record=True) as seen:
    warnings.simplefilter("always")
    compile("1is x, 0xfor x, f'{x:\\_}'", "<source>", "eval")
print([str(warning.message)[:26] for warning in seen])
print(repr(eval("f'''{'#' = # comment\n}'''")))
