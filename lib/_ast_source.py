"""Turns a syntax tree into text that the compiler can read, with the way back to the tree's positions."""

import ast
import copy
import keyword
from collections.abc import Callable, Iterator

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Position = tuple[int, int, int, int]

CONSTANT_TYPES = (type(None), type(...), bool, int, float, complex, str, bytes, tuple, frozenset)
# The fields that hold names of variables, attributes and parameters.
NAME_FIELDS = {"id", "attr", "arg", "asname", "name", "names", "rest", "kwd_attrs"}
# A name in a tree may be any string. One that is no identifier is written as these letters around its bytes in hex.
ESCAPE = "\u01c2\u01c1{}\u01c2"


def write(tree: ast.AST, root: str) -> tuple[str, Callable[[int, int, int, int], Position]]:
    """The text, and a function from a position in it to the position that the tree gives."""
    if not isinstance(tree, getattr(ast, root)):
        raise TypeError(f"expected {root} node, got {type(tree).__name__}")
    tree = writable(tree)
    if isinstance(tree, ast.Interactive) and len(tree.body) > 1:
        text = "; ".join(map(ast.unparse, tree.body)) + "\n"
    else:
        text = ast.unparse(tree) + "\n"

    exact: dict[Position, Position] = {}
    by_line: dict[int, Position] = {}
    for written, given in pairs(ast.parse(text, mode="eval" if root == "Expression" else "exec"), tree):
        if "lineno" in written._attributes:
            exact[position(written)] = position(given)
            by_line.setdefault(position(written)[0], position(given))

    def locate(line: int, column: int, end_line: int, end_column: int) -> Position:
        if found := exact.get((line, column, end_line, end_column)):
            return found
        while line > 0 and line not in by_line:
            line -= 1
        return by_line.get(line, (1, 0, 1, 0))

    return text, locate


def optimized(tree: ast.AST, debug: bool) -> ast.AST:
    """A copy with __debug__ replaced by its value. The compiler does all other folding later."""

    class Folder(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            is_read = node.id == "__debug__" and isinstance(node.ctx, ast.Load)
            return ast.copy_location(ast.Constant(debug), node) if is_read else node

    return Folder().visit(copy.deepcopy(tree))


def writable(node: Any) -> Any:
    """A checked copy that reads back the same once it is written out."""
    kind: Any = type(node)
    if kind is list:
        return [writable(item) for item in node]
    if not isinstance(node, ast.AST):
        return node
    if kind is ast.Constant:
        check_constant(getattr(node, "value", None))
    twin = kind.__new__(kind)
    for field in node._fields + node._attributes:
        if (value := getattr(node, field, twin)) is twin:
            owner = kind if field in node._fields else kind.__mro__[-3]
            raise TypeError(f'required field "{field}" missing from {owner.__name__}')
        value = writable(value)
        setattr(twin, field, escaped(value) if field in NAME_FIELDS and (kind, field) != (ast.alias, "name") else value)
    if isinstance(twin, ast.Constant) and isinstance(twin.value, int | float) and twin.value < 0:
        # Written as it is, its sign would bind less tightly than a power or an attribute.
        twin.value = -twin.value
        return ast.copy_location(ast.UnaryOp(ast.USub(), twin), twin)
    return twin


def check_constant(value: Any) -> None:
    if type(value) not in CONSTANT_TYPES:
        raise TypeError(f"got an invalid type in Constant: {type(value).__name__}")
    for item in value if type(value) in (tuple, frozenset) else ():
        check_constant(item)


def escaped(name: Any) -> Any:
    if type(name) is list:
        return [escaped(item) for item in name]
    if not isinstance(name, str) or name.isidentifier() and not keyword.iskeyword(name):
        return name
    if name in ("None", "True", "False"):
        raise ValueError(f"identifier field can't represent {name!r} constant")
    return ESCAPE.format(name.encode().hex())


def position(node: ast.AST) -> Position:
    line, column, end_line, end_column = (getattr(node, name) for name in node._attributes)
    return max(line, 0), max(column, 0), max(end_line or line, 0), max(end_column or column, 0)


def pairs(written: ast.AST, given: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """The nodes that correspond, outermost first."""
    found = [(written, given)]
    for one, other in found:
        yield one, other
        for children in zip(ast.iter_child_nodes(one), ast.iter_child_nodes(other)):
            if isinstance(children[1], type(children[0])):
                found.append(children)
