"""Past a limit comes an exception, and large generated code is within the limits."""

import ast
import copy
import json
import pickle


def nest(wrap, value=()):
    for _ in range(200_000):
        value = wrap(value)
    return value


class Endless:
    def __getattr__(self, name):
        return self.other

    def __repr__(self):
        return repr(self)


class Circular:
    pass


Circular.__call__ = Circular()
Circular.__init__ = Circular
loop = ast.UnaryOp(ast.Not(), None, lineno=1, col_offset=0)
loop.operand = loop
deep, twin = nest(lambda inner: (inner,)), nest(lambda inner: (inner,))

for source in [
    "repr(deep)",
    "deep == twin",
    "isinstance(1, deep)",
    "json.dumps(deep)",
    "json.loads('[' * 10**6)",
    "pickle.dumps(deep)",
    "copy.deepcopy(deep)",
    "compile(ast.Expression(loop), '', 'eval')",
    "Endless().name",
    "repr(Endless())",
    "Circular()",
    "object.__new__(Circular)()",
    "'a' * 10**13",
    "[0] * 10**13",
    "1 << 10**15",
    "list(range(10**13))",
    "list(iter(range(10**13)))",
    "format(1, '10000000000000')",
    "int('1' * 4301)",
    "eval('(' * 201 + ')' * 201)",
    "eval('-' * 10_000 + '1')",
    r"eval('1\0')",
    r"eval(b'\'\xe9\'')",
    r"eval(b'\xef\xbb\xbf(1,\r\n\t2)')",
    "len(eval('[' + 'deep,' * 70_000 + ']'))",
    r"exec('def f():\n' + ''.join(f' a{i} = {i}\n' for i in range(3000)) + 'f()')",
]:
    try:
        print(source, "->", eval(source))
    except Exception as error:
        print(source, "->", type(error).__name__)
