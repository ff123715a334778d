import ast
import codeop
import io
import marshal
import tokenize
import types


def attempt(function, *args, **kwargs):
    try:
        print(repr(function(*args, **kwargs)))
    except Exception as error:
        print(type(error).__name__)


for source in b"# coding: latin-1\n'\xe9'", b"\xef\xbb\xbf'\xc3\xa9'", b"'\xe9'", b"# coding: nope\n1", " \t1", "\0", 1:
    attempt(eval, source)
attempt(eval, "a + b", {"a": 1}, {"b": 2})
attempt(eval, "len", {"__builtins__": {}})
attempt(eval, "a", {"__builtins__": types.MappingProxyType({"a": 1})})
attempt(exec, "pass", [])
attempt(compile, "1", "f", "other")
attempt(codeop.compile_command, "if x:")
attempt(codeop.compile_command, "if x:\n    y")
attempt(codeop.compile_command, "x = (1,")
attempt(codeop.compile_command, "x = )")

TEXT = """\
@first  # comment
async def f[T: int](a, /, b=1, *c: int, d, **e) -> None:
    if a: del a[1:2]
    elif b: g(x for x in y)
    else: return f"a{b!r:>{c}} {d=}" "z"
match x:
    case [1, *rest] | {"k": C(None, a=_)} if t"{y}": pass
"""
tree = ast.parse(TEXT)
print(ast.dump(tree, include_attributes=True))
print(ast.unparse(tree))
print(ast.Name("x"), ast.arguments(), ast.Return._field_types)
for token in tokenize.generate_tokens(io.StringIO(TEXT).readline):
    print(tokenize.tok_name[token.type], *map(repr, token[1:4]))

tree = ast.increment_lineno(ast.parse("def f():\n\n    1 / 0\nf()"), 10)
try:
    exec(compile(tree, "tree", "exec"))
except ZeroDivisionError as error:
    outer = error.__traceback__.tb_next
    print(outer.tb_lineno, outer.tb_next.tb_lineno, f.__code__.co_firstlineno)
attempt(compile, tree, "tree", "eval")
print(ast.dump(ast.parse("__debug__", mode="eval", optimize=1)))
attempt(compile, ast.Expression(ast.Constant(1)), "tree", "eval")

print(marshal.loads(marshal.dumps([None, -(2**70), 1.5, 2j, "é", b"x", {1: (frozenset(),)}])))
