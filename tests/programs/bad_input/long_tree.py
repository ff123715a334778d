"""A tree compiles although it is long enough for collections to happen on the way."""

import ast

scope = {}
exec(compile(ast.parse("a = " * 30_000 + "1"), "tree", "exec"), scope)
print(scope["a"])
