import ast

tree = ast.parse("""
import math as M
def F(P, *, K=1):
    V = [P * I for I in (1, 2)]
    return lambda: (V, K, M.floor(2.5), 7 ** 2)
R = F(3, K=4)()
""")
names = {"M": "@math", "F": "a function", "P": "1st", "K": "class", "V": ".v", "I": "é!", "R": ""}
for node in ast.walk(tree):
    for field, value in ast.iter_fields(node):
        if isinstance(value, str) and value in names:
            setattr(node, field, names[value])
    if isinstance(node, ast.Constant) and node.value == 7:
        node.value = -7
scope = {}
exec(compile(tree, "<tree>", "exec"), scope)
inner = scope["a function"](1, **{"class": 2})
print(list(scope)[1:], scope[""], inner.__qualname__, sorted(inner.__code__.co_freevars), inner())
